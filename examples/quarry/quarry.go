// Package quarry is the rules of a team shooter in a world of voxels, which players
// dig, build on and blast. The folder client draws it with three.js.
//
// Lengths are in meters, angles in radians and times in ticks. Y is up.
package quarry

import (
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// Game is quarry. It is made for the mode Predicted.
var Game = sim.Game[World, Input]{
	Name:     "quarry",
	Version:  "1",
	TickRate: TickRate,
	Events:   []any{Shot{}, Hurt{}, Killed{}, Dug{}, Blast{}},
	Prepare:  prepare,
	Init:     start,
	Step:     step,
	Sight:    sight,
	Profile:  Totals{},
	Keep:     keep,
}

const (
	// TickRate is the number of ticks in a second.
	TickRate = 60
	// SightRadius is how far from its soldier a player is sent chunks and other rows.
	SightRadius = 64

	dt      = 1.0 / TickRate
	gravity = 25
)

type (
	tick = sim.Tick[World, Input]
	vec  = physics3d.Vec3
)

// World is the whole state of a match.
type World struct {
	Setup Setup `net:"-"`
	Map   Map   `net:"-"`
	Round Round

	Chunks   sim.Table[Chunk] `net:"predict"` // so that digging and building show at once
	Lifts    sim.Table[Lift]  `net:"predict"` // so that a jump onto one lands
	Trucks   sim.Table[Truck]
	Soldiers sim.Table[Soldier]
	Grenades sim.Table[Grenade]
	Players  sim.Table[Player]

	scene sim.Scratch[physics3d.Scene]
}

// Input is what a player wants in one tick.
type Input struct {
	Forward, Right float64 `net:"min=-1,max=1,step=0.125"`
	// Yaw turns left from -Z, and Pitch looks up.
	Yaw   float64 `net:"wrap=6.2832,min=-6.2832,max=6.2832,step=0.00005,hold"`
	Pitch float64 `net:"min=-1.55,max=1.55,step=0.00005,hold"`
	// Lag is the share of a tick by which the screen trails the last tick that it has
	// predicted: ceil(Client.Tick) - Client.Tick. A shot starts where the eye was drawn.
	Lag  float64 `net:"min=0,max=1,step=0.03125"`
	Fire bool

	Jump, Dig, Build, Throw bool `net:"press"`
	// Use gets into a truck, or out of it.
	Use bool `net:"press"`
}

// step advances the world. A predicting client is given its own input, and its driver's
// if it is a gunner, so what hangs off t.Inputs is predicted for those two alone.
func step(w *World, t *tick) {
	// Everyone aims before anything moves or dies, so player order favours no one.
	for p, in := range t.Inputs() {
		if s := w.Soldier(p); s.Alive() {
			s.Yaw, s.Pitch = in.Yaw, in.Pitch
			useWeapons(w, t, p, in)
		}
	}

	moveLifts(w, t)
	scene := w.solids()
	driveTrucks(w, scene, 0, Input{})
	for p, in := range t.Inputs() {
		driveTrucks(w, scene, p, in)
		flyGrenades(w, t, scene, p)
	}
	for p, in := range t.Inputs() {
		if s := w.Soldier(p); s.Alive() {
			s.move(w, scene, in)
		}
	}

	// A wrong guess about a death or a seat is worse than a late one, so clients make none.
	if !t.Partial() {
		referee(w, t)
	}
}

// solids returns what stops soldiers, trucks, shots and grenades. Soldiers and trucks are not
// in it: a client cannot know where others are now, so it would predict each bump wrongly.
func (w *World) solids() *physics3d.Scene {
	scene := w.scene.Get()
	scene.Reset()
	scene.Voxels.Grid = w
	for _, lift := range w.Lifts.All() {
		scene.Boxes = append(scene.Boxes, lift.Deck)
	}
	return scene
}

// sight follows the soldier. A spectator sees the middle of the map.
func sight(w *World, p sim.Player) sim.Sight {
	at := vec{X: Width / 2, Y: Height / 2, Z: Width / 2}
	if s := w.Soldier(p); s != nil {
		at = s.Body.Pos
	}
	return sim.Sight{X: at.X, Y: at.Y, Z: at.Z, Radius: SightRadius}
}

// owned returns the one row that p has in a table, or nil.
func owned[T any](table *sim.Table[T], p sim.Player) *T {
	for _, row := range table.Owned(p) {
		return row
	}
	return nil
}
