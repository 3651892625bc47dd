package shape

import (
	"fmt"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/test/everything"
	"github.com/entrain/entrain/internal/test/nested"
	"github.com/entrain/entrain/sim"
)

func of[W, I any](t *testing.T, g sim.Game[W, I]) *Game {
	plan, err := schema.Compile(g)
	if err != nil {
		t.Fatal(err)
	}
	return Of(plan)
}

func TestWhatCrosses(t *testing.T) {
	g := of(t, everything.Game)
	var got []string
	for _, s := range g.Slots {
		got = append(got, fmt.Sprint(s.Path, map[bool]string{true: " table"}[s.Table], map[bool]string{true: " static"}[s.Static]))
	}
	for _, m := range slices.Concat(g.Commands, g.Events) {
		got = append(got, m.Type.Path)
	}
	want := []string{
		"[Walkers] table", "[Boxes] table", "[Clock]", "[Banner]", "[Shaft Lifts] table", "[Shaft Floors]", "[Seed]", "[Level] static", "[Spare] static",
		"Echo", "Bump", "Drop", "Guess", "Travel", "Finish", "Crash", "Echoed", "Jumped", "Imagined",
		"World.Lookup: map[string]int is not plain data",
	}
	got = append(got, g.Omitted...)
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAStructWithTablesCrossesWithoutItsScratch(t *testing.T) {
	var got []string
	for _, s := range of(t, nested.Game).Slots {
		if s.Path[0] != "Hands" && s.Path[0] != "Vault" && s.Path[0] != "Pitch" && s.Path[0] != "Locked" { // these are like Open
			got = append(got, fmt.Sprint(s.Path, s.Rows))
		}
	}
	want := []string{
		"[Open Crates] 2", "[Open Carts] 3", "[Open Weight] 0", "[Open Locked] 0",
		"[Town Market Crates] 12", "[Town Market Carts] 13", "[Town Market Weight] 0", "[Town Market Locked] 0", "[Town Name] 0",
		"[Carts] 14", "[Crates] 15",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func build[W any](t *testing.T) uint64 {
	return of(t, sim.Game[W, struct{}]{Name: "game", Step: func(*W, *sim.Tick[W, struct{}]) {}}).Build
}

func TestAnyChangeOfLayoutIsAnotherBuild(t *testing.T) {
	type with[Level any] struct {
		A     int32
		Level Level `net:"-"`
	}
	builds := []uint64{
		build[struct{ A, B int32 }](t), build[struct{ B, A int32 }](t), build[struct{ A, C int32 }](t), build[struct{ A, B uint32 }](t),
		build[with[[2]int32]](t), build[with[[3]int32]](t), build[with[[2]float32]](t),
		build[with[struct{ X, Y int8 }]](t), build[with[struct{ Y, X int8 }]](t),
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(builds))); len(distinct) != len(builds) || builds[0] != build[struct{ A, B int32 }](t) {
		t.Errorf("got %x", builds)
	}
}
