package tumble

import (
	"cmp"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// DashTicks is the time from one dash until the next can begin.
const DashTicks = 50

// Speeds are in m/s.
const (
	ballRadius = 0.48
	rollSpeed  = 7
	jumpSpeed  = 11.5
	dashSpeed  = 16
	grip       = 36.0 / TickRate // the speed that steering adds in a tick
	brake      = 0.92            // the share that is left after a tick with no steering
)

func (w *World) addBall(p sim.Player) {
	shape := tagged(Ball, physics.Circle(ballRadius))
	shape.Bounce = 0.25
	must(w.Space.AddFor(p, physics.Body{Pos: w.startOf(p), Mass: 3, Damping: 0.4, Tag: int32(p)}, shape))
}

// startOf returns a place above the middle cloud, which is another in each round.
func (w *World) startOf(p sim.Player) physics.Vec2 {
	place := (3*w.Player(p).Seat + w.Round.Number) % 8
	return v(float64(place)-3.5, startY+2)
}

// steer applies an input to p's ball.
func (w *World) steer(t *tick, p sim.Player, in Input) {
	player := w.Player(p)
	id, ball := w.Ball(p)
	if player == nil || ball == nil {
		return // a partial step may lack any row
	}
	var ignores uint32
	if in.Y < 0 {
		ignores, ball.Asleep = cloudLayer, false
	}
	for _, shape := range w.Space.Shapes.Owned(p) {
		shape.Ignores = ignores
	}

	foot := physics.Circle(0.8*ballRadius).At(ball.Pos, 0)
	standing := must(w.Space.Sweep(foot, v(0, -0.4*ballRadius), physics.Filter{Except: id, Ignores: ignores})).Shape != 0
	switch way := v(float64(in.X), 0); {
	case in.X == 0 && standing:
		ball.Vel.X, ball.Spin = float64(ball.Vel.X*brake), float64(ball.Spin*brake)
	case ball.Vel.Dot(way) < rollSpeed:
		ball.Vel = ball.Vel.Add(way.Mul(grip))
	}
	if in.Y > 0 && standing && ball.Vel.Y < jumpSpeed/3 {
		ball.Vel.Y = jumpSpeed
	}

	player.Facing = cmp.Or(in.X, player.Facing)
	if in.Dash && t.Number() >= player.DashAt {
		aim := cmp.Or(v(float64(in.X), float64(in.Y)), v(float64(player.Facing), 0))
		ball.Vel, player.DashAt = aim.Unit().Mul(dashSpeed), t.Number()+DashTicks
		t.Emit(p, Dashed{ball.Pos})
	}
}
