package save

import (
	"bytes"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/sim"
)

func TestNestedTablesAreMatchedByTheirPaths(t *testing.T) {
	type (
		crate struct{ N int }
		depot struct {
			Crates sim.Table[crate]
			Count  int
		}
		before struct {
			Loose sim.Table[crate]
			Town  struct{ East, West depot }
		}
		// The rows and the struct have grown, the fields have changed places, and Loose has moved into Town.
		grown struct {
			Work   sim.Scratch[int]
			Count  int
			Carts  sim.Table[crate]
			Crates sim.Table[struct{ Added, N int }]
		}
		after struct {
			Town struct {
				Loose sim.Table[crate]
				West  grown `net:"owner"`
				East  grown
			}
		}
		clash struct {
			Town struct{ East sim.Table[crate] }
		}
	)
	file := saved(t, &Match{Tick: 5}, func(w *before) {
		w.Loose.Add(crate{1})
		w.Town.East.Crates.Add(crate{2})
		w.Town.West.Count = 3
	})
	m, err := Read(bytes.NewReader(file), planOf[after](t))
	must(t, err)
	const want = `{"Town":{"East":{"Carts":[],"Count":0,"Crates":[{"id":"1342177281","owner":0,"row":{"Added":0,"N":2}}]},` +
		`"Loose":[],"West":{"Carts":[],"Count":3,"Crates":[]}}}`
	if got := string(stored.JSON(m.World)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, err := Read(bytes.NewReader(file), planOf[clash](t)); err == nil || !strings.Contains(err.Error(), "World.Town.East was a struct and is now a table") {
		t.Errorf("got %v", err)
	}
}
