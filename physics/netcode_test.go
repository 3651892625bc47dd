package physics_test

import (
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/physics/testdata/busy"
	"github.com/entrain/entrain/sim"
)

var (
	v     = physics.V
	clean = netsim.Link{RTT: 100 * time.Millisecond}
	rough = netsim.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}
)

func TestTheBusySceneIsDeterministic(t *testing.T) {
	gametest.CheckDeterminism(t, busy.Game, gametest.CheckConfig{Ticks: 1500})
}

type (
	stage struct {
		Space physics.Space
		Hits  int
	}
	order struct {
		Walk int8 `net:"min=-1,max=1"`
		Aim  physics.Vec2
		Fire bool `net:"press"`
	}
	stageTick = sim.Tick[stage, order]
)

// play starts a match under Predicted, with one player. That is a character at the origin, which walks at 3 m/s and shoots.
func play(t *testing.T, link netsim.Link, build func(*physics.Space), rules func(*stage, *stageTick)) (*gametest.Match[stage, order], *gametest.Peer[stage, order]) {
	m := gametest.NewMatch(t, sim.Game[stage, order]{
		Events: []any{physics.Impact{}}, // which must be allowed
		Name:   "stage",
		Sight:  func(*stage, sim.Player) sim.Sight { return sim.Sight{Radius: 80} },
		Init: func(w *stage, _ *stageTick) {
			w.Space.Gravity = v(0, -10)
			must(0, w.Space.AddGround(physics.Chain(v(-100, 0), v(100, 0))...))
			build(&w.Space)
		},
		Step: func(w *stage, t *stageTick) {
			for p := range t.Joined() {
				must(w.Space.AddFor(p, physics.Body{Kind: physics.Character, Pos: v(0, 1), Mass: 20}, physics.Capsule(v(0, 0.3), v(0, 1.5), 0.3)))
			}
			for p, in := range t.Inputs() {
				for id, b := range w.Space.Bodies.Owned(p) {
					b.Vel.X = 3 * float64(in.Walk)
					if in.Fire && must(t.Seen(p).Space.Raycast(b.Pos, in.Aim.Sub(b.Pos).Mul(2), physics.Filter{Except: id})).Body != 0 {
						w.Hits++
					}
				}
			}
			if rules != nil {
				rules(w, t)
			}
			must(physics.Step(&w.Space, t))
		},
	}, entrain.ServerConfig{Mode: entrain.Predicted})
	return m, m.Join(link, entrain.ClientConfig{})
}

func own(p *gametest.Peer[stage, order]) *physics.Body {
	for _, b := range p.View().Space.Bodies.Owned(p.Player()) {
		return b
	}
	return nil
}

func TestAPlayerPredictsTheBodiesNearItAndNoOthers(t *testing.T) {
	// Each is a clock. Predicted rows are drawn ahead of the server, and others behind it.
	distances := map[sim.ID]float64{1: 3, 2: 6.5, 3: -5.5, 4: -40}
	m, p := play(t, clean, func(s *physics.Space) {
		for id := range sim.ID(len(distances)) {
			must(s.Add(physics.Body{Pos: v(distances[id+1], 1), Spin: 1, Weightless: true}, physics.Circle(0.2)))
		}
	}, nil)
	check := func(near map[sim.ID]bool) {
		t.Helper()
		m.Server().Read(func(w *stage, _ uint64) {
			for id := range distances {
				lead := p.View().Space.Bodies.Get(id).Angle - w.Space.Bodies.Get(id).Angle
				if math.Abs(lead) < 0.04 || (lead > 0) != near[id] {
					t.Errorf("the body %v m away is drawn %.3f s ahead of the server", distances[id]-own(p).Pos.X, lead)
				}
			}
		})
	}
	m.Run(4*time.Second, nil)
	check(map[sim.ID]bool{1: true, 3: true}) // within 4 m of the character, which reaches 1.8 m
	p.SetInput(order{Walk: 1})
	m.Run(time.Second/2, nil)
	p.SetInput(order{})
	m.Run(3*time.Second, nil)
	check(map[sim.ID]bool{1: true, 2: true})
}

func TestPushingACrateIsPredictedExactly(t *testing.T) {
	m, p := play(t, clean, func(s *physics.Space) {
		must(s.Add(physics.Body{Pos: v(1.5, 0.5), Mass: 5}, physics.Box(1.4, 1)))
		load := must(s.Add(physics.Body{Pos: v(1.5, 1.6), Mass: 1}, physics.Box(1, 0.5)))
		must(s.AddJoint(physics.Joint{Kind: physics.Slider, A: 1, B: load, AnchorA: v(0, 1.1), Axis: v(0, 1), Hertz: 2}))
	}, nil)
	m.Run(4*time.Second, nil)
	before := p.Stats().Corrections
	p.SetInput(order{Walk: 1})
	m.Run(5*time.Second, func() {
		if gap := p.View().Space.Bodies.Get(1).Pos.X - own(p).Pos.X; gap < 0.99 || own(p).Pos.X > 1 && gap > 1.05 {
			t.Fatalf("the crate is drawn %v m from the player, who touches it at 1.01", gap)
		}
	})
	if n := p.Stats().Corrections - before; n > 2 || own(p).Pos.X < 12 {
		t.Errorf("%d corrections in %v m", n, own(p).Pos.X)
	}
}

func TestACorrectionFades(t *testing.T) {
	m, p := play(t, clean, func(s *physics.Space) {
		must(s.Add(physics.Body{Pos: v(1, 3), Weightless: true}, physics.Box(1, 1)))
	}, func(w *stage, t *stageTick) {
		if t.Number() == 300 && !t.Partial() {
			b := w.Space.Bodies.Get(1)
			b.Pos.X, b.Angle, b.Asleep = 2, 1, false
		}
	})
	m.Run(4*time.Second, nil)
	last := *p.View().Space.Bodies.Get(1)
	m.Run(3*time.Second, func() {
		b := p.View().Space.Bodies.Get(1)
		if b.Pos.Dist(last.Pos) > 0.3 || b.Angle-last.Angle > 0.3 {
			t.Fatalf("it jumped from %v, %v to %v, %v", last.Pos, last.Angle, b.Pos, b.Angle)
		}
		last = *b
	})
	if last.Pos != v(2, 3) || last.Angle != 1 {
		t.Errorf("it ends at %v, %v", last.Pos, last.Angle)
	}
}

func TestRidersAreDrawnOnTheirLift(t *testing.T) {
	m, p := play(t, rough, func(s *physics.Space) {
		must(s.Add(physics.Body{Kind: physics.Kinematic, Pos: v(0, 0.5)}, physics.Box(30, 0.5)))
		must(s.Add(physics.Body{Kind: physics.Character, Pos: v(12, 1.5)}, physics.Circle(0.5))) // too far off to be predicted with the lift
	}, func(w *stage, t *stageTick) {
		if lift := w.Space.Bodies.Get(1); lift != nil && t.Number() > 120 {
			lift.Vel = v(4, 1).Mul(1 - float64(t.Number()/120%2*2)).Neg()
		}
	})
	m.Run(2*time.Second, nil)
	m.Run(8*time.Second, func() {
		bodies := &p.View().Space.Bodies
		lift := bodies.Get(1).Pos
		if mine, other := own(p).Pos.Sub(lift), bodies.Get(2).Pos.Sub(lift); mine.Dist(v(0, 0.26)) > 0.005 || other.Dist(v(12, 0.76)) > 0.005 {
			t.Fatalf("at tick %v the riders are drawn at %v and %v on the lift", p.Tick(), mine, other)
		}
	})
}

func TestBodiesAndContactsOutOfSightAreNotSent(t *testing.T) {
	m, p := play(t, clean, func(s *physics.Space) {
		must(s.Add(physics.Body{Pos: v(70, 0.5)}, physics.Box(1, 1)))
		must(s.Add(physics.Body{Pos: v(95, 0.5)}, physics.Box(1, 1)))
	}, nil)
	m.Run(3*time.Second, nil)
	if s := &p.View().Space; s.Bodies.Len() != 2 || s.Contacts.Len() != 2 || s.Bodies.Get(1) == nil {
		t.Errorf("the view has %d bodies and %d contacts", s.Bodies.Len(), s.Contacts.Len())
	}
}

func TestARayInSeenHitsWhatTheScreenShowed(t *testing.T) {
	m, p := play(t, rough, func(s *physics.Space) {
		must(s.Add(physics.Body{Pos: v(-60, 15), Vel: v(10, 0), Weightless: true}, physics.Circle(0.2)))
	}, nil)
	m.Run(4*time.Second, nil)
	const shots = 20
	for range shots {
		p.SetInput(order{Fire: true, Aim: p.View().Space.Bodies.Get(1).Pos})
		m.Run(50*time.Millisecond, nil)
		p.SetInput(order{})
		m.Run(200*time.Millisecond, nil)
	}
	m.Run(time.Second, nil)
	m.Server().Read(func(w *stage, _ uint64) {
		if w.Hits != shots {
			t.Errorf("%d of %d shots hit a ball that moves ten times its width while they travel", w.Hits, shots)
		}
	})
}

func TestQueriesFollowAViewAsShapesComeAndGo(t *testing.T) {
	m, p := play(t, rough, func(*physics.Space) {}, func(w *stage, t *stageTick) {
		if n := t.Number(); n%30 == 0 && !t.Partial() {
			w.Space.Bodies.RemoveOwned(0)
			must(w.Space.Add(physics.Body{Pos: v(20, 0.5)}, physics.Box(float64(1+n/30%4), 1)))
		}
	})
	m.Run(2*time.Second, nil)
	m.Run(5*time.Second, func() {
		s, want := &p.View().Space, 30.0
		for _, shape := range s.Outlines() {
			if shape.Count == 4 {
				want = min(want, shape.Points[0].X)
			}
		}
		if got := must(s.Raycast(v(10, 0.5), v(20, 0), physics.Filter{})).Point.X; math.Abs(got-want) > 0.01 {
			t.Fatalf("the ray stops at %v, and the view has a box from %v", got, want)
		}
	})
}

func TestTheBusySceneStaysInSync(t *testing.T) {
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback} {
		m := gametest.NewMatch(t, busy.Game, entrain.ServerConfig{Mode: mode})
		first := m.Join(rough, entrain.ClientConfig{})
		m.Run(5*time.Second, nil)
		late, frame := m.Join(rough, entrain.ClientConfig{}), 0
		m.Run(10*time.Second, func() {
			frame++
			first.SetInput(busy.Input{Push: int8(frame/20%3) - 1})
			late.SetInput(busy.Input{Push: int8(frame/33%3) - 1})
		})
		for _, p := range []*gametest.Peer[busy.World, busy.Input]{first, late} {
			if s := p.Stats(); p.Status() != entrain.Playing || s.Desyncs > 0 || p.View().Space.Bodies.Len() < 20 {
				t.Errorf("%v: a client is %v with %d bodies after %d desyncs: %s", mode, p.Status(), p.View().Space.Bodies.Len(), s.Desyncs, s.Desync)
			}
		}
	}
}
