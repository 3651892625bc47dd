package quarry

import (
	"math"

	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

const (
	botRange = 36
	botTurn  = 0.08 // radians a tick
)

// Bot plays for p. It makes for the nearest enemy, jumps or digs through what is in its way, and
// shoots about as well as a casual player. It has no memory: its moods follow the round's clock.
func Bot(w *World, p sim.Player) Input {
	me := w.Soldier(p)
	if !me.Alive() {
		return Input{}
	}
	clock := w.Round.Left + 97*int(p%1000)
	sway := math.Sin(float64(clock) / 23)
	enemy := w.nearestEnemy(me)
	to := vec{X: Width / 2, Y: me.Eye().Y, Z: Width/2 + 20*sway}.Sub(me.Eye())
	if enemy != nil {
		to = enemy.Eye().Sub(me.Eye())
	}
	turn := math.Remainder(math.Atan2(-to.X, -to.Z)+0.05*sway-me.Yaw, 2*math.Pi)
	in := Input{Forward: 1, Yaw: math.Mod(me.Yaw+min(max(turn, -botTurn), botTurn), 2*math.Pi)}

	blocked := me.Body.Vel.Len() < runSpeed/3
	switch {
	case enemy != nil && to.Len() < botRange && w.clear(me.Eye(), to):
		in.Pitch = math.Atan2(to.Y-0.5, math.Hypot(to.X, to.Z))
		in.Forward, in.Right = min(max(to.Len()-botRange/2, -1), 1), math.Copysign(0.75, math.Sin(float64(clock)/50))
		in.Fire = math.Abs(turn) < botTurn && clock%120 < 50
		if clock%700 == 0 {
			in.Throw, in.Pitch = true, in.Pitch+0.3
		}
		if clock%400 == 70 { // a block for cover
			in.Build, in.Pitch = true, -0.5
		}
	case blocked:
		in.Jump, in.Dig, in.Pitch = clock%45 == 0, clock%15 == 5, -0.6*float64(clock/15%2)
	}
	return in
}

func (w *World) nearestEnemy(me *Soldier) (nearest *Soldier) {
	least := math.Inf(1)
	for _, s := range w.Soldiers.All() {
		if to := s.Body.Pos.Sub(me.Body.Pos); s.Alive() && s.Team != me.Team && to.Dot(to) < least {
			nearest, least = s, to.Dot(to)
		}
	}
	return nearest
}

// clear reports whether no block lies on a path.
func (w *World) clear(from, path vec) bool {
	_, hit := (&physics3d.Voxels{Grid: w}).Sweep(physics3d.Ray(from), path)
	return !hit
}
