package physics

import "math"

// bounceSpeed is the least speed of an impact that bounces.
const bounceSpeed = 1

// A contactConstraint keeps a pair apart. Its normal and lever arms are those of the start of the step.
type contactConstraint struct {
	a, b     *motion
	normal   Vec2
	count    int
	points   [2]contactPoint
	coupling float64 // the speed at one point from a unit impulse at the other
	slide    lever   // both points lie on its line, so they share it
	friction float64
	closest  float64 // the least gap at the end of any substep

	pair *pair
	link *link
}

type contactPoint struct {
	lever
	gap      float64
	approach float64 // the speed at which it closed when the step began
}

// A lever is one direction at one point of two bodies.
type lever struct {
	a, b    float64 // the torque on each body from a unit force
	yield   float64 // its speed from a unit impulse
	impulse float64 // in a substep
}

func (c *contactConstraint) lever(armA, armB, direction Vec2) lever {
	l := lever{a: armA.Cross(direction), b: armB.Cross(direction)}
	l.yield = c.couple(&l, &l)
	if l.yield == 0 { // neither body can move, so ask for next to no impulse
		l.yield = maxMagnitude * maxMagnitude
	}
	return l
}

// couple returns the speed of one lever from a unit impulse on another, which has the same direction.
func (c *contactConstraint) couple(l, m *lever) float64 {
	return c.a.inverseMass + c.b.inverseMass + float64(c.a.inverseInertia*l.a*m.a) + float64(c.b.inverseInertia*l.b*m.b)
}

// rate returns how fast the lever opens, given how fast the centers part along its direction and how fast each body turns.
func (l *lever) rate(linear, spinA, spinB float64) float64 {
	return linear + (float64(l.b*spinB) - float64(l.a*spinA))
}

func (c *contactConstraint) prepare(p *pair) {
	a, b := p.a.body, p.b.body
	c.a, c.b, c.normal, c.count, c.closest, c.pair, c.link = &a.motion, &b.motion, p.normal, p.count, math.MaxFloat64, p, p.findLink()
	c.friction = 0
	if a.row.Kind != Character && b.row.Kind != Character {
		c.friction = math.Sqrt(p.a.shape.Friction * p.b.shape.Friction)
	}
	var last contactImpulses
	if c.link != nil {
		last = c.link.row.impulses
	}
	centerB, parting := b.center.Add(p.move.Mul(p.when)), b.vel.Sub(a.vel).Dot(c.normal)
	for i := range c.count {
		from, point := &p.points[i], &c.points[i]
		point.lever = c.lever(from.at.Sub(a.center), from.at.Sub(centerB), c.normal)
		point.gap, point.approach, point.impulse = from.gap, -point.rate(parting, a.spin, b.spin), float64(last.normal[from.side])
	}
	if c.count == 1 { // a lone point takes over the whole load, and one that is far away stands in for the other
		c.points[0].impulse = float64(last.normal[0]) + float64(last.normal[1])
		c.points[1] = contactPoint{lever: lever{yield: c.points[0].yield}, gap: maxMagnitude}
	}
	c.coupling = c.couple(&c.points[0].lever, &c.points[1].lever)
	at := p.deepest().at
	c.slide = c.lever(at.Sub(a.center), at.Sub(centerB), c.normal.Perp())
	c.slide.impulse = float64(last.friction)
}

// impulses returns what is kept for the next step.
func (c *contactConstraint) impulses() contactImpulses {
	kept := contactImpulses{friction: float32(c.slide.impulse) + 0}
	for i := range c.count {
		kept.normal[c.pair.points[i].side] = float32(c.points[i].impulse) + 0
	}
	return kept
}

// approach returns the speed at which the deepest point closed when the step began.
func (c *contactConstraint) approach() float64 {
	if c.pair.deepest() == &c.pair.points[1] {
		return c.points[1].approach
	}
	return c.points[0].approach
}

// push applies an impulse, and the angular impulse that goes with it.
func (m *motion) push(impulse Vec2, angular float64) {
	m.vel.X += float64(impulse.X * m.inverseMass)
	m.vel.Y += float64(impulse.Y * m.inverseMass)
	m.spin += float64(angular * m.inverseInertia)
}

func warmStartContacts(contacts []contactConstraint) {
	for i := range contacts {
		c := &contacts[i]
		p, q, s := &c.points[0], &c.points[1], &c.slide
		impulse := c.normal.Mul(p.impulse + q.impulse).Add(c.normal.Perp().Mul(s.impulse))
		c.a.push(impulse.Neg(), -(float64(p.a*p.impulse) + float64(q.a*q.impulse) + float64(s.a*s.impulse)))
		c.b.push(impulse, float64(p.b*p.impulse)+float64(q.b*q.impulse)+float64(s.b*s.impulse))
	}
}

// share returns the least impulses, neither negative, that give two coupled points at least the speeds that they need.
func share(needP, needQ, yieldP, yieldQ, coupling float64) (p, q float64) {
	p, q = float64(yieldQ*needP)-float64(coupling*needQ), float64(yieldP*needQ)-float64(coupling*needP)
	switch {
	case p > 0 && q > 0:
		k := 1 / (float64(yieldP*yieldQ) - float64(coupling*coupling))
		return float64(p * k), float64(q * k)
	case q <= 0 && needP > 0:
		return needP / yieldP, 0
	case needQ > 0:
		return 0, needQ / yieldQ
	}
	return 0, 0
}

// solveContacts improves the impulses along the normals. It solves a contact's two points together, so that a box that lands flat stays flat.
func solveContacts(contacts []contactConstraint, pass *pass) {
	for i := range contacts {
		c := &contacts[i]
		a, b, p, q := c.a, c.b, &c.points[0], &c.points[1]
		opened, parting := b.moved.Sub(a.moved).Dot(c.normal), b.vel.Sub(a.vel).Dot(c.normal)
		gapP, gapQ := p.gap+p.rate(opened, a.turned, b.turned), q.gap+q.rate(opened, a.turned, b.turned)
		c.closest = min(c.closest, gapP, gapQ)

		// What each point must make up if neither pushed, and how each yields with the pass's softness.
		targetP, softP := pass.allow(gapP)
		targetQ, softQ := pass.allow(gapQ)
		needP := targetP + float64(p.yield*p.impulse) + float64(c.coupling*q.impulse) - p.rate(parting, a.spin, b.spin)
		needQ := targetQ + float64(q.yield*q.impulse) + float64(c.coupling*p.impulse) - q.rate(parting, a.spin, b.spin)
		totalP, totalQ := share(needP, needQ, float64(p.yield*softP), float64(q.yield*softQ), c.coupling)
		moreP, moreQ := totalP-p.impulse, totalQ-q.impulse
		p.impulse, q.impulse = totalP, totalQ

		impulse := c.normal.Mul(moreP + moreQ)
		a.push(impulse.Neg(), -(float64(p.a*moreP) + float64(q.a*moreQ)))
		b.push(impulse, float64(p.b*moreP)+float64(q.b*moreQ))
	}
}

// solveFriction improves the impulses along the surfaces.
func solveFriction(contacts []contactConstraint) {
	for i := range contacts {
		c := &contacts[i]
		a, b, s, tangent := c.a, c.b, &c.slide, c.normal.Perp()
		grip := float64(c.friction * (c.points[0].impulse + c.points[1].impulse))
		total := clamp(s.impulse-s.rate(b.vel.Sub(a.vel).Dot(tangent), a.spin, b.spin)/s.yield, grip)
		more := total - s.impulse
		s.impulse = total
		a.push(tangent.Mul(-more), -s.a*more)
		b.push(tangent.Mul(more), s.b*more)
	}
}

// bounce parts the pairs that have met, at their share of the speed with which they closed.
func bounce(contacts []contactConstraint) {
	for i := range contacts {
		c := &contacts[i]
		if c.closest > slop || max(c.points[0].approach, c.points[1].approach) < bounceSpeed {
			continue
		}
		a, b := c.pair.a, c.pair.b
		if bounce := max(a.shape.Bounce, b.shape.Bounce); bounce > 0 && a.body.row.Kind != Character && b.body.row.Kind != Character {
			c.rebound(bounce)
		}
	}
}

func (c *contactConstraint) rebound(bounce float64) {
	a, b, p, q := c.a, c.b, &c.points[0], &c.points[1]
	opened, parting := b.moved.Sub(a.moved).Dot(c.normal), b.vel.Sub(a.vel).Dot(c.normal)
	need := func(p *contactPoint) float64 {
		if p.gap+p.rate(opened, a.turned, b.turned) > contactMargin && (c.count == 2 || p == q) {
			return -maxMagnitude // it has not met the other shape
		}
		return float64(bounce*p.approach) - p.rate(parting, a.spin, b.spin)
	}
	moreP, moreQ := share(need(p), need(q), float64(p.yield*rigid), float64(q.yield*rigid), c.coupling)
	impulse := c.normal.Mul(moreP + moreQ)
	a.push(impulse.Neg(), -(float64(p.a*moreP) + float64(q.a*moreQ)))
	b.push(impulse, float64(p.b*moreP)+float64(q.b*moreQ))
}
