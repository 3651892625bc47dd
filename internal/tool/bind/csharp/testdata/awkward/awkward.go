// Package awkward is a game whose names and comments are hard on C#.
package awkward

import "github.com/entrain/entrain/sim"

// Game answers each command with an event of the same value.
var Game = sim.Game[World, struct{ Global bool }]{Name: `awk"ward`, Step: step, Commands: messages, Events: messages}

var messages = []any{Send(0), Route{}, Colour(0), Padded{}, int32(0)}

// World has members with the names of its own class, of object's members, and of their types.
type World struct {
	World, GetType int8
	Client         Client
	Rules          sim.Table[Rules]
	Awkward        Awkward
	Mirror         struct{ Mirror sim.Table[Padded] }
}

// Client and the rest have the names of what the generator adds or uses.
type (
	Client  struct{ Entrain Entrain }
	Rules   struct{ System System }
	Awkward struct{ Stats Stats }
	Entrain struct{ Equals bool }
	System  struct{ Int32 int32 }
	Stats   struct{ Size, Read [2]uint8 }
)

// Send and the rest are messages that are no structs.
type (
	Send   int16
	Route  [2]Colour
	Colour int8
)

// Padded has gaps, and one after its last field. </summary> ]]> &amp; %d {
// #error not a directive
type Padded struct {
	On    bool
	Wide  float64
	Inner struct {
		Long  int32
		Short bool
	}
	Last uint8
}

// The colours.
const (
	Red Colour = iota - 1
	ToString
	Crimson = Red
)

// Constants that C# writes in other ways.
const (
	Finalize         = "\u2028\U0001F600"
	Large            = 1 << 40
	Tenth    float32 = 0.1
	Whole            = 3.0
	Host             = sim.Player(7)
	Letter           = 'x'
)

func step(w *World, t *sim.Tick[World, struct{ Global bool }]) {
	for p, command := range t.Commands() {
		t.Announce(p, command)
		if row, ok := command.(Padded); ok {
			w.Mirror.Mirror.Add(row)
			w.Mirror.Mirror.Add(row)
		}
	}
}
