package main

import (
	"math"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

func physicsWorkloads() []workload {
	return []workload{
		{"physics/pyramid", pyramidAwake},
		{"physics/tumbler", func(t *trial) { besideRapier(t, "tumbler", tumbler) }},
		{"physics/rest", pyramidAsleep},
		{"physics/rest-bytes", pyramidBytes},
	}
}

type yard struct {
	Space   physics.Space
	Last    sim.ID // of the boxes
	Avatars bool   // each player has a box of its own, beside the pyramid
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err) // ends the match, and so the workload
	}
	return v
}

func (w *yard) addBox(x, y, size float64, sleeps bool) {
	w.Last = must(w.Space.Add(physics.Body{Pos: physics.V(x, y), NeverSleep: !sleeps}, physics.Box(size, size)))
}

func floor(w *yard) {
	must(w.Space.Add(physics.Body{Kind: physics.Static, Pos: physics.V(0, -0.5)}, physics.Box(100, 1)))
}

const pyramidRows = 20

func pyramid(sleeps bool) func(*yard) {
	return func(w *yard) {
		floor(w)
		for row := range pyramidRows {
			for i := range pyramidRows - row {
				w.addBox(float64(i)-float64(pyramidRows-1-row)/2, float64(row)+0.5, 1, sleeps)
			}
		}
	}
}

func tumbler(w *yard) {
	var walls []physics.Shape
	for _, side := range []float64{10, -10} {
		walls = append(walls, physics.Box(1, 21).At(physics.V(side, 0), 0), physics.Box(21, 1).At(physics.V(0, side), 0))
	}
	must(w.Space.Add(physics.Body{Kind: physics.Kinematic, Spin: 0.5}, walls...))
	for i := range 400 {
		w.addBox(0.6*float64(i%20)-5.7, 0.6*float64(i/20)-5.7, 0.5, false)
	}
}

// yardGame steps a scene.
func yardGame(build func(*yard), avatars bool) sim.Game[yard, struct{}] {
	return sim.Game[yard, struct{}]{
		Name: "yard",
		Init: func(w *yard, _ *sim.Tick[yard, struct{}]) {
			w.Space.Gravity, w.Avatars = physics.V(0, -10), avatars
			build(w)
		},
		Step: stepYard,
	}
}

func stepYard(w *yard, t *sim.Tick[yard, struct{}]) {
	for p := range t.Joined() {
		if w.Avatars {
			must(w.Space.AddFor(p, physics.Body{Pos: physics.V(11, 0.5)}, physics.Box(1, 1)))
		}
	}
	must(physics.Step(&w.Space, t))
}

// A yardRun steps a scene as an engine does, with no network.
type yardRun struct {
	*trial
	runner *rules.Runner
	world  *schema.World
	turn   core.Turn
}

// startYard returns a scene that has run for ten seconds.
func startYard(t *trial, build func(*yard)) *yardRun {
	plan, err := schema.Compile(yardGame(build, false))
	t.check(err)
	r := &yardRun{trial: t, runner: rules.NewRunner(plan, core.KeyOf(1)), world: plan.NewWorld()}
	t.check(r.runner.Init(r.world))
	for range 600 {
		r.step()
	}
	return r
}

func (r *yardRun) step() {
	r.turn.Next()
	r.check(r.runner.Step(r.world, &r.turn))
}

// elapsed returns the microseconds that f takes by the wall clock, which is how Rapier is timed.
func elapsed(f func()) float64 {
	start := time.Now()
	f()
	return float64(time.Since(start)) / 1e3
}

// steps runs for twenty seconds, and returns the median step's time, and the mean step's allocations.
func (r *yardRun) steps() (micros, allocated float64) {
	times, before := make([]float64, 1200), allocations()
	for i := range times {
		times[i] = elapsed(r.step)
	}
	allocated = (allocations() - before) / float64(len(times))
	return quantile(times, 0.5), allocated
}

// rollback returns the median time to save the state after a step, and to restore it after another.
func (r *yardRun) rollback() float64 {
	var times [100]float64
	saved := r.world.Plan.NewWorld()
	for i := range times {
		r.step()
		times[i] = elapsed(func() { saved.Set(r.world) })
		want, tick := r.world.Hash(), r.turn.Tick
		r.step()
		times[i] += elapsed(func() { r.world.Set(saved) })
		r.turn.Tick = tick
		if r.world.Hash() != want {
			r.Fatalf("the restored state differs")
		}
	}
	return quantile(times[:], 0.5)
}

// besideRapier times a scene, and returns where it and Rapier have its last box after 30 s.
func besideRapier(t *trial, name string, build func(*yard)) (own physics.Vec2, peer *physics.Vec2) {
	r := startYard(t, build)
	step, allocated := r.steps()
	w := schema.As[yard](r.world)
	own = w.Space.Bodies.Get(w.Last).Pos
	for _, b := range w.Space.Bodies.All() {
		if b.Pos.Len() > 20 {
			t.Fatalf("a box has escaped to %v", b.Pos)
		}
	}
	rollback := r.rollback()
	t.note("a step", step, "µs")
	t.note("allocations in a step", allocated, "").atMost(0)
	t.note("saving and restoring", rollback, "µs")
	if t.rapier == "" {
		return own, nil
	}
	rapier := t.peerPhysics(name)
	t.note("Rapier: a step", rapier.StepMicros, "µs")
	t.note("Rapier: saving and restoring", rapier.SaveMicros+rapier.RestoreMicros, "µs")
	t.note("a step, as a share of Rapier's", step/rapier.StepMicros, "×").atMost(0.8)
	t.note("saving and restoring, as a share of Rapier's", rollback/(rapier.SaveMicros+rapier.RestoreMicros), "×").atMost(0.05)
	return own, &physics.Vec2{X: rapier.X, Y: rapier.Y}
}

func pyramidAwake(t *trial) {
	const top = pyramidRows - 0.5
	own, peer := besideRapier(t, "pyramid", pyramid(false))
	t.note("the top box after 30 s: aside", 100*math.Abs(own.X), "cm").atMost(2)
	t.note("the top box after 30 s: lower", 100*(top-own.Y), "cm").atMost(5)
	if peer != nil {
		t.note("Rapier: aside", 100*math.Abs(peer.X), "cm")
		t.note("Rapier: lower", 100*(top-peer.Y), "cm")
	}
}

func pyramidAsleep(t *trial) {
	awake, _ := startYard(t, pyramid(false)).steps()
	asleep, _ := startYard(t, pyramid(true)).steps()
	t.note("a step", asleep, "µs")
	t.note("as a share of a step awake", asleep/awake, "×").atMost(0.05)
}

func pyramidBytes(t *trial) {
	received := func(build func(*yard), avatars bool) float64 {
		const seconds = 60
		m := gametest.NewMatch(t, yardGame(build, avatars), entrain.ServerConfig{Seed: t.seed})
		p := m.Join(clean, entrain.ClientConfig{})
		m.Run(10*time.Second, nil)
		before := p.Stats().BytesIn
		m.Run(seconds*time.Second, nil)
		m.Server().Read(func(w *yard, _ uint64) {
			if got, want := p.View().Space.Bodies.Len(), w.Space.Bodies.Len(); got != want {
				t.Fatalf("the client has %d bodies of %d", got, want)
			}
		})
		return float64(p.Stats().BytesIn-before) / seconds
	}
	empty, alone := received(func(*yard) {}, false), received(floor, true)
	t.note("an empty world", empty, "B/s")
	t.note("the pyramid", received(pyramid(true), false), "B/s").atMost(empty)
	t.note("the player's own box alone", alone, "B/s")
	t.note("that box beside the pyramid", received(pyramid(true), true), "B/s").atMost(alone)
}
