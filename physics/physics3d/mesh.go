package physics3d

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/sim"
)

// A Mesh is a [Collider] of triangles that do not move, such as a level. Both sides of a triangle are
// solid, and a closed mesh is hollow. It is not state: build it in Prepare, in a field tagged "-".
// It never changes, so matches may share one. A nil Mesh is empty.
type Mesh struct {
	triangles []triangle
	nodes     []node // a bounding volume hierarchy, in depth-first order
}

// A node bounds a run of triangles. An inner node's first child follows it.
type node struct {
	bounds     aabb
	start, end int32 // a leaf's triangles
	second     int32 // an inner node's other child; 0 in a leaf
	axis       int32 // along which the second child lies beyond the first
}

const leafSize = 4

// NewMesh returns the mesh in which each three indices name the vertices of a triangle.
// It keeps neither slice. It is an error if there is no triangle, if an index is out of range,
// if a coordinate is NaN or beyond ±1e9, or if a triangle has no area.
func NewMesh(vertices []Vec3, indices []uint32) (*Mesh, error) {
	if len(indices) == 0 {
		return nil, errors.New("physics3d: the mesh has no triangles")
	}
	if len(indices)%3 != 0 {
		return nil, fmt.Errorf("physics3d: the mesh has %d indices, which is not a multiple of 3", len(indices))
	}
	for i, v := range vertices {
		if !v.inRange() {
			return nil, fmt.Errorf("physics3d: vertex %d is %v, and must be within ±1e9", i, v)
		}
	}
	m := &Mesh{triangles: make([]triangle, len(indices)/3)}
	for i := range m.triangles {
		t := &m.triangles[i]
		for j, index := range indices[3*i : 3*i+3] {
			if uint64(index) >= uint64(len(vertices)) {
				return nil, fmt.Errorf("physics3d: triangle %d names vertex %d, but there are %d", i, index, len(vertices))
			}
			t.corners[j] = vertices[index]
		}
		u, v := t.corners[1].Sub(t.corners[0]), t.corners[2].Sub(t.corners[0])
		if u.Unit().Cross(v.Unit()).Len() < parallel {
			return nil, fmt.Errorf("physics3d: triangle %d has no area: its corners %v are in a line", i, t.corners)
		}
		t.normal = u.Unit().Cross(v.Unit()).Unit()
	}
	m.build()
	return m, nil
}

// An item stands for a triangle while the tree is built.
type item struct {
	center [3]float64
	index  int32
}

// build makes the tree, and puts the triangles in the order of its leaves.
func (m *Mesh) build() {
	items := make([]item, len(m.triangles))
	for i := range items {
		items[i] = item{m.triangles[i].bounds().center().array(), int32(i)}
	}
	source := m.triangles
	m.triangles = make([]triangle, 0, len(source))
	m.split(items, source)
}

// split adds the node for items, halving them along the axis on which they are most spread. It returns its bounds.
func (m *Mesh) split(items []item, source []triangle) aabb {
	at := len(m.nodes)
	m.nodes = append(m.nodes, node{})
	var n node
	if len(items) <= leafSize {
		n.start, n.bounds = int32(len(m.triangles)), source[items[0].index].bounds()
		for _, it := range items {
			m.triangles = append(m.triangles, source[it.index])
			n.bounds = n.bounds.union(source[it.index].bounds())
		}
		n.end = int32(len(m.triangles))
	} else {
		axis := widestAxis(items)
		// The order is total, so the tree does not depend on how Go sorts.
		slices.SortFunc(items, func(a, b item) int {
			return cmp.Or(cmp.Compare(a.center[axis], b.center[axis]), cmp.Compare(a.index, b.index))
		})
		n.bounds = m.split(items[:len(items)/2], source)
		n.axis, n.second = int32(axis), int32(len(m.nodes))
		n.bounds = n.bounds.union(m.split(items[len(items)/2:], source))
	}
	m.nodes[at] = n
	return n.bounds
}

func widestAxis(items []item) (widest int) {
	var width float64
	for axis := range 3 {
		lo, hi := items[0].center[axis], items[0].center[axis]
		for _, it := range items {
			lo, hi = min(lo, it.center[axis]), max(hi, it.center[axis])
		}
		if hi-lo > width {
			widest, width = axis, hi-lo
		}
	}
	return widest
}

// Sweep implements [Collider].
func (m *Mesh) Sweep(c Capsule, move Vec3) (Hit, bool) {
	var first best
	if c.canSweep(move) {
		m.visit(c, move, func(t *triangle) float64 {
			first.keepFirst(t.sweep(c, move))
			return first.limit()
		})
	}
	return first.hit, first.found
}

// Overlap implements [Collider]. A capsule whose segment goes through a triangle is sent to the side
// that holds more of it.
func (m *Mesh) Overlap(c Capsule) (Hit, bool) {
	var deepest best
	if c.valid() {
		m.visit(c, Vec3{}, func(t *triangle) float64 {
			deepest.keepDeepest(t.overlap(c))
			return 1
		})
	}
	return deepest.hit, deepest.found
}

// VelAt implements [Collider]. It returns zero.
func (m *Mesh) VelAt(sim.ID, Vec3) Vec3 { return Vec3{} }

// visit calls try for the triangles that the moving c may reach, the nearer ones first.
// try returns the fraction of the move that is still of interest.
func (m *Mesh) visit(c Capsule, move Vec3, try func(*triangle) float64) {
	if m == nil || len(m.nodes) == 0 {
		return
	}
	bounds := c.bounds()
	from, reach := bounds.center(), bounds.half().Add(Vec3{slop, slop, slop})
	direction, limit := move.array(), 1.0
	var stack [32]int32 // each level halves the triangles, of which there are fewer than 2³¹
	for depth := 1; depth > 0; {
		depth--
		at := stack[depth]
		n := &m.nodes[at]
		if !n.bounds.grown(reach).crosses(from, move, limit) {
			continue
		}
		if n.second == 0 {
			for i := n.start; i < n.end; i++ {
				limit = try(&m.triangles[i])
			}
			continue
		}
		near, far := at+1, n.second
		if direction[n.axis] < 0 {
			near, far = far, near
		}
		stack[depth], stack[depth+1] = far, near
		depth += 2
	}
}
