package history

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/sim"
)

type (
	world struct{ Things sim.Table[thing] }
	thing struct {
		N    int32
		Name string `net:"max=8"`
	}
	tick = sim.Tick[world, struct{}]
)

func churn(w *world, d *rand.Rand, odds int) {
	for id, x := range w.Things.All() {
		switch d.IntN(odds) {
		case 0, 1:
			x.N++
		case 2:
			x.Name = "abcdefgh"[:d.IntN(9)]
		case 3:
			if d.IntN(8) == 0 {
				w.Things.Remove(id)
			}
		}
	}
	if w.Things.Len() < 12 {
		w.Things.Add(thing{})
	}
}

func TestALaneHoldsEveryVersionSinceItsFloorAndLetsGoOfRowsThatAreGone(t *testing.T) {
	plan, err := schema.Compile(sim.Game[world, struct{}]{Name: "things", Step: func(*world, *tick) {}})
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(9) {
		d, w, s := rand.New(rand.NewPCG(seed, 0)), plan.NewWorld(), NewStore(plan, pace.Cadence{Rate: 20, SendRate: 20}, false)
		l, depth := s.Lanes[len(s.Lanes)-1], []uint64{1, 10, Window}[seed%3]
		past := []map[core.ID]Version{nil}
		for snapshot := uint64(1); snapshot < 400; snapshot++ {
			w.Begin(snapshot)
			churn(schema.As[world](w), d, []int{4, 20, 400}[seed/3])
			if err := w.Settle(snapshot); err != nil {
				t.Fatal(err)
			}
			floor := snapshot - min(snapshot, depth)
			s.CaptureTable(l, w, snapshot, floor)
			past = append(past, images(l, &w.Tables[l.Table]))
			checkLane(t, l, past, floor)
		}
	}
}

func images(l *Lane, t *schema.Rows) map[core.ID]Version {
	all := map[core.ID]Version{}
	for i, id := range t.IDs {
		words := make([]int64, l.Width())
		all[id] = Version{words, l.Form.Pack(words, nil, t.Row(i))}
	}
	return all
}

func checkLane(t *testing.T, l *Lane, past []map[core.ID]Version, floor uint64) {
	needed := map[core.ID]Version{}
	for at := floor; at < uint64(len(past)); at++ {
		maps.Copy(needed, past[at])
		for id, want := range past[at] {
			r := l.Find(id)
			if r == nil || r.Known>>(r.At-at)&1 == 0 {
				t.Fatalf("in snapshot %d, row %d is not known at %d", len(past)-1, id, at)
			}
			if got := r.Version(at); !slices.Equal(got.Words, want.Words) || !bytes.Equal(got.Tail, want.Tail) {
				t.Fatalf("in snapshot %d, row %d was %v at %d, want %v", len(past)-1, id, got, at, want)
			}
		}
	}
	if len(l.Rows) != len(needed) {
		t.Fatalf("in snapshot %d, the lane holds %d rows, and needs %d", len(past)-1, len(l.Rows), len(needed))
	}
}
