package physics3d

import (
	"errors"
	"fmt"
	"math"

	"github.com/entrain/entrain/physics/internal/trig"
	"github.com/entrain/entrain/sim"
)

// Skin is the gap that a [Mover] keeps from every surface. So it rests at Skin above a floor,
// and needs a passage that is wider and higher than itself by more than twice Skin.
const Skin = 0.01

const defaultMaxSlope = 50 * math.Pi / 180

// A Mover is a character: an upright capsule that slides along walls, climbs steps and slopes,
// and stands on things that move. It is plain state, and gives a row that holds it a position.
// The rules may set any field between moves. Clear Grounded after a jump to another place.
type Mover struct {
	_ struct{}

	// Pos is the lowest point of the capsule.
	Pos Vec3 `net:"position"`
	// Vel is in units a second, relative to the ground while Grounded. On the ground,
	// X and Z are the speed over the map on any slope, and a positive Y is a jump.
	Vel Vec3
	// Radius must be positive, and Height, from the lowest point to the highest, at least twice that.
	Radius, Height float64
	// StepHeight is the highest step that it walks up, and follows down.
	StepHeight float64
	// MaxSlope is the steepest slope that it stands on, in radians below π/2. 0 means 50 degrees.
	MaxSlope float64
	// Grounded says whether it stands on something.
	Grounded bool
	// Ground is the ID of what it stands on. It is 0 in the air, and on Voxels or a Mesh.
	Ground sim.ID
}

// Capsule returns the mover's shape where it now is.
func (m *Mover) Capsule() Capsule {
	return Capsule{m.Pos.Add(up(m.Radius)), m.Pos.Add(up(m.Height - m.Radius)), m.Radius}
}

// Move advances the mover by dt seconds. Before the call, move the world's boxes to their places
// for this tick, add gravity to Vel, and set Vel from the player's input.
//
// The mover is carried by its ground, is pushed out of what it overlaps, and then moves by Vel.
// Vel loses what walls, floors and ceilings stop. It gains the ground's velocity when the mover
// leaves the ground, and loses that of the ground that it lands on. A mover at rest does not
// change by a single bit.
//
// Move returns an error, and changes nothing, if a field or dt is out of range,
// or if the world gives a result that is.
//
//go:noinline
func (m *Mover) Move(world Collider, dt float64) error {
	if err := m.check(world, dt); err != nil {
		return err
	}
	slope := m.MaxSlope
	if slope == 0 {
		slope = defaultMaxSlope
	}
	sin, cos := trig.SinCos(slope)
	k := walker{
		probe: probe{world, Capsule{up(m.Radius), up(m.Height - m.Radius), m.Radius + Skin - margin}},
		pos:   m.Pos, vel: m.Vel,
		stepHeight: m.StepHeight, minNormalY: cos - parallel, maxGrade: sin / cos,
	}

	var carried Vec3
	if m.Grounded {
		carried = k.ride(m.Ground, dt)
	}
	pushed := k.depenetrate()
	if m.Grounded && k.vel.Y <= 0 && k.snap(k.stepHeight+Skin) || !m.Grounded && pushed && k.overtaken(dt) {
		k.walk(dt)
	} else {
		k.fly(dt)
	}
	switch {
	case m.Grounded && !k.grounded:
		k.vel = k.vel.Add(carried)
	case k.grounded && !m.Grounded:
		k.vel = k.vel.Sub(k.groundVelocity(k.ground.ID, dt).flat())
	}

	if !k.pos.inRange() || !k.vel.inRange() {
		return fmt.Errorf("physics3d: the move would give Pos %v and Vel %v: check the collider for NaN and for huge velocities", k.pos, k.vel)
	}
	m.Pos, m.Vel, m.Grounded, m.Ground = k.pos, withoutNoise(k.vel), k.grounded, 0
	if k.grounded {
		m.Ground = k.ground.ID
	}
	return nil
}

func (m *Mover) check(world Collider, dt float64) error {
	within := func(x, lo float64) bool { return x >= lo && x <= maxCoordinate }
	switch {
	case world == nil:
		return errors.New("physics3d: the world is nil")
	case !within(dt, 0):
		return fmt.Errorf("physics3d: dt is %v, and must be from 0 to 1e9", dt)
	case !m.Pos.inRange():
		return fmt.Errorf("physics3d: Pos is %v, and must be within ±1e9", m.Pos)
	case !m.Vel.inRange() || !m.Vel.Mul(dt).inRange():
		return fmt.Errorf("physics3d: Vel is %v, and both it and the move must be within ±1e9", m.Vel)
	case !within(m.Radius, 0) || m.Radius == 0:
		return fmt.Errorf("physics3d: Radius is %v, and must be positive and at most 1e9", m.Radius)
	case !within(m.Height, 2*m.Radius):
		return fmt.Errorf("physics3d: Height is %v, and must be from twice the radius of %v to 1e9", m.Height, m.Radius)
	case !within(m.StepHeight, 0):
		return fmt.Errorf("physics3d: StepHeight is %v, and must be from 0 to 1e9", m.StepHeight)
	case !(m.MaxSlope >= 0 && m.MaxSlope < math.Pi/2):
		return fmt.Errorf("physics3d: MaxSlope is %v, and must be in radians, from 0 to below π/2", m.MaxSlope)
	}
	return nil
}

// withoutNoise makes zero of what rounding has left of a coordinate, and of negative zero.
func withoutNoise(v Vec3) Vec3 {
	a := v.array()
	for i, x := range a {
		if math.Abs(x) < touching {
			a[i] = 0
		}
	}
	return Vec3{a[0], a[1], a[2]}
}
