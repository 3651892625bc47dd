package physics

import "github.com/entrain/entrain/internal/core"

// A jointConstraint is a joint as coordinates: up to three that it locks at 0, and one or two that are free.
type jointConstraint struct {
	id   core.ID
	row  *Joint
	a, b *body
	ends [2]jointEnd

	locks         [3]coordinate
	lockCount     int
	free, powered coordinate // what the limits and the spring act on; what the motor does

	// The impulses in a substep.
	held                        [3]float64
	spring, motor, lower, upper float64
}

// A jointEnd lists, for one body, another that it does not collide with.
type jointEnd struct {
	other *body
	next  *jointEnd
}

func (j *jointConstraint) list() {
	if !j.row.Collide && j.a.id != 0 && j.b.id != 0 {
		j.ends = [2]jointEnd{{j.b, j.a.joints}, {j.a, j.b.joints}}
		j.a.joints, j.b.joints = &j.ends[0], &j.ends[1]
	}
}

// jointed reports whether a joint keeps two bodies from colliding. Both list it, so the shorter list decides.
func jointed(a, b *body) bool {
	for p, q := a.joints, b.joints; p != nil && q != nil; p, q = p.next, q.next {
		if p.other == b || q.other == a {
			return true
		}
	}
	return false
}

// A coordinate is a measure of how two bodies lie, and how it changes as they move.
type coordinate struct {
	value     float64
	direction Vec2    // zero for an angle
	a, b      float64 // the torque on each body from a unit force
}

func (j *jointConstraint) speed(c *coordinate) float64 {
	return j.b.vel.Sub(j.a.vel).Dot(c.direction) + float64(c.b*j.b.spin) - float64(c.a*j.a.spin)
}

// coupling returns the change in c's speed from a unit impulse on d.
func (j *jointConstraint) coupling(c, d *coordinate) float64 {
	a, b := j.a, j.b
	return float64((a.inverseMass+b.inverseMass)*c.direction.Dot(d.direction)) + float64(a.inverseInertia*c.a*d.a) + float64(b.inverseInertia*c.b*d.b)
}

// mass returns the impulse that changes c's speed by 1, or 0 if none can.
func (j *jointConstraint) mass(c *coordinate) float64 {
	if k := j.coupling(c, c); k > 0 {
		return 1 / k
	}
	return 0
}

func (j *jointConstraint) apply(c *coordinate, impulse float64) {
	j.a.push(c.direction.Mul(-impulse), -c.a*impulse)
	j.b.push(c.direction.Mul(impulse), c.b*impulse)
}

// prepare takes the impulses of those parts that the joint still has.
func (j *jointConstraint) prepare() {
	row, last := j.row, &j.row.impulses
	j.a.center, j.b.center = j.a.row.Center(), j.b.row.Center()
	j.aim()
	for i := range j.lockCount {
		j.held[i] = float64(last.locks[i])
	}
	if row.Hertz > 0 {
		j.spring = float64(last.spring)
	}
	if row.MotorForce > 0 {
		j.motor = float64(last.motor)
	}
	if row.Limited {
		j.lower, j.upper = float64(last.lower), float64(last.upper)
	}
}

func (j *jointConstraint) store() {
	keep := func(impulse float64) float32 { return float32(impulse) + 0 }
	j.row.impulses = jointImpulses{
		[3]float32{keep(j.held[0]), keep(j.held[1]), keep(j.held[2])}, keep(j.spring), keep(j.motor), keep(j.lower), keep(j.upper),
	}
}

// aim sets the coordinates from where the bodies are now.
func (j *jointConstraint) aim() {
	row, a, b := j.row, j.a, j.b
	angleA, angleB := a.row.Angle+a.turned, b.row.Angle+b.turned
	frameA := rotationBy(angleA)
	armA, armB := frameA.apply(row.AnchorA.Sub(a.row.pivot())), row.AnchorB.Sub(b.row.pivot()).Rotate(angleB)
	offset := b.center.Sub(a.center).Add(b.moved.Sub(a.moved)).Add(armB.Sub(armA))
	along := func(direction, armA Vec2) coordinate {
		return coordinate{offset.Dot(direction), direction, armA.Cross(direction), armB.Cross(direction)}
	}
	angle := coordinate{value: angleB - angleA - row.angle, a: 1, b: 1}

	switch row.Kind {
	case Hinge, Weld:
		j.locks, j.lockCount, j.free = [3]coordinate{along(Vec2{X: 1}, armA), along(Vec2{Y: 1}, armA), angle}, 2, angle
	case Slider, Wheel:
		axis, reach := frameA.apply(row.Axis.Unit()), armA.Add(offset) // the axis turns with A, so A bears the load where B is
		j.locks, j.lockCount, j.free = [3]coordinate{along(axis.Perp(), reach), angle}, 1, along(axis, reach)
	case Distance:
		j.free = along(offset.Unit(), armA)
		j.locks[0], j.lockCount = j.free, 0
		j.locks[0].value -= row.Rest
	}
	if row.Kind == Weld || row.Kind == Slider || row.Kind == Distance && !row.adjustable() {
		j.lockCount++
	}
	j.powered = j.free
	if row.Kind == Wheel {
		j.powered = angle
	}
}

func (j *jointConstraint) warmStart() {
	for i := range j.lockCount {
		j.apply(&j.locks[i], j.held[i])
	}
	j.apply(&j.free, j.spring+j.lower-j.upper)
	j.apply(&j.powered, j.motor)
}

func (j *jointConstraint) solve(p *pass) {
	row, free := j.row, &j.free
	set := func(c *coordinate, sign float64, total *float64, to float64) {
		j.apply(c, sign*(to-*total))
		*total = to
	}
	if row.Hertz > 0 {
		spring := soften(row.Hertz, row.DampingRatio, p.h)
		set(free, 1, &j.spring, spring.hold(j.speed(free)+float64(spring.rate*(free.value-row.Rest)), j.mass(free), j.spring))
	}
	if c := &j.powered; row.MotorForce > 0 {
		set(c, 1, &j.motor, clamp(j.motor+float64(j.mass(c)*(row.MotorSpeed-j.speed(c))), float64(row.MotorForce*p.h)))
	}
	if row.Limited {
		mass := j.mass(free)
		set(free, 1, &j.lower, p.stop(free.value-row.Min, j.speed(free), mass, j.lower))
		set(free, -1, &j.upper, p.stop(row.Max-free.value, -j.speed(free), mass, j.upper))
	}
	j.solveLocks(p.softness)
}

// solveLocks finds the impulses of all locked coordinates at once, by Gaussian elimination. One that nothing can move gets none.
func (j *jointConstraint) solveLocks(s softness) {
	var k [3][3]float64
	var x [3]float64
	n := j.lockCount
	for i := range n {
		c := &j.locks[i]
		x[i] = j.speed(c) + float64(s.rate*c.value)
		for m := range n {
			k[i][m] = j.coupling(c, &j.locks[m])
		}
	}
	for i := range n {
		for m := i + 1; m < n && k[i][i] > 0; m++ {
			ratio := k[m][i] / k[i][i]
			x[m] -= float64(ratio * x[i])
			for col := m; col < n; col++ {
				k[m][col] -= float64(ratio * k[i][col])
				k[col][m] = k[m][col]
			}
		}
	}
	for i := n - 1; i >= 0; i-- {
		for m := i + 1; m < n; m++ {
			x[i] -= float64(k[i][m] * x[m])
		}
		if k[i][i] > 0 {
			x[i] /= k[i][i]
		} else {
			x[i] = 0
		}
		total := s.hold(x[i], 1, j.held[i])
		j.apply(&j.locks[i], total-j.held[i])
		j.held[i] = total
	}
}
