package physics

import (
	"cmp"
	"math"
	"slices"
)

// A broadphase finds the colliders that may meet in a step. Those that are awake are sorted from left to right and
// swept against each other, which needs no upkeep as they move. Each is then looked up in the tree of those at rest.
type broadphase struct {
	sorted []sweptCollider
	// Each holds the ranks of two colliders, the lower in the high bits.
	candidates []uint64
}

type sweptCollider struct {
	bounds
	*collider
}

// findCandidates returns the pairs, of which at least one is awake, whose swept bounds overlap. They are in the order of their IDs.
func (st *stepper) findCandidates() []uint64 {
	bp := &st.broadphase
	bp.sorted, bp.candidates = bp.sorted[:0], bp.candidates[:0]
	for _, c := range st.attached {
		c.colliderStep = colliderStep{}
		switch {
		case c.body == nil:
		case c.body.awake:
			bp.sorted = append(bp.sorted, sweptCollider{st.expect(c), c})
		case c.leaf == nil: // frozen
			bp.sorted = append(bp.sorted, sweptCollider{c.tight, c})
		}
	}
	slices.SortFunc(bp.sorted, func(a, b sweptCollider) int {
		if a.lo.X != b.lo.X {
			return cmp.Compare(a.lo.X, b.lo.X)
		}
		return cmp.Compare(a.rank, b.rank)
	})
	for i := range bp.sorted {
		c := &bp.sorted[i]
		for k := i + 1; k < len(bp.sorted) && bp.sorted[k].lo.X <= c.hi.X; k++ {
			if o := &bp.sorted[k]; min(c.hi.Y-o.lo.Y, o.hi.Y-c.lo.Y) >= 0 {
				bp.propose(c.collider, o.collider)
			}
		}
		st.found = st.tree.root.along(st.found[:0], &corridor{bounds: c.bounds})
		for _, o := range st.found {
			if !o.body.awake { // or it has been swept
				bp.propose(c.collider, o)
			}
		}
	}
	slices.Sort(bp.candidates)
	return bp.candidates
}

// maxCandidates keeps the list short in a heap. Two dynamic colliders that both have so many already are not tried against each other.
const maxCandidates = 128

func (bp *broadphase) propose(a, b *collider) {
	if min(a.candidates, b.candidates) >= maxCandidates && a.body.dynamic && b.body.dynamic {
		return
	}
	if (a.body.awake || b.body.awake) && meets(a, b) {
		a.candidates++
		b.candidates++
		bp.candidates = append(bp.candidates, uint64(min(a.rank, b.rank))<<32|uint64(max(a.rank, b.rank)))
	}
}

// expect works out how a collider may move in this step, and returns the bounds of all that it may come near.
func (st *stepper) expect(c *collider) bounds {
	b := c.body
	c.move = b.vel.Add(b.gravity.Mul(st.dt)).Mul(st.dt)
	if b.spin != 0 {
		c.sway = float64(c.world.reach(b.center) * min(math.Abs(b.spin)*st.dt, 2))
	}
	return c.tight.swept(c.move).grown(c.sway + contactMargin + b.skin())
}

// meets reports whether two colliders can have a contact.
func meets(a, b *collider) bool {
	switch p, q := &a.shape, &b.shape; {
	case a.body == b.body, p.Layers&q.Ignores != 0, q.Layers&p.Ignores != 0, p.OneSided && q.OneSided, p.Sensor && q.Sensor:
		return false
	case p.Sensor || q.Sensor:
		return a.body.row.Kind != Static || b.body.row.Kind != Static
	}
	return (a.body.row.yields() || b.body.row.yields()) && !jointed(a.body, b.body)
}
