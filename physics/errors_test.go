package physics

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/entrain/entrain/sim"
)

var nan = math.NaN()

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func regular(n, stride int) (points []Vec2) {
	for i := range n {
		points = append(points, V(1, 0).Rotate(float64(i*stride)*2*math.Pi/float64(n)))
	}
	return points
}

func TestABadShapeIsRefusedWithItsFault(t *testing.T) {
	for _, c := range []struct {
		shape Shape
		want  string
	}{
		{Shape{}, "no points"},
		{Circle(0), "no area"},
		{Circle(-1), "Radius is -1"},
		{Circle(nan), "Radius is NaN"},
		{Box(1, 0), "degenerate"},
		{Box(-1, 1), "clockwise"},
		{Box(math.Inf(1), 1), "a point is {-Inf"},
		{Polygon(V(0, 0), V(1, 1), V(2, 2), V(3, 3)), "lie on a line"},
		{Polygon(V(0, 0), V(1, 1)), "no area"},
		{Polygon(V(0, 0), V(2, 0), V(1, 0.5), V(1, 2)), "concave"},
		{Polygon(regular(5, 2)...), "crosses itself"},
		{Polygon(regular(40, 1)...), "40 corners"},
		{Polygon(V(0, 0), V(1, nan), V(0, 1)), "NaN"},
		{Chain(V(1, 1), V(1, 1))[0], "two different points"},
		{Chain()[0], "two different points"},
		{bouncy(Circle(1), 1.5), "Bounce is 1.5"},
		{with(Circle(1), func(s *Shape) { s.Friction = -1 }), "Friction is -1"},
	} {
		r := newRig(t)
		_, err := r.Add(Body{}, Circle(1), c.shape)
		wantError(t, err, "cannot add the body: shape 1: ")
		wantError(t, err, c.want)
		wantError(t, r.AddGround(Circle(1), c.shape), c.want)
		_, err = r.Sweep(c.shape, V(1, 0), Filter{})
		wantError(t, err, c.want)
		_, err = r.Overlaps(nil, c.shape, Filter{})
		wantError(t, err, c.want)
		if r.Bodies.Len()+r.Shapes.Len() > 0 {
			t.Errorf("%s: something was added", c.want)
		}
		id := r.add(Body{}, Circle(1))
		wantError(t, r.Reshape(id, c.shape), c.want)
		if r.Shapes.Len() != 1 {
			t.Errorf("%s: the body lost its shape", c.want)
		}
	}
}

func TestAPolygonMayBeGivenAsItIsDrawn(t *testing.T) {
	r := newRig(t)
	shape := Polygon(V(0, 0), V(0, 1), V(0, 2), V(0, 2), V(3, 2), V(3, 0), V(0, 0))
	r.near("the mass", r.body(r.add(Body{}, shape)).Mass, 6, 1e-12)
	r.near("the corners", float64(shape.Count), 4, 0)
}

func TestABadBodyIsRefusedWithItsFault(t *testing.T) {
	ball := []Shape{Circle(1)}
	for _, c := range []struct {
		body   Body
		shapes []Shape
		want   string
	}{
		{Body{}, nil, "no mass"},
		{Body{}, []Shape{sensor(Circle(1))}, "no mass"},
		{Body{}, Chain(V(0, 0), V(1, 0)), "no mass"},
		{Body{}, []Shape{with(Circle(1), func(s *Shape) { s.Density = 0 })}, "no mass"},
		{Body{Mass: -1}, ball, "Mass is -1"},
		{Body{Pos: V(0, nan)}, ball, "Pos is {0 NaN}"},
		{Body{Vel: V(1e300, 0)}, ball, "Vel is {1e+300 0}"},
		{Body{Kind: 9}, ball, "Kind is 9"},
		{Body{Kind: Character}, []Shape{Box(1, 1)}, "upright capsule"},
		{Body{Kind: Character, MaxSlope: 45}, ball, "MaxSlope is 45: use radians"},
	} {
		_, err := newRig(t).Add(c.body, c.shapes...)
		wantError(t, err, c.want)
	}
}

func TestABadJointOrRayIsRefusedWithItsFault(t *testing.T) {
	r := newRig(t)
	b, hero := r.add(Body{}, Circle(1)), r.hero(Vec2{})
	for want, j := range map[string]Joint{
		"joint to body 99: there is no such body": {A: b, B: 99},
		"A and B are both":                        {A: b, B: b},
		"no Axis":                                 {Kind: Wheel, B: b},
		"AnchorB is {NaN 0}":                      {B: b, AnchorB: V(nan, 0)},
		"Min is above Max":                        {B: b, Limited: true, Min: 1},
		"a Weld has no limits":                    {Kind: Weld, B: b, Hertz: 1},
		"is a Character":                          {B: hero},
	} {
		_, err := r.AddJoint(j)
		wantError(t, err, want)
	}
	if err := r.Reshape(99, Circle(1)); !errors.Is(err, ErrNoBody) || r.Joints.Len() > 0 {
		t.Errorf("%v, and %d joints", err, r.Joints.Len())
	}
	_, err := r.Raycast(Vec2{}, V(nan, 1), Filter{})
	wantError(t, err, "the move is {NaN 1}")
	_, err = r.Overlaps(nil, Chain(V(0, 0), V(1, 0))[0], Filter{})
	wantError(t, err, "a chain has no inside")
}

func TestARowThatTheRulesSpoilIsLeftOutAndHarmsNoOther(t *testing.T) {
	for want, spoil := range map[string]func(r *rig, id sim.ID){
		"body 1 is left out: Vel is {NaN 0}":      func(r *rig, id sim.ID) { r.body(id).Vel = V(nan, 0) },
		"body 1 is left out: Angle is +Inf":       func(r *rig, id sim.ID) { r.body(id).Angle = math.Inf(1) },
		"body 1 is left out: it has no mass":      func(r *rig, id sim.ID) { r.body(id).Mass = 0 },
		"body 1 is not moved: a Character needs":  func(r *rig, id sim.ID) { r.body(id).Kind, r.body(id).Angle = Character, 0 },
		"shape 2 is left out: the polygon has 99": func(r *rig, _ sim.ID) { r.Shapes.Get(2).Count = 99 },
		"joint 1 is left out: Hertz is NaN":       func(r *rig, _ sim.ID) { r.Joints.Get(1).Hertz = nan },
	} {
		r := newRig(t)
		r.floor()
		bad, good := r.add(Body{Pos: V(0, 0.5)}, Box(1, 1)), r.add(Body{Pos: V(1, 0.5), NeverSleep: true}, Box(1, 1))
		r.join(Joint{Kind: Distance, A: bad, B: good, Collide: true})
		flying := r.add(Body{Pos: V(0, 9), Vel: V(60, 0), Weightless: true}, Circle(1))
		r.run(1, nil)
		wantError(t, r.try(func() { spoil(r, bad) }), want)
		r.at(want+": its neighbour", r.body(good).Pos, V(1, 0.5), 0.01)
		r.at(want+": a far body", r.body(flying).Pos, V(61, 9), 1e-9)
	}
	r := newRig(t)
	wantError(t, r.try(func() { r.Gravity.Y = nan }), "Gravity is {0 NaN}")
}

// Whatever is accepted, however extreme, steps without a panic and without NaN.
func FuzzExtremeScenes(f *testing.F) {
	f.Add(1.0, 1.0, 0.5, 3.0, 1.0, uint8(0))
	f.Add(1e9, 1e-5, 1e8, 1e9, 1e-9, uint8(7))
	f.Add(1e-5, 1e-5, 0.0, 0.0, 1e9, uint8(19))
	f.Fuzz(func(t *testing.T, width, height, offset, speed, mass float64, kinds uint8) {
		r := newRig(t)
		r.floor()
		shapes := []Shape{Box(width, height), Circle(width), Capsule(Vec2{}, V(0, height), width), Polygon(Vec2{}, V(width, offset), V(speed, height))}
		a, _ := r.Add(Body{Kind: Kind(kinds % 4), Pos: V(offset, 0), Vel: V(speed, -speed), Spin: speed, Mass: mass}, shapes[kinds/4%4])
		b, _ := r.Add(Body{Vel: V(0, speed)}, shapes[kinds/16%4])
		_, _ = r.AddJoint(Joint{Kind: JointKind(kinds % 5), A: a, B: b, AnchorA: V(offset, height), Axis: V(width, 1), Hertz: mass * float64(kinds/128), Collide: true})
		r.after = func() {
			for id, b := range r.Bodies.All() {
				if sum := b.Pos.X + b.Pos.Y + b.Angle + b.Vel.X + b.Vel.Y + b.Spin; math.IsNaN(sum) || math.IsInf(sum, 0) {
					t.Fatalf("body %d is %+v", id, b)
				}
			}
		}
		for range 20 {
			_ = r.try(nil) // a body may leave the range
		}
	})
}
