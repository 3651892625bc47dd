package quarry

import (
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// RestockTicks is the wait for another grenade.
const RestockTicks = 5 * TickRate

const (
	fuseTicks  = 2 * TickRate
	throwSpeed = 18

	holeRadius, blastRadius = 2.6, 6
	blastDamage             = 160 // at the center, and none at blastRadius
)

// A Grenade belongs to its thrower, who so predicts its flight and the hole that it makes.
type Grenade struct {
	Pos  physics3d.Vec3 `net:"position,step=0.02"`
	Vel  physics3d.Vec3 `net:"owner"`
	Fuse int            `net:"owner"`
}

// Blast is emitted when a grenade goes off.
type Blast struct {
	At physics3d.Vec3 `net:"position,step=0.05"`
}

func flyGrenades(w *World, t *tick, scene *physics3d.Scene, p sim.Player) {
	for id, g := range w.Grenades.Owned(p) {
		switch g.Fuse {
		case 0: // it is hidden: a gunner is predicting its driver
		case 1:
			explode(w, t, p, g.Pos)
			w.Grenades.Remove(id)
		default:
			g.Fuse--
			g.fly(scene)
		}
	}
}

func (g *Grenade) fly(scene *physics3d.Scene) {
	const radius, bounce, grip = 0.12, 0.45, 0.25
	if hit, ok := scene.Overlap(physics3d.Sphere(g.Pos, radius)); ok { // a lift or a new block is in its place
		g.Pos = g.Pos.Add(hit.Normal.Mul(hit.Depth))
	}
	g.Vel.Y -= gravity * dt
	move := g.Vel.Mul(dt)
	if hit, ok := scene.Sweep(physics3d.Sphere(g.Pos, radius), move); ok {
		move = move.Mul(hit.Fraction)
		into := hit.Normal.Mul(g.Vel.Dot(hit.Normal))
		g.Vel = g.Vel.Sub(into).Mul(1 - grip).Sub(into.Mul(bounce))
	}
	g.Pos = g.Pos.Add(move)
}

// explode makes a hole, and hurts the thrower and its enemies.
func explode(w *World, t *tick, p sim.Player, at vec) {
	t.Emit(p, Blast{At: at})
	w.fill(at, holeRadius, Air)
	team := owned(&w.Players, p).Team
	for id, s := range w.Soldiers.All() {
		victim, near := w.Soldiers.Owner(id), 1-s.Eye().Dist(at)/blastRadius
		if near > 0 && (victim == p || s.Team != team) {
			hurt(w, t, Hurt{By: p, Victim: victim}, int(blastDamage*near))
		}
	}
}
