package physics3d

import "math"

// A triangle's normal is on the side from which its corners run counterclockwise.
type triangle struct {
	corners [3]Vec3
	normal  Vec3
}

func (t *triangle) bounds() aabb {
	a, b, c := t.corners[0], t.corners[1], t.corners[2]
	return aabb{a.min(b).min(c), a.max(b).max(c)}
}

// height returns the signed distance of p from the triangle's plane.
func (t *triangle) height(p Vec3) float64 { return p.Sub(t.corners[0]).Dot(t.normal) }

// facing returns the normal on the side of a point at this height. The plane itself counts as the front.
func (t *triangle) facing(height float64) Vec3 {
	if height < -touching {
		return t.normal.Neg()
	}
	return t.normal
}

// covers reports whether p is straight above or below the triangle. It is a little generous,
// so that no ray slips between two triangles.
func (t *triangle) covers(p Vec3) bool {
	from := t.corners[2]
	for _, to := range &t.corners {
		edge := to.Sub(from)
		if inside := edge.Cross(p.Sub(from)).Dot(t.normal); inside < 0 && inside < -touching*edge.Len() {
			return false
		}
		from = to
	}
	return true
}

func (t *triangle) sweep(c Capsule, move Vec3) (Hit, bool) {
	if c.isRay() {
		return t.cast(c.A, move)
	}
	// Most triangles near a mover are the floor that it walks along, and their plane rules them out.
	a, b, rise := t.height(c.A), t.height(c.B), move.Dot(t.normal)
	if min(a, b)+min(rise, 0) > c.Radius || max(a, b)+max(rise, 0) < -c.Radius {
		return Hit{}, false
	}
	return convex(t.separation).sweep(c, move)
}

func (t *triangle) overlap(c Capsule) (Hit, bool) {
	if a, b := t.height(c.A), t.height(c.B); min(a, b) > c.Radius || max(a, b) < -c.Radius {
		return Hit{}, false
	}
	return convex(t.separation).overlap(c)
}

func (t *triangle) cast(from, move Vec3) (Hit, bool) {
	height := t.height(from)
	normal := t.facing(height)
	closing := -normal.Dot(move)
	if closing <= 0 || math.Abs(height) > closing {
		return Hit{}, false
	}
	fraction := math.Abs(height) / closing
	point := from.Add(move.Mul(fraction))
	if !t.covers(point) {
		return Hit{}, false
	}
	return Hit{Fraction: fraction, Point: point, Normal: normal}, true
}

func (t *triangle) separation(a, b Vec3) separation {
	// Let a be the end that is nearer to the plane.
	heightA, heightB := t.height(a), t.height(b)
	if math.Abs(heightB) < math.Abs(heightA) {
		a, b, heightA, heightB = b, a, heightB, heightA
	}
	crosses := (heightA < 0) != (heightB < 0)
	if crosses {
		if p := a.Mix(b, heightA/(heightA-heightB)); t.covers(p) {
			return separation{-math.Abs(heightA), p, t.facing(heightB)}
		}
	}
	nearest := separation{distance: math.Inf(1)}
	for i, end := range [...]Vec3{a, b} {
		if height := t.height(end); math.Abs(height) < nearest.distance && t.covers(end) {
			nearest = separation{math.Abs(height), end.Sub(t.normal.Mul(height)), t.facing(height)}
			if i == 0 && !crosses {
				return nearest
			}
		}
	}
	from := t.corners[2]
	for _, to := range &t.corners {
		if s := between(nearestOnSegments(a, b, from, to)); s.distance < nearest.distance {
			nearest = s
		}
		from = to
	}
	if nearest.distance == 0 {
		nearest.normal = t.facing(heightB)
	}
	return nearest
}
