package quarry

import "github.com/entrain/entrain/physics/physics3d"

// A Lift goes up and down for ever. Its place follows from the tick, so clients predict it exactly.
type Lift struct {
	Deck physics3d.Box
	// Bottom and Top are the heights between which the deck's center moves.
	Bottom, Top float64
}

const (
	liftTravel = 3 * TickRate
	liftPause  = 2 * TickRate
)

// addLift adds a lift whose deck lies level with a floor when it is down.
func (w *World) addLift(floor vec, rise float64) {
	deck := physics3d.Box{Half: vec{X: 1.5, Y: 0.15, Z: 1.5}}
	deck.Center = floor.Sub(vec{Y: deck.Half.Y - 0.05})
	id := w.Lifts.Add(Lift{Deck: deck, Bottom: deck.Center.Y, Top: deck.Center.Y + rise})
	w.Lifts.Get(id).Deck.ID = id
}

func moveLifts(w *World, t *tick) {
	const way = liftTravel + liftPause
	phase := float64(t.Number() % (2 * way))
	up := min(max((min(phase, 2*way-phase)-liftPause/2)/liftTravel, 0), 1)
	for _, lift := range w.Lifts.All() {
		to := lift.Deck.Center
		to.Y = lift.Bottom + float64((lift.Top-lift.Bottom)*up)
		lift.Deck.MoveTo(to, lift.Deck.Rot, dt)
	}
}
