package physics

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// The solver is of the kind that is known as soft step, or temporal Gauss-Seidel with soft constraints.
// It cuts a tick into substeps. In each it applies the impulses of the last, improves them once with
// constraints that act as stiff springs, moves the bodies, and improves them once more without the
// springs, which takes back the speed that correcting an error added.

const (
	substepRate = 240 // in a second, by default
	maxSpeed    = 1000
	maxTurn     = math.Pi / 4 // in a substep
	// A constraint swings once in this many substeps. Any stiffer, and tall stacks and long chains never stop swaying.
	contactPeriod       = 6
	jointPeriod         = 5
	contactDampingRatio = 5
	jointDampingRatio   = 2
	// maxPushOut is the speed at which overlapping shapes part.
	maxPushOut = 3
)

type solver struct {
	contacts []contactConstraint
	joints   []*jointConstraint
}

// A motion is a body as the solver sees it. It is zero for one that does not move in the step.
type motion struct {
	vel                         Vec2
	spin                        float64
	moved                       Vec2 // since the step began
	turned                      float64
	inverseMass, inverseInertia float64
	gravity                     Vec2
}

func (b *body) velAt(point Vec2) Vec2 { return b.vel.Add(point.Sub(b.center).Perp().Mul(b.spin)) }

// moveAt returns about how far the step has moved a point of the body.
func (b *body) moveAt(point Vec2) Vec2 {
	arm := point.Sub(b.center)
	if math.Abs(b.turned) < 0.01 {
		return b.moved.Add(arm.Perp().Mul(b.turned))
	}
	return b.moved.Add(arm.Rotate(b.turned)).Sub(arm)
}

// startBodies gives the bodies that are awake their motion.
func (st *stepper) startBodies() {
	for _, b := range st.awake {
		row := b.row
		b.tested, b.center, b.topSpeed = true, row.Center(), maxSpeed
		if row.Kind != Static {
			b.vel, b.spin = row.Vel.Limit(maxSpeed), row.Spin
		}
		b.inverseMass, b.inverseInertia = row.inverses()
		if b.dynamic && !row.Weightless {
			b.gravity = st.space.Gravity
		}
	}
	for _, b := range st.awake {
		if b.row.Kind == Character {
			b.vel, b.spin = b.vel.Add(st.carrierVel(b)), 0
		}
	}
}

// A softness makes a constraint act as a damped spring.
type softness struct {
	rate float64 // the speed at which it corrects an error, over that error
	soft float64 // by how much its impulse is divided
}

// rigid is the least soft. It is not quite 1, so that two points which act alike still share their load in one way.
const rigid = 1 + 1e-8

func soften(hertz, dampingRatio, h float64) softness {
	omega := float64(2 * math.Pi * hertz)
	a := float64(2*dampingRatio) + float64(h*omega)
	return softness{omega / a, 1 + 1/(h*omega*a)}
}

// hold returns the new total impulse of a constraint that has the given speed beyond what it should, mass, and total so far.
func (s softness) hold(excess, mass, total float64) float64 {
	return (total - float64(mass*excess)) / s.soft
}

// A pass is the settings of one run over the constraints.
type pass struct {
	softness
	h, inverseH float64
}

// allow returns the least speed at which a gap must open, and how softly that holds. A gap may close, but no further.
func (p *pass) allow(gap float64) (speed, soft float64) {
	if gap > 0 {
		return float64(-gap * p.inverseH), rigid
	}
	return min(float64(-gap*p.rate), maxPushOut), p.soft
}

// stop is hold for a constraint that keeps a gap open.
func (p *pass) stop(gap, speed, mass, total float64) float64 {
	least, soft := p.allow(gap)
	return max(0, softness{soft: soft}.hold(speed-least, mass, total))
}

func clamp(v, limit float64) float64 { return -min(-min(v, limit), limit) }

func (st *stepper) solve() {
	substeps := cmp.Or(int(st.space.Substeps), (substepRate+st.rate-1)/st.rate)
	inverseH := float64(st.rate * substeps)
	h := 1 / inverseH
	contacts := pass{soften(inverseH/contactPeriod, contactDampingRatio, h), h, inverseH}
	joints := pass{soften(inverseH/jointPeriod, jointDampingRatio, h), h, inverseH}
	relax := pass{softness{soft: rigid}, h, inverseH}

	s := &st.solver
	st.prepare()
	for range substeps {
		st.accelerate(h)
		for _, j := range s.joints {
			j.warmStart()
		}
		warmStartContacts(s.contacts)
		for _, j := range s.joints {
			j.solve(&joints)
		}
		solveContacts(s.contacts, &contacts)
		st.advance(h)
		for _, j := range s.joints {
			j.aim()
			j.solve(&relax)
		}
		solveContacts(s.contacts, &relax)
		solveFriction(s.contacts)
	}
	bounce(s.contacts)
	for _, j := range s.joints {
		j.store()
		rows(&st.space.Joints).Note(j.id)
	}
}

func (st *stepper) prepare() {
	s := &st.solver
	st.listLinks()
	s.contacts, s.joints = slices.Grow(s.contacts[:0], len(st.pairs))[:len(st.pairs)], s.joints[:0]
	next := color(st.pairs)
	for i := range st.pairs {
		p := &st.pairs[i]
		st.meetCharacter(p.a.body, p.b.body, p.normal.Neg(), p)
		st.meetCharacter(p.b.body, p.a.body, p.normal, p)
		s.contacts[next[p.color]].prepare(p)
		next[p.color]++
	}
	for i := range st.joints {
		if j := &st.joints[i]; j.a.inverseMass+j.b.inverseMass > 0 {
			j.prepare()
			s.joints = append(s.joints, j)
		}
	}
}

const colors = 16

// color gives the pairs of each dynamic body different colors, as far as they last, and returns how many pairs have a lower color than each.
// The solver takes them color by color, so that the processor can begin on a contact before it is done with the last.
func color(pairs []pair) (before [colors + 1]int) {
	for i := range pairs {
		p := &pairs[i]
		p.color = min(bits.TrailingZeros16(^(p.a.body.colors | p.b.body.colors)), colors-1)
		for _, b := range [...]*body{p.a.body, p.b.body} {
			if b.dynamic {
				b.colors |= 1 << p.color
			}
		}
		before[p.color+1]++
	}
	for c := range colors {
		before[c+1] += before[c]
	}
	return before
}

func (st *stepper) accelerate(h float64) {
	for _, b := range st.awake {
		b.vel = b.vel.Add(b.gravity.Mul(h))
		if row := b.row; b.dynamic && row.Damping+row.SpinDamping > 0 {
			b.vel = b.vel.Mul(1 / (1 + float64(h*row.Damping)))
			b.spin /= 1 + float64(h*row.SpinDamping)
		}
	}
}

func (st *stepper) advance(h float64) {
	maxSpin := maxTurn / h
	for _, b := range st.awake {
		b.vel, b.spin = b.vel.Limit(b.topSpeed), clamp(b.spin, maxSpin)
		b.moved, b.turned = b.moved.Add(b.vel.Mul(h)), b.turned+float64(b.spin*h)
	}
}
