// Package everything is a game with every kind of field, tag, command and event, for the tests of bindings.
package everything

import (
	"errors"
	"fmt"
	"strings"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// Game has hidden state, so input sync needs InsecureRevealState.
var Game = sim.Game[World, Input]{
	Name: "everything", Version: "1", Prepare: prepare, Init: start, Step: step,
	Commands:      []any{Echo{}, Bump{}, Drop{}, Guess{}, Travel{}, Finish{}, Crash{}},
	AdminCommands: []any{Decree{}},
	Events:        []any{Echoed{}, Jumped{}, Imagined{}},
}

// World is the state of a match.
type World struct {
	// Walkers has a row for each player.
	Walkers sim.Table[Walker]
	Boxes   sim.Table[Box]
	Clock   int    // the number of the last tick
	Banner  string `net:"max=64"` // names the last player who joined
	Shaft   struct {
		Lifts  sim.Table[Lift] `net:"predict"`
		Floors uint8
	}
	Seed int `net:"server"`

	Level  Level          `net:"-"`
	Spare  *Level         `net:"-"` // nil unless the setup is "cave"
	Lookup map[string]int `net:"-"` // is not plain, and is left out
}

// A Level is made from the setup.
type Level struct {
	Name    string  // the setup
	Heights []int32 // the setup's bytes
}

// A Walker is a player.
type Walker struct {
	X, Y   fixed.Num `net:"step=0.25,position"`
	Facing float32   `net:"wrap=360,step=1"`
	Jumps  int32     `net:"smooth,min=0,max=1000000"`
	Shade  float32   `net:"snap"`
	Gold   int       `net:"owner"`
	Luck   int       `net:"server"`
	Lift   sim.ID    `net:"rides=Shaft.Lifts"`
	Stick  Stick     // that of the last input
	Done   bool
}

// A Lift stands still at (3, 4).
type Lift struct {
	X, Y fixed.Num `net:"position"`
}

// A Box holds what a player echoed.
type Box struct {
	Kinds Kinds
	Bumps int32
}

// Input is what a player wants in one tick.
type Input struct {
	DX, DY int8    `net:"min=-1,max=1"`
	Aim    float32 `net:"wrap=360,step=1,hold"`
	Jump   bool    `net:"press"`
	Stick  Stick
}

// A Stick has the other kinds of number that an input may have.
type Stick struct {
	Tilt    fixed.Num
	Target  sim.ID
	Slot    uint16
	Buttons [2]bool
}

type (
	// Echo adds a box of the player's, and is answered by Echoed.
	Echo struct{ Kinds Kinds }
	// Bump adds to a box's Bumps.
	Bump struct {
		Box sim.ID
		By  int32 `net:"min=1,max=9"`
	}
	// Drop removes a box.
	Drop struct{ Box sim.ID }
	// Guess makes a predicting client emit Imagined, which the server does not.
	Guess struct{}
	// Travel loads another level.
	Travel struct {
		Setup string `net:"max=16"`
	}
	// Finish ends the match, once every walker has sent it.
	Finish struct{}
	// Crash makes the rules panic with "crashed on purpose".
	Crash struct{}
	// Decree is the server's, and has no place in bindings.
	Decree struct{}
)

type (
	// Echoed has Sample, whatever was echoed.
	Echoed struct {
		Kinds Kinds
		Same  bool // what was echoed was Sample
	}
	// Jumped comes once for each press.
	Jumped struct{ Count int32 }
	// Imagined is always retracted.
	Imagined struct{ Number int32 }
)

func prepare(w *World, setup []byte) error {
	if string(setup) == "void" {
		return errors.New("there is no such level")
	}
	w.Level.Name = string(setup)
	for _, b := range setup {
		w.Level.Heights = append(w.Level.Heights, int32(b))
	}
	if w.Level.Name == "cave" {
		w.Spare = &Level{Name: "spare"}
	}
	return nil
}

func start(w *World, _ *sim.Tick[World, Input]) {
	w.Shaft.Lifts.Add(Lift{3 * fixed.One, 4 * fixed.One})
	w.Shaft.Floors, w.Seed = 12, 99
}

func step(w *World, t *sim.Tick[World, Input]) {
	w.Clock = int(t.Number())
	for p := range t.Joined() {
		w.Walkers.AddFor(p, Walker{Gold: 50, Luck: 7, Shade: 0.5, Lift: 1})
		w.Banner = "welcome, " + t.Identity(p).Name
	}
	for p, in := range t.Inputs() {
		for _, walker := range w.Walkers.Owned(p) {
			walker.X, walker.Y = walker.X+Speed*fixed.FromInt(in.DX), walker.Y+Speed*fixed.FromInt(in.DY)
			walker.Facing, walker.Stick = in.Aim, in.Stick
			if in.Jump {
				walker.Jumps++
				t.Emit(p, Jumped{walker.Jumps})
			}
		}
	}
	for p, command := range t.Commands() {
		obey(w, t, p, command)
	}
}

func obey(w *World, t *sim.Tick[World, Input], p sim.Player, command any) {
	switch c := command.(type) {
	case Echo:
		w.Boxes.AddFor(p, Box{Kinds: c.Kinds})
		t.Announce(p, Echoed{Sample(), fmt.Sprint(c.Kinds) == fmt.Sprint(Sample())})
	case Bump:
		if b := w.Boxes.Get(c.Box); b != nil {
			b.Bumps += c.By
		}
	case Drop:
		w.Boxes.Remove(c.Box)
	case Guess:
		if t.Partial() {
			t.Emit(p, Imagined{42})
		}
	case Travel:
		t.Load([]byte(c.Setup))
	case Finish:
		finish(w, t, p)
	case Crash:
		panic("crashed on purpose")
	}
}

func finish(w *World, t *sim.Tick[World, Input], p sim.Player) {
	all := true
	for id, walker := range w.Walkers.All() {
		walker.Done = walker.Done || w.Walkers.Owner(id) == p
		all = all && walker.Done
	}
	if all {
		t.End()
	}
}

// Bot walks to the left, and never finishes.
func Bot(*World, sim.Player) Input { return Input{DX: -1} }

// Report returns the lines in which every client gives its last view.
func Report(w *World) string {
	var b strings.Builder
	fmt.Fprintln(&b, "clock", w.Clock)
	for id, walker := range w.Walkers.All() {
		fmt.Fprintln(&b, "walker", id, w.Walkers.Owner(id), int64(walker.X/fixed.One), int64(walker.Y/fixed.One), walker.Jumps)
	}
	for id, box := range w.Boxes.All() {
		fmt.Fprintln(&b, "box", id, w.Boxes.Owner(id), box.Kinds.Uint64, len(box.Kinds.Items))
	}
	return b.String()
}
