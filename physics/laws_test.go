package physics

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// These tests compare with the closed forms of mechanics.

func TestAThrownBallFollowsAParabola(t *testing.T) {
	for _, rate := range []int{20, 60, 128} {
		r := newRigAt(t, rate)
		ball := r.add(Body{Vel: V(3, 12), Spin: 2}, Circle(0.1))
		r.run(2, nil)
		// Semi-implicit Euler falls short by g·h·t/2, with a substep h of at most 1/240 s.
		r.at("the ball", r.body(ball).Pos, V(6, 24-gravity*2), gravity*2/480.0+1e-9)
		r.at("its velocity", r.body(ball).Vel, V(3, 12-gravity*2), 1e-9)
		r.near("its angle", r.body(ball).Angle, 4, 1e-9)
	}
}

// period returns the mean time from one upward crossing of zero to the next.
func (r *rig) period(seconds float64, value func() float64) float64 {
	var crossings []float64
	last := value()
	for i := range int(seconds) * r.rate {
		r.do(nil)
		now := value()
		if last < 0 && now >= 0 {
			crossings = append(crossings, (float64(i)+last/(last-now))/float64(r.rate))
		}
		last = now
	}
	if len(crossings) < 2 {
		r.Fatalf("it crossed zero %d times", len(crossings))
	}
	return (crossings[len(crossings)-1] - crossings[0]) / float64(len(crossings)-1)
}

func TestAPendulumHasItsPeriod(t *testing.T) {
	const length, swing = 2.0, 0.2
	simple := 2 * math.Pi * math.Sqrt(length/gravity) * (1 + swing*swing/16)

	r := newRig(t)
	bob := r.add(Body{Pos: V(0, -length).Rotate(swing)}, Circle(0.1))
	r.join(Joint{Kind: Distance, B: bob})
	r.near("the period of a bob on a rod", r.period(20, func() float64 { return r.body(bob).Pos.X }), simple, 0.003)
	var widest float64
	r.run(3, func() { widest = max(widest, math.Asin(r.body(bob).Pos.X/length)) })
	r.near("its swing after 20 s", widest, swing, 0.005)

	r = newRig(t)
	bar := r.add(Body{Angle: swing}, Box(0.01, length).At(V(0, -length/2), 0))
	r.join(Joint{Kind: Hinge, B: bar})
	r.near("the period of a hinged bar", r.period(20, func() float64 { return r.body(bar).Angle }), simple*math.Sqrt(2.0/3), 0.003)
}

func TestASpringSwingsAtItsFrequency(t *testing.T) {
	r := newRig(t)
	r.Gravity = Vec2{}
	b := r.add(Body{Vel: V(3, 0), NeverSleep: true}, Box(1, 2))
	r.join(Joint{Kind: Slider, B: b, Axis: V(1, 0), Hertz: 2})
	r.near("the period", r.period(4, func() float64 { return r.body(b).Pos.X }), 0.5, 0.002)
}

func TestABoxSlidesWhereTheSlopeExceedsItsFriction(t *testing.T) {
	for _, friction := range []float64{0.2, 0.6, 0.9} {
		for _, beyond := range []float64{-0.5, 0.5, 10} {
			r, angle := newRig(t), math.Atan(friction)+beyond*math.Pi/180
			grip := func(s *Shape) { s.Friction = friction }
			r.ok(r.AddGround(with(Box(200, 2).At(V(0, -1), 0).At(Vec2{}, angle), grip)))
			box := r.add(Body{Pos: V(0, 0.25).Rotate(angle), Angle: angle, NeverSleep: true}, with(Box(2, 0.5), grip))
			r.run(1, nil)
			before := r.body(box).Vel.Len()
			r.run(2, nil)
			want := max(0, gravity*(math.Sin(angle)-friction*math.Cos(angle)))
			r.near(fmt.Sprintf("the acceleration with friction %v, %v° beyond the limit", friction, beyond), (r.body(box).Vel.Len()-before)/2, want, 0.001)
			if want == 0 {
				r.at("the box that holds", r.body(box).Pos, V(0, 0.25).Rotate(angle), 0.003)
			}
		}
	}
}

func TestADiscRollsDownAtTwoThirdsOfTheRateOfSliding(t *testing.T) {
	const angle = 0.3
	r := newRig(t)
	r.ok(r.AddGround(Chain(V(-100, 0).Rotate(angle), V(100, 0).Rotate(angle))...))
	disc := r.add(Body{Pos: V(0, 0.5).Rotate(angle)}, Circle(0.5))
	r.run(3, nil)
	r.near("its speed", r.body(disc).Vel.Len(), 3*gravity*math.Sin(angle)*2/3, 0.01)
	r.near("the speed of its rim", r.body(disc).Spin*0.5, r.body(disc).Vel.Len(), 0.01)
}

func TestAHeadOnCollisionGivesTheTextbookVelocities(t *testing.T) {
	for name, shape := range map[string]Shape{"balls": Circle(0.5), "boxes": Box(1, 1), "capsules": Capsule(V(0, -1), V(0, 1), 0.3)} {
		for _, e := range []float64{0, 0.5, 1} {
			const ma, mb, ua, ub = 2, 5, 7, -3
			r := newRig(t)
			r.Gravity = Vec2{}
			a := r.add(Body{Pos: V(-2, 0), Vel: V(ua, 0), Mass: ma}, bouncy(shape, e))
			b := r.add(Body{Pos: V(2.07, 0), Vel: V(ub, 0), Mass: mb}, shape)
			r.run(0.5, nil)
			r.at(fmt.Sprint(name, " ", e, ": A"), r.body(a).Vel, V((ma*ua+mb*ub-mb*e*(ua-ub))/(ma+mb), 0), 0.02)
			r.at(fmt.Sprint(name, " ", e, ": B"), r.body(b).Vel, V((ma*ua+mb*ub+ma*e*(ua-ub))/(ma+mb), 0), 0.02)
		}
	}
}

func TestABallBouncesToTheSquareOfItsBounce(t *testing.T) {
	r := newRig(t)
	r.floor()
	ball := r.add(Body{Pos: V(0, 10.5)}, bouncy(Circle(0.5), 0.8))
	r.run(1.6, nil)
	var peak float64
	r.run(1.5, func() { peak = max(peak, r.body(ball).Pos.Y-0.5) })
	r.near("the height", peak, 6.4, 0.2) // the speed is that at the start of the tick, up to g/60 short
}

func randomShape(rng *rand.Rand) Shape {
	size := func() float64 { return 0.15 + 0.5*rng.Float64() }
	switch rng.IntN(5) {
	case 0:
		return Circle(size())
	case 1:
		return Capsule(V(-size(), 0), V(size(), 0), size()/2)
	case 2:
		return Box(2*size(), 2*size())
	}
	var corners []Vec2
	n, radius := 3+rng.IntN(6), size()+0.1
	for i := range n {
		corners = append(corners, V(radius, 0).Rotate((float64(i)+float64(0.4*rng.Float64()))*2*math.Pi/float64(n)))
	}
	return with(Polygon(corners...), func(s *Shape) { s.Radius = 0.1 * float64(rng.IntN(2)) })
}

func TestCollisionsKeepMomentumAndGainNoEnergy(t *testing.T) {
	for seed := range uint64(20) {
		r, rng := newRig(t), rand.New(rand.NewPCG(seed, 0))
		r.Gravity = Vec2{}
		for i := range 12 {
			pos := V(5, 0).Rotate(float64(i) * math.Pi / 6)
			r.add(Body{Pos: pos, Vel: pos.Mul(-1 - rng.Float64()), Spin: rng.NormFloat64(), NeverSleep: true}, bouncy(randomShape(rng), 0.3))
		}
		totals := func() (linear Vec2, angular, scale, energy float64) {
			for _, b := range r.Bodies.All() {
				linear = linear.Add(b.Vel.Mul(b.Mass))
				angular += b.Mass * (b.Center().Cross(b.Vel) + b.gyration*b.Spin)
				scale += b.Mass * b.Vel.Len()
				energy += b.Mass * (b.Vel.Dot(b.Vel) + b.gyration*b.Spin*b.Spin) / 2
			}
			return linear, angular, scale, energy
		}
		linear, angular, scale, energy := totals()
		r.run(2, nil)
		linearAfter, angularAfter, _, energyAfter := totals()
		r.at("momentum", linearAfter, linear, 1e-9)
		r.near("angular momentum", angularAfter, angular, 0.03*scale)
		if energyAfter > 0.7*energy {
			t.Errorf("seed %d: the energy went from %v to %v", seed, energy, energyAfter)
		}
	}
}

// inside tests a point against a shape by the definition.
func inside(s *Shape, p Vec2) bool {
	within := s.Count > 2
	for i, a := range s.Points[:s.Count] {
		edge := s.Points[(i+1)%s.Count].Sub(a)
		along := max(0, min(1, p.Sub(a).Dot(edge)/max(edge.Dot(edge), 1e-30)))
		if p.Dist(a.Add(edge.Mul(along))) <= s.Radius {
			return true
		}
		within = within && edge.Cross(p.Sub(a)) >= 0
	}
	return within
}

func TestMassAgreesWithASumOverAGrid(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 12 {
		r, shape := newRig(t), randomShape(rng).At(V(0.3, -0.2), rng.Float64())
		shape.Density = 3
		const cell = 0.005
		var mass, second float64
		var first Vec2
		for x := -1.5; x < 1.5; x += cell {
			for y := -1.5; y < 1.5; y += cell {
				if p, m := V(x, y), 3*cell*cell; inside(&shape, p) {
					mass, first, second = mass+m, first.Add(p.Mul(m)), second+m*p.Dot(p)
				}
			}
		}
		center := first.Mul(1 / mass)
		b := r.body(r.add(Body{}, shape, sensor(Circle(5))))
		r.near("the mass", b.Mass, mass, 0.005*mass)
		r.at("the center", b.Center(), center, 0.002)
		b.Push(V(0, 1), b.Center().Add(V(1, 0)))
		inertia := second - mass*center.Dot(center)
		r.near("the moment of inertia", 1/b.Spin, inertia, 0.01*inertia)
	}
}

func TestDampingIsExponentialAndAWeightlessBodyFloats(t *testing.T) {
	r := newRig(t)
	b := r.add(Body{Vel: V(10, 0), Spin: 4, Damping: 0.5, SpinDamping: 1, Weightless: true}, Box(1, 1))
	r.run(2, nil)
	r.at("the velocity", r.body(b).Vel, V(10*math.Exp(-1), 0), 0.01)
	r.near("the spin", r.body(b).Spin, 4*math.Exp(-2), 0.01)
}

func TestABodyTurnsAboutItsCenterOfMass(t *testing.T) {
	r := newRig(t)
	b := r.add(Body{Spin: 5, Weightless: true}, Box(1, 1).At(V(3, 0), 0))
	r.run(3, nil)
	r.at("the center", r.body(b).Center(), V(3, 0), 1e-9)
	r.at("the velocity of its origin", r.body(b).VelAt(r.body(b).Pos), V(0, -15).Rotate(15), 1e-9)
}
