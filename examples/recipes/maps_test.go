package recipes_test

import (
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/recipes"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/gametest"
)

type mapMatch = gametest.Match[recipes.MapWorld, recipes.MapInput]

func TestEveryoneMovesToTheNewMap(t *testing.T) {
	inModes(t, recipes.MapGame, everyMode, func(t *testing.T, m *mapMatch) {
		walker, idler := join(m, entrain.ClientConfig{}), join(m, entrain.ClientConfig{})
		walker.SetInput(recipes.MapInput{DX: 1})
		if err := m.Server().Send(recipes.ChangeMap{Name: "dock"}); err != nil {
			t.Fatal(err)
		}
		var statuses []entrain.Status
		m.Run(3*time.Second, func() {
			statuses = append(statuses, walker.Status())
			view := walker.View()
			for _, pawn := range view.Pawns.All() {
				if walker.Status() == entrain.Playing && !view.Map.Floor.Contains(pawn.At) {
					t.Fatalf("a pawn is drawn at %v, off the floor %v", pawn.At, view.Map.Floor)
				}
			}
		})
		if got := slices.Compact(statuses); !slices.Equal(got, []entrain.Status{entrain.Playing, entrain.Loading, entrain.Playing}) {
			t.Errorf("the walker was %v", got)
		}

		late := join(m, entrain.ClientConfig{})
		for _, view := range []*recipes.MapWorld{walker.View(), idler.View(), late.View()} {
			var got []fixed.Vec2
			for _, pawn := range view.Pawns.All() {
				got = append(got, pawn.At)
			}
			// The dock's end is 10 m from its spawn, which is 80 ticks of walking.
			want := []fixed.Vec2{fixed.V2(120, 2), fixed.V2(110, 2), fixed.V2(110, 2)}
			if !slices.Equal(got, want) || view.Map.Spawn != want[1] {
				t.Errorf("the pawns are at %v on the map %v", got, view.Map)
			}
		}
	})
}

func TestAnUnknownMapIsIgnored(t *testing.T) {
	inModes(t, recipes.MapGame, everyMode, func(t *testing.T, m *mapMatch) {
		player := join(m, entrain.ClientConfig{})
		if err := m.Server().Send(recipes.ChangeMap{Name: "moon"}); err != nil {
			t.Fatal(err)
		}
		m.Run(time.Second, nil)
		if at := first(t, player.View().Pawns.All()).At; m.Err() != nil || player.Status() != entrain.Playing || at != fixed.V2(5, 5) {
			t.Errorf("the player is %v at %v, and the match has the error %v", player.Status(), at, m.Err())
		}
	})
}
