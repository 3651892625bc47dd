package physics

import (
	"fmt"

	"github.com/entrain/entrain/sim"
)

// A Filter says which shapes a query sees. The zero value sees all but sensors.
type Filter struct {
	_ struct{}

	// Except is a body to leave out, such as the one that shoots.
	Except sim.ID
	// Ignores leaves out the shapes that are on any of these layers.
	Ignores uint32
	// Sensors makes the query see sensors too.
	Sensors bool
}

func (f Filter) sees(c *collider) bool {
	return (f.Except == 0 || c.shape.Body != f.Except) && c.shape.Layers&f.Ignores == 0 && (f.Sensors || !c.shape.Sensor)
}

// A Hit is where a query met a shape.
type Hit struct {
	_ struct{}

	// Shape is 0 if it met none. Body is 0 for the ground.
	Shape, Body sim.ID
	// Fraction is how much of the move was free, which is 1 if it met nothing.
	Fraction float64
	// Point is on the shape, and Normal points out of it there.
	Point, Normal Vec2
}

// Raycast returns the first shape on the line that starts at from and is as long as move. A shape that from is in counts,
// unless the line leads out of it. To meet nothing is no error: the hit's Shape is then 0.
//
//go:noinline
func (s *Space) Raycast(from, move Vec2, f Filter) (Hit, error) {
	var c checker
	c.vector("the start", from)
	c.vector("the move", move)
	if c.err != nil {
		return Hit{}, fmt.Errorf("physics: cannot cast the ray: %w", c.err)
	}
	var point hull
	point.setCircle(from, 0)
	_, hit := s.loaded().sweep(&point, move, f.sees)
	return hit, nil
}

// Sweep is Raycast for a shape, which [Shape.At] puts at the start.
//
//go:noinline
func (s *Space) Sweep(shape Shape, move Vec2, f Filter) (Hit, error) {
	c := checker{shape.checkQuery()}
	c.vector("the move", move)
	if c.err != nil {
		return Hit{}, fmt.Errorf("physics: cannot sweep the shape: %w", c.err)
	}
	var h hull
	h.set(&shape)
	_, hit := s.loaded().sweep(&h, move, f.sees)
	return hit, nil
}

// Overlaps appends a hit for each shape that overlaps an area, which [Shape.At] puts in place, in the order of their IDs.
//
//go:noinline
func (s *Space) Overlaps(hits []Hit, area Shape, f Filter) ([]Hit, error) {
	if err := area.checkQuery(); err != nil {
		return hits, fmt.Errorf("physics: cannot search the area: %w", err)
	}
	var h hull
	h.set(&area)
	for _, c := range s.loaded().along(h.bounds(), Vec2{}) {
		if along, ok := overlap(&c.world, &h); ok && f.sees(c) {
			hits = append(hits, c.hit(&h, along, 0))
		}
	}
	return hits, nil
}

func (s *Shape) checkQuery() error {
	c := checker{s.check()}
	if s.OneSided {
		c.fail("a chain has no inside: use Raycast, or a thin Box")
	}
	return c.err
}

func (s *Space) loaded() *scene {
	sc := &s.scratch.Get().scene
	sc.load(s)
	return sc
}

// sweep returns the first of the colliders that sees accepts which a moving hull meets. Of several at once, it is the oldest.
func (sc *scene) sweep(h *hull, move Vec2, sees func(*collider) bool) (first *collider, hit Hit) {
	var along axis
	hit = Hit{Fraction: 1, Point: h.center.Add(move)}
	for _, c := range sc.along(h.bounds(), move) {
		if !sees(c) {
			continue
		}
		if when, at, ok := cast(&c.world, h, move); ok && (first == nil || when < hit.Fraction) {
			first, along, hit.Fraction = c, at, when
		}
	}
	if first != nil {
		moved := *h
		moved.shift(h, move.Mul(hit.Fraction))
		hit = first.hit(&moved, along, hit.Fraction)
	}
	return first, hit
}

// hit describes where h, which has the given axis with c, touches it.
func (c *collider) hit(h *hull, along axis, fraction float64) Hit {
	return Hit{Shape: c.id, Body: c.shape.Body, Fraction: fraction, Point: meeting(&c.world, h, along), Normal: along.normal}
}
