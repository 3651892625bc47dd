package siege

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// Bot plays for p, as the computer leads a side that has no player. Give it to
// Server.AddBot.
func Bot(w *World, p sim.Player) Input {
	if c := w.Commander(p); c != nil {
		return think(w, c.Team)
	}
	return Input{}
}

const (
	fortifyEvery = 3 * TickRate
	chargeEvery  = 20 * TickRate
)

// think mostly leaves the troops to themselves. It builds towers toward the
// mines, and storms the enemy's keep once the enemy's reserve has run out.
func think(w *World, team Team) Input {
	now := int(w.now())
	switch {
	case now%chargeEvery == 1 && w.Sides[team.Enemy()].Reserve == 0:
		in := pointAt(w.Land.Keeps[team.Enemy()])
		in.Charge = true
		return in
	case now%fortifyEvery == 0:
		turn := now / fortifyEvery
		site := w.Land.Keeps[team].Mix(w.Land.Mines[turn%Lanes], fixed.Ratio(2+turn%7, 10))
		in := pointAt(site.Add(fixed.V2(0, turn%5*30-60)))
		in.Fortify = true
		return in
	}
	return Input{}
}

func pointAt(p fixed.Vec2) Input { return Input{X: int16(p.X.Int()), Y: int16(p.Y.Int())} }
