package recipes

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// MapGame is seen from above. Its setup is the name of a map, and the server can change that.
var MapGame = sim.Game[MapWorld, MapInput]{
	Name: "maps", AdminCommands: []any{ChangeMap{}}, Prepare: prepareMap, Step: stepMap,
}

// MapWorld is the state of [MapGame].
type MapWorld struct {
	Map   Map `net:"-"`
	Pawns sim.Table[Pawn]
}

// A Map is static data, which every build has.
type Map struct {
	Floor fixed.Box2
	Spawn fixed.Vec2
}

// A Pawn is a player's body.
type Pawn struct {
	At fixed.Vec2 `net:"step=0.01,position"`
}

// MapInput is the input of [MapGame].
type MapInput struct {
	DX, DY int8 `net:"min=-1,max=1"`
}

// ChangeMap is for Server.Send. An unknown name is ignored.
type ChangeMap struct {
	Name string `net:"max=32"`
}

const pawnSpeed = fixed.One / 8 // metres a tick

var maps = map[string]Map{
	"yard": {Floor: fixed.Box2{Max: fixed.V2(10, 10)}, Spawn: fixed.V2(5, 5)},
	"dock": {Floor: fixed.Box2{Min: fixed.V2(100, 0), Max: fixed.V2(120, 4)}, Spawn: fixed.V2(110, 2)},
}

func prepareMap(w *MapWorld, setup []byte) error {
	m, ok := maps[cmp.Or(string(setup), "yard")]
	if !ok {
		return fmt.Errorf("no map is called %q", setup)
	}
	w.Map = m
	return nil
}

func stepMap(w *MapWorld, t *sim.Tick[MapWorld, MapInput]) {
	for p := range t.Joined() {
		w.Pawns.AddFor(p, Pawn{At: w.Map.Spawn})
	}
	for p := range t.Left() {
		w.Pawns.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		for _, pawn := range w.Pawns.Owned(p) {
			pawn.At = w.Map.Floor.Nearest(pawn.At.Add(fixed.V2(int(in.DX), int(in.DY)).Mul(pawnSpeed)))
		}
	}
	for _, command := range t.Commands() {
		if change, ok := command.(ChangeMap); ok {
			changeMap(w, t, change.Name)
		}
	}
}

// changeMap comes last in a step, since w.Map is the old map until the step ends.
func changeMap(w *MapWorld, t *sim.Tick[MapWorld, MapInput], name string) {
	next, ok := maps[name]
	if !ok {
		return // an error from Prepare would end the match
	}
	t.Load([]byte(name))
	for id, pawn := range w.Pawns.All() {
		pawn.At = next.Spawn
		w.Pawns.Teleport(id)
	}
}
