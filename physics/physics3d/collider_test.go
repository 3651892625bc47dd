package physics3d_test

import (
	"math"
	"strings"
	"testing"

	. "github.com/entrain/entrain/physics/physics3d"
)

// lowest returns where a convex function on [0, 1] is least, and its value there.
func lowest(f func(float64) float64) (at, value float64) {
	lo, hi := 0.0, 1.0
	for range 45 {
		if a, b := lo+(hi-lo)*0.49, lo+(hi-lo)*0.51; f(a) <= f(b) {
			hi = b
		} else {
			lo = a
		}
	}
	return lo, f(lo)
}

// A field is the distance of a point from a convex solid. The reference answers come from searching it.
type field func(Vec3) float64

func (f field) gap(c Capsule, shift Vec3) float64 {
	if c.A == c.B {
		return f(c.A.Add(shift)) - c.Radius
	}
	_, distance := lowest(func(s float64) float64 { return f(c.A.Mix(c.B, s).Add(shift)) })
	return distance - c.Radius
}

func segmentField(a, b Vec3) field {
	return func(p Vec3) float64 {
		if d := b.Sub(a); p.Sub(a).Dot(d) > 0 && p.Sub(b).Dot(d) < 0 {
			return p.Sub(a).Cross(d).Len() / d.Len()
		}
		return min(p.Dist(a), p.Dist(b))
	}
}

func randomBox(_ *testing.T, r random) (Collider, field) {
	b := &Box{Center: r.vec(0.5), Half: V(r.in(0, 1.5), r.in(0, 1.5), r.in(0, 1.5))}
	if r.IntN(3) > 0 {
		b.Rot = r.quat()
	}
	x, y, z := b.Rot.Rotate(V(1, 0, 0)), b.Rot.Rotate(V(0, 1, 0)), b.Rot.Rotate(V(0, 0, 1))
	return b, func(p Vec3) float64 {
		out := func(axis Vec3, half float64) float64 { return max(math.Abs(p.Sub(b.Center).Dot(axis))-half, 0) }
		return V(out(x, b.Half.X), out(y, b.Half.Y), out(z, b.Half.Z)).Len()
	}
}

func randomTriangle(t *testing.T, r random) (Collider, field) {
	a, b, c := r.vec(2), r.vec(2), r.vec(2)
	ab, bc, ca, n := segmentField(a, b), segmentField(b, c), segmentField(c, a), b.Sub(a).Cross(c.Sub(a))
	return mustMesh(t, []Vec3{a, b, c}, []uint32{0, 1, 2}), func(p Vec3) float64 {
		u, v := p.Sub(a).Cross(c.Sub(a)).Dot(n)/n.Dot(n), b.Sub(a).Cross(p.Sub(a)).Dot(n)/n.Dot(n)
		if u >= 0 && v >= 0 && u+v <= 1 {
			return math.Abs(p.Sub(a).Dot(n.Unit()))
		}
		return min(ab(p), bc(p), ca(p))
	}
}

func randomCapsule(_ *testing.T, r random) (Collider, field) {
	shape := r.shape(r.vec(0.5))
	shape.Radius += 0.2
	core := segmentField(shape.A, shape.B)
	return &CapsuleCollider{Shape: shape}, func(p Vec3) float64 { return max(core(p)-shape.Radius, 0) }
}

func forEachSolid(t *testing.T, test func(*testing.T, random, Collider, field)) {
	for name, solid := range map[string]func(*testing.T, random) (Collider, field){
		"box": randomBox, "triangle": randomTriangle, "capsule": randomCapsule,
	} {
		t.Run(name, func(t *testing.T) {
			r := seeded(1)
			for range 600 {
				collider, distance := solid(t, r)
				test(t, r, collider, distance)
			}
		})
	}
}

func TestSweepAgreesWithASearch(t *testing.T) {
	hits := 0
	forEachSolid(t, func(t *testing.T, r random, collider Collider, distance field) {
		c := r.shape(r.vec(4))
		move := r.vec(1).Sub(c.A).Mul(r.in(0.3, 2))
		gap := func(f float64) float64 { return distance.gap(c, move.Mul(f)) }
		if gap(0) < 1e-3 {
			return
		}
		hit, ok := collider.Sweep(c, move)
		if !ok {
			if _, least := lowest(gap); least < -1e-5 || c.Radius == 0 && least < 1e-9 {
				t.Fatalf("%+v moved by %v went through %+v", c, move, collider)
			}
			return
		}
		hits++
		stop := move.Mul(hit.Fraction)
		wantNear(t, "the gap at the hit", gap(hit.Fraction), 0, 1e-7)
		if gap(hit.Fraction-1e-3) < 1e-7 {
			t.Fatalf("%+v is not the first hit", hit)
		}
		wantNear(t, "Point's distance from the solid", distance(hit.Point), 0, 1e-7)
		wantNear(t, "Point's distance from the segment", segmentField(c.A.Add(stop), c.B.Add(stop))(hit.Point), c.Radius, 1e-4)
		wantNear(t, "the gap after 1 along Normal", distance.gap(c, stop.Add(hit.Normal)), 1, 1e-4)
		if again, ok := collider.Sweep(Capsule{A: c.A.Add(stop), B: c.B.Add(stop), Radius: c.Radius}, hit.Normal); ok && c.Radius > 0 {
			t.Fatalf("a move away from the surface hit it: %+v", again)
		}
	})
	if hits < 500 {
		t.Errorf("only %d sweeps hit", hits)
	}
}

func TestOverlapAgreesWithASearch(t *testing.T) {
	forEachSolid(t, func(t *testing.T, r random, collider Collider, distance field) {
		c := r.shape(r.vec(1.2))
		c.Radius += 0.05
		gap := distance.gap(c, Vec3{})
		hit, ok := collider.Overlap(c)
		if ok != (gap < 0) {
			t.Fatalf("the gap is %v, and Overlap gives %+v, %v", gap, hit, ok)
		}
		if !ok {
			return
		}
		if gap > 1e-6-c.Radius {
			wantNear(t, "Depth", hit.Depth, -gap, 1e-7)
		}
		wantNear(t, "Point's distance from the solid", distance(hit.Point), 0, 1e-7)
		if after := distance.gap(c, hit.Normal.Mul(hit.Depth)); after < -1e-7 {
			t.Fatalf("%+v leaves a gap of %v", hit, after)
		}
	})
}

// wantSameAnswers compares a collider with a scene that tries each of its parts.
func wantSameAnswers(t *testing.T, collider Collider, parts *Scene, each func(got, want Hit)) {
	r := seeded(2)
	for range 1000 {
		c, move := r.shape(r.vec(5)), r.vec(8)
		switch r.IntN(4) {
		case 0:
			move.X, move.Z = 0, 0
		case 1: // a long, thin capsule has many cells in its bounds that it meets late
			c.B, c.Radius = c.A.Add(r.vec(3)), 0.05
		}
		got, gotOK := collider.Overlap(c)
		want, wantOK := parts.Overlap(c)
		if !wantOK && !gotOK {
			got, gotOK = collider.Sweep(c, move)
			want, wantOK = parts.Sweep(c, move)
		} else if want.Depth >= c.Radius {
			continue // the way out of a cell depends on the others
		}
		if gotOK != wantOK || math.Abs(got.Fraction-want.Fraction)+math.Abs(got.Depth-want.Depth) > 1e-9 {
			t.Fatalf("%+v by %v: got %+v, %v; want %+v, %v", c, move, got, gotOK, want, wantOK)
		}
		if gotOK && c.Radius == 0 {
			wantVec(t, "Normal", got.Normal, want.Normal, 1e-9)
			each(got, want)
		}
	}
}

func TestVoxelsAreTheirCubes(t *testing.T) {
	const size = 0.7
	r, solid := seeded(3), map[Cell]bool{}
	var cubes Scene
	for range 250 {
		c := Cell{X: r.Int32N(12) - 6, Y: r.Int32N(12) - 6, Z: r.Int32N(12) - 6}
		solid[c] = true
		x, y, z := float64(c.X)*size, float64(c.Y)*size, float64(c.Z)*size
		cubes.Boxes = append(cubes.Boxes, block(x, y, z, x+size, y+size, z+size))
	}
	voxels := &Voxels{Grid: gridFunc(func(c Cell) bool { return solid[c] }), Size: size}
	wantSameAnswers(t, voxels, &cubes, func(got, want Hit) {
		if cell := voxels.CellAt(want.Point.Sub(want.Normal.Mul(size / 2))); !got.Voxel || got.Cell != cell {
			t.Fatalf("got %+v, want the cell %v", got, cell)
		}
	})
}

func TestMeshIsItsTriangles(t *testing.T) {
	r := seeded(4)
	var vertices []Vec3
	var indices []uint32
	var triangles Scene
	for i := range uint32(300) {
		at := r.vec(5)
		vertices = append(vertices, at, at.Add(r.vec(1.5)), at.Add(r.vec(1.5)))
		indices = append(indices, 3*i, 3*i+1, 3*i+2)
		triangles.Meshes = append(triangles.Meshes, mustMesh(t, vertices[3*i:], indices[:3]))
	}
	wantSameAnswers(t, mustMesh(t, vertices, indices), &triangles, func(_, _ Hit) {})
}

func TestSeamsAreNotFelt(t *testing.T) {
	var tiles []Box
	for i := range 16 {
		x, z := float64(i%4-2), float64(i/4-2)
		tiles = append(tiles, block(x, -1, z, x+1, 0, z+1))
	}
	inEveryForm(t, tiles, func(t *testing.T, world Collider) {
		r := seeded(5)
		for range 200 {
			radius := r.in(0.05, 0.5)
			if hit, ok := world.Sweep(Sphere(V(r.in(-1, 1), radius, r.in(-1, 1)), radius), V(r.in(-1, 1), 0, r.in(-1, 1))); ok {
				t.Fatalf("a rolling ball hit %+v", hit)
			}
			// Aim at a corner of four tiles.
			from := V(r.in(-1, 1), r.in(1, 2), r.in(-1, 1))
			hit, _ := world.Sweep(Sphere(from, radius), V(0, radius, 0).Sub(from).Mul(2))
			wantVec(t, "a ball's Normal", hit.Normal, V(0, 1, 0), 1e-3)
			hit, _ = world.Sweep(Ray(from), from.Mul(-2))
			wantNear(t, "a ray's Fraction", hit.Fraction, 0.5, 1e-9)
			if hit.Voxel { // the tiles of the other forms have sides, which end on the seam
				wantVec(t, "a ray's Normal", hit.Normal, V(0, 1, 0), 0)
			}
		}
	})
}

func TestRayFromASurface(t *testing.T) {
	inEveryForm(t, []Box{block(0, 0, 0, 1, 1, 1)}, func(t *testing.T, world Collider) {
		for _, out := range []Vec3{V(1, 0, 0), V(-1, 0, 0), V(0, 1, 0), V(0, -1, 0), V(0, 0, 1), V(0, 0, -1)} {
			ray := Ray(V(0.5, 0.5, 0.5).Add(out.Mul(0.5)))
			if hit, ok := world.Sweep(ray, out); ok {
				t.Errorf("leaving along %v, it hit %+v", out, hit)
			}
			if hit, ok := world.Sweep(ray, out.Neg()); !ok || hit.Fraction != 0 || hit.Normal != out {
				t.Errorf("entering against %v, it gave %+v, %v", out, hit, ok)
			}
		}
	})
}

func TestVoxelQueriesAreBounded(t *testing.T) {
	asked := 0
	empty := &Voxels{Grid: gridFunc(func(Cell) bool { asked++; return false })}
	for _, c := range []struct {
		shape Capsule
		move  Vec3
		most  int
	}{
		{Ray(V(0.5, 0.5, 0.5)), V(100, -70, 30), 201},
		{Sphere(V(0.5, 0.5, 0.5), 0.2), V(100, -70, 30), 800},
		{Ray(Vec3{}), V(1e9, 1e9, 0), 1<<20 + 1},
		{Sphere(Vec3{}, 1), V(1e9, 1e9, 0), 1 << 20},
		{Sphere(Vec3{}, 1e9), V(1, 0, 0), 1 << 20},
	} {
		asked = 0
		empty.Sweep(c.shape, c.move)
		if asked > c.most {
			t.Errorf("%+v asked about %d cells", c, asked)
		}
	}
}

func TestBadNumbersHitNothing(t *testing.T) {
	nan := math.NaN()
	inEveryForm(t, []Box{floor()}, func(t *testing.T, world Collider) {
		for _, c := range []Capsule{Ray(V(nan, 1, 0)), Sphere(Vec3{}, nan), Sphere(V(0, -0.5, 0), -0.1), Sphere(Vec3{}, math.Inf(1))} {
			_, swept := world.Sweep(c, V(0, -5, 0))
			if _, overlaps := world.Overlap(c); swept || overlaps {
				t.Errorf("%+v hit", c)
			}
		}
		if _, ok := world.Sweep(Ray(V(0, 1, 0)), V(nan, -5, 0)); ok {
			t.Error("a move of NaN hit")
		}
	})
	one := V(1, 1, 1)
	broken := Scene{
		Voxels:   Voxels{Grid: gridFunc(func(Cell) bool { return true }), Size: nan},
		Meshes:   []*Mesh{nil, {}},
		Boxes:    []Box{{Center: V(nan, 0, 0), Half: one}, {Half: one.Neg()}, {Half: one, Rot: Quat{X: nan}}},
		Capsules: []CapsuleCollider{{Shape: Sphere(Vec3{}, nan)}},
	}
	_, swept := broken.Sweep(Ray(V(0, 5, 0)), V(0, -9, 0))
	if _, overlaps := broken.Overlap(Sphere(Vec3{}, 3)); swept || overlaps {
		t.Error("a broken collider was hit")
	}
}

func TestBadMeshIsAnError(t *testing.T) {
	good := []Vec3{{}, V(1, 0, 0), V(0, 1, 0), V(2, 0, 0)}
	for _, c := range []struct {
		cause    string
		vertices []Vec3
		indices  []uint32
	}{
		{"no triangles", good, nil},
		{"multiple of 3", good, []uint32{0, 1}},
		{"triangle 1 names vertex 4", good, []uint32{0, 1, 2, 0, 1, 4}},
		{"triangle 0 has no area", good, []uint32{0, 1, 3}},
		{"triangle 0 has no area", good, []uint32{0, 0, 2}},
		{"vertex 1", []Vec3{{}, V(math.NaN(), 0, 0), V(0, 1, 0)}, []uint32{0, 1, 2}},
	} {
		if _, err := NewMesh(c.vertices, c.indices); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("want %q, got %v", c.cause, err)
		}
	}
}
