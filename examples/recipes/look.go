package recipes

import (
	"math"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// LookGame is seen in the first person. Players walk where they look.
var LookGame = sim.Game[LookWorld, LookInput]{Name: "look", Step: stepLook}

// LookWorld is the state of [LookGame].
type LookWorld struct{ Walkers sim.Table[Walker] }

// A Walker is a player's body. Its angles are for the rules, and for other players to draw.
type Walker struct {
	At    fixed.Vec2 `net:"step=0.01,position"`
	Yaw   fixed.Num  `net:"wrap=360,step=1"`
	Pitch fixed.Num  `net:"step=1"`
}

// LookInput is the input of [LookGame]. It holds angles, not movements of the mouse.
type LookInput struct {
	Yaw     fixed.Num `net:"wrap=360,step=0.01,hold"`
	Pitch   fixed.Num `net:"min=-89,max=89,step=0.01,hold"`
	Forward int8      `net:"min=-1,max=1"`
}

const walkSpeed = fixed.One / 16 // metres a tick

func stepLook(w *LookWorld, t *sim.Tick[LookWorld, LookInput]) {
	for p := range t.Joined() {
		w.Walkers.AddFor(p, Walker{})
	}
	for p := range t.Left() {
		w.Walkers.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		for _, me := range w.Walkers.Owned(p) {
			me.Yaw, me.Pitch = in.Yaw, in.Pitch
			me.At = me.At.Add(fixed.Polar(walkSpeed*fixed.Num(in.Forward), in.Yaw))
		}
	}
}

// A Camera is part of the client, not of the rules. Its angles are in degrees.
type Camera struct{ X, Y, Yaw, Pitch float64 }

// Turn adds one frame's movement of the mouse, in degrees.
func (c *Camera) Turn(yaw, pitch float64) {
	c.Yaw = math.Mod(c.Yaw+yaw, 360)
	c.Pitch = min(max(c.Pitch+pitch, -89), 89)
}

// Input returns what to give to SetInput.
func (c *Camera) Input(forward int8) LookInput {
	return LookInput{Yaw: fixed.FromFloat(c.Yaw), Pitch: fixed.FromFloat(c.Pitch), Forward: forward}
}

// Follow moves the camera to p's body. Call it after Update.
func (c *Camera) Follow(view *LookWorld, p sim.Player) {
	for _, me := range view.Walkers.Owned(p) {
		c.X, c.Y = me.At.Floats() // the place only, not me.Yaw or me.Pitch
	}
}
