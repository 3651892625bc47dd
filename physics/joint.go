package physics

import "github.com/entrain/entrain/sim"

// A JointKind says which motion a joint leaves free. Its limits, motor and spring act on that motion.
type JointKind uint8

const (
	// Hinge holds the anchors together, and leaves the angle free.
	Hinge JointKind = iota
	// Distance holds the anchors Rest apart, like a rod. With limits, a motor or a spring their distance is free: a rope, a winch or a bungee.
	Distance
	// Slider holds the angle, and lets B's anchor move along Axis through A's.
	Slider
	// Weld leaves nothing free.
	Weld
	// Wheel is a Slider whose angle is free too. The limits and the spring are its suspension, and the motor turns B.
	Wheel
)

// A Joint is a row of [Space.Joints]. It ties two bodies, or one body to the ground. Its angles count from
// how the bodies lay when it was added. Rules may change its exported fields, and must then wake a body, unless the motor runs.
type Joint struct {
	Kind JointKind
	// A and B are the bodies. 0 is the ground.
	A, B sim.ID
	// AnchorA and AnchorB are points relative to those bodies: see [Body.Local]. One on the ground is a point of the world.
	AnchorA, AnchorB Vec2
	// Axis is the direction of a Slider or a Wheel, relative to A.
	Axis Vec2
	// Rest is the angle, offset or distance at which the spring is relaxed. A Distance joint that is added with 0 gets the anchors' distance.
	Rest float64

	// If Limited, the angle, offset or distance stays from Min to Max.
	Limited  bool
	Min, Max float64
	// The motor drives it at MotorSpeed, in rad/s or m/s, with a torque or force of at most MotorForce,
	// in N·m or N. With no speed it is a brake.
	MotorSpeed, MotorForce float64
	// The spring swings at a frequency of Hertz, or is absent if that is 0. A DampingRatio of 1 just stops it from overshooting.
	Hertz, DampingRatio float64

	// Collide lets the two bodies collide with each other. A body always collides with the ground.
	Collide bool

	angle    float64       // of B from A, when it was added
	impulses jointImpulses `net:"step=1e9"` // the step keeps them from those who do not predict the joint
}

// jointImpulses are what a joint applied in the last substep, which is where the solver starts from in the next.
type jointImpulses struct {
	locks                       [3]float32
	spring, motor, lower, upper float32
}

func (j *Joint) check() error {
	var c checker
	c.vector("AnchorA", j.AnchorA)
	c.vector("AnchorB", j.AnchorB)
	c.vector("Axis", j.Axis)
	c.number("Rest", j.Rest)
	c.number("Min", j.Min)
	c.number("Max", j.Max)
	c.number("MotorSpeed", j.MotorSpeed)
	c.amount("MotorForce", j.MotorForce)
	c.amount("Hertz", j.Hertz)
	c.amount("DampingRatio", j.DampingRatio)
	switch {
	case j.Kind > Wheel:
		c.fail("Kind is %d: use Hinge, Distance, Slider, Weld or Wheel", j.Kind)
	case j.A == j.B:
		c.fail("A and B are both %d: name two bodies, or one and the ground", j.A)
	case (j.Kind == Slider || j.Kind == Wheel) && j.Axis.Len() < minEdge:
		c.fail("it has no Axis: give the direction in which B slides")
	case j.Kind == Distance && j.Rest < 0:
		c.fail("Rest is %v: a distance cannot be negative", j.Rest)
	case j.Kind == Weld && j.adjustable():
		c.fail("a Weld has no limits, motor or spring: use a Hinge")
	case j.Limited && j.Min > j.Max:
		c.fail("Min is above Max: swap them")
	}
	return c.err
}

// adjustable reports whether the joint has limits, a motor or a spring.
func (j *Joint) adjustable() bool { return j.Limited || j.MotorForce > 0 || j.Hertz > 0 }

func (j *Joint) driven() bool { return j.MotorForce > 0 && j.MotorSpeed != 0 }
