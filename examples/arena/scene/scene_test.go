package scene

import (
	"image/color"
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// A sketch is a Painter that keeps only the ends of tracers and the centres of white discs.
type sketch struct{ tracers, discs []point }

func (*sketch) Rect(_, _, _, _ float64, _ color.NRGBA)           {}
func (*sketch) Arc(_, _, _, _, _, _ float64, _ color.NRGBA)      {}
func (*sketch) Polygon(color.NRGBA, ...float64)                  {}
func (*sketch) Text(_ string, _, _, _, _ float64, _ color.NRGBA) {}

func (s *sketch) Circle(x, y, _ float64, c color.NRGBA) {
	if c == white {
		s.discs = append(s.discs, point{x, y})
	}
}

func (s *sketch) Line(_, _, x, y, width float64, _ color.NRGBA) {
	if width == tracerWidth {
		s.tracers = append(s.tracers, point{x, y})
	}
}

// A screen is a player's client and scene.
type screen struct {
	*Scene
	controls Controls
	sketch
}

// duel seats two players in sight of each other, and returns a function that
// plays for a while and calls back after each frame is drawn.
func duel(t *testing.T, c entrain.ServerConfig) (a, b *screen, play func(time.Duration, func())) {
	game := arena.Game
	game.Step = func(w *arena.World, t *sim.Tick[arena.World, arena.Input]) {
		arena.Game.Step(w, t)
		for p := range t.Joined() {
			_, f := w.Fighter(p)
			f.Pos = [...]fixed.Vec2{fixed.V2(450, 400), fixed.V2(150, 250)}[f.Colour]
		}
	}
	m, now := gametest.NewMatch(t, game, c), time.Unix(0, 0)
	var screens []*screen
	play = func(d time.Duration, frame func()) {
		m.Run(d, func() {
			now = now.Add(time.Second / 60)
			for _, s := range screens {
				s.sketch = sketch{}
				s.Update(now)
				s.Draw(&s.sketch)
			}
			frame()
			for _, s := range screens {
				s.client.SetInput(s.Input(s.controls))
			}
		})
	}
	for range 2 {
		peer := m.Join(netsim.Link{RTT: 200 * time.Millisecond}, entrain.ClientConfig{})
		screens = append(screens, &screen{Scene: New(peer.Client)})
		play(3*time.Second, func() {})
	}
	return screens[0], screens[1], play
}

func (s *screen) drawn(other *screen) point {
	_, f := s.client.View().Fighter(other.client.Player())
	return at(f.Pos)
}

func TestAHitsTracerEndsWhereEachScreenDrawsTheVictim(t *testing.T) {
	for _, flashOnly := range []bool{false, true} {
		shooter, victim, play := duel(t, entrain.ServerConfig{})
		shooter.FlashOnly, victim.FlashOnly = flashOnly, flashOnly
		victim.controls.MoveX = 1
		play(1300*time.Millisecond, func() {})
		target := shooter.drawn(victim)
		shooter.controls = Controls{PointerX: target.x, PointerY: target.y, Fire: true}
		shooter.client.SetInput(shooter.Input(shooter.controls))
		shooter.controls.Fire = false

		frames := map[*screen]int{}
		play(time.Second, func() {
			for _, s := range []*screen{shooter, victim} {
				for _, end := range s.tracers {
					frames[s]++
					if end != s.drawn(victim) {
						t.Fatalf("a tracer ends at %v, and the victim is drawn at %v", end, s.drawn(victim))
					}
				}
			}
		})
		if (frames[shooter] == 0) != flashOnly || (frames[victim] == 0) != flashOnly {
			t.Errorf("with FlashOnly %v, tracers showed in %d and %d frames", flashOnly, frames[shooter], frames[victim])
		}
	}
}

func TestTheGunChargesFromThePressUntilADelayedShot(t *testing.T) {
	s, _, play := duel(t, entrain.ServerConfig{Mode: entrain.Delayed, InputDelay: 500 * time.Millisecond})
	s.controls.Fire = true
	play(time.Second/60, func() {})
	s.controls.Fire = false

	var charging, firstTracer, frame int
	play(time.Second, func() {
		frame++
		for _, disc := range s.discs {
			if disc == muzzle(s.me()) {
				charging++
			}
		}
		if len(s.tracers) > 0 && firstTracer == 0 {
			firstTracer = frame
		}
	})
	if math.Abs(float64(firstTracer-30)) > 4 || charging != firstTracer-1 {
		t.Errorf("the gun charged for %d frames and fired in frame %d, want about 30", charging, firstTracer)
	}
}

func TestAHeldTriggerLosesNoShotToTheGunsPace(t *testing.T) {
	s, _, play := duel(t, entrain.ServerConfig{})
	s.controls.Fire = true
	presses, shots := 0, 0
	play(5*time.Second, func() {
		if s.trigger.down {
			presses++
		}
		s.controls.Fire = presses < 15
		for e := range s.client.Events() {
			if _, ok := e.Value.(arena.Shot); ok {
				shots++
			}
		}
	})
	if presses != 15 || shots != 15 {
		t.Errorf("%d presses fired %d shots", presses, shots)
	}
}
