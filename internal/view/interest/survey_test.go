package interest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

type (
	forest struct {
		Eye   sim.Sight
		Trees sim.Table[tree]
	}
	tree struct {
		X, Y float64 `net:"position"`
		Age  int
	}
)

func grow(w *forest, ids []core.ID, d *rand.Rand) {
	w.Eye = sim.Sight{X: 100 * d.Float64(), Y: 100 * d.Float64(), Radius: []float64{20, 20, 20, 25, 25, 25, 0, 90}[d.IntN(8)]}
	for w.Trees.Len() < 500 {
		w.Trees.Add(tree{X: 100 * d.Float64(), Y: 100 * d.Float64()})
	}
	for n := d.IntN(4); n > 0 && len(ids) > 0; n-- {
		switch id := sim.ID(ids[d.IntN(len(ids))]); d.IntN(3) {
		case 0:
			w.Trees.Remove(id)
		default:
			if t := w.Trees.Get(id); t != nil {
				t.X, t.Age = t.X+float64(30*d.IntN(2)), t.Age+1
			}
		}
	}
}

func TestASurveyKnowsWhatWasInSightInEachRecentSnapshot(t *testing.T) {
	const depth, trees = 5, 1
	plan, err := schema.Compile(sim.Game[forest, struct{}]{
		Name: "forest", Step: func(*forest, *sim.Tick[forest, struct{}]) {},
		Sight: func(w *forest, _ sim.Player) sim.Sight { return w.Eye },
	})
	if err != nil {
		t.Fatal(err)
	}
	d, w, s := rand.New(rand.NewPCG(1, 0)), plan.NewWorld(), NewSurvey(plan, depth)
	f, rows, inSight := schema.As[forest](w), &w.Tables[trees], [][]core.ID{nil}
	for snapshot := uint64(1); snapshot < 600; snapshot++ {
		w.Begin(snapshot)
		grow(f, rows.IDs, d)
		if err := w.Settle(snapshot); err != nil {
			t.Fatal(err)
		}
		s.Take(w, []core.Member{{Player: 7}}, false, snapshot)
		var want, got []core.ID
		for id, t := range f.Trees.All() {
			if math.Hypot(t.X-f.Eye.X, t.Y-f.Eye.Y) <= f.Eye.Radius*Margin {
				want = append(want, core.ID(id))
			}
		}
		for _, h := range s.Hits(w, trees, 7) {
			got = append(got, rows.IDs[h.Row])
		}
		if !slices.Equal(got, want) || s.Hits(w, trees, 8) != nil {
			t.Fatalf("snapshot %d has %v in sight, want %v", snapshot, got, want)
		}
		inSight = append(inSight, want)
		then := snapshot - min(snapshot, d.Uint64N(depth+1))
		var past core.RowSet
		s.Add(&past, trees, 7, then, then+1)
		want = slices.Compact(slices.Sorted(slices.Values(slices.Concat(inSight[then], inSight[min(then+1, snapshot)]))))
		if !slices.Equal(past.IDs, want) {
			t.Fatalf("in snapshot %d, %d and the next had %v in sight, want %v", snapshot, then, past.IDs, want)
		}
	}
}
