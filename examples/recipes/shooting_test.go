package recipes_test

import (
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/recipes"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/sim"
)

type shootingMatch = gametest.Match[recipes.ShootingWorld, recipes.ShootingInput]

const strafeSpeed = 0.25 // metres a tick

func TestAShotStartsWithinATickOfWhereItWasAimedFrom(t *testing.T) {
	inModes(t, recipes.ShootingGame, immediateModes, func(t *testing.T, m *shootingMatch) {
		m.SetFrameRate(144)
		shooter := join(m, entrain.ClientConfig{})
		var aimedFrom, shotFrom []float64
		m.Server().OnTick(func(_ *recipes.ShootingWorld, _ uint64, events []entrain.Event) {
			for _, e := range events {
				shotFrom = append(shotFrom, e.Value.(recipes.Shot).From.Y.Float())
			}
		})
		const shots = 20
		frame := 0
		m.Run(4*time.Second, func() {
			frame++
			fire := frame%23 == 0 && len(aimedFrom) < shots
			if fire {
				aimedFrom = append(aimedFrom, first(t, shooter.View().Soldiers.All()).At.Y.Float())
			}
			shooter.SetInput(recipes.ShootingInput{Strafe: 1, Fire: fire})
		})
		if len(shotFrom) != shots {
			t.Fatalf("%d of %d shots were fired", len(shotFrom), shots)
		}
		for i := range shots {
			if off := shotFrom[i] - aimedFrom[i]; math.Abs(off) > strafeSpeed {
				t.Errorf("shot %d starts %.2f m from where it was aimed", i, off)
			}
		}
	})
}

// Bots act in the same tick, and see the present world as all players do under input sync.
func TestNeitherOfTwoPlayersShootsFirst(t *testing.T) {
	inModes(t, recipes.ShootingGame, everyMode, func(t *testing.T, m *shootingMatch) {
		draw := false
		for range 2 {
			_, err := m.Server().AddBot(sim.Identity{}, func(w *recipes.ShootingWorld, p sim.Player) recipes.ShootingInput {
				in := recipes.ShootingInput{Strafe: 1, Fire: draw}
				for id, s := range w.Soldiers.All() {
					if w.Soldiers.Owner(id) != p { // aim 0.4 m behind its middle: a hit now, and a miss after its next step
						in.Aim = aimAt(first(t, w.Soldiers.Owned(p)).At, s.At.Sub(fixed.Vec2{Y: fixed.Ratio(4, 10)}))
					}
				}
				return in
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		kills := 0
		m.Server().OnTick(func(_ *recipes.ShootingWorld, tick uint64, events []entrain.Event) {
			draw = tick == 30
			for _, e := range events {
				if _, ok := e.Value.(recipes.Killed); ok {
					kills++
				}
			}
		})
		m.Run(time.Second, nil)
		if kills != 2 {
			t.Errorf("%d of the two shots hit", kills)
		}
	})
}
