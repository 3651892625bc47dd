package physics

import "math"

// A tree finds the colliders near a place. It is a balanced binary tree of their bounding boxes.
// Its form depends on its history, and so does the order in which it finds them.
type tree struct {
	root  *node
	spare []*node
}

type node struct {
	bounds   bounds
	children [2]*node
	collider *collider // of a leaf
	parent   *node
	height   int
}

// add gives c a leaf, which it must lose before it moves.
func (t *tree) add(c *collider) {
	b := c.tight
	c.leaf = t.newNode(node{bounds: b, collider: c})
	if t.root == nil {
		t.root = c.leaf
		return
	}
	sibling := t.root
	for sibling.collider == nil {
		left, right := sibling.children[0], sibling.children[1]
		sibling = left
		if right.cost(b) < left.cost(b) {
			sibling = right
		}
	}
	pair := t.newNode(node{})
	t.replace(sibling, pair)
	pair.adopt(sibling, c.leaf)
	t.repair(pair.parent)
}

// cost estimates how much the boxes of the tree grow if b goes below n.
func (n *node) cost(b bounds) float64 {
	joint := n.bounds.union(b).size()
	if n.collider != nil {
		return joint
	}
	return joint - n.bounds.size() + b.size()
}

// remove takes away c's leaf, if it has one.
func (t *tree) remove(c *collider) {
	leaf := c.leaf
	if leaf == nil {
		return
	}
	c.leaf, t.spare = nil, append(t.spare, leaf)
	pair := leaf.parent
	if pair == nil {
		t.root = nil
		return
	}
	t.replace(pair, pair.children[1-pair.placeOf(leaf)])
	t.repair(pair.parent)
	t.spare = append(t.spare, pair)
}

func (t *tree) newNode(value node) *node {
	n := reuse(&t.spare)
	*n = value
	return n
}

// reuse takes a value from a list of spares, or makes one.
func reuse[T any](spare *[]*T) *T {
	last := len(*spare) - 1
	if last < 0 {
		return new(T)
	}
	v := (*spare)[last]
	*spare = (*spare)[:last]
	return v
}

func (n *node) placeOf(child *node) int {
	if n.children[0] == child {
		return 0
	}
	return 1
}

// replace hangs n where old hangs.
func (t *tree) replace(old, n *node) {
	n.parent = old.parent
	if n.parent == nil {
		t.root = n
	} else {
		n.parent.children[n.parent.placeOf(old)] = n
	}
}

func (n *node) adopt(a, b *node) {
	n.children, a.parent, b.parent = [2]*node{a, b}, n, n
	n.bounds, n.height = a.bounds.union(b.bounds), 1+max(a.height, b.height)
}

// repair restores the boxes and the balance from n up to the root.
func (t *tree) repair(n *node) {
	for ; n != nil; n = n.parent {
		low, high := byHeight(n.children)
		if high.height > low.height+maxImbalance {
			lower, higher := byHeight(high.children)
			high.adopt(low, lower)
			low = higher
		}
		n.adopt(low, high)
	}
}

// maxImbalance is loose, since each rotation makes the boxes fit worse.
const maxImbalance = 3

func byHeight(pair [2]*node) (low, high *node) {
	if pair[0].height > pair[1].height {
		return pair[1], pair[0]
	}
	return pair[0], pair[1]
}

// A corridor is the area that a moving box covers: the part of bounds that lies within an interval in the direction across.
type corridor struct {
	bounds   bounds
	across   Vec2
	interval [2]float64
}

func newCorridor(b bounds, move Vec2) corridor {
	return corridor{b.swept(move), move.Perp(), b.project(move.Perp())}
}

// crosses reports whether b, which overlaps the corridor's bounds, overlaps the corridor.
func (c *corridor) crosses(b *bounds) bool {
	own := b.project(c.across)
	return own[1] >= c.interval[0] && own[0] <= c.interval[1]
}

func (b bounds) project(direction Vec2) [2]float64 {
	middle := b.lo.Add(b.hi).Dot(direction)
	extent := b.hi.Sub(b.lo).Dot(Vec2{math.Abs(direction.X), math.Abs(direction.Y)})
	return [2]float64{middle - extent, middle + extent}
}

// along appends the colliders below n, which may be nil, that overlap c.
func (n *node) along(found []*collider, c *corridor) []*collider {
	switch {
	case n == nil || !n.bounds.overlaps(&c.bounds) || !c.crosses(&n.bounds):
		return found
	case n.collider != nil:
		return append(found, n.collider)
	}
	return n.children[1].along(n.children[0].along(found, c), c)
}
