package physics3d

// slop is how deep a sweep may graze a surface without a hit. It lets a shape that touches a floor
// pass over the seams in it.
const slop = 1e-6

// parallel is the sine of the angle below which a move runs along a surface.
const parallel = 1e-9

// A separation says how a segment lies to a convex shape.
type separation struct {
	distance float64 // negative if the segment must move that far to get out
	point    Vec3    // on the shape
	normal   Vec3    // from the shape toward the segment
}

// A convex shape is known by its separation from any segment.
type convex func(a, b Vec3) separation

// sweep finds the first hit by conservative advancement (Mirtich, 1996). Along a straight move
// the distance is a convex function, so Newton's method never steps past its first root,
// and finds a flat face in one step.
func (shape convex) sweep(c Capsule, move Vec3) (Hit, bool) {
	const maxSteps = 32 // the slowest case, a graze, halves its error in each
	radius := max(c.Radius, 2*slop)
	least := parallel * move.Len()
	t := 0.0
	for step := 1; ; step++ {
		at := c.moved(move.Mul(t))
		s := shape(at.A, at.B)
		gap, closing := s.distance-radius, -s.normal.Dot(move)
		if !(closing > least) {
			return Hit{}, false
		}
		if gap < -slop/2 || step == maxSteps {
			// This is more than a graze. Go back to where the gap was 0.
			return Hit{Fraction: clamp(t+gap/closing, 0, 1), Point: s.point, Normal: s.normal}, true
		}
		t += (gap + slop) / closing
		if !(t <= 1) {
			return Hit{}, false
		}
	}
}

func (shape convex) overlap(c Capsule) (Hit, bool) {
	s := shape(c.A, c.B)
	if depth := c.Radius - s.distance; depth > 0 {
		return Hit{Depth: depth, Point: s.point, Normal: s.normal}, true
	}
	return Hit{}, false
}

// touching is the distance below which two nearest points give no reliable direction.
const touching = 1e-9

// between returns the separation of two nearest points.
func between(onSegment, onShape Vec3) separation {
	d := onSegment.Sub(onShape)
	distance := d.Len()
	if distance < touching {
		return separation{point: onShape}
	}
	return separation{distance, onShape, d.Div(distance)}
}

// nearestOnSegments returns the nearest points of the segments ab and cd.
func nearestOnSegments(a, b, c, d Vec3) (onAB, onCD Vec3) {
	u, v := b.Sub(a), d.Sub(c)
	onAB = a
	if n := u.Cross(v); n.Dot(n) > 0 {
		onAB = a.Add(u.Mul(clamp(c.Sub(a).Cross(v).Dot(n)/n.Dot(n), 0, 1)))
	}
	onCD = nearestOnSegment(c, v, onAB)
	return nearestOnSegment(a, u, onCD), onCD
}

// nearestOnSegment returns the point between start and start+span that is nearest to p.
func nearestOnSegment(start, span, p Vec3) Vec3 {
	lengthSq := span.Dot(span)
	if lengthSq == 0 {
		return start
	}
	return start.Add(span.Mul(clamp(p.Sub(start).Dot(span)/lengthSq, 0, 1)))
}
