package physics

import "math"

// An axis is the direction in which two hulls are furthest apart, or overlap least.
type axis struct {
	normal Vec2    // from the first hull to the second
	gap    float64 // between their surfaces; negative if they overlap
	from   feature
	index  int // of the face, or of the first hull's corner
}

// A feature is what an axis is taken from.
type feature uint8

const (
	faceOfA feature = iota
	faceOfB
	twoCorners
)

// separate finds the axis of a and b. The nearest features of two convex cores are a face and a corner, or else
// their nearest two corners, so no other axis need be tried. A later feature must be better by bias to be chosen.
// For two sharp polygons it tries only faces, and the gap between their corners may be more than it says.
func separate(a, b *hull, bias float64) axis {
	index, gap := bestFace(a, b, math.Inf(-1))
	best := axis{a.normals[max(index, 0)], gap, faceOfA, index}
	if index, gap := bestFace(b, a, gap+bias); index >= 0 {
		best = axis{b.normals[index].Neg(), gap, faceOfB, index}
	}
	if !sharpPolygons(a, b) {
		if c := cornerAxis(a, b); c.gap > best.gap+bias {
			best = c
		}
	}
	best.gap -= a.radius + b.radius
	return best
}

// bestFace returns the face of a from which b's core is furthest, and how far, if that is more than toBeat. Otherwise its index is -1.
func bestFace(a, b *hull, toBeat float64) (index int, gap float64) {
	// b is no further from a face than its inner circle is. That rules out most faces, once the likeliest has been tried.
	var limits [MaxPoints]float64
	likeliest := 0
	for i := range a.normals[:a.faces] {
		limits[i] = a.normals[i].Dot(b.center.Sub(a.points[i])) - (b.inner - b.radius)
		if limits[i] > limits[likeliest] {
			likeliest = i
		}
	}
	index, gap = -1, toBeat
	for k := range a.faces {
		i := likeliest + k
		if i >= a.faces {
			i -= a.faces
		}
		if limits[i] <= gap {
			continue
		}
		if g := b.lowest(a.normals[i]) - a.normals[i].Dot(a.points[i]); g > gap {
			index, gap = i, g
		}
	}
	return index, gap
}

func sharpPolygons(a, b *hull) bool { return a.count > 2 && b.count > 2 && a.radius+b.radius == 0 }

// cornerAxis returns the axis through the nearest corners of two cores.
func cornerAxis(a, b *hull) axis {
	nearest, index, between := math.Inf(1), 0, Vec2{}
	for i, p := range a.core() {
		for _, q := range b.core() {
			if d := q.Sub(p); d.Dot(d) < nearest {
				nearest, index, between = d.Dot(d), i, d
			}
		}
	}
	n := between.Unit()
	if n == (Vec2{}) {
		n.Y = 1
	}
	return axis{n, b.lowest(n) + a.lowest(n.Neg()), twoCorners, index}
}

const (
	castTolerance = 1e-9
	maxCastSteps  = 32
)

// cast moves b in a straight line, and returns the fraction of the move at which it first touches a, and their axis there.
// Each step goes as far as the last axis shows to be free. Hulls that begin in touch meet at 0, unless the move parts them.
func cast(a, b *hull, move Vec2) (fraction float64, at axis, ok bool) {
	moved := *b
	for step := range maxCastSteps {
		if !a.admits(&moved) {
			return 0, axis{}, false
		}
		at = separate(a, &moved, 0)
		closing := -at.normal.Dot(move)
		switch {
		case at.gap <= castTolerance && (step > 0 || closing > castTolerance):
			return fraction, at, true
		case closing <= castTolerance:
			return 0, axis{}, false
		}
		fraction += at.gap / closing
		if fraction > 1 {
			return 0, axis{}, false
		}
		moved.shift(b, move.Mul(fraction))
	}
	return fraction, at, true
}

// overlap returns the axis of two hulls, and whether they overlap. A chain's segment does from either side.
func overlap(a, b *hull) (axis, bool) {
	along := separate(a, b, 0)
	behind := a.oneSided && b.lowest(a.normals[0].Neg())+a.normals[0].Dot(a.points[0]) > b.radius
	return along, along.gap <= 0 && !behind
}
