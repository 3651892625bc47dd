package physics

import "math"

const (
	// slop is the gap below which shapes touch, and an overlap too small to matter.
	slop = 0.005
	// contactMargin is the gap within which shapes at rest constrain each other, and beyond which a contact ends.
	contactMargin = 4 * slop
	// faceBias keeps the choice between two nearly parallel faces from changing in every step.
	faceBias = slop / 10
	// seamTolerance is the sine of the angle by which a face may lean past a chain's corner and still rest on it.
	seamTolerance = 0.1
)

// A manifold is where two hulls touch, or are about to.
type manifold struct {
	normal Vec2 // from the first hull to the second
	count  int
	points [2]manifoldPoint
}

type manifoldPoint struct {
	at   Vec2 // midway between the surfaces
	gap  float64
	side int // 0 or 1: which end of the line of contact it is, counted along normal.Perp()
}

// contactAxis is separate for making a manifold.
func contactAxis(a, b *hull) axis {
	if a.count == 1 || b.count == 1 {
		return separate(a, b, 0)
	}
	return separate(a, b, faceBias)
}

// set makes m the points at which a and b, with the given axis, are within a margin. Only a may be one-sided.
func (m *manifold) set(a, b *hull, along axis, margin float64) {
	m.count = 0
	overhang := math.Inf(1)
	switch {
	case a.oneSided:
		overhang = slop
		if !a.admits(b) || !smoothSeam(a, &along) {
			return
		}
	case sharpPolygons(a, b):
		overhang = -slop // so that a box slides from one box onto the next
	}
	m.fill(a, b, along, overhang, margin)
}

func (m *manifold) fill(a, b *hull, along axis, overhang, margin float64) {
	m.normal = along.normal
	switch along.from {
	case faceOfA:
		m.clip(a, b, along.index, 0, overhang, margin)
	case faceOfB:
		m.clip(b, a, along.index, 1, overhang, margin)
	default:
		m.add(a.points[along.index].Add(m.normal.Mul(a.radius+float64(along.gap/2))), along.gap, 0, margin)
	}
}

func (m *manifold) add(at Vec2, gap float64, side int, margin float64) {
	if gap <= margin {
		m.points[m.count] = manifoldPoint{at, gap, side}
		m.count++
	}
}

// smoothSeam keeps a chain's segment from pushing in a direction that the chain as a whole would not.
// It turns the axis to the segment's face where the seam is flat or hollow, and reports false if the push is the neighbour's.
func smoothSeam(segment *hull, along *axis) bool {
	face := segment.normals[0]
	lean, neighbour := 1.0, segment.normals[1]
	if face.Cross(along.normal) < 0 {
		lean, neighbour = -1, segment.normals[3]
	}
	if along.from == faceOfA || lean*face.Cross(neighbour) <= straight {
		*along = axis{normal: face, from: faceOfA}
		return true
	}
	past := lean * neighbour.Cross(along.normal)
	return past <= 0 || along.from == faceOfB && past <= seamTolerance
}

// clip adds the ends of that part of incident's nearest edge which lies over a face of reference, beginning with
// the given side. The edge may end as much as overhang short of the face.
func (m *manifold) clip(reference, incident *hull, face, side int, overhang, margin float64) {
	normal, origin := reference.normals[face], reference.points[face]
	edge := 0
	for i := 1; i < incident.faces; i++ {
		if normal.Dot(incident.normals[i]) < normal.Dot(incident.normals[edge]) {
			edge = i
		}
	}
	tangent := normal.Perp()
	width := tangent.Dot(reference.after(face).Sub(origin))
	ends := [2]Vec2{incident.after(edge), incident.points[edge]}
	lo, hi := tangent.Dot(ends[0].Sub(origin)), tangent.Dot(ends[1].Sub(origin))
	if hi < -overhang || lo > width+overhang {
		return
	}
	span := ends[1].Sub(ends[0])
	if lo < 0 && hi > lo {
		ends[0] = ends[0].Add(span.Mul(min(1, -lo/(hi-lo))))
	}
	if hi > width && hi > lo {
		ends[1] = ends[1].Sub(span.Mul(min(1, (hi-width)/(hi-lo))))
	}
	for k, p := range ends[:min(2, incident.count)] {
		gap := normal.Dot(p.Sub(origin)) - reference.radius - incident.radius
		m.add(p.Sub(normal.Mul(incident.radius+float64(gap/2))), gap, side^k, margin)
	}
}

// deepest returns the point with the least gap. There must be one.
func (m *manifold) deepest() *manifoldPoint {
	if m.count == 2 && m.points[1].gap < m.points[0].gap {
		return &m.points[1]
	}
	return &m.points[0]
}

// meeting returns one point at which two hulls with the given axis touch.
func meeting(a, b *hull, along axis) Vec2 {
	var m manifold
	m.fill(a, b, along, math.Inf(1), math.Inf(1))
	return m.deepest().at
}
