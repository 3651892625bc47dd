package physics

import (
	"errors"
	"fmt"
	"math"

	"github.com/entrain/entrain/physics/physics3d"
)

// A character takes part in the solver as a body without friction, so that it pushes and weighs on others.
// Where the solver puts it is then discarded: physics3d's mover walks it through the result, in the plane Z = 0.

// floorSlope is the least Y of the normal of a contact that bears a character.
const floorSlope = 0.5

var errCharacterShape = errors.New("a Character needs exactly one solid shape, a circle or an upright capsule")

func (s *Shape) upright() bool {
	return s.Count == 1 || s.Count == 2 && !s.OneSided && s.Points[0].X == s.Points[1].X
}

func checkCharacterShapes(shapes []Shape) error {
	solid, upright := 0, true
	for i := range shapes {
		if s := &shapes[i]; !s.Sensor {
			solid, upright = solid+1, upright && s.upright()
		}
	}
	if solid != 1 || !upright {
		return errCharacterShape
	}
	return nil
}

func (b *Body) checkCharacter(c *checker) {
	c.amount("StepHeight", b.StepHeight)
	if !(b.MaxSlope >= 0 && b.MaxSlope < math.Pi/2) {
		c.fail("MaxSlope is %v: use radians, from 0 to below π/2", b.MaxSlope)
	}
	if b.Angle != 0 {
		c.fail("Angle is %v: a Character stays upright, at 0", b.Angle)
	}
}

// skin returns the gap that the body keeps from others.
func (b *body) skin() float64 {
	if b.row.Kind == Character {
		return physics3d.Skin
	}
	return 0
}

// carrierVel returns the velocity of what a character stands on.
func (st *stepper) carrierVel(b *body) Vec2 {
	if carrier := st.body(b.row.Ground); b.row.Grounded && carrier != nil && carrier.awake {
		return carrier.velAt(b.center)
	}
	return Vec2{}
}

// meetCharacter notes what a dynamic body, with the normal from it to b, is to b if that is a character.
func (st *stepper) meetCharacter(b, other *body, normal Vec2, p *pair) {
	switch row := b.row; {
	case row.Kind != Character || !other.dynamic || !p.strikes():
	case normal.Y < floorSlope:
		b.shoved = true
	case row.Grounded && row.Ground == other.id && row.Vel.Y <= 0:
		// It walks along the slope, and not into it.
		b.vel.Y = st.carrierVel(b).Y - row.Vel.X*normal.X/normal.Y
	}
}

// moveCharacters walks the characters, oldest first, among the other bodies where the step has left them.
func (st *stepper) moveCharacters() {
	loaded := false
	for _, c := range st.attached {
		b := c.body
		if b == nil || !b.awake || b.row.Kind != Character || c.shape.Sensor || b.walked {
			continue
		}
		if !loaded {
			st.placeAll()
		}
		loaded, b.walked = true, true
		if err := st.walk(c); err != nil {
			st.fault(fmt.Errorf("physics: body %d is not moved: %w", b.id, err))
		}
		c.place(b.row.Pos, 0)
	}
}

func (st *stepper) walk(c *collider) error {
	if !c.shape.upright() {
		return errCharacterShape
	}
	b, row := c.body, c.body.row
	vel := row.Vel.Limit(maxSpeed).Add(b.gravity.Mul(st.dt)).Mul(1 / (1 + float64(st.dt*row.Damping)))
	// A shove decides how far it gets in this tick, and how fast it is afterwards.
	after := vel
	if b.shoved {
		carrier := st.carrierVel(b)
		mean, last := b.moved.Mul(float64(st.rate)).Sub(carrier), b.vel.Sub(carrier)
		if row.Grounded {
			mean.Y, last.Y = vel.Y, vel.Y
		}
		vel, after = mean, last
	}
	foot := Vec2{c.world.points[0].X, c.tight.lo.Y}
	radius := c.shape.Radius
	m := physics3d.Mover{
		Pos: spatial(foot), Vel: spatial(vel), Radius: radius, Height: c.local.points[0].Dist(c.local.after(0)) + float64(2*radius),
		StepHeight: row.StepHeight, MaxSlope: row.MaxSlope, Grounded: row.Grounded, Ground: row.Ground,
	}
	st.terrain = terrain{st, c}
	if err := m.Move(&st.terrain, st.dt); err != nil {
		return err
	}
	if m.Vel.X == vel.X {
		m.Vel.X = after.X + 0
	}
	if m.Vel.Y == vel.Y {
		m.Vel.Y = after.Y + 0
	}
	b.motion = motion{vel: planar(m.Vel), moved: planar(m.Pos).Sub(foot)}
	row.Pos, row.Vel, row.Spin, row.Grounded, row.Ground = row.Pos.Add(b.moved), b.vel, 0, m.Grounded, m.Ground
	return nil
}
