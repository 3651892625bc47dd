package everything

import (
	"math"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// Constants of each kind.
const (
	// Speed is how far a walker goes in a tick.
	Speed     = 2
	Gravity   = -9.5
	Motto     = "say \"héllo\"\n\\ ??/ ${x} {y} */"
	Friendly  = true
	Half      = fixed.One / 2
	AllBits   = math.MaxUint64
	FarthestX = int64(math.MinInt64)
)

// Status shares its name with one of Entrain's.
type Status uint8

// The statuses.
const (
	Idle Status = iota
	// Running has a comment that would end one in C, */ and that is not XML: <b> & \
	Running
	Fallen
)

// Error shares its name with one of JavaScript's, and has a field of its own name.
type Error struct{ Error int16 }

// A Pair is generic.
type Pair[T any] struct{ First, Second T }

// An Item has a string, and is found in slices.
type Item struct {
	Name  string `net:"max=16"`
	Count uint16
}

// A Hand is a slice with a name.
type Hand []Status

type embedded struct {
	Promoted int32 // is a field of an embedded struct
}

// Kinds has a field of every kind.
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
	Status  Status
	Vec     fixed.Vec2
	hidden  uint8 //nolint:unused // it must not cross
	embedded

	Text     string `net:"max=32"`
	Blank    string `net:"max=32"`
	Bytes    []byte `net:"max=8"`
	Floats   [3]float32
	Flags    [2]bool
	Nums     [2]fixed.Num
	Ints     []int    `net:"max=4"`
	IDs      []sim.ID `net:"max=4"`
	Grid     [2][3]int16
	Pairs    [2]Pair[int8]
	Words    [2]string `net:"max=8"`
	Items    []Item    `net:"max=4"`
	Hand     Hand      `net:"max=4"`
	Ragged   [][]int32 `net:"max=4"`
	None     []Item    `net:"max=4"`
	Nameless struct{ A, B uint8 }
	Empty    struct{}

	// These are reserved in one language or another.
	Class, Default, Constructor, ToString, Length uint8
	Größe                                         uint8
	Error                                         Error
}

// Sample returns the value that every client spells out in its own language.
func Sample() Kinds {
	return Kinds{
		Bool: true, Int8: math.MinInt8, Int16: math.MinInt16, Int32: math.MinInt32, Int64: math.MinInt64 + 1, Int: -(1<<53 - 1) >> (64 - intBits),
		Uint8: math.MaxUint8, Uint16: math.MaxUint16, Uint32: math.MaxUint32, Uint64: math.MaxUint64, Uint: (1<<53 - 1) >> (64 - intBits),
		Float32: 0.1, Float64: -math.Pi, Num: -5*fixed.One - fixed.Epsilon, ID: 1<<63 + 1, Player: 4_000_000_000, Status: Fallen,
		Vec: fixed.Vec2{X: Half, Y: -3 * fixed.One}, embedded: embedded{77},

		Text: "\ufeffhé\x00l😀", Bytes: []byte{0, 255, 7}, Floats: [3]float32{1.5, -2, math.MaxFloat32}, Flags: [2]bool{false, true},
		Nums: [2]fixed.Num{fixed.Epsilon, -fixed.One}, Ints: []int{-1, 2_000_000_000}, IDs: []sim.ID{1, math.MaxUint64},
		Grid: [2][3]int16{{1, 2, 3}, {-4, -5, -6}}, Pairs: [2]Pair[int8]{{1, -2}, {3, -4}}, Words: [2]string{"one", "два"},
		Items: []Item{{"axe", 1}, {"", 65535}}, Hand: Hand{Running, Idle}, Ragged: [][]int32{{7}, nil, {8, -9}},
		Nameless: struct{ A, B uint8 }{10, 11},

		Class: 1, Default: 2, Constructor: 3, ToString: 4, Length: 5, Größe: 6, Error: Error{-7},
	}
}

const intBits = 32 << (^uint(0) >> 63)
