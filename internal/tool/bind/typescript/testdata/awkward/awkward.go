// Package awkward has games whose names are those of JavaScript, of the bindings, or of each other.
package awkward

import (
	"image"

	"github.com/entrain/entrain/sim"
)

type (
	// Client hides a name that is generated.
	Client struct {
		Tables sim.Table[Table]
		Where  image.Point
		There  Point
	}
	// Table hides one of the runtime's.
	Table struct {
		Bytes   [2]uint8
		Array   Uint8Array
		ValueOf Promise `net:"max=8"`
	}
	// Point has the name of a type of another package.
	Point struct{ Z int8 }
	// Uint8Array is a global that the declarations use.
	Uint8Array struct{ New, Delete bool }
	// Promise is another.
	Promise string
	// Object is a global that they do not use.
	Object struct{ Object int8 }
)

// Connect is the name of the package's function.
const Connect = 7

// Works can be bound.
var Works = sim.Game[Client, Object]{Name: "works `${\"\n", Step: func(*Client, *sim.Tick[Client, Object]) {}, Commands: []any{Uint8Array{}}}

// Twins has two fields that differ only in case.
type Twins struct{ HP, Hp int8 }

// Collides cannot be bound.
var Collides = sim.Game[Twins, Object]{Name: "collides", Step: func(*Twins, *sim.Tick[Twins, Object]) {}}
