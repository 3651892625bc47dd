package physics3d_test

import (
	"math"
	"strings"
	"testing"

	. "github.com/entrain/entrain/physics/physics3d"
)

const (
	dt      = 1.0 / 60
	gravity = 20.0
	degree  = math.Pi / 180
)

func person(x, y, z float64) Mover {
	return Mover{Pos: V(x, y, z), Radius: 0.4, Height: 1.8, StepHeight: 0.3}
}

// run steers m for some ticks as a game does, and calls each after every one.
func run(t *testing.T, m *Mover, world Collider, steer Vec3, ticks int, each func()) {
	t.Helper()
	for range ticks {
		m.Vel = V(steer.X, m.Vel.Y-gravity*dt, steer.Z)
		if err := m.Move(world, dt); err != nil {
			t.Fatal(err)
		}
		if hit, ok := world.Overlap(m.Capsule()); ok {
			t.Fatalf("at %v it is %v deep in the world", m.Pos, hit.Depth)
		}
		if each != nil {
			each()
		}
	}
}

func staysGrounded(t *testing.T, m *Mover) func() {
	return func() {
		t.Helper()
		if !m.Grounded {
			t.Fatalf("it left the ground at %v", m.Pos)
		}
	}
}

// staysPut fails unless m keeps every bit while it is steered so.
func staysPut(t *testing.T, m *Mover, world Collider, steer Vec3) {
	t.Helper()
	before := bits(*m)
	run(t, m, world, steer, 30, func() {
		t.Helper()
		if bits(*m) != before {
			t.Fatalf("at rest it changed from %v to %v", before, bits(*m))
		}
	})
}

func TestLandsAndRests(t *testing.T) {
	inEveryForm(t, []Box{floor()}, func(t *testing.T, world Collider) {
		m := person(0.3, 3, 0.7)
		run(t, &m, world, Vec3{}, 60, nil)
		wantVec(t, "Pos", m.Pos, V(0.3, Skin, 0.7), 1e-9)
		if !m.Grounded || m.Vel != (Vec3{}) {
			t.Fatalf("it has not landed: %+v", m)
		}
		staysPut(t, &m, world, Vec3{})
	})
}

func TestCrossesSeamsAtFullSpeed(t *testing.T) {
	inEveryForm(t, []Box{block(-20, -1, -20, 0, 0, 20), block(0, -1, -20, 20, 0, 20), block(-20, 0, 1, 0, 3, 2), block(0, 0, 1, 20, 3, 2)},
		func(t *testing.T, world Collider) {
			m := person(-5, 0, 0.59)
			run(t, &m, world, V(5, 0, 3), 120, staysGrounded(t, &m))
			wantVec(t, "Pos", m.Pos, V(5, Skin, 0.6-Skin), 1e-6)
			wantVec(t, "Vel", m.Vel, V(5, 0, 0), 1e-9)
		})
}

func TestStopsInCorners(t *testing.T) {
	for _, angle := range []float64{20, 90, 140} {
		// Two thin walls meet at the origin, and open toward -X.
		boxes := []Box{floor()}
		for _, side := range []float64{-1, 1} {
			rot := AxisAngle(V(0, 1, 0), side*angle*degree/2)
			boxes = append(boxes, Box{Center: rot.Rotate(V(0, 0, side*0.1)), Half: V(15, 3, 0.1), Rot: rot})
		}
		inEveryForm(t, boxes, func(t *testing.T, world Collider) {
			m := person(-8, 0, 0.5)
			run(t, &m, world, V(6, 0, 0), 400, staysGrounded(t, &m))
			wantVec(t, "Pos", m.Pos, V(-(0.4+Skin)/math.Sin(angle*degree/2), Skin, 0), 1e-3)
			staysPut(t, &m, world, V(6, 0, 0))
		})
	}
}

func TestClimbsStepsUpToStepHeight(t *testing.T) {
	for _, c := range []struct{ rise, limit float64 }{{0.25, 0.3}, {0.3, 0.3}, {0.33, 0.3}, {0.5, 0.3}, {1, 1}, {1.25, 1}, {0.25, 0}} {
		inEveryForm(t, []Box{floor(), block(1, 0, -20, 20, c.rise, 20)}, func(t *testing.T, world Collider) {
			for _, steer := range []Vec3{V(0.3, 0, 0), V(5, 0, 0), V(1, 0, 4), V(30, 0, 0)} {
				m := person(0, 0, 0)
				m.StepHeight = c.limit
				ticks := int(math.Round(2 / steer.X / dt))
				run(t, &m, world, steer, ticks, staysGrounded(t, &m))
				if c.rise <= c.limit {
					wantVec(t, "Pos on the step", m.Pos, V(2, c.rise+Skin, steer.Z*dt*float64(ticks)), 1e-3)
				} else if m.Pos.X > 0.7 || m.Pos.Y > 2*Skin {
					t.Errorf("%+v at %v: it climbed to %v", c, steer, m.Pos)
				}
			}
		})
	}
}

func TestFollowsStairsBothWays(t *testing.T) {
	boxes := []Box{floor()}
	for i := range 8 {
		boxes = append(boxes, block(1+float64(i)/4, 0, -3, 10, float64(i+1)/4, 3))
	}
	inEveryForm(t, boxes, func(t *testing.T, world Collider) {
		for _, speed := range []float64{1, 4, 10} {
			m := person(0, 0, 0)
			ticks := int(math.Round(2 / speed / dt))
			run(t, &m, world, V(speed, 0, 0), ticks, staysGrounded(t, &m))
			run(t, &m, world, Vec3{}, 1, nil)
			staysPut(t, &m, world, Vec3{})
			run(t, &m, world, V(speed, 0, 0), ticks, staysGrounded(t, &m))
			wantVec(t, "Pos at the top", m.Pos, V(4, 2+Skin, 0), 1e-3)
			run(t, &m, world, V(-speed, 0, 0), 2*ticks, staysGrounded(t, &m))
			wantVec(t, "Pos at the foot", m.Pos, V(0, Skin, 0), 1e-3)
		}
	})
}

func TestFallsOffALedge(t *testing.T) {
	inEveryForm(t, []Box{floor(), block(-5, 0, -5, 0, 2, 5)}, func(t *testing.T, world Collider) {
		m := person(-1, 2, 0)
		var air int
		run(t, &m, world, V(2.5, 0, 0), 120, func() {
			if !m.Grounded {
				air++
			} else if air == 0 && m.Pos.Y < 2-0.4*(1-math.Cos(50*degree)) {
				t.Fatalf("it clings to the edge at %v", m.Pos)
			}
		})
		wantVec(t, "Pos", m.Pos, V(4, Skin, 0), 1e-3)
		wantNear(t, "time in the air", float64(air)*dt, math.Sqrt(2*2/gravity), 3*dt)
	})
}

func TestCeilings(t *testing.T) {
	inEveryForm(t, []Box{floor(), block(-5, 2, -5, 5, 3, 5), block(2, 0, -5, 5, 0.25, 5)}, func(t *testing.T, world Collider) {
		m := person(0, 0, 0)
		m.Vel.Y = 10
		run(t, &m, world, V(1, 0, 0), 2, nil)
		wantVec(t, "Pos", m.Pos, V(2*dt, 0.2-Skin, 0), 1e-6)
		wantVec(t, "Vel", m.Vel, V(1, 0, 0), 0)
		run(t, &m, world, V(3, 0, 0), 120, nil)
		if m.Pos.X > 2 {
			t.Errorf("it is at %v, on a step that has no room above it", m.Pos)
		}
	})
}

func TestFastMoverDoesNotTunnel(t *testing.T) {
	inEveryForm(t, []Box{floor(), block(5, 0, -5, 5.25, 5, 5)}, func(t *testing.T, world Collider) {
		m := person(0, 3, 0)
		m.Vel.Y = -3000
		run(t, &m, world, V(2000, 0, 0), 1, nil)
		wantVec(t, "Pos", m.Pos, V(4.6-Skin, Skin, 0), 1e-3)
	})
}

func TestIsPushedOut(t *testing.T) {
	inEveryForm(t, []Box{floor(), block(1, 0, -5, 3, 5, 5)}, func(t *testing.T, world Collider) {
		m := person(0.9, -0.2, 0.1)
		run(t, &m, world, Vec3{}, 1, nil)
		wantVec(t, "Pos", m.Pos, V(0.6-Skin, Skin, 0.1), 1e-6)
	})
	t.Run("buried", func(t *testing.T) {
		m := person(0.5, -3.3, 0.5)
		run(t, &m, &Voxels{Grid: gridFunc(func(c Cell) bool { return c.Y < 0 })}, Vec3{}, 1, nil)
		wantVec(t, "Pos", m.Pos, V(0.5, Skin, 0.5), 1e-6)
	})
	t.Run("in another player", func(t *testing.T) {
		m := person(0, Skin, 0)
		run(t, &m, &Scene{Boxes: []Box{floor()}, Capsules: []CapsuleCollider{{Shape: m.Capsule()}}}, Vec3{}, 1, nil)
		wantVec(t, "Pos", m.Pos, V(0.8+Skin, Skin, 0), 1e-6)
	})
}

func TestBadMoverIsAnError(t *testing.T) {
	ground := floor()
	ground.ID, ground.Vel.X = 7, math.NaN()
	for cause, spoil := range map[string]func(*Mover){
		"Pos is":        func(m *Mover) { m.Pos.Y = math.NaN() },
		"Vel is":        func(m *Mover) { m.Vel.Z = math.Inf(1) },
		"Radius is 0":   func(m *Mover) { m.Radius = 0 },
		"Radius is NaN": func(m *Mover) { m.Radius = math.NaN() },
		"Height is 0.7": func(m *Mover) { m.Height = 0.7 },
		"StepHeight":    func(m *Mover) { m.StepHeight = -1 },
		"radians":       func(m *Mover) { m.MaxSlope = 45 },
		"collider":      func(m *Mover) { m.Grounded, m.Ground = true, 7 },
	} {
		m := person(0, 0, 0)
		spoil(&m)
		before := bits(m)
		if err := m.Move(&ground, dt); err == nil || !strings.Contains(err.Error(), cause) || bits(m) != before {
			t.Errorf("%s: got %v and %+v", cause, err, m)
		}
	}
	m := person(0, 0, 0)
	if m.Move(nil, dt) == nil || m.Move(&ground, -1) == nil || m.Move(&ground, math.NaN()) == nil {
		t.Error("a nil world or a bad dt was accepted")
	}
}

func TestRestsInAPassageThatIsTooTight(t *testing.T) {
	inEveryForm(t, []Box{floor(), block(-5, 1.75, -5, 5, 3, 5)}, func(t *testing.T, world Collider) {
		m := person(0.1, 0, 0.1)
		m.Height = 1.75 - Skin
		for range 3 {
			if err := m.Move(world, dt); err != nil {
				t.Fatal(err)
			}
		}
		before := m
		if err := m.Move(world, dt); err != nil || bits(m) != bits(before) || m.Pos.Dist(V(0.1, 0, 0.1)) > 2*Skin {
			t.Errorf("it went from %+v to %+v, %v", before, m, err)
		}
	})
}

func TestSlidesInATurnedRoomFarFromTheOrigin(t *testing.T) {
	// In a level that is not along the axes, no normal is exact.
	turn := YawPitch(0.7, 0)
	boxes := []Box{floor(), block(1, 0, -20, 2, 3, 0), block(1, 0, 0, 2, 3, 20)}
	for i := range boxes {
		boxes[i].MoveTo(turn.Rotate(boxes[i].Center).Add(V(5000, 0, 5000)), turn, 0)
	}
	inEveryForm(t, boxes, func(t *testing.T, world Collider) {
		place := func(v Vec3) Vec3 { return turn.Rotate(v).Add(V(5000, 0, 5000)) }
		m := person(0, 0, 0)
		m.Pos = place(V(0, 0, -5))
		run(t, &m, world, turn.Rotate(V(3, 0, 5)), 120, staysGrounded(t, &m))
		wantVec(t, "Pos", m.Pos, place(V(0.6-Skin, Skin, 5)), 1e-6)
		run(t, &m, world, turn.Rotate(V(3, 0, 0)), 1, nil)
		staysPut(t, &m, world, turn.Rotate(V(3, 0, 0)))
	})
}
