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
		var fastest float64
		var contacts int
		r.run(20, func() {
			contacts = max(contacts, r.Contacts.Len())
			for _, b := range r.Bodies.All() {
				fastest = max(fastest, b.Vel.Y, math.Abs(b.Vel.X))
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
		if fastest > 10 || contacts > 20*bodies || deep > 0 {
			t.Errorf("%s: a speed of %v, %d contacts, and %d pairs that are still inside each other", name, fastest, contacts, deep)
		}
	}
}

func TestIslandsSleepAndWakeAsOne(t *testing.T) {
	for name, wake := range map[string]func(r *rig, bottom, shelf sim.ID){
		"a velocity":          func(r *rig, bottom, _ sim.ID) { r.body(bottom).Vel.X = 0.1 },
		"a push":              func(r *rig, bottom, _ sim.ID) { r.body(bottom).Push(V(1, 0), Vec2{}) },
		"clearing Asleep":     func(r *rig, bottom, _ sim.ID) { r.body(bottom).Asleep = false },
		"a blow":              func(r *rig, _, _ sim.ID) { r.add(Body{Pos: V(-3, 0.5), Vel: V(200, 0)}, Circle(0.1)) },
		"removing the shelf":  func(r *rig, _, shelf sim.ID) { r.Bodies.Remove(shelf) },
		"placing the shelf":   func(r *rig, _, shelf sim.ID) { r.Place(shelf, V(0, -9), 0) },
		"moving the shelf":    func(r *rig, _, shelf sim.ID) { r.body(shelf).Vel.Y = -1 },
		"reshaping the shelf": func(r *rig, _, shelf sim.ID) { r.ok(r.Reshape(shelf, Circle(0.1))) },
		"a new wall in it":    func(r *rig, _, _ sim.ID) { r.add(Body{Kind: Static, Pos: V(0, 2)}, Box(0.2, 0.2)) },
		"a joint":             func(r *rig, bottom, _ sim.ID) { r.join(Joint{B: bottom}) },
	} {
		r := newRig(t)
		shelf := r.add(Body{Kind: Kinematic, Pos: V(0, -0.5)}, Box(6, 1))
		top := r.pyramid(3, Body{})
		r.add(Body{Kind: Static, Pos: V(20, -0.5)}, Box(6, 1))
		far := r.add(Body{Pos: V(20, 0.5)}, Box(1, 1))
		r.run(2, nil)
		asleep := r.world.Hash()
		r.run(1, nil)
		if r.awake() > 0 || r.world.Hash() != asleep {
			t.Fatalf("%d bodies are awake, or the state changes in sleep", r.awake())
		}
		r.do(func() { wake(r, shelf+1, shelf) })
		if r.body(top).Asleep || !r.body(far).Asleep {
			t.Errorf("after %s the top box is asleep: %v, and the far one: %v", name, r.body(top).Asleep, r.body(far).Asleep)
		}
	}
}

func TestABlowPassesThroughSleepersThatAreNearButDoNotTouch(t *testing.T) {
	r := newRig(t)
	r.Gravity = Vec2{}
	for i := range 5 {
		r.add(Body{Pos: V(1.012*float64(i), 0), Mass: 1, Asleep: true}, Circle(0.5))
	}
	r.add(Body{Pos: V(-3, 0), Vel: V(12, 0), Mass: 1}, Circle(0.5))
	r.run(1, nil)
	var momentum Vec2
	for _, b := range r.Bodies.All() {
		momentum = momentum.Add(b.Vel)
	}
	r.at("the momentum", momentum, V(12, 0), 1e-9)
}

func TestNeighboursDoNotKeepEachOtherAwake(t *testing.T) {
	r := newRig(t)
	r.floor()
	r.add(Body{Pos: V(0, 0.5)}, Box(1, 1))
	r.run(0.25, nil)
	r.do(func() { r.add(Body{Pos: V(1.012, 0.5)}, Box(1, 1)) })
	r.run(2, nil)
	if r.awake() > 0 {
		t.Error("they are awake")
	}
}

func TestABoxRidesAKinematicBelt(t *testing.T) {
	r := newRig(t)
	lift := r.add(Body{Kind: Kinematic, Pos: V(0, -0.5), Vel: V(0.01, 0.02)}, Box(6, 1))
	box := r.add(Body{Pos: V(0, 0.5)}, Box(1, 1))
	r.run(10, nil)
	r.at("the lift", r.body(lift).Pos, V(0.1, -0.3), 1e-9)
	r.at("the box", r.body(box).Pos, V(0.1, 0.7), 0.002)
}

func TestLayersLetShapesPass(t *testing.T) {
	r := newRig(t)
	r.ok(r.AddGround(with(Box(20, 2).At(V(0, -1), 0), func(s *Shape) { s.Layers, s.Ignores = 0b001, 0b010 })))
	for i, c := range []struct {
		layers, ignores uint32
		lands           bool
	}{{0, 0, true}, {0b100, 0b110, true}, {0b110, 0, false}, {0, 0b101, false}} {
		var id sim.ID
		r.do(func() {
			id = r.add(Body{Pos: V(float64(2*i), 1)}, with(Box(1, 1), func(s *Shape) { s.Layers, s.Ignores = c.layers, c.ignores }))
		})
		r.run(1, nil)
		if got := r.body(id).Pos.Y > 0; got != c.lands {
			t.Errorf("%+v: it landed: %v", c, got)
		}
	}
}

func TestASensorReportsWhatPassesAtAnySpeedAndStopsNothing(t *testing.T) {
	for _, c := range []struct {
		speed        float64
		began, ended int // ticks: the ball's front reaches 4.85 m, and its back leaves 5.15 m
	}{{6, 49, 53}, {700, 1, 2}} {
		r := newRig(t)
		r.Gravity = Vec2{}
		r.ok(r.AddGround(sensor(Box(0.1, 4).At(V(5, 0), 0)), Box(1, 1).At(V(5, 2), 0)))
		ball := r.add(Body{Vel: V(c.speed, 0)}, Circle(0.1), sensor(Circle(1)))
		var log []string
		for tick := 1; tick <= 60; tick++ {
			r.do(nil)
			for _, hit := range r.report.Began {
				other, _ := hit.Other(ball)
				log = append(log, fmt.Sprint("began ", tick, " ", hit.Sensor, " ", other))
			}
			for range r.report.Ended {
				log = append(log, fmt.Sprint("ended ", tick))
			}
		}
		if got, want := fmt.Sprint(log), fmt.Sprintf("[began %d true 0 ended %d]", c.began, c.ended); got != want {
			t.Errorf("at %v m/s: %s, want %s", c.speed, got, want)
		}
		r.at("the velocity", r.body(ball).Vel, V(c.speed, 0), 0)
	}
}

func TestASleepingBodyStaysInASensorAndARestingOneTouchesOnce(t *testing.T) {
	r := newRig(t)
	r.floor()
	r.ok(r.AddGround(sensor(Box(4, 4))))
	box := r.add(Body{Pos: V(0, 5.5)}, Box(1, 1))
	var speeds []float64
	r.run(4, func() {
		for _, hit := range r.report.Began {
			speeds = append(speeds, hit.Speed)
		}
		if len(r.report.Ended) > 0 {
			t.Errorf("ended %+v", r.report.Ended)
		}
	})
	if len(speeds) != 2 || !r.body(box).Asleep || r.Contacts.Len() != 2 {
		t.Fatalf("%d contacts began and %d last; asleep: %v", len(speeds), r.Contacts.Len(), r.body(box).Asleep)
	}
	r.near("the speed into the sensor", speeds[0], math.Sqrt(2*gravity*3), 0.2)
	r.near("the speed into the floor", speeds[1], math.Sqrt(2*gravity*5), 0.2)
	for _, c := range r.Contacts.All() {
		if points, normal := r.ContactPoints(nil, c); !c.Sensor {
			r.at("the middle of the contact", points[0].Add(points[1]).Mul(0.5), Vec2{}, 0.005)
			r.near("its width", points[0].Dist(points[1]), 1, 0.001)
			r.at("its normal", normal, V(0, 1), 0.001)
		}
	}
	r.do(func() { r.Bodies.Remove(box) })
	if len(r.report.Ended) != 2 || r.Contacts.Len() != 0 || r.Shapes.Len() != 2 {
		t.Errorf("after the removal %d contacts ended; %d are left, and %d shapes", len(r.report.Ended), r.Contacts.Len(), r.Shapes.Len())
	}
}

func TestShapesJointsAndContactsFollowTheirBodysOwner(t *testing.T) {
	r := newRig(t)
	r.floor()
	car := r.add(Body{Pos: V(0, 0.5)}, Box(1, 1))
	joint := r.join(Joint{Kind: Distance, B: car, AnchorA: V(5, 0.5)})
	r.run(2, nil)
	r.do(func() { r.Bodies.SetOwner(car, 7) })
	owned := 0
	for range r.Shapes.Owned(7) {
		owned++
	}
	for range r.Contacts.Owned(7) {
		owned++
	}
	if owned != 2 || r.Joints.Owner(joint) != 7 {
		t.Errorf("the player has %d shapes and contacts, and player %d the joint", owned, r.Joints.Owner(joint))
	}
}
