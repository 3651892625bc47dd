package physics

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/sim"
)

func TestStacksStand(t *testing.T) {
	r := newRig(t)
	r.floor()
	var tower sim.ID
	for i := range 12 {
		tower = r.add(Body{Pos: V(30+0.02*float64(i%2), 0.5+float64(i)), NeverSleep: true}, Box(1, 1))
	}
	pyramid := r.pyramid(20, Body{NeverSleep: true})
	r.add(Body{Pos: V(-30, 0.5), NeverSleep: true}, Box(1, 1))
	heavy := r.add(Body{Pos: V(-30, 1.5), Mass: 50}, Box(1, 1))
	r.run(30, nil)
	for _, top := range []struct {
		name string
		id   sim.ID
		want Vec2
	}{{"the tower", tower, V(30.02, 11.5)}, {"the pyramid", pyramid, V(0, 19.5)}, {"a box on one of a fiftieth its mass", heavy, V(-30, 1.5)}} {
		r.near(top.name+": X", r.body(top.id).Pos.X, top.want.X, 0.03)
		r.near(top.name+": Y", r.body(top.id).Pos.Y, top.want.Y, 0.05)
		r.near(top.name+": speed", r.body(top.id).Vel.Len(), 0, 0.001)
	}
}

func TestEveryShapeComesToRestOnEveryGround(t *testing.T) {
	grounds := map[string][]Shape{
		"box":     {Box(400, 2).At(V(0, -1), 0)},
		"capsule": {Capsule(V(-200, -1), V(200, -1), 1)},
		"chain":   Chain(level(0.3, 200)...),
	}
	for name, ground := range grounds {
		r, rng := newRig(t), rand.New(rand.NewPCG(3, 0))
		r.ok(r.AddGround(ground...))
		for i := range 40 {
			r.add(Body{Pos: V(float64(8*i-160), 3), Angle: rng.Float64() * 7, SpinDamping: 2}, randomShape(rng))
		}
		r.run(12, nil)
		for _, s := range r.Outlines() {
			lowest := math.Inf(1)
			for _, p := range s.Points[:s.Count] {
				lowest = min(lowest, p.Y-s.Radius)
			}
			if s.Body != 0 {
				r.near(name+": a shape's lowest point", lowest, 0, 0.002)
			}
		}
		if n := r.awake(); n > 0 {
			t.Errorf("%s: %d bodies are awake", name, n)
		}
	}
}

// level returns points at Y = 0, from -half to half.
func level(spacing, half float64) (points []Vec2) {
	for x := -half; x <= half; x += spacing {
		points = append(points, V(x, 0))
	}
	return points
}

func TestNothingSnagsOnSeams(t *testing.T) {
	var tiles []Shape
	for _, p := range level(1, 120) {
		tiles = append(tiles, Box(1, 1).At(p.Sub(V(0, 0.5)), 0))
	}
	chain := Chain(level(0.37, 120)...)
	for name, c := range map[string]struct {
		ground []Shape
		shape  Shape
	}{
		"a box on a chain": {chain, Box(1, 1)}, "a ball on a chain": {chain, Circle(0.5)}, "a box on boxes": {tiles, Box(1, 1)},
		"a lying capsule on a chain":    {chain, Capsule(V(-1, 0), V(1, 0), 0.5)},
		"a standing capsule on a chain": {chain, Capsule(V(0, -0.3), V(0, 0.3), 0.2)},
	} {
		for _, speed := range []float64{0.3, -4, 30} {
			r := newRig(t)
			r.ok(r.AddGround(c.ground...))
			b := r.add(Body{Pos: V(0, 0.5), Vel: V(speed, 0), FixedAngle: c.shape.Radius == 0.2}, slippery(c.shape))
			var highest float64
			r.run(3, func() { highest = max(highest, r.body(b).Pos.Y) })
			r.near(fmt.Sprint(name, ": the speed"), r.body(b).Vel.X, speed, 0.001)
			r.near(fmt.Sprint(name, " at ", speed, ": the highest it got"), highest, 0.5, 0.001)
		}
	}
}

func TestABallKeepsItsEnergyInABowlAndOverAHill(t *testing.T) {
	var points []Vec2
	for x := -12.0; x <= 12; x += 0.05 {
		points = append(points, V(x, 0.05*x*x+math.Exp(-x*x/8)))
	}
	r := newRig(t)
	r.ok(r.AddGround(Chain(points...)...))
	ball := r.add(Body{Pos: V(-7, 2.45).Add(V(0.7, 1).Unit().Mul(0.3))}, slippery(Circle(0.3)))
	start, peak := r.body(ball).Pos.Y, 0.0
	r.run(6, func() {
		if b := r.body(ball); b.Pos.X > 3 {
			peak = max(peak, b.Pos.Y)
		}
	})
	r.near("the height on the far side", peak, start, 0.1)
}

func TestAChainIsSolidFromOneSideAndHasCorners(t *testing.T) {
	r := newRig(t)
	r.ok(r.AddGround(Chain(V(-2, 0), V(2, 0))...))
	r.ok(r.AddGround(Chain(V(10, -20), V(10, 0), V(14, 0), V(14, -20), V(10, -20))...))
	jumper := r.add(Body{Pos: V(0, -2), Vel: V(0, 10)}, Box(1, 1))
	beside := r.add(Body{Pos: V(14.499, 0.3), FixedAngle: true}, slippery(Box(1, 1)))
	over := r.add(Body{Pos: V(10.1, 0.5)}, Box(1, 1))
	r.run(2.5, nil)
	r.at("the box that jumped through", r.body(jumper).Pos, V(0, 0.5), 0.005)
	r.near("the speed of the box that fell past a corner", r.body(beside).Vel.Y, -25, 1e-6)
	r.at("the box that hangs over one", r.body(over).Pos, V(10.1, 0.5), 0.005)
}

func TestFastBodiesStayInAThinRoom(t *testing.T) {
	corners := []Vec2{{-5, -5}, {5, -5}, {5, 5}, {-5, 5}, {-5, -5}}
	var slats []Shape
	for i := range 4 {
		slats = append(slats, Box(10.1, 0.02).At(V(0, 5), 0).At(Vec2{}, float64(i)*math.Pi/2))
	}
	for name, walls := range map[string][]Shape{"chain": Chain(corners...), "slats": slats} {
		for seed := range uint64(12) {
			r, rng := newRig(t), rand.New(rand.NewPCG(seed, 0))
			r.ok(r.AddGround(walls...))
			for i := range 16 {
				shape := randomShape(rng)
				if i%3 == 0 {
					shape = Circle(0.03)
				}
				vel := V(900*rng.Float64()*float64(i%2), 0).Rotate(7 * rng.Float64())
				r.add(Body{Pos: V(float64(i%4*2-3), float64(i/4*2-3)), Vel: vel, Spin: 20 * rng.NormFloat64()}, bouncy(shape, 0.8))
			}
			r.run(3, nil)
			for id, b := range r.Bodies.All() {
				if c := b.Center(); max(math.Abs(c.X), math.Abs(c.Y)) > 5 {
					t.Errorf("%s, seed %d: body %d has escaped to %v", name, seed, id, c)
				}
			}
		}
	}
}

func TestNoLoadPressesABodyThroughTheGround(t *testing.T) {
	for _, size := range []float64{0.02, 0.06, 0.3, 2} {
		for _, shape := range []Shape{Circle(size / 2), Box(size, size)} {
			r := newRig(t)
			r.ok(r.AddGround(Chain(V(-5, 0), V(5, 0))...))
			small := r.add(Body{Pos: V(0, size/2)}, shape)
			r.add(Body{Kind: Kinematic, Pos: V(0, size+5), Vel: V(0, -size/2)}, Box(20, 10))
			r.run(3, nil)
			if pos := r.body(small).Pos; pos.Y < 0 && math.Abs(pos.X) < 5 {
				t.Errorf("a shape of %d points and %v m has been pressed to %v", shape.Count, size, pos)
			}
		}
	}
}

func TestABulletStrikesTheFirstThingInItsWayAndNoMore(t *testing.T) {
	for _, kind := range []Kind{Static, Kinematic, Dynamic} {
		r := newRig(t)
		r.Gravity = Vec2{}
		crate := r.add(Body{Pos: V(3, 0)}, Box(0.5, 0.5))
		r.add(Body{Kind: Static, Pos: V(4, 0)}, Box(0.1, 4))
		plate := r.add(Body{Kind: kind, Pos: V(2, 0), Mass: 1000}, Box(0.02, 4))
		bullet := r.add(Body{Vel: V(500, 0), Mass: 0.01}, Circle(0.01))
		r.do(nil)
		if len(r.report.Began) != 1 || r.report.Began[0].BodyA != plate || r.report.Began[0].BodyB != bullet {
			t.Fatalf("kind %d: began %+v", kind, r.report.Began)
		}
		hit := r.report.Began[0]
		r.at("the point", hit.Point, V(1.99, 0), 1e-6)
		r.at("the normal", hit.Normal, V(-1, 0), 1e-6)
		r.near("the speed", hit.Speed, 500, 1e-6)
		r.run(0.2, nil)
		r.at("the bullet", r.body(bullet).Pos, V(1.98, 0), 0.05)
		r.at("the crate", r.body(crate).Pos, V(3, 0), 0)
	}
}

func TestAFastPaddleHitsASmallBall(t *testing.T) {
	for start := 0.3; start < 1.2; start += 0.07 {
		r := newRig(t)
		r.Gravity = Vec2{}
		r.add(Body{Kind: Kinematic, Spin: 25}, Capsule(Vec2{}, V(1, 0), 0.02))
		ball := r.add(Body{Pos: V(0.9, 0).Rotate(start)}, Circle(0.03))
		r.run(4.0/60, nil)
		if speed := r.body(ball).Vel.Len(); speed < 20 {
			t.Errorf("at %.2f the ball got a speed of %v from a paddle at 22.5", start, speed)
		}
	}
}

func TestAHeapOfOverlappingBodiesPartsGently(t *testing.T) {
	for name, shape := range map[string]Shape{"boxes": Box(1, 1), "balls": Circle(0.5), "planks": Box(4, 0.2)} {
		r := newRig(t)
		r.floor()
		const bodies = 150
		for i := range bodies {
			r.add(Body{Pos: V(0, 2), Angle: float64(i % 2 * i), SpinDamping: 1}, shape)
		}
		var fastest, early float64
		var contacts int
		r.run(20, func() {
			contacts = max(contacts, r.Contacts.Len())
			for _, b := range r.Bodies.All() {
				fastest = max(fastest, b.Vel.Y, math.Abs(b.Vel.X))
			}
			if r.turn.Tick <= 10 { // before any has fallen far
				early = fastest
			}
		})
		deep := 0
		for i, a := range r.Bodies.All() {
			for k, b := range r.Bodies.All() {
				if i < k && a.Pos.Dist(b.Pos) < 0.15 {
					deep++
				}
			}
			if a.Pos.Y < 0 {
				t.Errorf("%s: one has gone into the floor, to %v", name, a.Pos)
			}
		}
		if early > 4 || fastest > 15 || contacts > 20*bodies || deep > 0 {
			t.Errorf("%s: speeds of %v and later %v, %d contacts, and %d pairs that are still inside each other", name, early, fastest, contacts, deep)
		}
	}
}
