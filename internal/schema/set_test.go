package schema

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

type (
	depot struct {
		Log         []uint8 `net:"max=8"`
		Sheds, Bins sim.Table[shed]
		Posts       sim.Table[int32]
	}
	shed struct {
		Size  int32   `net:"max=1000"`
		Tools []uint8 `net:"max=8"`
	}
)

func step(t *testing.T, w *World, tick uint64, rules func(*depot)) {
	t.Helper()
	w.Begin(tick)
	rules(As[depot](w))
	if err := w.Settle(tick); err != nil {
		t.Fatal(err)
	}
}

func newDepot(t *testing.T) *World {
	w := mustCompile(t, gameOf[depot, none]()).NewWorld()
	step(t, w, 0, func(y *depot) {
		for i := range 400 {
			y.Sheds.Add(shed{Tools: []uint8{uint8(i)}})
			y.Bins.Add(shed{Tools: []uint8{1, uint8(i)}})
			y.Posts.Add(int32(i))
		}
	})
	return w
}

// potter changes a few rows in every way that rules can, and lends slices between them.
func potter(y *depot, w *World, d *rand.Rand) {
	for range d.IntN(5) {
		k := 1 + d.IntN(2)
		table, ids, p := []*sim.Table[shed]{1: &y.Sheds, 2: &y.Bins}[k], w.Tables[k].IDs, sim.Player(d.IntN(3))
		id := sim.ID(ids[d.IntN(len(ids))])
		switch row, other := table.Get(id), y.Bins.Get(sim.ID(1+d.IntN(400))); d.IntN(9) {
		case 0:
			table.AddFor(p, shed{Size: d.Int32()})
		case 1:
			table.Remove(id + 1)
		case 2:
			table.SetOwner(id+1, p)
		case 3:
			table.Teleport(id + 1)
		case 4:
			for _, own := range table.Owned(1 + p) {
				own.Size += 600
			}
		case 5:
			if row != nil && other != nil {
				row.Tools, y.Log = other.Tools, row.Tools
			}
		case 6:
			for _, post := range y.Posts.All() {
				*post += int32(d.IntN(400) / 399)
			}
		default:
			if row != nil {
				row.Tools = append(slices.Clone(row.Tools), uint8(d.Uint32()))
			}
		}
	}
}

func TestCopiesHashesAndPatchesOfTouchedRowsAreThoseOfTheWholeState(t *testing.T) {
	d, first := rand.New(rand.NewPCG(1, 2)), newDepot(t)
	worlds, states := []*World{first}, [][]byte{first.AppendState(nil)}
	for range 3 {
		worlds, states = append(worlds, first.Sibling()), append(states, states[0])
		worlds[len(worlds)-1].Set(first)
	}
	hasher, patched := NewHasher(first.Plan, ExactRowHash()), first.Sibling()
	var patch Patch
	for tick := uint64(1); tick < 2500; tick++ {
		a, b := d.IntN(len(worlds)), d.IntN(len(worlds))
		w := worlds[a]
		if a == b || d.IntN(2) == 0 || tick/500 == 2 { // for a while they drift further apart than journals reach
			step(t, w, tick, func(y *depot) { potter(y, w, d) })
			states[a] = w.AppendState(nil)
		} else {
			if patched.ReadState(states[a], tick) != nil {
				t.Fatalf("tick %d: a state is out of its bounds", tick)
			}
			patch.Make(w, worlds[b])
			patch.Apply(patched)
			if diff := Diff(worlds[b], patched); diff != nil {
				t.Fatalf("tick %d: %s", tick, diff.Describe("wanted", "patched"))
			}
			w.Set(worlds[b])
			states[a] = states[b]
		}
		if !bytes.Equal(w.AppendState(nil), states[a]) || !bytes.Equal(worlds[b].AppendState(nil), states[b]) {
			t.Fatalf("tick %d: a world is not what it was given", tick)
		}
		if hasher.Sum(w) != w.Hash() {
			t.Fatalf("tick %d: the hash is of another state", tick)
		}
		checkOwners(t, w)
	}
}

func checkOwners(t *testing.T, w *World) {
	t.Helper()
	rows := &w.Tables[1]
	var want []core.ID
	players := 0
	for i, m := range rows.Metas {
		if size := At[shed](rows.Row(i)).Size; size > 1000 {
			t.Fatalf("a row has the size %d", size)
		}
		if m.Owner == 2 {
			want = append(want, rows.IDs[i])
		}
		players += int(min(m.Owner, 1))
	}
	if got := rows.AppendOwned(nil, 2); !slices.Equal(got, want) || len(slices.Collect(rows.Players)) != players {
		t.Fatalf("player 2 owns %v, want %v; all own %d, want %d", got, want, len(slices.Collect(rows.Players)), players)
	}
}

func touched(c *core.Cursor, rows *Rows) (s core.RowSet) {
	c.Advance(&s, rows.Index)
	s.Sort()
	return s
}

func TestAStepTouchesTheRowsThatItWasHandedAndNoOthers(t *testing.T) {
	w, posts := newDepot(t), 3
	var c core.Cursor
	touched(&c, &w.Tables[posts])
	for tick, test := range []struct {
		rules func(*sim.Table[int32])
		want  []core.ID
	}{
		{func(p *sim.Table[int32]) { p.Len(); p.Owner(5); p.Get(999); p.Remove(999) }, nil},
		{func(p *sim.Table[int32]) { p.Get(300); p.Get(7); p.Get(300) }, []core.ID{7, 300}},
		{func(p *sim.Table[int32]) { p.Remove(2); p.Get(3); p.Teleport(4); p.SetOwner(5, 1) }, []core.ID{2, 3, 4, 5}},
		{func(p *sim.Table[int32]) { p.Add(1); p.RemoveOwned(1) }, []core.ID{5, core.NewID(4, 0, 1)}},
	} {
		for range As[depot](w).Posts.All() { // between steps, as a hook or a bot would
		}
		step(t, w, uint64(tick+1), func(y *depot) { test.rules(&y.Posts) })
		if got := touched(&c, &w.Tables[posts]); got.All || !slices.Equal(got.IDs, test.want) {
			t.Errorf("tick %d touched %+v, want %v", tick+1, got, test.want)
		}
	}
	step(t, w, 5, func(y *depot) { y.Posts.Clear() })
	if !touched(&c, &w.Tables[posts]).All {
		t.Error("a walk of the table did not touch it all")
	}
}

func TestATableThatRulesOverwriteCountsAsTouched(t *testing.T) {
	w := newDepot(t)
	copied := w.Sibling()
	for tick, rules := range []func(*depot){
		func(y *depot) { y.Sheds.Get(399).Size++; y.Sheds, y.Bins = y.Bins, y.Sheds },
		func(y *depot) { y.Sheds.Get(9).Size++ },
		func(y *depot) { y.Posts.Get(399); *y = depot{} },
	} {
		copied.Set(w)
		step(t, w, uint64(tick+1), rules)
		copied.Set(w)
		if d := Diff(w, copied); d != nil {
			t.Errorf("tick %d: %s", tick+1, d.Describe("world", "copy"))
		}
	}
}

func TestRulesMayGetRowsFromSeveralGoroutines(t *testing.T) {
	w := newDepot(t)
	copied := w.Sibling()
	copied.Set(w)
	step(t, w, 1, func(y *depot) {
		var workers sync.WaitGroup
		for first := range sim.ID(4) {
			workers.Go(func() {
				for id := 1 + first; id < 40; id += 4 {
					*y.Posts.Get(id) = -1
				}
			})
		}
		workers.Wait()
	})
	copied.Set(w)
	if d := Diff(w, copied); d != nil {
		t.Error(d.Describe("world", "copy"))
	}
}
