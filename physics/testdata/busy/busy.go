// Package busy is a game that keeps every part of package physics at work, for ever.
package busy

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// Game has a drum, a car, a rope, a piston, a stack, a walker, a sensor and a gun in a room.
var Game = sim.Game[World, Input]{Name: "busy", Init: build, Step: step}

// World also sums up what the steps and queries report, so that a hash covers that.
type World struct {
	Space physics.Space

	Walker, Drive, Piston sim.ID
	Debris                []sim.ID `net:"max=16"`

	Began, Ended, Sensed, Slept, Hits int64
	Sum                               float64
}

// Input pushes the player's box.
type Input struct {
	Push int8 `net:"min=-1,max=1"`
}

type tick = sim.Tick[World, Input]

var v = physics.V

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(w *World, _ *tick) {
	s := &w.Space
	s.Gravity = v(0, -10)
	add := func(b physics.Body, shapes ...physics.Shape) sim.ID { return must(s.Add(b, shapes...)) }
	zone := physics.Box(3, 3).At(v(0, 1), 0.3)
	zone.Sensor = true
	room := physics.Chain(v(-12, 9), v(-12, 0), v(-6, 0), v(-3, 0.6), v(0, 0), v(3, -0.4), v(6, 0), v(12, 0), v(12, 9), v(-12, 9))
	must(0, s.AddGround(append(room, zone, physics.Box(2, 0.2).At(v(10, 4), 0), physics.Box(1, 0.3).At(v(8, 0.15), 0))...))

	add(physics.Body{Kind: physics.Kinematic, Pos: v(-3, 5), Spin: 1}, physics.Box(3, 0.2), physics.Capsule(v(0, -1), v(0, 1), 0.1))
	for i := range 3 {
		add(physics.Body{Pos: v(10, 4.4).Add(v(0, 0.6).Mul(float64(i)))}, physics.Box(0.6, 0.6))
	}
	w.Walker = add(physics.Body{Kind: physics.Character, Pos: v(5, 1), Mass: 5, StepHeight: 0.35}, physics.Capsule(v(0, 0.3), v(0, 1.2), 0.3))

	car := add(physics.Body{Pos: v(-8, 1)}, physics.Box(2, 0.4))
	for _, x := range []float64{-0.7, 0.7} {
		wheel := add(physics.Body{Pos: v(x-8, 0.5)}, physics.Circle(0.35))
		w.Drive = must(s.AddJoint(physics.Joint{Kind: physics.Wheel, A: car, B: wheel, AnchorA: v(x, -0.5), Axis: v(0, 1), Hertz: 4, DampingRatio: 0.7, MotorForce: 3}))
	}
	piston := add(physics.Body{Pos: v(-11, 3)}, physics.Box(1, 0.3))
	w.Piston = must(s.AddJoint(physics.Joint{Kind: physics.Slider, B: piston, AnchorA: v(-11, 3), Axis: v(1, 2), Limited: true, Min: -1, Max: 2, MotorForce: 50}))

	bob := add(physics.Body{Pos: v(4, 8)}, physics.Circle(0.3))
	arm := add(physics.Body{Pos: v(5, 8)}, physics.Capsule(v(-0.6, 0), v(0.6, 0), 0.1))
	head := add(physics.Body{Pos: v(6, 8)}, physics.Polygon(v(-0.3, -0.4), v(0.5, 0), v(-0.3, 0.4)))
	must(s.AddJoint(physics.Joint{Kind: physics.Distance, B: bob, AnchorA: v(2, 8), Limited: true, Max: 3}))
	must(s.AddJoint(physics.Joint{Kind: physics.Hinge, A: bob, B: arm, AnchorB: v(-1, 0), Limited: true, Min: -1, Max: 1}))
	must(s.AddJoint(physics.Joint{Kind: physics.Weld, A: arm, B: head, AnchorA: v(1, 0)}))
}

func step(w *World, t *tick) {
	s := &w.Space
	for p := range t.Joined() {
		must(s.AddFor(p, physics.Body{Pos: v(0, 3)}, physics.Box(0.8, 0.8)))
	}
	for p := range t.Left() {
		s.Bodies.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		for _, b := range s.Bodies.Owned(p) {
			b.Push(v(float64(in.Push), 0).Mul(0.15), b.Pos)
		}
	}
	if !t.Partial() {
		w.stir(t)
	}
	report := must(physics.Step(s, t))
	w.Began, w.Ended = w.Began+int64(len(report.Began)), w.Ended+int64(len(report.Ended))
	for _, hit := range report.Began {
		w.Sum += hit.Speed + hit.Point.Dot(hit.Normal)
		if hit.Sensor {
			w.Sensed++
		}
	}
}

// stir drives the machines, fires the gun, and looks about.
func (w *World) stir(t *tick) {
	s, r, way := &w.Space, t.Rand(), float64(int(t.Number()/400%3)-1)
	s.Joints.Get(w.Drive).MotorSpeed, s.Joints.Get(w.Piston).MotorSpeed = 12*way, way
	walker := s.Bodies.Get(w.Walker)
	walker.Vel.X = 3 * way
	if walker.Grounded && r.IntN(90) == 0 {
		walker.Vel.Y = 6
	}
	aim := v(1, 0).Rotate(float64(7 * r.Float64()))
	if r.IntN(40) == 0 {
		shapes := [...]physics.Shape{physics.Circle(0.1), physics.Box(0.7, 0.5), physics.Capsule(v(-0.3, 0), v(0.3, 0), 0.2), physics.Polygon(v(0, 0), v(1, 0), v(0.2, 0.6))}
		shape := shapes[r.IntN(len(shapes))]
		shape.Bounce, shape.Radius = float64(0.6*r.Float64()), shape.Radius+float64(0.05*float64(r.IntN(2)))
		w.Debris = append(w.Debris, must(s.Add(physics.Body{Pos: v(0, 6), Vel: aim.Mul(float64(r.IntN(120))), Spin: float64(r.IntN(20))}, shape)))
	}
	if len(w.Debris) > 12 {
		s.Bodies.Remove(w.Debris[0])
		w.Debris = append(w.Debris[:0], w.Debris[1:]...)
	}
	if t.Number()%16 == 0 {
		ray, swept := must(s.Raycast(v(0, 4), aim.Mul(9), physics.Filter{})), must(s.Sweep(physics.Box(0.5, 0.5).At(v(0, 4), 1), aim.Mul(9), physics.Filter{}))
		w.Sum += ray.Fraction + swept.Point.X
		w.Hits += int64(len(must(s.Overlaps(nil, physics.Circle(2).At(ray.Point, 0), physics.Filter{Sensors: true}))))
		for _, id := range w.Debris {
			if s.Bodies.Get(id).Asleep {
				w.Slept++
			}
		}
	}
}
