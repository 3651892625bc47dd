package physics

import (
	"slices"

	"github.com/entrain/entrain/sim"
)

// MaxPoints is the most corners that a polygon can have. Make a larger one from several shapes.
const MaxPoints = 8

// A Shape is a convex piece of a body or of the ground: all that lies within Radius of a point, a segment or a polygon.
// Make one with [Circle], [Capsule], [Box], [Polygon] or [Chain], which give it Density 1 and Friction 0.6.
type Shape struct {
	_ struct{}

	// Body is set when the shape is added. It is 0 for the ground.
	Body sim.ID
	// Points has Count corners, counterclockwise, relative to the body.
	Points [MaxPoints]Vec2
	Count  int
	Radius float64
	// OneSided marks a segment of a chain. Like an edge of a polygon it runs counterclockwise around what is
	// solid, which is against the order given to [Chain]. Its third and fourth points are the far ends of its neighbours.
	OneSided bool

	// Density is in kilograms for a square meter. It counts when the shape is added.
	Density float64
	// Friction is the ratio of grip to load. Two shapes have the geometric mean of theirs.
	Friction float64
	// Bounce is the share of its speed that an impact gives back, from 0 to 1. Two shapes have the greater
	// of theirs. Nothing bounces from an impact slower than 1 m/s.
	Bounce float64

	// Layers and Ignores are sets of bits. Two shapes pass through each other if one ignores a layer of the other.
	Layers, Ignores uint32
	// A Sensor has no mass and stops nothing. It has contacts with the shapes that it overlaps, other than sensors.
	Sensor bool
	// Tag is for the game's own use.
	Tag int32
}

func newShape(radius float64, points ...Vec2) Shape {
	s := Shape{Count: len(points), Radius: radius, Density: 1, Friction: 0.6}
	copy(s.Points[:], points)
	return s
}

// Circle returns a circle around the origin.
func Circle(radius float64) Shape { return newShape(radius, Vec2{}) }

// Capsule returns all that is within radius of the segment from a to b.
func Capsule(a, b Vec2, radius float64) Shape {
	if a == b {
		return newShape(radius, a)
	}
	return newShape(radius, a, b)
}

// Box returns a rectangle around the origin.
func Box(width, height float64) Shape {
	x, y := float64(width/2), float64(height/2)
	return newShape(0, Vec2{-x, -y}, Vec2{x, -y}, Vec2{x, y}, Vec2{-x, y})
}

// Polygon returns a convex polygon from its corners, in order, either way round. It leaves out a point that
// repeats its neighbour or lies on a straight edge. Any other fault is reported when the shape is used.
func Polygon(points ...Vec2) Shape {
	var buffer [2 * MaxPoints]Vec2
	corners := slices.Compact(append(buffer[:0], points...))
	if n := len(corners); n > 1 && corners[0] == corners[n-1] {
		corners = corners[:n-1]
	}
	for i := len(corners) - 1; i >= 0 && len(corners) > 3; i-- {
		n := len(corners)
		in, out := corners[i].Sub(corners[(i+n-1)%n]).Unit(), corners[(i+1)%n].Sub(corners[i]).Unit()
		if in.Dist(out) < straight {
			corners = slices.Delete(corners, i, i+1)
		}
	}
	if doubleArea(corners) < 0 {
		slices.Reverse(corners)
	}
	return newShape(0, corners...)
}

// straight is the angle below which two edges count as one line.
const straight = 1e-9

func doubleArea(corners []Vec2) (sum float64) {
	for i := 2; i < len(corners); i++ {
		sum += corners[i-1].Sub(corners[0]).Cross(corners[i].Sub(corners[0]))
	}
	return sum
}

// Chain returns the segments of a line of ground, over whose seams bodies slide without a snag.
// Listed from left to right, it is solid below, and bodies pass through it from there.
// End it with its first point for a loop: clockwise for an island, counterclockwise for a room.
func Chain(points ...Vec2) []Shape {
	points = slices.Compact(slices.Clone(points))
	last := len(points) - 1
	if last < 1 {
		lone := newShape(0, points...)
		lone.OneSided = true
		return []Shape{lone}
	}
	// An open end is a square corner.
	before := points[0].Sub(points[1].Sub(points[0]).Perp())
	after := points[last].Sub(points[last].Sub(points[last-1]).Perp())
	if points[0] == points[last] {
		before, after = points[last-1], points[1]
	}
	points = slices.Concat([]Vec2{before}, points, []Vec2{after})
	segments := make([]Shape, last)
	for i := range segments {
		segments[i] = newShape(0, points[i+2], points[i+1], points[i], points[i+3])
		segments[i].Count, segments[i].OneSided = 2, true
	}
	return segments
}

// At returns s turned about the origin by an angle, and then moved by pos.
func (s Shape) At(pos Vec2, angle float64) Shape {
	r := rotationBy(angle)
	for i := range s.stored() {
		s.Points[i] = pos.Add(r.apply(s.Points[i]))
	}
	return s
}

// stored returns how many of Points have a meaning.
func (s *Shape) stored() int {
	if s.OneSided {
		return 4
	}
	return max(0, min(s.Count, MaxPoints))
}

func (s *Shape) check() error {
	var c checker
	for _, p := range s.Points[:s.stored()] {
		c.vector("a point", p)
	}
	c.amount("Radius", s.Radius)
	c.amount("Density", s.Density)
	c.amount("Friction", s.Friction)
	switch {
	case !(s.Bounce >= 0 && s.Bounce <= 1):
		c.fail("Bounce is %v: use 0 to 1", s.Bounce)
	case s.OneSided && s.Count != 2:
		c.fail("a chain needs at least two different points")
	case s.Count < 1:
		c.fail("it has no points: make it with Circle, Capsule, Box, Polygon or Chain")
	case s.Count > MaxPoints:
		c.fail("the polygon has %d corners: split it into shapes of at most %d", s.Count, MaxPoints)
	case s.Count < 3 && s.Radius == 0 && !s.OneSided:
		c.fail("it has no area: give a circle or capsule a radius, and a polygon three different corners")
	default:
		s.checkCorners(&c)
	}
	return c.err
}

// minEdge is the shortest edge whose direction can be trusted.
const minEdge = 1e-6

func (s *Shape) checkCorners(c *checker) {
	corners := s.Points[:s.Count]
	for i := 0; i < len(corners) && len(corners) > 1; i++ {
		p, q := corners[i], corners[(i+1)%len(corners)]
		if p.Dist(q) < minEdge {
			c.fail("it is degenerate: the points %v and %v coincide", p, q)
		}
		along, width := q.Sub(p).Unit(), 0.0
		for _, other := range corners {
			inward := along.Cross(other.Sub(p))
			if inward < -minEdge {
				c.fail("the polygon is concave, crosses itself or runs clockwise: %v is outside the edge from %v to %v; split it into convex shapes", other, p, q)
			}
			width = max(width, inward)
		}
		if len(corners) > 2 && width < minEdge && doubleArea(corners) < minEdge {
			c.fail("the polygon is degenerate: its corners lie on a line")
		}
	}
}
