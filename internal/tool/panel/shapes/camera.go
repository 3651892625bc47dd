package shapes

import (
	"math"
	"slices"

	"github.com/entrain/entrain/physics"
)

// A box is a rectangle of the world.
type box struct{ lo, hi physics.Vec2 }

// nowhere is the box that changes none that it joins.
var nowhere = box{physics.V(math.Inf(1), math.Inf(1)), physics.V(math.Inf(-1), math.Inf(-1))}

func around(p physics.Vec2, radius float64) box {
	return box{p.Sub(physics.V(radius, radius)), p.Add(physics.V(radius, radius))}
}

func boundsOf(s *physics.Shape) box {
	b := nowhere
	for _, p := range corners(s) {
		b = b.join(around(p, s.Radius))
	}
	return b
}

// corners returns those of a shape, even if the rules have spoilt its Count.
func corners(s *physics.Shape) []physics.Vec2 { return s.Points[:min(max(s.Count, 0), len(s.Points))] }

func (b box) join(c box) box {
	return box{physics.V(min(b.lo.X, c.lo.X), min(b.lo.Y, c.lo.Y)), physics.V(max(b.hi.X, c.hi.X), max(b.hi.Y, c.hi.Y))}
}

func (b box) holds(c box) bool {
	return b.lo.X <= c.lo.X && b.lo.Y <= c.lo.Y && c.hi.X <= b.hi.X && c.hi.Y <= b.hi.Y
}

func (b box) meets(c box) bool {
	return b.lo.X <= c.hi.X && b.lo.Y <= c.hi.Y && c.lo.X <= b.hi.X && c.lo.Y <= b.hi.Y
}

func (b box) center() physics.Vec2 { return b.lo.Add(b.hi).Mul(0.5) }

// nearest returns the point of b that is nearest to p.
func (b box) nearest(p physics.Vec2) physics.Vec2 {
	return physics.V(min(max(p.X, b.lo.X), b.hi.X), min(max(p.Y, b.lo.Y), b.hi.Y))
}

// finite reports whether b has a place and a size, as that of a shape with a NaN does not.
func (b box) finite() bool { return b.lo.Dist(b.hi) < math.Inf(1) }

// Lengths are in meters.
const (
	fallen     = 10 // how far below all ground a body is taken to be lost
	leastFence = 12
	leastWidth = 4
)

// subject returns the part of a space that is worth showing: the bodies that can move, and the
// ground among them. It leaves out strays, and the far parts of large shapes.
func subject(s *physics.Space) box {
	var moving, all []box
	ground := nowhere
	for _, shape := range s.Outlines() {
		switch b, body := boundsOf(&shape), s.Bodies.Get(shape.Body); {
		case !b.finite():
		case body != nil && body.Kind != physics.Static:
			moving = append(moving, b)
		default:
			all, ground = append(all, b), ground.join(b)
		}
	}
	if len(all) > 0 && s.Gravity.Y < 0 {
		moving = slices.DeleteFunc(moving, func(b box) bool { return b.hi.Y < ground.lo.Y-fallen })
	}
	all = append(all, moving...)
	if len(all) == 0 {
		return around(physics.Vec2{}, 0)
	}
	if len(moving) == 0 {
		moving = all
	}

	fence, shown := fenceOf(moving), nowhere
	for _, b := range all {
		if fence.holds(b) {
			shown = shown.join(b)
		} else if fence.meets(b) {
			shown = shown.join(around(b.nearest(fence.center()), 0))
		}
	}
	if !shown.finite() {
		return fence
	}
	return shown
}

// fenceOf returns a square around the median of some boxes, a few times as wide as the nearer half of them need.
func fenceOf(boxes []box) box {
	values := make([]float64, len(boxes))
	median := func(of func(center physics.Vec2) float64) float64 {
		for i, b := range boxes {
			values[i] = of(b.center())
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	middle := physics.V(median(func(c physics.Vec2) float64 { return c.X }), median(func(c physics.Vec2) float64 { return c.Y }))
	return around(middle, leastFence+4*median(middle.Dist))
}

// A camera says which part of the world a picture shows.
type camera struct {
	center physics.Vec2
	width  float64 // in meters; 0 until it has been aimed
}

// framing returns the camera that shows b with a margin.
func framing(b box) camera {
	size := b.hi.Sub(b.lo)
	return camera{b.center(), 1.12 * max(size.X, size.Y*pictureWidth/pictureHeight, leastWidth)}
}

func (c camera) view() box {
	half := physics.V(1, float64(pictureHeight)/pictureWidth).Mul(c.width / 2)
	return box{c.center.Sub(half), c.center.Add(half)}
}

// A follower is a camera that stays still for as long as it shows its subject well, and then glides.
type follower struct {
	camera
	goal camera
}

// follow moves the camera by one frame.
func (f *follower) follow(subject box) {
	best := framing(subject)
	if f.width == 0 || best.width > 4*f.width || !f.view().meets(subject) {
		f.camera = best
	}
	if !f.goal.view().holds(subject) || f.goal.width > 1.5*best.width || f.goal.width == 0 {
		f.goal = best
	}
	const ease = 0.1
	f.center = f.center.Add(f.goal.center.Sub(f.center).Mul(ease))
	f.width += (f.goal.width - f.width) * ease
}
