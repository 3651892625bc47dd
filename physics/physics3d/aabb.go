package physics3d

import "math"

// An aabb is a box along the axes: a cell, a Box in its own frame, or the bounds of something.
type aabb struct{ lo, hi Vec3 }

func (x aabb) grown(by Vec3) aabb { return aabb{x.lo.Sub(by), x.hi.Add(by)} }

func (x aabb) union(y aabb) aabb { return aabb{x.lo.min(y.lo), x.hi.max(y.hi)} }

func (x aabb) center() Vec3 { return x.lo.Add(x.hi).Mul(0.5) }

func (x aabb) half() Vec3 { return x.hi.Sub(x.lo).Mul(0.5) }

func (x aabb) nearest(p Vec3) Vec3 {
	return Vec3{clamp(p.X, x.lo.X, x.hi.X), clamp(p.Y, x.lo.Y, x.hi.Y), clamp(p.Z, x.lo.Z, x.hi.Z)}
}

func (x aabb) sweep(c Capsule, move Vec3) (Hit, bool) {
	if c.isRay() {
		return x.cast(c.A, move)
	}
	return convex(x.separation).sweep(c, move)
}

// span returns the fractions of move between which the line through from is in x, and the axis
// of the face by which it enters. If the line misses, enter is above exit.
func (x aabb) span(from, move Vec3) (enter, exit float64, axis int) {
	lo, hi := x.lo.Sub(from).array(), x.hi.Sub(from).array()
	enter, exit = math.Inf(-1), math.Inf(1)
	for i, d := range move.array() {
		if d == 0 {
			if lo[i] > 0 || hi[i] < 0 {
				return 1, 0, 0
			}
			continue
		}
		near, far := lo[i]/d, hi[i]/d
		if d < 0 {
			near, far = far, near
		}
		if near > enter {
			enter, axis = near, i
		}
		if far < exit {
			exit = far
		}
	}
	return enter, exit, axis
}

// crosses reports whether a point passes through x within the first part of its move.
func (x aabb) crosses(from, move Vec3, fraction float64) bool {
	enter, exit, _ := x.span(from, move)
	return enter <= exit && enter <= fraction && exit >= 0
}

func (x aabb) cast(from, move Vec3) (Hit, bool) {
	enter, exit, axis := x.span(from, move)
	near := slop / move.Len()
	switch {
	case enter > exit || enter > 1 || exit < near:
		return Hit{}, false
	case enter < -near:
		return Hit{Point: from, Normal: move.Unit().Neg()}, true
	}
	return faceHit(from, move, max(enter, 0), axis), true
}

// faceHit returns the hit of a ray on a face that lies across an axis.
func faceHit(from, move Vec3, fraction float64, axis int) Hit {
	normal := alongAxis(axis, -math.Copysign(1, move.array()[axis]))
	return Hit{Fraction: fraction, Point: from.Add(move.Mul(fraction)), Normal: normal}
}

func (x aabb) separation(a, b Vec3) separation {
	p := a.Mix(b, x.nearestFraction(a, b.Sub(a)))
	if s := between(p, x.nearest(p)); s.distance > 0 {
		return s
	}
	return x.penetration(a, b, p)
}

// nearestFraction returns where the segment from a to a+d is nearest to x. The slope of the squared
// distance rises along the segment, and is linear between the planes of the faces.
// So it narrows the search to one such piece, and solves that.
func (x aabb) nearestFraction(a, d Vec3) float64 {
	slope := func(t float64) float64 {
		p := a.Add(d.Mul(t))
		return p.Sub(x.nearest(p)).Dot(d)
	}
	t0, slope0 := 0.0, slope(0)
	if slope0 >= 0 {
		return 0
	}
	t1, slope1 := 1.0, slope(1)
	if slope1 <= 0 {
		return 1
	}
	for _, corner := range [...]Vec3{x.lo.Sub(a), x.hi.Sub(a)} {
		for _, t := range [...]float64{corner.X / d.X, corner.Y / d.Y, corner.Z / d.Z} {
			if !(t0 < t && t < t1) {
				continue
			}
			if s := slope(t); s < 0 {
				t0, slope0 = t, s
			} else {
				t1, slope1 = t, s
			}
		}
	}
	return t0 + (t1-t0)*slope0/(slope0-slope1)
}

// penetration returns the shortest way out for a segment that has the point p in x.
// It is along one of the six axes that can separate a segment from a box.
func (x aabb) penetration(a, b, p Vec3) separation {
	d, offset, half := b.Sub(a).Mul(0.5), a.Mix(b, 0.5).Sub(x.center()), x.half()
	s := separation{distance: math.Inf(-1)}
	for _, axis := range [...]Vec3{{Y: 1}, {X: 1}, {Z: 1}, {0, d.Z, -d.Y}, {-d.Z, 0, d.X}, {d.Y, -d.X, 0}} {
		if axis.Len() < touching {
			continue
		}
		n := axis.Unit()
		if n.Dot(offset) < 0 {
			n = n.Neg()
		}
		if distance := n.Dot(offset) - math.Abs(n.Dot(d)) - n.abs().Dot(half); distance > s.distance {
			s.distance, s.normal = distance, n
		}
	}
	_, exit, _ := x.span(x.nearest(p), s.normal)
	s.point = p.Add(s.normal.Mul(exit))
	return s
}
