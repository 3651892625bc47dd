package physics

import (
	"math"

	"github.com/entrain/entrain/sim"
)

// A Kind says what moves a body.
type Kind uint8

const (
	// Dynamic bodies are moved by gravity, contacts and joints.
	Dynamic Kind = iota
	// Static bodies stay where they are put.
	Static
	// Kinematic bodies move at the velocity that the rules give them, and nothing stops them.
	Kinematic
	// Character bodies are upright capsules that walk. They slide along walls, climb steps and slopes, move with
	// what they stand on, and push dynamic bodies with their mass. They have no friction or bounce, and do not turn.
	Character
)

// A Body is a row of [Space.Bodies]. Rules may change its exported fields. A change to Vel or Spin wakes it;
// after any other that should move it, clear Asleep.
type Body struct {
	Kind Kind
	// Pos is the origin of the body's shapes.
	Pos Vec2 `net:"position,step=0.001"`
	// Angle is counterclockwise. It is not wrapped, so it counts whole turns.
	Angle float64 `net:"step=0.001"`
	// Vel is the velocity of [Body.Center], up to 1,000 m/s. A character's is relative to what it stands on.
	Vel Vec2 `net:"step=0.02"`
	// Spin is the angular velocity, up to an eighth of a turn in each substep.
	Spin float64 `net:"step=0.02"`

	// Mass is in kilograms. If it is 0 when shapes are added, it is computed from their densities.
	Mass float64 `net:"snap"`
	// Damping and SpinDamping slow the body by that share of its speed in each second.
	Damping, SpinDamping float64 `net:"snap"`
	// FixedAngle keeps contacts and joints from turning the body. Gravity does not act on one that is Weightless.
	FixedAngle, Weightless bool

	// Asleep bodies cost almost no time, and no bytes. A body falls asleep once it, and all that it is in
	// touch with, has been at rest for half a second, unless one of them has NeverSleep.
	Asleep, NeverSleep bool

	// StepHeight is the highest step that a character walks up. MaxSlope is the steepest ground that it stands on,
	// in radians below π/2; 0 means 50°.
	StepHeight, MaxSlope float64 `net:"snap"`
	// Grounded says that a character stands on something. Ground is that body, if it is one that can move.
	Grounded bool
	Ground   sim.ID `net:"rides=Bodies"`

	// Tag is for the game's own use.
	Tag int32

	// Saves hold these by name, like all unexported fields of this package's rows.
	center   Vec2    `net:"snap"`      // of mass, relative to the body
	gyration float64 `net:"snap"`      // the moment of inertia over the mass
	reach    float64 `net:"snap"`      // of the shapes, from Pos
	still    uint16  `net:"step=1000"` // ticks at rest. The step keeps it from those who do not predict the body.
}

// World returns where a point of the body is.
func (b *Body) World(local Vec2) Vec2 { return b.Pos.Add(local.Rotate(b.Angle)) }

// Local undoes World.
func (b *Body) Local(world Vec2) Vec2 { return world.Sub(b.Pos).Rotate(-b.Angle) }

// Center returns the point that the body turns about: the center of mass of a dynamic body, and Pos of any other.
func (b *Body) Center() Vec2 {
	if b.pivot() == (Vec2{}) {
		return b.Pos
	}
	return b.World(b.center)
}

// pivot is Center relative to the body.
func (b *Body) pivot() Vec2 {
	if b.Kind != Dynamic {
		return Vec2{}
	}
	return b.center
}

// VelAt returns the velocity of the body at a point of the world.
func (b *Body) VelAt(point Vec2) Vec2 { return b.Vel.Add(point.Sub(b.Center()).Perp().Mul(b.Spin)) }

// Push applies an impulse, in newton seconds, at a point of the world. For a force, push in every tick
// by the force over the tick rate. It does nothing to a static or kinematic body.
func (b *Body) Push(impulse, point Vec2) {
	inverseMass, inverseInertia := b.inverses()
	b.Vel = b.Vel.Add(impulse.Mul(inverseMass))
	b.Spin += float64(point.Sub(b.Center()).Cross(impulse) * inverseInertia)
}

// Carry is the hook with which a view keeps a character on the body that it stands on.
func (b *Body) Carry(from, to *Body) {
	if from.Pos != to.Pos || from.Angle != to.Angle {
		b.Pos = to.World(from.Local(b.Pos))
	}
}

// yields reports whether the body gives way to a push.
func (b *Body) yields() bool { return b.Kind == Dynamic || b.Kind == Character }

func (b *Body) inverses() (mass, inertia float64) {
	switch {
	case !b.yields() || b.Mass <= 0:
		return 0, 0
	case b.FixedAngle || b.Kind == Character || b.gyration < minEdge*minEdge:
		return 1 / b.Mass, 0
	}
	return 1 / b.Mass, 1 / (b.Mass * b.gyration)
}

// minMass keeps the inverse of a mass in range.
const minMass = 1 / maxMagnitude

// plausible is a quick test that most valid bodies pass, and no others.
func (b *Body) plausible() bool {
	sum := math.Abs(b.Pos.X) + math.Abs(b.Pos.Y) + math.Abs(b.Angle) + math.Abs(b.Vel.X) + math.Abs(b.Vel.Y) + math.Abs(b.Spin)
	return sum+b.Mass+b.Damping+b.SpinDamping <= maxMagnitude && b.Mass >= minMass && b.Damping >= 0 && b.SpinDamping >= 0 && b.Kind < Character
}

func (b *Body) check() error {
	var c checker
	c.vector("Pos", b.Pos)
	c.number("Angle", b.Angle)
	c.vector("Vel", b.Vel)
	c.number("Spin", b.Spin)
	c.amount("Mass", b.Mass)
	c.amount("Damping", b.Damping)
	c.amount("SpinDamping", b.SpinDamping)
	switch {
	case b.Kind > Character:
		c.fail("Kind is %d: use Dynamic, Static, Kinematic or Character", b.Kind)
	case b.yields() && b.Mass < minMass:
		c.fail("it has no mass: give Space.Add a solid shape with a Density, or set Mass")
	case b.Kind == Character:
		b.checkCharacter(&c)
	}
	return c.err
}
