// Package dots is the smallest whole game: every player steers a dot.
package dots

import "github.com/entrain/entrain/sim"

// Game is all that a server or a client needs to know.
var Game = sim.Game[World, Input]{Name: "dots", Step: step}

// World is the state of a match.
type World struct{ Dots sim.Table[Dot] }

// A Dot is a place, measured from the middle of the field.
type Dot struct {
	X, Y float32 `net:"step=0.01,min=-280,max=280"`
}

// Input is what a player wants in one tick.
type Input struct {
	DX, DY int8 `net:"min=-1,max=1"`
}

func step(w *World, t *sim.Tick[World, Input]) {
	for p := range t.Joined() {
		w.Dots.AddFor(p, Dot{})
	}
	for p := range t.Left() {
		w.Dots.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		for _, d := range w.Dots.Owned(p) {
			d.X += float32(3 * in.DX)
			d.Y += float32(3 * in.DY)
		}
	}
}
