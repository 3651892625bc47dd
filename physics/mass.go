package physics

import (
	"math"

	"github.com/entrain/entrain/physics/internal/trig"
)

// moments are a mass and its first and second moments about the origin.
type moments struct {
	mass   float64
	first  Vec2
	second float64
}

// addShape adds a hull as its core, a rectangle on each edge, and a sector at each corner.
func (m *moments) addShape(h *hull, density float64) {
	if h.count == 1 {
		m.addSector(h.points[0], h.radius, 2*math.Pi, Vec2{}, density)
		return
	}
	for i, p := range h.core() {
		q, normal, next := h.after(i), h.normals[i], h.normals[(i+1)%h.count]
		out := normal.Mul(h.radius)
		m.addTriangle(p, p.Add(out), density)
		m.addTriangle(p.Add(out), q.Add(out), density)
		m.addTriangle(q.Add(out), q, density)
		m.addSector(q, h.radius, math.Abs(trig.Atan2(normal.Cross(next), normal.Dot(next))), normal.Sub(next).Perp(), density)
	}
}

// addTriangle adds the triangle from the origin to a and b, or takes it away if that runs clockwise.
func (m *moments) addTriangle(a, b Vec2, density float64) {
	mass := float64(a.Cross(b) * density / 2)
	m.mass += mass
	m.first = m.first.Add(a.Add(b).Mul(mass / 3))
	m.second += float64(mass * (a.Dot(a) + a.Dot(b) + b.Dot(b)) / 6)
}

// addSector adds a part of a disc. outward is the integral of the unit vector over its angle.
func (m *moments) addSector(center Vec2, radius, angle float64, outward Vec2, density float64) {
	squared := float64(radius * radius)
	mass, first := float64(density*angle*squared/2), outward.Mul(density*squared*radius/3)
	m.mass += mass
	m.first = m.first.Add(first).Add(center.Mul(mass))
	m.second += float64(mass*(float64(squared/2)+center.Dot(center))) + float64(2*center.Dot(first))
}

// weigh gives b the mass, center of mass and extent of its valid shapes. A Mass that it has is kept.
func (b *Body) weigh(shapes []Shape) {
	var m moments
	var h hull
	b.reach, b.center, b.gyration = 0, Vec2{}, 0
	for i := range shapes {
		s := &shapes[i]
		h.set(s)
		b.reach = max(b.reach, h.reach(Vec2{})+h.radius)
		if !s.Sensor && !s.OneSided {
			m.addShape(&h, s.Density)
		}
	}
	if m.mass > 0 {
		b.center = m.first.Mul(1 / m.mass)
		b.gyration = max(0, m.second/m.mass-b.center.Dot(b.center))
	}
	if b.Mass == 0 {
		b.Mass = m.mass
	}
}
