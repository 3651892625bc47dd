package physics

import (
	"math"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

const gravity = 10

type world struct{ Space Space }

type tick = sim.Tick[world, struct{}]

// A rig steps a space as an engine does.
type rig struct {
	testing.TB
	*Space
	world  *schema.World
	runner *rules.Runner
	turn   core.Turn
	rate   int

	before, after func() // the rules, if any
	report        Report
	err           error
}

// newRig returns a space with gravity. Tests may add to it until its first step, and then in do.
func newRig(t testing.TB) *rig { return newRigAt(t, 60) }

func newRigAt(t testing.TB, rate int) *rig {
	r := &rig{TB: t, rate: rate}
	plan, err := schema.Compile(sim.Game[world, struct{}]{Name: "rig", TickRate: rate, Step: func(w *world, t *tick) {
		if r.before != nil {
			r.before()
		}
		r.report, r.err = Step(&w.Space, t)
		if r.after != nil {
			r.after()
		}
	}})
	r.ok(err)
	r.world, r.runner = plan.NewWorld(), rules.NewRunner(plan, core.KeyOf(1))
	r.Space = &schema.As[world](r.world).Space
	r.world.Begin(0)
	r.Gravity = V(0, -gravity)
	return r
}

func (r *rig) ok(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

// try runs a tick with f as its rules, and returns the error of its Step.
func (r *rig) try(f func()) error {
	if r.turn.Tick == 0 {
		r.ok(r.world.Settle(0))
	}
	r.before = f
	r.turn.Next()
	r.ok(r.runner.Step(r.world, &r.turn))
	return r.err
}

func (r *rig) do(f func()) { r.ok(r.try(f)) }

// run steps for some seconds, with each, which may be nil, as the rules.
func (r *rig) run(seconds float64, each func()) {
	for range int(math.Round(seconds * float64(r.rate))) {
		r.do(each)
	}
}

func (r *rig) add(b Body, shapes ...Shape) sim.ID {
	r.Helper()
	id, err := r.Add(b, shapes...)
	r.ok(err)
	return id
}

func (r *rig) join(j Joint) sim.ID {
	r.Helper()
	id, err := r.AddJoint(j)
	r.ok(err)
	return id
}

func (r *rig) body(id sim.ID) *Body { return r.Bodies.Get(id) }

// floor adds level ground whose top is at 0.
func (r *rig) floor() { r.ok(r.AddGround(Box(2000, 2).At(V(0, -1), 0))) }

func (r *rig) pyramid(rows int, b Body) (top sim.ID) {
	for row := range rows {
		for i := range rows - row {
			b.Pos = V(float64(i)-float64(rows-1-row)/2, float64(row)+0.5)
			top = r.add(b, Box(1, 1))
		}
	}
	return top
}

func (r *rig) awake() (n int) {
	for _, b := range r.Bodies.All() {
		if !b.Asleep {
			n++
		}
	}
	return n
}

func (r *rig) near(what string, got, want, tolerance float64) {
	r.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		r.Errorf("%s is %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

func (r *rig) at(what string, got, want Vec2, tolerance float64) {
	r.Helper()
	if !(got.Dist(want) <= tolerance) {
		r.Errorf("%s is %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

func with(s Shape, change func(*Shape)) Shape {
	change(&s)
	return s
}

func slippery(s Shape) Shape { return with(s, func(s *Shape) { s.Friction = 0 }) }

func bouncy(s Shape, share float64) Shape { return with(s, func(s *Shape) { s.Bounce = share }) }

func sensor(s Shape) Shape { return with(s, func(s *Shape) { s.Sensor = true }) }
