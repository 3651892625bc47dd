package arena

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// A fighter's measures.
const (
	Radius    = 18 * fixed.One
	MaxHealth = 100
	// DigTicks is how long it takes to dig in. The wind-up gives the news time to
	// reach other players before they can run into the new wall.
	DigTicks = 18

	runSpeed     = 9 * fixed.One / 2
	acceleration = 3 * fixed.One / 4
	maxSpeed     = 11 * fixed.One
	maxShove     = 6 * fixed.One // with maxSpeed below Radius, so no centre enters a wall
)

// A Fighter is a player's body and score. Its owner predicts it.
type Fighter struct {
	Badge
	Pos fixed.Vec2 `net:"step=0.0625"`
	Vel fixed.Vec2 `net:"step=0.0625"`
	Aim fixed.Num  `net:"wrap=360,step=0.5"`

	Health        uint8
	Dig           uint8 // rises to DigTicks while the player digs
	Away          bool  // the player has dropped, and the seat is being held
	Kills, Deaths uint16
	HurtBy        sim.ID // the fighter who did the last damage

	// Each of these falls by one in a tick.
	Respawn, Shield, GunHeat, Reload uint8
	ChatHeat                         uint16
}

// A Badge is how a player is shown.
type Badge struct {
	Name   string `net:"max=48"`
	Colour uint8  // the lowest that was free on joining
}

// Alive reports whether f is on the floor.
func (f *Fighter) Alive() bool { return f.Respawn == 0 }

// DugIn reports whether f is a wall to other fighters, and takes half damage.
func (f *Fighter) DugIn() bool { return f.Dig == DigTicks }

func (f *Fighter) body() fixed.Circle { return fixed.Circle{Center: f.Pos, Radius: Radius} }

func (f *Fighter) countDown() {
	if f.Respawn > 1 { // the last tick is the referee's
		f.Respawn--
	}
	f.Shield -= min(f.Shield, 1)
	f.GunHeat -= min(f.GunHeat, 1)
	f.Reload -= min(f.Reload, 1)
	f.ChatHeat -= min(f.ChatHeat, 1)
}

func move(w *World, f *Fighter, in Input) {
	want := fixed.V2(int(in.MoveX), int(in.MoveY)).WithLen(runSpeed)
	if in.Dig {
		f.Dig, want = min(f.Dig+1, DigTicks), fixed.Vec2{}
	} else {
		f.Dig = 0
	}
	if f.DugIn() {
		// A whole position survives the wire's rounding, so others predict this wall exactly.
		f.Pos, f.Vel = fixed.Vec2{X: f.Pos.X.Round(), Y: f.Pos.Y.Round()}, fixed.Vec2{}
		return
	}
	f.Vel = f.Vel.Toward(want, acceleration).Limit(maxSpeed)
	f.Pos = f.Pos.Add(f.Vel)

	// Fighters pass through each other: a client sees itself in the future and the
	// rest in the past, so it would guess every bump wrong. One who is dug in stands
	// still, and is in the same place at both times.
	start := f.Pos
	for _, other := range w.Fighters.All() {
		if other.DugIn() {
			f.keepAway(other.Pos, 2*Radius)
		}
	}
	f.Pos = start.Toward(f.Pos, maxShove)
	for _, wall := range Walls {
		f.keepAway(wall.Nearest(f.Pos), Radius)
	}
}

// keepAway moves f out to a distance from a point, and lets it slide past.
func (f *Fighter) keepAway(point fixed.Vec2, distance fixed.Num) {
	if !f.Pos.Within(point, distance) {
		return
	}
	out := f.Pos.Sub(point).Unit()
	f.Pos = point.Add(out.Mul(distance))
	f.Vel = f.Vel.Sub(out.Mul(min(f.Vel.Dot(out), 0)))
}
