package quarry

import (
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// Reach is how far a soldier digs and builds, and Range how far it shoots.
const (
	Reach = 5
	Range = 56
)

const (
	rifleTicks, turretTicks, toolTicks = 12, 6, 8
	bodyDamage, headDamage             = 25, 70
)

// Shot is emitted for each bullet.
type Shot struct {
	From physics3d.Vec3 `net:"position,step=0.05"`
	To   physics3d.Vec3 `net:"step=0.05"`
}

// Hurt is emitted, by the server alone, for each hit on a soldier.
type Hurt struct {
	By, Victim sim.Player
	Headshot   bool
}

// VisibleTo tells only the two whom it concerns.
func (h Hurt) VisibleTo(_ *World, p sim.Player) bool { return p == h.By || p == h.Victim }

// Dug is emitted for a block that a soldier digs out.
type Dug struct {
	At    physics3d.Cell `net:"position"`
	Block Block
}

func useWeapons(w *World, t *tick, p sim.Player, in Input) {
	switch s := w.Soldier(p); {
	case s.Busy > 0 || s.Seat == Driver:
	case s.Seat == Gunner:
		if in.Fire {
			s.Busy = turretTicks
			shoot(w, t, p, in.Lag)
		}
	case in.Dig || in.Build:
		s.Busy = toolTicks
		useTool(w, t, p, in.Dig)
	case in.Throw && s.Restock == 0:
		s.Busy, s.Restock = toolTicks, RestockTicks
		w.Grenades.AddFor(p, Grenade{Pos: s.Eye(), Vel: s.ahead().Mul(throwSpeed), Fuse: fuseTicks})
	case in.Fire:
		s.Busy = rifleTicks
		shoot(w, t, p, in.Lag)
	}
}

// shoot aims in the world as p's screen showed it. The shooter is taken from there
// too, since a gunner sees its truck in the past.
func shoot(w *World, t *tick, p sim.Player, lag float64) {
	seen := t.Seen(p)
	shooter, scene := seen.Soldier(p), w.solids()
	for id, s := range seen.Soldiers.All() {
		if s.Alive() && s.Team != shooter.Team {
			trunk := physics3d.Capsule{A: s.Body.Pos.Add(vec{Y: bodyRadius}), B: s.Body.Pos.Add(vec{Y: 1}), Radius: bodyRadius}
			scene.Capsules = append(scene.Capsules,
				physics3d.CapsuleCollider{Shape: trunk, ID: id}, physics3d.CapsuleCollider{Shape: physics3d.Sphere(s.Eye(), HeadRadius), ID: id})
		}
	}
	from, path := shooter.Eye().Sub(w.Soldier(p).moved.Mul(lag)), shooter.ahead().Mul(Range)
	hit, ok := scene.Sweep(physics3d.Ray(from), path)
	if !ok {
		hit.Point = from.Add(path)
	}
	t.Emit(p, Shot{From: from, To: hit.Point})
	if victim := seen.Soldiers.Get(hit.ID); victim != nil {
		damage, head := bodyDamage, hit.Point.Dist(victim.Eye()) < HeadRadius+physics3d.Skin
		if head {
			damage = headDamage
		}
		hurt(w, t, Hurt{By: p, Victim: seen.Soldiers.Owner(hit.ID), Headshot: head}, damage)
	}
}

// hurt leaves the damage for the referee, so that two soldiers can kill each other. A client predicts none.
func hurt(w *World, t *tick, h Hurt, damage int) {
	if s := w.Soldier(h.Victim); s.Alive() && !t.Partial() {
		s.wounds, s.killer, s.headshot = s.wounds+damage, h.By, h.Headshot
		t.Emit(0, h)
	}
}

// useTool removes the block that p looks at, or builds one against it.
func useTool(w *World, t *tick, p sim.Player, dig bool) {
	s := w.Soldier(p)
	switch hit, _ := w.solids().Sweep(physics3d.Ray(s.Eye()), s.ahead().Mul(Reach)); {
	case !hit.Voxel:
	case dig:
		if was := w.put(hit.Cell, Air); was != Bedrock {
			owned(&w.Players, p).Totals.Dug++
			t.Emit(p, Dug{At: hit.Cell, Block: was})
		}
	default:
		cell := cellAt(hit.Point.Add(hit.Normal.Mul(0.5)))
		brick := physics3d.Box{Center: middleOf(cell), Half: vec{X: 0.5, Y: 0.5, Z: 0.5}}
		if _, inTheWay := brick.Overlap(s.Body.Capsule()); !inTheWay {
			w.put(cell, s.Team.brick())
		}
	}
}
