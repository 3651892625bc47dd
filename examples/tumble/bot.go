package tumble

import (
	"math"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// Bot plays for p: it rolls to a block, jumps over gaps, and dashes into it. Give it to Server.AddBot.
func Bot(w *World, p sim.Player) (in Input) {
	player := w.Player(p)
	id, ball := w.Ball(p)
	if player == nil || ball == nil {
		return in
	}
	to := w.target(ball.Pos, player.Seat).Sub(ball.Pos)
	in.X = int8(math.Copysign(1, to.X))
	ahead := ball.Pos.Add(v(float64(in.X), 0))
	gap := must(w.Space.Raycast(ahead, v(0, -20), physics.Filter{Except: id})).Shape == 0
	switch {
	case ball.Pos.Y < -0.3: // it is falling past the islands
		in.Y, in.Dash = 1, true
	case to.Y > 2.5:
		in.Y, in.Dash = 1, math.Abs(ball.Vel.Y) < 1 && math.Abs(to.X) < 5
	case gap || to.Y > 1:
		in.Y = 1
	case to.Y < -2 && math.Abs(to.X) < 4:
		in.Y = -1
	default:
		in.Dash = to.Len() < 1.6 && w.Leader() != p // it gives the others a chance
	}
	return in
}

// target returns where the nearest block is. Each seat leans to another side, so that bots spread out.
func (w *World) target(from physics.Vec2, seat int) (best physics.Vec2) {
	from.X += float64(seat%4*2 - 3)
	least := math.Inf(1)
	for _, shape := range w.Space.Shapes.All() {
		if b := w.Space.Bodies.Get(shape.Body); b != nil && isBlock(shape.Tag) && b.Pos.Y > 0 && b.Pos.Dist(from) < least {
			best, least = b.Pos, b.Pos.Dist(from)
		}
	}
	return best
}
