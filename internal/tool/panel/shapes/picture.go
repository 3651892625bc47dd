package shapes

import (
	"math"
	"strconv"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// A picture's size, in units that are small enough for whole numbers. Its Y runs down.
const (
	pictureWidth, pictureHeight = 12000, 7000

	dot = pictureWidth / 300 // the radius of a marked point
)

// A layer is all that is drawn in one colour.
type layer int

const (
	sensors layer = iota
	static
	kinematic
	asleep
	awake
	characters
	joints
	contacts
	layers
)

// A picture is a space as one SVG path for each layer, which a canvas draws in a call or two.
type picture struct {
	follower
	paths  [layers][]byte
	counts [layers]int // of the space's shapes, joints and contacts, in view or not
}

// draw replaces the picture with the next frame.
func (p *picture) draw(s *physics.Space) {
	p.follow(subject(s))
	for l := range layers {
		p.paths[l], p.counts[l] = p.paths[l][:0], 0
	}
	view := p.view()
	for _, shape := range s.Outlines() {
		body := s.Bodies.Get(shape.Body)
		if pen, b := p.count(layerOf(&shape, body)), boundsOf(&shape); b.finite() && view.meets(b) {
			pen.shape(&shape, body)
		}
	}
	for _, j := range s.Joints.All() {
		if a, b := endOf(s, j.A), endOf(s, j.B); a != nil && b != nil {
			p.count(joints).joint(j, a, b)
		}
	}
	var buffer [2]physics.Vec2
	for _, c := range s.Contacts.All() {
		pen := p.count(contacts)
		points, normal := s.ContactPoints(buffer[:0], c)
		for _, at := range points {
			pen.circle(at, 0.7*dot*pen.unit)
			pen.line(at, at.Add(normal.Mul(4*dot*pen.unit)))
		}
	}
}

func layerOf(s *physics.Shape, b *physics.Body) layer {
	switch {
	case s.Sensor:
		return sensors
	case b == nil || b.Kind == physics.Static:
		return static
	case b.Kind == physics.Kinematic:
		return kinematic
	case b.Kind == physics.Character:
		return characters
	case b.Asleep:
		return asleep
	}
	return awake
}

// endOf returns a joint's body, or nil if the view lacks it. The ground lies at the origin.
func endOf(s *physics.Space, id sim.ID) *physics.Body {
	if id == 0 {
		return &physics.Body{}
	}
	return s.Bodies.Get(id)
}

// count counts one thing in a layer, and returns the pen for it.
func (p *picture) count(l layer) pen {
	p.counts[l]++
	view := p.view()
	return pen{&p.paths[l], physics.V(view.lo.X, view.hi.Y), p.width / pictureWidth}
}

// A pen appends to a path. Its methods take points and lengths of the world.
type pen struct {
	path    *[]byte
	topLeft physics.Vec2
	unit    float64 // the picture's, in meters
}

func (p pen) shape(s *physics.Shape, body *physics.Body) {
	switch points := corners(s); {
	case len(points) == 1:
		p.circle(points[0], s.Radius)
		if body != nil { // a spoke shows it turn
			p.line(points[0], points[0].Add(physics.V(s.Radius, 0).Rotate(body.Angle)))
		}
	case s.OneSided:
		p.chain(points[0], points[1])
	default:
		p.outline(points, s.Radius)
	}
}

// outline draws all that is within a radius of some corners, which run counterclockwise.
func (p pen) outline(points []physics.Vec2, radius float64) {
	edge := func(i int) (from, to physics.Vec2) {
		from, to = points[i%len(points)], points[(i+1)%len(points)]
		out := from.Sub(to).Unit().Perp().Mul(radius)
		return from.Add(out), to.Add(out)
	}
	start, _ := edge(0)
	p.to('M', start)
	for i := range points {
		_, end := edge(i)
		p.to('L', end)
		if next, _ := edge(i + 1); radius > 0 {
			p.arc(next, radius)
		}
	}
	*p.path = append(*p.path, 'Z')
}

// chain draws a segment, with hatching on its solid side.
func (p pen) chain(a, b physics.Vec2) {
	const mostStrokes = 400
	p.line(a, b)
	along := b.Sub(a).Unit().Mul(3 * dot * p.unit)
	// The segment may be far longer than the picture, so only what is near that gets strokes.
	first := max(0, math.Floor(p.topLeft.Sub(a).Dot(along)/along.Dot(along))-mostStrokes/2)
	for i := range mostStrokes {
		if n := first + float64(i) + 0.5; n*along.Len() < a.Dist(b) {
			at := a.Add(along.Mul(n))
			p.line(at, at.Add(along.Perp().Mul(0.8)))
		}
	}
}

// joint draws the two anchors, a line between them, and one from each to its body.
func (p pen) joint(j *physics.Joint, a, b *physics.Body) {
	from, to := a.World(j.AnchorA), b.World(j.AnchorB)
	p.circle(from, dot*p.unit)
	p.circle(to, dot*p.unit)
	p.line(from, to)
	if j.A != 0 {
		p.line(from, a.Pos)
	}
	if j.B != 0 {
		p.line(to, b.Pos)
	}
}

func (p pen) circle(center physics.Vec2, radius float64) {
	side := physics.V(radius, 0)
	p.to('M', center.Add(side))
	p.arc(center.Sub(side), radius)
	p.arc(center.Add(side), radius)
}

func (p pen) line(from, to physics.Vec2) {
	p.to('M', from)
	p.to('L', to)
}

// arc turns counterclockwise, by up to half a turn.
func (p pen) arc(end physics.Vec2, radius float64) {
	// A radius that is too small for the ends is enlarged, and one that is too large would flatten a half circle.
	r := math.Max(1, math.Floor(radius/p.unit)-1)
	*p.path = append(*p.path, 'A')
	p.numbers(r, r, 0, 0, 0)
	p.to(' ', end)
}

func (p pen) to(command byte, point physics.Vec2) {
	*p.path = append(*p.path, command)
	p.numbers((point.X-p.topLeft.X)/p.unit, (p.topLeft.Y-point.Y)/p.unit)
}

func (p pen) numbers(values ...float64) {
	for _, v := range values {
		*p.path = append(strconv.AppendInt(*p.path, int64(math.Round(v)), 10), ' ')
	}
}
