package physics

import "slices"

// colliderStep is what a step knows of a collider.
type colliderStep struct {
	move       Vec2    // that it is expected to make
	sway       float64 // how far turning may move its surface besides
	sunk       bool    // it is deep in a shape that does not give way
	crowd      int     // how many dynamic shapes it overlaps deeply
	candidates int     // how many the broadphase has paired it with
	links      *link   // those that it holds
}

// A pair is two colliders that touch, or may before the step ends.
type pair struct {
	a, b *collider
	manifold
	color int
	when  float64 // the fraction of the step at which the manifold holds
	move  Vec2    // of b relative to a, that is expected
}

const (
	// In a heap of bodies that were put inside each other, each is pushed out of maxCrowd others at a time.
	// That keeps the solver's work in proportion to the number of bodies.
	maxCrowd    = 8
	deepOverlap = 10 * slop
)

// collide finds the pairs of which at least one is awake, in the order of their IDs.
func (st *stepper) collide() {
	st.startBodies()
	st.pairs, st.sensed, st.impacts = st.pairs[:0], st.sensed[:0], false
	for _, ranks := range st.findCandidates() {
		st.test(st.colliders[ranks>>32], st.colliders[uint32(ranks)])
	}
	if st.impacts {
		st.pairs = slices.DeleteFunc(st.pairs, func(p pair) bool { return p.shielded() })
	}
}

// test adds the pair of two colliders if they are near, or else if their expected moves bring them together.
// Then the manifold is that of the moment of impact, and the solver lets them come no further, so nothing fast passes through.
func (st *stepper) test(a, b *collider) {
	if b.shape.OneSided {
		a, b = b, a
	}
	p := pair{a: a, b: b, move: b.move.Sub(a.move)}
	if a.shape.Sensor || b.shape.Sensor {
		st.sensed = append(st.sensed, p)
		return
	}
	skin := max(a.body.skin(), b.body.skin())
	along, margin := contactAxis(&a.world, &b.world), contactMargin+a.sway+b.sway+skin
	if a.world.faces+b.world.faces == 0 && a.world.center == b.world.center {
		along.normal = Vec2{X: 1}.Rotate(float64((a.id + b.id) % 1024)) // or balls that are put on one spot would part into a column
	}
	a.noteDepth(b, -along.gap)
	b.noteDepth(a, -along.gap)
	switch closing := max(0, -along.normal.Dot(p.move)); {
	case along.gap > margin+closing, along.gap < -deepOverlap && !st.joinCrowd(a, b):
		return
	case along.gap <= margin:
		p.set(&a.world, &b.world, along, margin+closing)
	default:
		p.setAtImpact(margin)
	}
	if p.count == 0 {
		return
	}
	for i := range p.count {
		p.points[i].gap -= p.normal.Dot(p.move.Mul(p.when)) + skin
	}
	st.noteImpact(&p)
	st.pairs = append(st.pairs, p)
}

func (p *pair) setAtImpact(margin float64) {
	a, b := &p.a.world, &p.b.world
	if when, _, ok := cast(a, b, p.move); ok {
		moved := *b
		moved.shift(b, p.move.Mul(when))
		p.when = when
		p.set(a, &moved, contactAxis(a, &moved), margin+float64(p.move.Len()*(1-when)))
	}
}

// noteDepth marks c as sunk while its middle is still clear of the other, so that stopTunnelling can keep it so.
func (c *collider) noteDepth(other *collider, depth float64) {
	if !other.body.dynamic && depth > c.world.inner/4 {
		c.sunk = true
	}
}

// joinCrowd counts a deep overlap, unless it is one too many.
func (st *stepper) joinCrowd(a, b *collider) bool {
	if !a.body.dynamic || !b.body.dynamic {
		return true
	}
	if max(a.crowd, b.crowd) >= maxCrowd {
		return false
	}
	// Pushes add up along a row of overlaps, so they may not make either body faster than the two already are.
	limit := max(maxPushOut, a.move.Len()*float64(st.rate), b.move.Len()*float64(st.rate))
	for _, c := range [...]*collider{a, b} {
		c.crowd++
		c.body.topSpeed = min(c.body.topSpeed, limit)
	}
	return true
}

// noteImpact tells a body that moves into the other by more than its own size when it first strikes.
func (st *stepper) noteImpact(p *pair) {
	for _, c := range [...]*collider{p.a, p.b} {
		if -p.normal.Dot(p.move) > c.world.inner && c.move.Len() > c.world.inner {
			c.body.impact, st.impacts = min(c.body.impact, p.when), true
		}
	}
}

// shielded reports whether one of two dynamic bodies strikes something else well before it gets to the other,
// as a bullet does the wall in front of a crate. The solver would give the crate a part of that blow.
func (p *pair) shielded() bool {
	a, b := p.a, p.b
	late := func(c *collider) bool { return (p.when-c.body.impact)*p.move.Len() > c.world.inner }
	return a.body.dynamic && b.body.dynamic && (late(a) || late(b))
}

// strikes reports whether the pair is expected to touch in this step.
func (p *pair) strikes() bool {
	return p.deepest().gap <= slop+p.a.sway+p.b.sway+max(0, -p.normal.Dot(p.move))
}

// stopTunnelling cuts short the moves that would take the middle of a shape into another.
// Pairs prevent that for the speeds that bodies had before the step, and this for those that they got during it, and for great loads.
func (st *stepper) stopTunnelling() {
	var middle hull
	for _, c := range st.attached {
		b := c.body
		if b == nil || !b.awake || !b.dynamic || c.shape.Sensor || c.shape.OneSided {
			continue
		}
		move, radius := b.moveAt(c.world.center), float64(c.world.inner/2)
		if move.Dot(move) <= radius*radius && !c.sunk {
			continue
		}
		middle.setCircle(c.world.center, radius)
		free := 1.0
		for _, o := range st.along(middle.bounds(), move) {
			other := o.body.moveAt(c.world.center)
			if o.shape.Sensor || !meets(c, o) || other.Dot(other) >= move.Dot(move) {
				continue
			}
			if when, _, ok := cast(&o.world, &middle, move.Sub(other)); ok && (when > 0 || !o.body.dynamic) {
				free = min(free, when)
			}
		}
		b.moved = b.moved.Sub(move.Mul(1 - free))
	}
}
