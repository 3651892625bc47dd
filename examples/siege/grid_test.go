package siege

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

func scatter(random *rand.Rand) fixed.Vec2 {
	return fixed.V2(random.IntN(Width+1), random.IntN(Height+1))
}

func TestGridFindsWhatAFullSearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var units sim.Table[Unit]
	for i := range 300 {
		units.Add(Unit{Pos: scatter(random), Team: Team(i % 2)})
	}
	var g grid
	g.fill(&units)
	for range 2000 {
		from := scatter(random)
		want := sight.Mul(sight)
		for _, u := range units.All() {
			if u.Team == 1 {
				want = min(want, u.Pos.DistSq(from))
			}
		}
		got := sight.Mul(sight)
		if u := units.Get(g.nearest(1, from, sight)); u != nil {
			got = u.Pos.DistSq(from)
		}
		if got != want {
			t.Fatalf("from %v the nearest is at a squared distance of %v, want %v", from, got, want)
		}
	}
}

func TestFightingAllocatesNothing(t *testing.T) {
	var w World
	if err := prepare(&w, nil); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2 * Army {
		w.add(Unit{Pos: scatter(random), Team: Team(i % 2)})
	}
	allocations := testing.AllocsPerRun(10, func() {
		var g grid
		g.fill(&w.Units)
		w.fight(&g)
		w.jostle(&g)
	})
	if allocations > 0 {
		t.Errorf("%v allocations a tick", allocations)
	}
}
