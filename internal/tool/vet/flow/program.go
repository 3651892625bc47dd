// Package flow finds what a game's rules can reach and do.
//
// A package is boiled down to a list of operations for each function: how
// pointers, functions, interfaces and float products move, and which faults
// occur. That form holds no Go types, so it travels between packages as a fact.
// [Solve] then follows it from the places where a game is given its hooks.
//
// The analysis is of the inclusion kind (Andersen's), on the fly: it ignores the
// order of statements, tells fields apart, and looks at a function afresh for
// each chain of calls. So a helper is blamed only for what the rules pass it.
// Numbers do not change the shape of the graph, so they are left out of it: products
// and taints are followed by searching it once it is finished.
package flow

import "fmt"

// A Kind is a class of fault.
type Kind string

// The kinds of fault that rules can commit.
const (
	MapOrder    Kind = "map-order"
	Clock       Kind = "clock"
	Random      Kind = "random"
	Concurrency Kind = "concurrency"
	IO          Kind = "io"
	SharedWrite Kind = "shared-write"
	SeenWrite   Kind = "seen-write"
	Fused       Kind = "fused-float"
	Unportable  Kind = "unportable-math"

	// Unfollowed is no fault of the rules, but a place beyond which any might be.
	Unfollowed Kind = "unfollowed"
)

// A Position is a place in a source file.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns "file:line:column".
func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// A Package is the lowered form of a Go package. It is read only once made.
type Package struct {
	Path    string
	Funcs   []*Func
	Types   []*Type
	Init    string   // the ID of its initialiser
	Entries []string // the IDs of its declared functions
	HasGame bool     // it gives a game a hook
}

// A Reg is a value within a Func, counted from 1. Zero is a value of no interest.
type Reg int32

// Result is the register of a function's result. Several results are its fields "0", "1", ….
const Result Reg = 1

// Elem is the field that stands for every element of an array, map or channel.
// A slice is a pointer to an array.
const Elem = "[]"

// A Func is one function. Its operations are in an order in which they could run.
type Func struct {
	ID, Name     string
	File         string // of every position that names none
	Regs         Reg    // the highest register
	Params, Free []Reg  // a receiver is the first parameter
	Ops          []Op

	Thin     bool // it has no source, so its caller is blamed for what it does
	Wrapper  bool // it is thin, and only passes its call on to a function that is not
	NoInline bool // it has the directive go:noinline, so no product is fused into it or out of it
	LoopBody bool // it is the body of a range over a function
}

// A Type is a type that is put in an interface or used as a type argument.
type Type struct {
	Key              string
	Interface, Float bool
	Methods          []Method
}

// A Method is a named member of a Type.
type Method struct {
	Name string
	Func FuncRef
}

// A TypeRef is the Key of a Type, or else a type parameter, counted from 1.
type TypeRef struct {
	Key   string
	Param int
}

// A FuncRef is a function with its type arguments.
type FuncRef struct {
	ID       string
	TypeArgs []TypeRef
	Nested   bool // it shares the type arguments of the function that refers to it
}

// A Code says what an Op does.
type Code uint8

// The operations.
const (
	Copy     Code = iota // Dst = A
	Field                // Dst = A.Name
	SetField             // Dst.Name = A
	Addr                 // Dst = &A.Name
	Load                 // Dst = *A
	Store                // *A = B
	Alloc                // Dst = new object
	Global               // Dst = &Name, a variable of the package Type.Key
	Closure              // Dst = Func, with the free variables Args
	Box                  // Dst = an interface that holds A, of Type
	Unbox                // Dst = A.(Type); with no Type, whatever A holds
	Call                 // Dst = A(Args)
	Invoke               // Dst = A.Name(Args)
	World                // Dst = the world of the game that A points to
	Seen                 // Dst = a world that is read only
	Scratch              // Dst = the memory of the sim.Scratch that A points to
	Product              // Dst = an unrounded product, if Type is a float
	Sum                  // Dst = A + something
	Derive               // Dst = something computed from A
	Commit               // a fault of Kind, which yields Dst; Name says what
)

// A Mode is the role in which a function runs.
type Mode uint8

// The modes.
const (
	Inherit  Mode = iota // in an Op: the caller's mode
	Setup                // outside the rules; what it allocates is shared by all matches
	Excused              // in the rules, below a line that is allowed
	Viewing              // in a hook that decides only what is sent or drawn
	Stepping             // in a hook that decides the state
)

// An Op is one operation. Its Code says which fields apply.
type Op struct {
	Code      Code
	Mode      Mode // for a call, the callee's; on any Op, Excused hides its faults
	Dst, A, B Reg
	Args      []Reg
	Name      string // also, for a call that enters the rules, the hook's name
	Kind      Kind
	Func      FuncRef
	Type      TypeRef
	Pos       Position
	LoopEnd   int // the last line of the innermost loop around it, or 0
}
