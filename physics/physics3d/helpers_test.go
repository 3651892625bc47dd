package physics3d_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	. "github.com/entrain/entrain/physics/physics3d"
)

func V(x, y, z float64) Vec3 { return Vec3{X: x, Y: y, Z: z} }

// bits prints a value so that two texts are equal only if all bits are.
func bits(v any) string { return fmt.Sprintf("%+v", v) }

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func wantVec(t *testing.T, what string, got, want Vec3, tolerance float64) {
	t.Helper()
	if !(got.Dist(want) <= tolerance) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// random gives the same values on every processor.
type random struct{ *rand.Rand }

func seeded(seed uint64) random { return random{rand.New(rand.NewPCG(seed, 0))} }

func (r random) in(lo, hi float64) float64 { return lo + float64(r.Float64()*(hi-lo)) }

func (r random) vec(size float64) Vec3 {
	return V(r.in(-size, size), r.in(-size, size), r.in(-size, size))
}

func (r random) quat() Quat { return AxisAngle(r.vec(1), r.in(-4, 4)) }

// shape returns a ray, a sphere, an upright capsule or any capsule.
func (r random) shape(at Vec3) Capsule {
	switch r.IntN(4) {
	case 0:
		return Ray(at)
	case 1:
		return Sphere(at, r.in(0.05, 0.6))
	case 2:
		return Capsule{A: at, B: at.Add(V(0, 1, 0)), Radius: r.in(0.05, 0.6)}
	}
	return Capsule{A: at, B: at.Add(r.vec(1)), Radius: r.in(0.05, 0.6)}
}

type gridFunc func(Cell) bool

func (f gridFunc) Solid(c Cell) bool { return f(c) }

func block(x0, y0, z0, x1, y1, z1 float64) Box {
	return Box{Center: V(x0+x1, y0+y1, z0+z1).Mul(0.5), Half: V(x1-x0, y1-y0, z1-z0).Mul(0.5)}
}

func floor() Box { return block(-20, -1, -20, 20, 0, 20) }

func mustMesh(t testing.TB, vertices []Vec3, indices []uint32) *Mesh {
	t.Helper()
	mesh, err := NewMesh(vertices, indices)
	if err != nil {
		t.Fatal(err)
	}
	return mesh
}

func meshOf(t testing.TB, boxes []Box) *Mesh {
	var vertices []Vec3
	var indices []uint32
	for _, b := range boxes {
		for _, i := range []uint32{0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5} {
			indices = append(indices, uint32(len(vertices))+i)
		}
		for i := range 8 {
			sign := func(bit int) float64 { return float64(i>>bit&1*2 - 1) }
			vertices = append(vertices, b.Center.Add(b.Rot.Rotate(V(b.Half.X*sign(0), b.Half.Y*sign(1), b.Half.Z*sign(2)))))
		}
	}
	return mustMesh(t, vertices, indices)
}

// inEveryForm runs a test on the boxes, on a mesh of them, and on voxels if they fit a grid.
func inEveryForm(t *testing.T, boxes []Box, test func(*testing.T, Collider)) {
	t.Run("boxes", func(t *testing.T) { test(t, &Scene{Boxes: boxes}) })
	t.Run("mesh", func(t *testing.T) { test(t, meshOf(t, boxes)) })
	const size = 0.25
	for _, b := range boxes {
		if b.Rot != (Quat{}) || math.Mod(2*b.Half.Y, size) != 0 {
			return
		}
	}
	solid := func(c Cell) bool {
		p := V(float64(c.X)+0.5, float64(c.Y)+0.5, float64(c.Z)+0.5).Mul(size)
		for i := range boxes {
			b := &boxes[i]
			if math.Abs(p.Y-b.Center.Y) < b.Half.Y && math.Abs(p.X-b.Center.X) < b.Half.X && math.Abs(p.Z-b.Center.Z) < b.Half.Z {
				return true
			}
		}
		return false
	}
	t.Run("voxels", func(t *testing.T) { test(t, &Voxels{Grid: gridFunc(solid), Size: size}) })
}
