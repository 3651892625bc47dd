package physics

import (
	"math"
	"testing"

	"github.com/entrain/entrain/sim"
)

func TestAHingeStopsAtItsLimits(t *testing.T) {
	for side, want := range map[float64]float64{1: -0.5, -1: 0.25} {
		r := newRig(t)
		arm := r.add(Body{Pos: V(3, 4), Angle: 2 * math.Pi}, Box(2, 0.2).At(V(side, 0), 0))
		r.join(Joint{B: arm, AnchorA: V(3, 4), Limited: true, Min: -0.5, Max: 0.25})
		r.run(3, nil)
		r.near("the angle", r.body(arm).Angle-2*math.Pi, want, 0.003)
		r.at("the pivot", r.body(arm).Pos, V(3, 4), 0.002)
	}
}

func TestAMotorGivesItsForceUntilItHasItsSpeed(t *testing.T) {
	r := newRig(t)
	wheel := r.add(Body{Mass: 4}, Circle(1)) // a moment of inertia of 2
	r.join(Joint{B: wheel, MotorSpeed: 5, MotorForce: 6})
	lift := r.add(Body{Pos: V(9, 0), Mass: 2}, Box(1, 1))
	r.join(Joint{Kind: Slider, B: lift, AnchorA: V(9, 0), Axis: V(0, 3), MotorSpeed: 4, MotorForce: 24, Limited: true, Max: 10})
	r.run(1, nil)
	r.near("the wheel's spin", r.body(wheel).Spin, 3, 0.01)
	r.at("the lift's velocity", r.body(lift).Vel, V(0, 24/2-gravity), 0.01)
	r.run(2, nil)
	r.near("the wheel's spin", r.body(wheel).Spin, 5, 0.001)
	r.at("the lift's velocity", r.body(lift).Vel, V(0, 4), 0.001)
	r.run(2, nil)
	r.at("the lift", r.body(lift).Pos, V(9, 10), 0.002)
}

func TestASliderFollowsItsAxisWithoutTurning(t *testing.T) {
	r, axis := newRig(t), V(3, -4).Unit()
	b := r.add(Body{Angle: 0.4, Spin: 3}, Box(1, 1).At(V(1, 0), 0))
	r.join(Joint{Kind: Slider, B: b, Axis: axis})
	r.run(0.5, nil)
	before := r.body(b).Vel
	r.run(1, nil)
	r.at("the acceleration", r.body(b).Vel.Sub(before), axis.Mul(gravity*0.8), 0.01)
	r.near("the offset from the axis", r.body(b).Pos.Cross(axis), 0, 0.002)
	r.near("the angle", r.body(b).Angle, 0.4, 0.003)
}

func TestARopeIsSlackUntilItIsTaut(t *testing.T) {
	r := newRig(t)
	b := r.add(Body{Pos: V(0, -1)}, Circle(0.2))
	rope := r.join(Joint{Kind: Distance, B: b, Limited: true, Max: 6})
	r.run(0.9, nil)
	r.near("the speed while it is slack", r.body(b).Vel.Y, -9, 1e-6)
	r.run(2, nil)
	r.at("the weight", r.body(b).Pos, V(0, -6), 0.002)
	if !r.body(b).Asleep {
		t.Error("it does not sleep")
	}
	r.do(func() { r.Joints.Get(rope).MotorSpeed, r.Joints.Get(rope).MotorForce = -1, 100 })
	r.run(2, nil)
	r.at("the weight after winching", r.body(b).Pos, V(0, -4), 0.03)
}

func TestASpringSagsByItsLoad(t *testing.T) {
	r := newRig(t)
	b := r.add(Body{Pos: V(0, -1), NeverSleep: true}, Circle(0.2))
	r.join(Joint{Kind: Distance, B: b, Hertz: 1, DampingRatio: 1})
	r.run(5, nil)
	r.near("the length", -r.body(b).Pos.Y, 1+gravity/(4*math.Pi*math.Pi), 0.005)
}

func TestWeldedBodiesMoveAsOneAndDoNotCollide(t *testing.T) {
	r := newRig(t)
	r.Gravity = Vec2{}
	a := r.add(Body{Vel: V(0, 2), Mass: 1}, Box(2, 1))
	b := r.add(Body{Pos: V(1, 0), Angle: 1, Mass: 3}, Box(2, 1))
	r.join(Joint{Kind: Weld, A: a, B: b, AnchorA: V(1, 0)})
	r.run(5, nil)
	r.at("B, seen from A", r.body(a).Local(r.body(b).Pos), V(1, 0), 0.001)
	r.near("the angle between them", r.body(b).Angle-r.body(a).Angle, 1, 0.001)
	// The angular momentum about their center of mass, over their moment of inertia about it.
	r.near("the spin", r.body(a).Spin, -1.5/(4*5.0/12+0.75), 0.005)
	if r.Contacts.Len() > 0 {
		t.Error("they collide")
	}
}

func TestJointedBodiesMayCollide(t *testing.T) {
	r := newRig(t)
	post := r.add(Body{Kind: Static}, Box(4, 1))
	b := r.add(Body{Pos: V(0, 3)}, Box(1, 1))
	r.join(Joint{Kind: Slider, A: post, B: b, Axis: V(0, 1), Collide: true})
	r.run(2, nil)
	r.at("the box", r.body(b).Pos, V(0, 1), 0.002)
}

func TestABridgeHoldsAndFallsWhenItIsCut(t *testing.T) {
	for name, cut := range map[string]func(r *rig, plank, joint sim.ID){
		"joint": func(r *rig, _, joint sim.ID) { r.RemoveJoint(joint) },
		"plank": func(r *rig, plank, _ sim.ID) { r.Bodies.Remove(plank) },
	} {
		r := newRig(t)
		var planks, joints []sim.ID
		last, anchor := sim.ID(0), Vec2{}
		for i := range 20 {
			plank := r.add(Body{Pos: V(float64(i)+0.5, 0), Damping: 1, SpinDamping: 1}, Box(1, 0.2))
			planks, joints = append(planks, plank), append(joints, r.join(Joint{A: last, B: plank, AnchorA: anchor, AnchorB: V(-0.5, 0)}))
			last, anchor = plank, V(0.5, 0)
		}
		r.join(Joint{A: last, AnchorA: anchor, AnchorB: V(19.5, 0)})
		r.run(15, nil)
		for i := range 19 {
			r.at("a hinge", r.body(planks[i]).World(V(0.5, 0)), r.body(planks[i+1]).World(V(-0.5, 0)), 0.01)
		}
		if r.awake() > 0 {
			t.Error("the bridge does not sleep")
		}
		r.do(func() { cut(r, planks[10], joints[10]) })
		r.run(10, nil)
		r.near("without a "+name+", the end's height", r.body(planks[9]).Pos.Y, -9.5, 0.1)
	}
}

func TestACarDrivesAtTheSpeedOfItsWheels(t *testing.T) {
	r := newRig(t)
	r.ok(r.AddGround(Chain(level(1, 200)...)...))
	car := r.add(Body{Pos: V(0, 0.9)}, Box(3, 0.5))
	for _, x := range []float64{-1, 1} {
		wheel := r.add(Body{Pos: V(x, 0.4)}, Circle(0.4))
		r.join(Joint{
			Kind: Wheel, A: car, B: wheel, AnchorA: V(x, -0.5), Axis: V(0, 1),
			Hertz: 4, DampingRatio: 0.7, Limited: true, Min: -0.2, Max: 0.2, MotorSpeed: -25, MotorForce: 1.5,
		})
	}
	r.run(8, nil)
	r.at("the velocity", r.body(car).Vel, V(10, 0), 0.02)
	r.near("the angle", r.body(car).Angle, 0, 0.005)
	if y := r.body(car).Pos.Y; y > 0.89 || y < 0.8 {
		t.Errorf("the car is %v high, so it is not on its springs", y)
	}
}
