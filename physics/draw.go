package physics

import (
	"iter"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

// Outlines yields every shape, placed where its body is, for drawing. It leaves out those whose body is not there.
func (s *Space) Outlines() iter.Seq2[sim.ID, Shape] {
	return func(yield func(sim.ID, Shape) bool) {
		rows(&s.Shapes).Scan(func(id core.ID, _ core.Meta, shape *Shape) bool {
			if b := rows(&s.Bodies).Look(core.ID(shape.Body)); b != nil {
				return yield(sim.ID(id), shape.At(b.Pos, b.Angle))
			}
			return shape.Body != 0 || yield(sim.ID(id), *shape)
		})
	}
}

// ContactPoints works out where the shapes of a contact touch now, and the direction from A to B.
// It appends one or two points, or none if a shape is not there or they have parted.
//
//go:noinline
func (s *Space) ContactPoints(points []Vec2, c *Contact) (_ []Vec2, normal Vec2) {
	var hulls [2]hull
	for i, id := range [...]sim.ID{c.ShapeA, c.ShapeB} {
		shape := rows(&s.Shapes).Look(core.ID(id))
		if shape == nil || shape.check() != nil {
			return points, Vec2{}
		}
		placed := *shape
		if b := rows(&s.Bodies).Look(core.ID(shape.Body)); b != nil {
			placed = shape.At(b.Pos, b.Angle)
		} else if shape.Body != 0 {
			return points, Vec2{}
		}
		hulls[i].set(&placed)
	}
	a, b, sign := &hulls[0], &hulls[1], 1.0
	if b.oneSided {
		a, b, sign = b, a, -1
	}
	var m manifold
	m.set(a, b, contactAxis(a, b), 2*contactMargin)
	for _, p := range m.points[:m.count] {
		points = append(points, p.at)
	}
	return points, m.normal.Mul(sign)
}
