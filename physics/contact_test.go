package physics

import (
	"fmt"
	"math"
	"testing"

	"github.com/entrain/entrain/sim"
)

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

func TestASensorIsShapeAEvenAgainstAChainOrAnOlderShape(t *testing.T) {
	r := newRig(t)
	r.ok(r.AddGround(append(Chain(V(-5, 0), V(5, 0)), Box(1, 1).At(V(0, 1.4), 0))...))
	eye := r.add(Body{Pos: V(0, 0.45), Weightless: true, Mass: 1, NeverSleep: true}, sensor(Circle(0.5)))
	r.do(nil)
	for i, want := range []Vec2{{0, -1}, {0, 1}} {
		hit := r.report.Began[i]
		if !hit.Sensor || hit.BodyA != eye {
			t.Errorf("began %+v", hit)
		}
		r.at("the normal", hit.Normal, want, 1e-9)
	}
	r.do(nil)
	for _, c := range r.Contacts.All() {
		points, normal := r.ContactPoints(nil, c)
		r.at("the normal later", normal, points[0].Sub(V(0, 0.45)).Unit(), 1e-9)
	}
	if len(r.report.Began)+len(r.report.Ended) > 0 {
		t.Errorf("a tick later: %+v", r.report)
	}
}

func TestClearEmptiesASpaceThatThenWorksAgain(t *testing.T) {
	r := newRig(t)
	r.floor()
	r.join(Joint{B: r.pyramid(3, Body{})})
	r.run(1, nil)
	var ball sim.ID
	r.do(func() {
		r.Clear()
		ball = r.add(Body{Pos: V(0, 0.5)}, Circle(0.5))
	})
	r.run(1, nil)
	if n := r.Bodies.Len() + r.Shapes.Len() + r.Joints.Len() + r.Contacts.Len(); n != 2 || r.body(ball).Pos.Y > -4 {
		t.Errorf("%d rows are left, and the ball is at %v", n, r.body(ball).Pos)
	}
}
