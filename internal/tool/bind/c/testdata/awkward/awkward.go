// Package awkward has games whose names, comments and constants C cannot take as they are.
package awkward

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// Game has a name that would end a comment, and reverse the text after it.
var Game = sim.Game[World, Input]{
	Name: "a*/b\u202e\"", Version: "1??/", TickRate: 20, Step: func(*World, *sim.Tick[World, Input]) {},
	Commands: []any{Close{}, Delete{}, Volume(0)},
	Events:   []any{Event{}},
}

// Bare has no field, command or event.
var Bare = sim.Game[struct{}, struct{}]{Name: "bare", Step: func(*struct{}, *sim.Tick[struct{}, struct{}]) {}}

// World has a comment with /* and */ in it, a trigraph ??/
// and a line that ends in a backslash \
type World struct {
	Clients sim.Table[Client]
	Default struct {
		Switch sim.Table[Client]
		Union  [][2]Größe `net:"max=4"`
	}
}

// A Client shares its name with the header's own type.
type Client struct {
	Int, Class, Errno, Linux, Near, Rad1, Main uint8 // is 100%d reserved
	Min, Max                                   uint8
	Int32T                                     int32
	AwkwardGröße                               Größe
	Nothing                                    [0]int8
	MaxHP, OwnerIDs                            uint8
}

// Größe is outside ASCII.
type Größe int16

// Input has a keyword of C++20 alone.
type Input struct{ Requires bool }

type (
	// Close shares its name with a function of the header.
	Close struct{}
	// Delete is a keyword in the union of commands.
	Delete struct{ Row sim.ID }
	// Volume is no struct.
	Volume uint8
	// Event shares its name with a type of the header.
	Event struct{ Type int32 }
)

const (
	GameName       = "a\x001é"
	Debt           = -3
	Whole          = 2.0
	Tiny           = float32(1e-3)
	Far            = -1 << 40
	Unit           = fixed.One
	Klein    Größe = -1
)
