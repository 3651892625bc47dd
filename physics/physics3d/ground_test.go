package physics3d_test

import (
	"math"
	"testing"

	. "github.com/entrain/entrain/physics/physics3d"
)

// onDeck returns a scene whose first box is a thin deck, and a mover that stands on it.
func onDeck(t *testing.T, others ...Box) (*Scene, *Box, Mover) {
	scene := &Scene{Boxes: append([]Box{{Half: V(3, 0.05, 3), ID: 7}}, others...)}
	m := person(2, 0.05, 0)
	run(t, &m, scene, Vec3{}, 1, nil)
	return scene, &scene.Boxes[0], m
}

func TestKeepsItsSpotOnAVehicle(t *testing.T) {
	wall := Box{Half: V(0.05, 2, 3), ID: 7}
	wall.Center.X = 2.45 + Skin
	scene, deck, m := onDeck(t, wall)
	spot := m.Pos
	for tick := range 600 {
		s := float64(tick+1) * dt
		center, rot := V(25*math.Sin(s), 6*math.Sin(3*s), 10*s), YawPitch(3*math.Sin(s), 0)
		deck.MoveTo(center, rot, dt)
		scene.Boxes[1].MoveTo(center.Add(rot.Rotate(wall.Center)), rot, dt)
		run(t, &m, scene, Vec3{}, 1, staysGrounded(t, &m))
		wantVec(t, "Pos", m.Pos, center.Add(rot.Rotate(spot)), 1e-5)
		if m.Ground != 7 || m.Vel != (Vec3{}) {
			t.Fatalf("it does not stand still on the deck: %+v", m)
		}
	}
}

func TestIsNotLeftBehindItsOwnWall(t *testing.T) {
	scene, deck, m := onDeck(t, Box{Center: V(2.5, 0, 0), Half: V(0.05, 2, 3), ID: 7})
	for range 10 {
		for i := range scene.Boxes {
			scene.Boxes[i].MoveTo(scene.Boxes[i].Center.Add(V(-1.2, 0, 0)), Quat{}, dt)
		}
		run(t, &m, scene, Vec3{}, 1, nil)
	}
	wantVec(t, "its spot on the deck", m.Pos.Sub(deck.Center), V(2, 0.05+Skin, 0), 1e-9)
}

func TestJumpKeepsTheGroundsVelocity(t *testing.T) {
	for _, vel := range []Vec3{V(8, 0, -3), V(0, 7, 0), V(2, -7, 0)} {
		scene, deck, m := onDeck(t)
		spot, air := m.Pos, 0
		m.Vel.Y = 5
		for range 60 {
			deck.MoveTo(deck.Center.Add(vel.Mul(dt)), Quat{}, dt)
			m.Vel.Y -= gravity * dt
			if err := m.Move(scene, dt); err != nil {
				t.Fatal(err)
			}
			if !m.Grounded {
				air++
			}
		}
		wantNear(t, "time in the air", float64(air)*dt, 2*5/gravity, 2.5*dt)
		wantVec(t, "its spot on the deck", m.Pos.Sub(deck.Center), spot, 1e-6)
		wantVec(t, "Vel", m.Vel, Vec3{}, 1e-9)
	}
}

func TestWallSweepsItOffADeck(t *testing.T) {
	scene, deck, m := onDeck(t, block(4, 0.5, -5, 4.1, 3, 5), block(-20, -3, -20, 20, -2, 20))
	for range 180 {
		deck.MoveTo(deck.Center.Add(V(6*dt, 0, 0)), Quat{}, dt)
		run(t, &m, scene, Vec3{}, 1, nil)
	}
	wantVec(t, "Pos", m.Pos, V(3.6-Skin, -2+Skin, 0), 0.05)
}

func TestLiftPicksItUpAndSetsItDown(t *testing.T) {
	scene := &Scene{Boxes: []Box{floor(), {Center: V(0, -1, 0), Half: V(1, 0.1, 1), ID: 7}}}
	lift, m := &scene.Boxes[1], person(0, 0, 0)
	for tick := range 240 {
		lift.MoveTo(V(0, 1-2*math.Cos(float64(tick)*dt*math.Pi/2), 0), Quat{}, dt)
		run(t, &m, scene, Vec3{}, 1, staysGrounded(t, &m))
		wantVec(t, "Pos", m.Pos, V(0, max(lift.Center.Y+0.1, 0)+Skin, 0), 1e-3)
	}
}

func TestCrushedMoverOverlaps(t *testing.T) {
	scene, deck, m := onDeck(t, block(-5, 2, -5, 5, 3, 5))
	for range 20 {
		deck.MoveTo(deck.Center.Add(V(0, dt, 0)), Quat{}, dt)
		if err := m.Move(scene, dt); err != nil {
			t.Fatal(err)
		}
	}
	hit, _ := scene.Overlap(m.Capsule())
	wantNear(t, "Depth", hit.Depth, 20*dt+0.05+1.8-2, 2*Skin)
}
