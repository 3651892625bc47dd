// Package sample is the game whose bindings api/ lists. It has a case of each rule by which a Go name or type
// becomes another language's. Nothing in it may change, but World may gain fields at its end.
package sample

import (
	"math"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/test/bindtest/testdata/sample/fleet"
	"github.com/entrain/entrain/sim"
)

var Game = sim.Game[World, Input]{
	Name: "sample", Version: "1", TickRate: 30, Step: func(*World, *sim.Tick[World, Input]) {},
	Commands: []any{BuyItem{}, Pass{}, Volume(0)}, AdminCommands: []any{Decree{}}, Events: []any{Hit{}},
}

type World struct {
	Ships sim.Table[Ship]
	Navy  fleet.Fleet
	Port  struct {
		Ships sim.Table[Ship]
		Open  bool
	}
	Yard
	Kinds Kinds
	Names Names
	Seed  int `net:"server"`

	Level   *Level         `net:"-"`
	Lookup  map[string]int `net:"-"`
	Scratch sim.Scratch[int]
	hidden  uint8
}

type (
	Yard  struct{ Planks uint16 }
	Level struct{ Heights []int32 }
	Ship  struct {
		At   fixed.Vec2 `net:"position"`
		Gold int32      `net:"owner"`
	}
	Input struct{ DX, DY int8 }

	BuyItem struct{ Item Item }
	Pass    struct{}
	Volume  uint8
	Decree  struct{}
	Hit     struct{ Ship sim.ID }
)

type Kinds struct {
	Bool    bool
	Int8    int8
	Int16   int16
	Int32   int32
	Int64   int64
	Int     int
	Uint8   uint8
	Uint16  uint16
	Uint32  uint32
	Uint64  uint64
	Uint    uint
	Float32 float32
	Float64 float64
	Num     fixed.Num
	ID      sim.ID
	Player  sim.Player
	Text    string `net:"max=8"`

	Lists    Lists
	Status   Status
	Meters   Meters
	Title    Title `net:"max=8"`
	Hand     Hand  `net:"max=4"`
	Board    Board
	Pair     Pair[int8]
	Pairs    Pair[Item]
	Nameless struct{ A uint8 }
	Empty    struct{}
	None     [0]int8
}

type Lists struct {
	Bools    [2]bool
	Int8s    [2]int8
	Int16s   [2]int16
	Int32s   [2]int32
	Int64s   [2]int64
	Ints     [2]int
	Uint8s   [2]uint8
	Uint16s  [2]uint16
	Uint32s  [2]uint32
	Uint64s  [2]uint64
	Uints    [2]uint
	Float32s [2]float32
	Float64s [2]float64
	Nums     [2]fixed.Num
	Texts    [2]string `net:"max=8"`
	Grid     [2][3]int16

	Bytes   []byte       `net:"max=4"`
	IDs     []sim.ID     `net:"max=4"`
	Players []sim.Player `net:"max=4"`
	Path    []fixed.Num  `net:"max=4"`
	Items   []Item       `net:"max=4"`
	Ragged  [][]int32    `net:"max=4"`
	Edges   [][2]uint8   `net:"max=4"`
}

type (
	Status      uint8
	Meters      float32
	Title       string
	Hand        []Status
	Board       [2]Item
	Pair[T any] struct{ First, Second T }
	Item        struct {
		Count uint16
		Name  string `net:"max=8"`
	}
)

type Names struct {
	MaxHP, HPMax, OwnerIDs, URLPath, Vec2, P2Score, DelayMs, Snake_Case, Größe uint8
	Class, Constructor, ToString, Names                                        uint8
}

const (
	Idle Status = iota
	Running
)

const (
	MaxHP            = 100
	Debt             = -3
	Far              = 1 << 40
	AllBits          = math.MaxUint64
	Gravity          = -9.5
	Friendly         = true
	Motto            = "hi"
	Letter           = 'x'
	Half             = fixed.One / 2
	Small            = int16(7)
	Wide             = int64(7)
	Tenth            = float32(0.5)
	Nobody           = sim.Player(0)
	Nothing          = sim.ID(0)
	Reach     Meters = 2.5
	Captain   Title  = "captain"
	TooLarge         = 1 << 64
	unexposed        = 1
)
