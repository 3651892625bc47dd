// Package tumble is a party game for up to eight players, built on package physics.
//
// Each player is a ball. It paints the blocks that it touches, and scores when they
// fall in the sea, or when a player that it has shoved does. The rules run
// under all four modes, and are made for Rollback.
package tumble

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// Game is the rules.
var Game = sim.Game[World, Input]{
	Name:     "tumble",
	Version:  "1",
	TickRate: TickRate,
	Events:   []any{Dashed{}, Thud{}, Splash{}, RoundOver{}},
	Init:     start,
	Step:     step,
}

// The clock. A round ends early when its last block has fallen.
const (
	TickRate   = 60
	RoundTicks = 30 * TickRate
	BreakTicks = 4 * TickRate
)

// World is the whole state.
type World struct {
	// Space has the level and the balls. A shape's Tag says what it is, such as
	// a Block. A body's Tag says who has painted it: see [Painter].
	Space   physics.Space
	Players sim.Table[Player]
	Round   Round
	Lift    sim.ID // its body
}

// A Round is one set of stacks, and the break after it.
type Round struct {
	Number int    // from 1
	Over   bool   // it is the break, in which nothing scores
	Ends   uint64 // the tick in which the play or the break ends
	Blocks int    // that have not fallen
}

// A Player belongs to the player that it describes, as does one body of the space: its ball.
type Player struct {
	Name        string `net:"max=16"`
	Seat        int    // the lowest that was free, from 0
	Score, Wins int    // in this round, and of rounds
	Facing      int8   // -1 or 1
	DashAt      uint64 // the first tick in which it can dash again
	// Shover scores if the ball falls in the sea soon after the tick ShovedAt.
	Shover   sim.Player
	ShovedAt uint64
}

// Input is a stick and a button. Up jumps, and down drops through a cloud.
type Input struct {
	X, Y int8 `net:"min=-1,max=1"` // right and up
	Dash bool `net:"press"`
}

// Dashed is emitted when a dash begins.
type Dashed struct{ At physics.Vec2 }

// Thud is emitted when two things meet hard.
type Thud struct {
	At    physics.Vec2 `net:"step=0.1"`
	Speed float64      `net:"step=1"`
}

// Splash is emitted when a block or a ball falls in the sea. By is 0 if nobody scored.
type Splash struct {
	X      float64 `net:"step=0.1"`
	By     sim.Player
	Points int
}

// RoundOver is announced, so that no rollback takes a victory back.
type RoundOver struct {
	Round  int
	Winner sim.Player // 0 after a draw
}

type tick = sim.Tick[World, Input]

// Player returns p's row, or nil if it has none.
func (w *World) Player(p sim.Player) *Player {
	for _, player := range w.Players.Owned(p) {
		return player
	}
	return nil
}

// Ball returns p's body, or nil if it has none.
func (w *World) Ball(p sim.Player) (sim.ID, *physics.Body) {
	if p != 0 {
		for id, ball := range w.Space.Bodies.Owned(p) {
			return id, ball
		}
	}
	return 0, nil
}

func start(w *World, t *tick) {
	w.buildGround()
	w.newRound(t)
}

func step(w *World, t *tick) {
	for p := range t.Joined() {
		w.Players.AddFor(p, Player{Name: t.Identity(p).Name, Seat: w.freeSeat(), Facing: 1})
		w.addBall(p)
	}
	for p := range t.Left() {
		w.Players.RemoveOwned(p)
		w.Space.Bodies.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		w.steer(t, p, in)
	}
	w.turnLift()

	report := must(physics.Step(&w.Space, t))

	w.paint()
	for _, hit := range report.Began {
		switch {
		case !hit.Sensor:
			w.bump(t, hit)
		case !t.Partial(): // a client that knows part of the world does not guess at scores
			w.sink(t, hit.Touch)
		}
	}
	if !t.Partial() {
		w.referee(t)
	}
}

func (w *World) freeSeat() (seat int) {
	for taken := true; taken; {
		taken = false
		for _, player := range w.Players.All() {
			if player.Seat == seat {
				seat, taken = seat+1, true
			}
		}
	}
	return seat
}

// must ends the match on an error from package physics, which only a mistake in these rules can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
