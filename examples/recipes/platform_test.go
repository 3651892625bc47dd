package recipes_test

import (
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/recipes"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/sim"
)

type platformMatch = gametest.Match[recipes.PlatformWorld, recipes.PlatformInput]

const (
	platformSpeed = 1.0 / 8
	// After n ticks a jump is n/4 - n(n+1)/128 high, which falls below the platform's 1 m at 27.
	jumpTicks = 27
)

// jumpOn has a runner at X = 0 jump for the middle of the platform on its screen, so many ticks early.
func jumpOn(t *testing.T, m *platformMatch, runner *gametest.Peer[recipes.PlatformWorld, recipes.PlatformInput], early float64) {
	jumped := false
	m.Run(5*time.Second, func() {
		p := first(t, runner.View().Platforms.All())
		ticksAway := -p.At.X.Float() / p.Speed.Float()
		jump := !jumped && math.Abs(ticksAway-jumpTicks-early) <= 0.5
		runner.SetInput(recipes.PlatformInput{Jump: jump})
		jumped = jumped || jump
	})
}

// footing returns how far p stands from the middle of the platform.
func footing(t *testing.T, w *recipes.PlatformWorld, p sim.Player) float64 {
	t.Helper()
	r := first(t, w.Runners.Owned(p))
	if r.On == 0 {
		t.Fatalf("the runner is at %v, and not on the platform", r.At)
	}
	return (r.At.X - w.Platforms.Get(r.On).At.X).Float()
}

func TestAJumpLandsWhereThePlatformWasDrawn(t *testing.T) {
	inModes(t, recipes.PlatformGame, immediateModes, func(t *testing.T, m *platformMatch) {
		runner := join(m, entrain.ClientConfig{})
		jumpOn(t, m, runner, 0)
		m.Server().Read(func(w *recipes.PlatformWorld, _ uint64) {
			// The press waits for the next frame and the next tick.
			if off := footing(t, w, runner.Player()); math.Abs(off) > 2*platformSpeed {
				t.Errorf("it landed %.2f m from the middle", off)
			}
		})
	})
}

func TestARunnerStandsStillOnThePlatformOnEveryScreen(t *testing.T) {
	inModes(t, recipes.PlatformGame, everyMode, func(t *testing.T, m *platformMatch) {
		watcher, runner := join(m, entrain.ClientConfig{}), join(m, entrain.ClientConfig{})
		early := map[entrain.Mode]float64{entrain.Delayed: 15, entrain.Lockstep: 12}[runner.Mode()] // the input's delay
		jumpOn(t, m, runner, early)
		var want, worst float64
		m.Server().Read(func(w *recipes.PlatformWorld, _ uint64) { want = footing(t, w, runner.Player()) })
		m.Run(4*time.Second, func() { // a crossing takes 24 m / 7.5 m/s, so this includes a turn
			for _, view := range []*recipes.PlatformWorld{runner.View(), watcher.View()} {
				worst = max(worst, math.Abs(footing(t, view, runner.Player())-want))
			}
		})
		if worst > 0.011 { // two places, each rounded to 0.01
			t.Errorf("the runner is drawn up to %.3f m from where it stands", worst)
		}
	})
}
