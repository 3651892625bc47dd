// Package sim is all that a game's rules import. Rules are plain structs and a
// Step function; they know nothing of clocks, networks, devices or drawing, so
// the same rules run on the server, in a predicting client, in a replay and in
// a test.
//
// # State
//
// A world is a struct that holds booleans, integers, floats, fixed numbers,
// arrays, structs, strings and slices with a greatest length, and [Table]s of
// such rows. Fields may be unexported. Step must keep all that it remembers in
// the world, and two fields must not share a slice that is written to. Whether an
// empty slice is nil, and its capacity, are not state: use len.
//
// Tables may lie in a struct of the world, at any depth, so a library of rules can
// bring its own. Working memory that is not state goes in a [Scratch].
//
// Struct tags under the key "net" say how a field travels and is drawn. A tag
// on a struct, array, slice or table applies to what is inside.
//
//	step=0.01     precision on the wire; without it a value is exact
//	min=0,max=9   clamp a number; max is the greatest length of a string or slice
//	wrap=360      an angle: blends the short way round
//	smooth, snap  make an integer blend, or a float jump
//	owner, server state sync sends it only to the row's owner, or to no one
//	predict       every client predicts this table or world field
//	position      one to three numbers that place a row or event, for Sight and rides
//	rides=Lifts   an ID in a row: it is drawn moving with that row of the table Lifts
//	press         an input bool that is true for exactly one tick for each press
//	hold          an input field that keeps its value when input goes neutral
//	-             a world field that is not state: static data from Prepare
//
// # Hooks
//
// A type may have these methods, which must not change any state:
//
//	VisibleTo(w *W, p Player) bool    on a row or event: whether p is sent it
//	PredictedBy(w *W, p Player) bool  on a row: whether p predicts it without owning it
//	Lerp(to T, f float64) T           on a field's type T: how it blends, for f in [0, 1]
//
// A row with a rides tag is moved by as much as its carrier's position. For a carrier
// of type C that turns, give the row a method that changes it alone, and is as
// deterministic as Step:
//
//	Carry(from, to *C)  with a pointer receiver: move as the carrier does from one value to the other
//
// A row's VisibleTo and PredictedBy may take, in place of the world, a pointer to any
// struct that its table lies in. Likewise a rides tag names a table of the struct that
// holds the rider's table, or else of the nearest struct around that.
//
// A player is always sent the rows that it owns. For a spectator, p is 0.
package sim

// A Player names one stay in one seat, so it is never reused in a match. The
// server is 0.
type Player uint32

// An ID names a row, and is never reused in its table. No row has ID 0. A
// client that predicts a row of its own gives it the ID that the server will.
type ID uint64

// Game defines a game with world W and input I. An input is a struct of at most
// 64 booleans and numbers, whose zero value means doing nothing.
type Game[W, I any] struct {
	_ [0]func()

	// Name and Version must match between a client and its server. Change
	// Version whenever the rules change.
	Name, Version string
	// TickRate is the number of steps in a second, up to 1,000; 0 means 60.
	TickRate int

	// Commands lists a value of each type that clients may send reliably.
	Commands []any
	// AdminCommands lists the types that only the server may send.
	AdminCommands []any
	// Events lists the types that rules may emit or announce.
	Events []any

	// Prepare, if set, runs on every machine before anything else, and again after
	// each [Tick.Load]. It fills the fields tagged "-" of an empty world from the setup;
	// other changes are discarded. An error ends the match, or that client.
	Prepare func(w *W, setup []byte) error
	// Init, if set, makes the first state. It runs once, on the server, as tick 0.
	Init func(w *W, t *Tick[W, I])
	// Step advances the world by one tick. A panic ends the match with an error.
	Step func(w *W, t *Tick[W, I])
	// Sight, if set, limits what state sync sends p of the rows and events that
	// have a position, and so what Seen shows. It is asked for every player, bots
	// too, and must depend on w and p alone. For a spectator, p is 0.
	Sight func(w *W, p Player) Sight

	// Profile, if set, is a value of the struct that an account takes to other rooms and
	// later days. It holds what a row may, up to 1 MiB. Package host stores it, and then
	// gives an account one seat in all. Bots, and players with no Account, have only the zero value.
	Profile any
	// Keep, which a Profile needs, returns p's profile as it is in w, or nil to leave it
	// as it was. It is asked on the server between ticks: at each save, just before the
	// tick in which p has left, and when the match is over. It must not change the world.
	// A result of another type than Profile, such as a pointer to it, ends the match as a panic does.
	Keep func(w *W, p Player) any
}

// Sight is the ball that a player sees. A row stays in view until it is a tenth
// of Radius outside. With Radius 0, a player sees only its own rows and those
// that have no position.
type Sight struct{ X, Y, Z, Radius float64 }

// Identity says who a player is. The server's Admit function decides it.
type Identity struct {
	Account string // stable between matches; empty for a player who has none
	Name    string // to show
	Data    []byte // the game's own, such as a loadout; read only
}
