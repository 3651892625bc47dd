package physics

import "math"

// A hull is a Shape's geometry, ready for collision tests. Its core is what is left without the radius.
type hull struct {
	count    int
	faces    int // that can be touched: none of a circle, one of a chain's segment
	radius   float64
	oneSided bool
	center   Vec2    // a point inside
	inner    float64 // the radius of the largest circle around center that fits
	points   [MaxPoints]Vec2
	// normals[i] points out of the edge that begins at points[i]. For a chain's segment,
	// the second and fourth are those of the segments after and before it.
	normals [MaxPoints]Vec2
}

// set makes h the hull of a valid shape.
func (h *hull) set(s *Shape) {
	*h = hull{count: s.Count, faces: s.Count, radius: s.Radius, oneSided: s.OneSided, points: s.Points}
	switch {
	case s.OneSided:
		h.faces = 1
	case s.Count == 1:
		h.faces = 0
	}
	for i, n := 0, s.stored(); i < n; i++ {
		h.normals[i] = s.Points[i].Sub(s.Points[(i+1)%n]).Unit().Perp()
	}
	for _, p := range h.core() {
		h.center = h.center.Add(p.Mul(1 / float64(h.count)))
	}
	if h.count > 2 {
		h.inner = math.Inf(1)
		for i, p := range h.core() {
			h.inner = min(h.inner, h.normals[i].Dot(p.Sub(h.center)))
		}
	}
	h.inner += h.radius
}

// setCircle makes h a circle, or with no radius a point.
func (h *hull) setCircle(center Vec2, radius float64) {
	h.count, h.faces, h.oneSided = 1, 0, false
	h.points[0], h.center, h.radius, h.inner = center, center, radius, radius
}

func (h *hull) core() []Vec2 { return h.points[:h.count] }

// after returns the point at the end of the ith edge.
func (h *hull) after(i int) Vec2 {
	if i+1 == h.count {
		return h.points[0]
	}
	return h.points[i+1]
}

// place makes h a copy of local that is turned and then moved. It must be a copy already, in any pose.
func (h *hull) place(local *hull, pos Vec2, r rotation) {
	for i, p := range local.core() {
		h.points[i], h.normals[i] = pos.Add(r.apply(p)), r.apply(local.normals[i])
	}
	if h.oneSided {
		h.normals[3] = r.apply(local.normals[3])
	}
	h.center = pos.Add(r.apply(local.center))
}

// shift makes h a copy of from that is moved. It must be a copy already, in any position.
func (h *hull) shift(from *hull, by Vec2) {
	for i, p := range from.core() {
		h.points[i] = p.Add(by)
	}
	h.center = from.center.Add(by)
}

func (h *hull) bounds() bounds {
	b := bounds{h.points[0], h.points[0]}
	for _, p := range h.core()[1:] {
		b = b.union(bounds{p, p})
	}
	return b.grown(h.radius)
}

// lowest returns the least dot product of a point of the core with a direction.
func (h *hull) lowest(direction Vec2) float64 {
	least := math.MaxFloat64
	for _, p := range h.core() {
		least = min(least, p.Dot(direction))
	}
	return least
}

// reach returns the greatest distance from a point to the core.
func (h *hull) reach(from Vec2) (far float64) {
	for _, p := range h.core() {
		far = max(far, p.Sub(from).Dot(p.Sub(from)))
	}
	return math.Sqrt(far)
}

// admits reports whether o is on a side from which h can be touched.
func (h *hull) admits(o *hull) bool {
	return !h.oneSided || !o.oneSided && h.normals[0].Dot(o.center.Sub(h.points[0])) >= -minEdge
}
