// Package bound is the game whose bindings bench measures. Its rows move by a script that
// the server has in place of Step, so a client has nothing to predict.
package bound

import "github.com/entrain/entrain/sim"

// Game is what clients run.
var Game = sim.Game[World, Input]{Name: "bound", Step: func(*World, *sim.Tick[World, Input]) {}}

// World has a swarm in one of its first two tables.
type World struct {
	Motes   sim.Table[Mote]
	Gliders sim.Table[Glider]
	Chunks  sim.Table[Chunk]
}

// A Mote is a row of the swarm, which changes in the view when a snapshot's time comes.
type Mote struct {
	X, Y   uint16
	VX, VY int8
	HP     uint8
}

// A Glider is a mote that blends, and so changes in every frame.
type Glider struct {
	X, Y   uint16 `net:"smooth"`
	VX, VY int8
	HP     uint8
}

// A Chunk is 16 columns by 16, each 16 voxels high.
type Chunk struct{ Voxels [4096]uint8 }

// Input is that of someone who only watches.
type Input struct{ A, B uint8 }

// Positions returns the sum of all coordinates.
func (w *World) Positions() (sum int) {
	for _, m := range w.Motes.All() {
		sum += int(m.X) + int(m.Y)
	}
	for _, g := range w.Gliders.All() {
		sum += int(g.X) + int(g.Y)
	}
	return sum
}

// Voxels returns the sum of all voxels.
func (w *World) Voxels() (sum int) {
	for _, c := range w.Chunks.All() {
		for _, v := range &c.Voxels {
			sum += int(v)
		}
	}
	return sum
}
