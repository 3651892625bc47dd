package physics3d_test

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"testing"

	. "github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// terrain returns a mesh of 2n² triangles of side 1 around the origin, with heights up to rough.
func terrain(t testing.TB, r random, n uint32, rough float64) *Mesh {
	var vertices []Vec3
	var indices []uint32
	for i := range (n + 1) * (n + 1) {
		x, z := i%(n+1), i/(n+1)
		vertices = append(vertices, V(float64(x)-float64(n/2), r.in(0, rough), float64(z)-float64(n/2)))
		if x < n && z < n {
			indices = append(indices, i, i+n+1, i+1, i+1, i+n+1, i+n+2)
		}
	}
	return mustMesh(t, vertices, indices)
}

// pit is a floor with some single cells on it, and walls at ±8.
type pit struct{}

func (pit) Solid(c Cell) bool {
	return c.Y < 0 || c.X < -8 || c.X >= 8 || c.Z < -8 || c.Z >= 8 || c.Y == 0 && (c.X*7+c.Z*13)%11 == 0
}

// rubble returns a scene with every kind of collider.
func rubble(t testing.TB, r random) *Scene {
	scene := &Scene{Voxels: Voxels{Grid: pit{}}, Meshes: []*Mesh{terrain(t, r, 10, 1.2)}}
	for range 12 {
		at := V(r.in(-8, 8), r.in(0, 2), r.in(-8, 8))
		scene.Boxes = append(scene.Boxes, Box{Center: at, Half: V(r.in(0.1, 2), r.in(0.1, 0.5), r.in(0.1, 2)), Rot: r.quat()})
		scene.Capsules = append(scene.Capsules, CapsuleCollider{Shape: r.shape(V(at.Z, 0, at.X))})
	}
	return scene
}

// wander changes the steering now and then, and jumps.
func wander(r random, m *Mover, steer *Vec3) {
	if r.IntN(30) == 0 {
		*steer = V(r.in(-8, 8), 0, r.in(-8, 8))
	}
	if m.Grounded && r.IntN(60) == 0 {
		m.Vel.Y = 8
	}
}

func TestWanderingStaysClearAndComesToRest(t *testing.T) {
	for seed := range uint64(40) {
		r := seeded(seed)
		scene, m := rubble(t, r), person(0, 6, 0)
		var steer Vec3
		for range 5 {
			for range 200 {
				wander(r, &m, &steer)
				before, walking := m.Pos, m.Grounded && m.Vel.Y == 0
				run(t, &m, scene, steer, 1, nil)
				if moved := m.Pos.Sub(before); walking && math.Hypot(moved.X, moved.Z) > steer.Len()*dt+Skin {
					t.Fatalf("seed %d: it leapt by %v from %v", seed, moved, before)
				}
			}
			for i := 0; i < 600 && (i < 2 || !m.Grounded); i++ {
				run(t, &m, scene, Vec3{}, 1, nil)
			}
			run(t, &m, scene, Vec3{}, 10, nil)
			if !m.Grounded {
				t.Fatalf("seed %d: it hangs at %+v", seed, m)
			}
			staysPut(t, &m, scene, Vec3{})
		}
	}
}

func TestFlatWorldKeepsZAtZero(t *testing.T) {
	r := seeded(1)
	scene := &Scene{Boxes: []Box{floor(), block(-9, 0, -5, -8, 50, 5), block(8, 0, -5, 9, 50, 5)}}
	for range 10 {
		at := V(r.in(-8, 8), r.in(0, 1), 0)
		scene.Boxes = append(scene.Boxes, Box{Center: at, Half: V(r.in(0.1, 2), 0.2, 5), Rot: AxisAngle(V(0, 0, 1), r.in(-2, 2))})
	}
	m := person(0, 5, 0)
	var steer Vec3
	for range 3000 {
		wander(r, &m, &steer)
		run(t, &m, scene, V(steer.X, 0, 0), 1, nil)
		if math.Float64bits(m.Pos.Z)|math.Float64bits(m.Vel.Z) != 0 {
			t.Fatalf("it left the plane: %+v", m)
		}
	}
}

func TestSceneIgnoresTheShooter(t *testing.T) {
	others := &Scene{Capsules: []CapsuleCollider{{Shape: Sphere(V(5, 0, 0), 1), ID: 2}}}
	scene := Scene{Capsules: []CapsuleCollider{{Shape: Sphere(V(2, 0, 0), 1), ID: 1}}, Others: []Collider{others}}
	for ignore, want := range []Hit{{ID: 1, Fraction: 0.1}, {ID: 2, Fraction: 0.4}} {
		scene.Except = sim.ID(ignore)
		hit, _ := scene.Sweep(Ray(Vec3{}), V(10, 0, 0))
		if hit.ID != want.ID || math.Abs(hit.Fraction-want.Fraction) > 1e-9 {
			t.Errorf("ignoring %d, it hit %+v", ignore, hit)
		}
	}
	scene.Reset()
	if hit, ok := scene.Sweep(Ray(Vec3{}), V(10, 0, 0)); ok {
		t.Errorf("after Reset it hit %+v", hit)
	}
}

func TestPortableWalk(t *testing.T) {
	r, hash := seeded(1), fnv.New64a()
	scene, m := rubble(t, r), person(0, 6, 0)
	scene.Boxes = append(scene.Boxes, Box{Center: V(0, 2, 0), Half: V(3, 0.1, 3), ID: 1})
	deck := &scene.Boxes[len(scene.Boxes)-1]
	var steer Vec3
	for range 4000 {
		deck.MoveTo(deck.Center.Add(r.vec(0.01)), deck.Rot.Lerp(deck.Rot.Mul(YawPitch(0.1, 0)), 0.3), dt)
		wander(r, &m, &steer)
		m.Vel = V(steer.X, m.Vel.Y-gravity*dt, steer.Z)
		if err := m.Move(scene, dt); err != nil {
			t.Fatal(err)
		}
		swept, _ := scene.Sweep(r.shape(m.Capsule().B), r.quat().Inverse().Rotate(V(0, 0, 12)))
		overlap, _ := scene.Overlap(r.shape(r.vec(5)))
		if err := binary.Write(hash, binary.LittleEndian, struct {
			Mover
			Swept, Overlap Hit
		}{m, swept, overlap}); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := hash.Sum64(), uint64(0x9b5f63c268333468); got != want {
		t.Errorf("the hash is %#x, want %#x", got, want)
	}
}

func TestNothingAllocates(t *testing.T) {
	r := seeded(1)
	scene, m := rubble(t, r), person(0, 6, 0)
	var steer Vec3
	if n := testing.AllocsPerRun(1, func() {
		for range 500 {
			wander(r, &m, &steer)
			m.Vel = V(steer.X, m.Vel.Y-gravity*dt, steer.Z)
			_ = m.Move(scene, dt)
			scene.Sweep(r.shape(m.Pos), r.vec(10))
			scene.Overlap(r.shape(r.vec(5)))
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func benchmarkWorlds(b *testing.B, bench func(*testing.B, Collider)) {
	b.Run("voxels", func(b *testing.B) { bench(b, &Voxels{Grid: pit{}}) })
	b.Run("mesh", func(b *testing.B) { bench(b, terrain(b, seeded(1), 256, 0.5)) })
	b.Run("rubble", func(b *testing.B) { bench(b, rubble(b, seeded(1))) })
}

func BenchmarkMove(b *testing.B) {
	benchmarkWorlds(b, func(b *testing.B, world Collider) {
		r, m := seeded(1), person(0, 6, 0)
		var steer Vec3
		for b.Loop() {
			wander(r, &m, &steer)
			m.Vel = V(steer.X, m.Vel.Y-gravity*dt, steer.Z)
			if m.Move(world, dt) != nil || m.Pos.Y < -1 {
				m = person(0, 6, 0)
			}
		}
	})
}

func benchmarkSweep(b *testing.B, radius, length float64) {
	benchmarkWorlds(b, func(b *testing.B, world Collider) {
		r := seeded(1)
		for b.Loop() {
			world.Sweep(Sphere(V(r.in(-7, 7), 1.5, r.in(-7, 7)), radius), V(r.in(-1, 1), r.in(-0.3, 0), r.in(-1, 1)).Unit().Mul(length))
		}
	})
}

func BenchmarkShot(b *testing.B) { benchmarkSweep(b, 0, 100) }

func BenchmarkGrenade(b *testing.B) { benchmarkSweep(b, 0.1, 0.5) }

func BenchmarkNewMesh(b *testing.B) {
	for b.Loop() {
		terrain(b, seeded(1), 256, 0.5)
	}
}
