package physics3d_test

import (
	"math"
	"testing"

	. "github.com/entrain/entrain/physics/physics3d"
)

// ramp rises toward +X from the origin.
func ramp(angle float64) Box {
	rot := AxisAngle(V(0, 0, 1), angle)
	return Box{Center: rot.Rotate(V(0, -1, 0)), Half: V(20, 1, 20), Rot: rot}
}

func TestWalksAndStandsOnSlopes(t *testing.T) {
	for _, angle := range []float64{10 * degree, 35 * degree, 50 * degree} {
		inEveryForm(t, []Box{floor(), ramp(angle)}, func(t *testing.T, world Collider) {
			m := person(-1, 0, 0)
			m.StepHeight = 0
			run(t, &m, world, V(6, 0, 1), 60, staysGrounded(t, &m))
			wantVec(t, "Pos", m.Pos, V(5, 5*math.Tan(angle)+(0.4+Skin)/math.Cos(angle)-0.4, 1), 1e-3)
			run(t, &m, world, Vec3{}, 1, nil)
			staysPut(t, &m, world, Vec3{})
			run(t, &m, world, V(-12, 0, 0), 30, staysGrounded(t, &m))
			wantVec(t, "Pos", m.Pos, V(-1, Skin, 1), 1e-3)
		})
	}
}

func TestSteepSlopesCannotBeClimbed(t *testing.T) {
	for _, angle := range []float64{51 * degree, 70 * degree, 88 * degree} {
		inEveryForm(t, []Box{floor(), ramp(angle)}, func(t *testing.T, world Collider) {
			m := person(-1, 0, 0)
			foot := -(0.4 + Skin) * math.Tan(angle/2)
			run(t, &m, world, V(6, 0, 2), 60, staysGrounded(t, &m))
			wantVec(t, "Pos", m.Pos, V(foot, Skin, 2), 1e-3)

			m.Vel.Y = 6
			run(t, &m, world, V(6, 0, 0), 240, func() {
				if m.Pos.Y > 6*6/(2*gravity) {
					t.Fatalf("a jump took it to %v", m.Pos)
				}
			})
			wantVec(t, "Pos after a jump", m.Pos, V(foot, Skin, 2), 1e-3)
		})
	}
}

func TestStandsInACrevice(t *testing.T) {
	for _, angle := range []float64{65 * degree, 80 * degree, 86 * degree} {
		inEveryForm(t, []Box{ramp(angle), ramp(-angle)}, func(t *testing.T, world Collider) {
			m := person(0.02, 1/math.Cos(angle), 0)
			run(t, &m, world, Vec3{}, 240, nil)
			wantVec(t, "Pos", m.Pos, V(0, (0.4+Skin)/math.Cos(angle)-0.4, 0), Skin)
			run(t, &m, world, V(0, 0, 2), 30, staysGrounded(t, &m))
			run(t, &m, world, Vec3{}, 1, nil)
			staysPut(t, &m, world, Vec3{})
		})
	}
}

func TestWalksAlongAGentleGully(t *testing.T) {
	tilt := AxisAngle(V(1, 0, 0), -20*degree)
	sides := []Box{ramp(65 * degree), ramp(-65 * degree)}
	for i := range sides {
		sides[i].MoveTo(tilt.Rotate(sides[i].Center), tilt.Mul(sides[i].Rot), 0)
	}
	inEveryForm(t, sides, func(t *testing.T, world Collider) {
		m := person(0, 2, 0)
		run(t, &m, world, Vec3{}, 60, nil)
		staysPut(t, &m, world, Vec3{})
		start := m.Pos
		run(t, &m, world, V(1, 0, 3), 60, staysGrounded(t, &m))
		wantVec(t, "the way", m.Pos.Sub(start), V(0, 3*math.Tan(20*degree), 3), 1e-3)
	})
}

func TestSteepGullyCannotBeClimbed(t *testing.T) {
	left, right := ramp(70*degree), ramp(70*degree)
	left.MoveTo(YawPitch(0.7, 0).Rotate(left.Center), YawPitch(0.7, 0).Mul(left.Rot), 0)
	right.MoveTo(YawPitch(-0.7, 0).Rotate(right.Center), YawPitch(-0.7, 0).Mul(right.Rot), 0)
	inEveryForm(t, []Box{floor(), left, right}, func(t *testing.T, world Collider) {
		m := person(-1, 1, 0.1)
		run(t, &m, world, V(20, 0, 0), 300, nil)
		wantNear(t, "the height", m.Pos.Y, Skin, 1e-3)
	})
}
