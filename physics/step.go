package physics

import (
	"cmp"
	"fmt"
	"math"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

// Step advances a space by one tick. Call it once in the game's Step, after the rules have set velocities and pushed.
//
// If the rules have given a row a bad value, such as NaN, that row is left out, all else is stepped, and the error names the first fault.
// A partial step moves only the bodies that the player predicts, and kinematic ones. The rest are obstacles.
func Step[W, I any](s *Space, t *sim.Tick[W, I]) (Report, error) {
	return s.scratch.Get().step(s, t.Rate(), core.StepOf((*core.Tick)(t)).Own)
}

// A stepper is the working memory of a step. Only its scene is of use to the next.
type stepper struct {
	scene
	space      *Space
	rate       int
	dt         float64
	own        core.Player // whose partial step it is, or 0
	awake      []*body
	joints     []jointConstraint
	links      []link
	pairs      []pair
	sensed     []pair
	impacts    bool // some body has one
	broadphase broadphase
	solver     solver
	terrain    terrain
	report     Report
	err        error
}

// bodyStep is what a step knows of a body.
type bodyStep struct {
	motion
	center   Vec2      // when the step began
	topSpeed float64   // in this step
	impact   float64   // the fraction of the step at which it first strikes something at speed
	colors   uint16    // of its pairs
	joints   *jointEnd // those that keep it from colliding

	dynamic bool // contacts and joints move it in this step
	frozen  bool // nothing does: it is not valid, or not predicted
	awake   bool
	tested  bool // it was awake when pairs were found

	island   *body // its parent in the island's tree, or nil at the root
	restless bool  // it cannot rest in this step; at the root of an island, none of the island can sleep

	shoved bool // it is a character that a dynamic body touches, other than from below
	walked bool // it is one that has been moved
}

// step, like the methods of Space that take numbers, is never inlined. So no product of the rules can be fused with a sum in it.
//
//go:noinline
func (st *stepper) step(s *Space, rate int, own core.Player) (Report, error) {
	st.space, st.rate, st.dt, st.own, st.err = s, rate, 1/float64(rate), own, nil
	st.report.Began, st.report.Ended = st.report.Began[:0], st.report.Ended[:0]
	var c checker
	c.vector("Gravity", s.Gravity)
	if c.err != nil {
		return Report{}, fmt.Errorf("physics: the space is not stepped: %w", c.err)
	}
	st.load(s)
	st.admitBodies()
	st.admitShapes()
	st.linkJoints()
	st.linkContacts()
	if len(st.awake) > 0 {
		st.findIslands()
		st.collide()
		for pass := 0; pass < maxWakePasses && st.wakeNeighbours(); pass++ {
			st.collide()
		}
		st.solve()
		st.stopTunnelling()
		st.recordContacts()
		st.storeBodies()
		st.moveCharacters()
		st.sleep()
	}
	return st.report, st.err
}

func (st *stepper) fault(err error) { st.err = cmp.Or(st.err, err) }

// admitBodies decides the part that each body has in the step, and lists those that are awake by themselves.
func (st *stepper) admitBodies() {
	st.awake = st.awake[:0]
	predictsAll := st.own == 0 || rows(&st.space.Bodies).Predicted
	for i := range st.bodies {
		b := &st.bodies[i]
		row := b.row
		if !b.valid {
			st.fault(fmt.Errorf("physics: body %d is left out: %w", b.id, row.check()))
		}
		b.bodyStep = bodyStep{impact: 1}
		b.frozen = !b.valid || !predictsAll && row.yields() && !row.PredictedBy(st.space, sim.Player(st.own))
		b.dynamic = !b.frozen && row.yields()
		if !row.Asleep || row.Kind != Static && (row.Vel != Vec2{} || row.Spin != 0 || row.NeverSleep) {
			st.wake(b)
		}
	}
}

// admitShapes removes the shapes whose bodies are gone.
func (st *stepper) admitShapes() {
	if len(st.faulty) > 0 {
		st.fault(st.faulty[0].fault)
	}
	shapes := &rows(&st.space.Shapes).Index
	for _, c := range st.attached {
		switch b := c.body; {
		case b == nil && st.body(c.shape.Body) == nil && st.knowsGone(c.owner):
			shapes.Remove(core.ID(c.id))
		case b != nil && b.owner != c.owner:
			shapes.SetOwner(core.ID(c.id), b.owner)
		}
	}
}

// knowsGone reports whether a row of the given owner that names a missing row has lost it for good. In a partial
// step it may only be out of sight, or on its way. But a player's shapes, joints and contacts come with its bodies.
func (st *stepper) knowsGone(owner core.Player) bool { return st.own == 0 || owner == st.own }

// ownerOf returns the player to whom a contact or joint of two bodies belongs.
func ownerOf(a, b *body) core.Player { return cmp.Or(b.owner, a.owner) }

// storeBodies writes what the solver has done to the rows, but for characters.
func (st *stepper) storeBodies() {
	for _, b := range st.awake {
		row := b.row
		if row.Kind == Static || row.Kind == Character {
			continue
		}
		// Adding 0 turns -0 into 0. The scene takes poses that differ only so to be the same, and must leave no trace of which it had.
		row.Vel, row.Spin = b.vel.Limit(b.topSpeed).Add(Vec2{}), b.spin+0
		row.Pos, row.Angle = row.Pos.Add(b.moved), row.Angle+b.turned
		if b.turned != 0 && row.pivot() != (Vec2{}) {
			row.Pos = b.center.Add(b.moved).Sub(row.center.Rotate(row.Angle))
		}
	}
}

// speed returns a bound on how fast any point of the body moves, by its velocity or by being pushed out of an overlap.
func (b *body) speed(rate int) float64 {
	reach := b.row.reach
	return max(b.vel.Len()+float64(math.Abs(b.spin)*reach), float64(b.moved.Len()+float64(math.Abs(b.turned)*reach))*float64(rate)/2)
}
