package fixed

import (
	"math/big"
	"testing"
)

func (s *source) point() Vec3 { return Vec3{s.coord(), s.coord(), s.coord()} }

func realDot(v, w Vec3) *big.Float {
	f := real256(0).SetInt(bigDot(v, w))
	return f.SetMantExp(f, -2*fracBits)
}

func realLen(v Vec3) *big.Float { return real256(0).Sqrt(realDot(v, v)) }

func TestWithLenKeepsTheDirectionOfTinyAndHugeVectors(t *testing.T) {
	var s source
	for range 10_000 {
		v, length := s.vec3(), s.coord()
		if v.X == 0 {
			continue
		}
		flat := Vec2{v.X, v.Y}
		for v, got := range map[Vec3]Num{v: v.WithLen(length).X, flat.vec3(): flat.WithLen(length).X} {
			want := over(times(realOf(v.X), realOf(length)), realLen(v))
			if err := epsilons(minus(realOf(got), want)); err > 3 {
				t.Fatalf("%v at length %v is %g epsilons off", v, length, err)
			}
		}
	}
}

func TestVectorsMoveAndArriveExactly(t *testing.T) {
	v, w, goal := V2(-3, 4), V3(-3, 4, 12), V3(400, -71, 9)
	for range 100 {
		v, w = v.Toward(V2(400, -71), 5*One), w.Toward(goal, 5*One)
	}
	for i, ok := range []bool{
		v == V2(400, -71), w == goal,
		V2(6, 8).Limit(5*One) == V2(3, 4), V2(3, 4).Limit(6*One) == V2(3, 4), V3(1, 2, 2).Limit(-One) == Vec3{},
		V2(0, -7).Unit() == V2(0, -1), Vec2{}.Unit() == Vec2{}, Vec3{Z: 1}.Unit() == V3(0, 0, 1),
		V2(0, 2).Mix(V2(4, 4), Half) == V2(2, 3), V3(0, 2, 8).Mix(V3(4, 4, 0), Half) == V3(2, 3, 4),
		V2(3e8, 0).Dist(V2(0, -4e8)) == 5e8*One, V3(1, 1, 1).Dist(V3(2, 3, 3)) == 3*One,
		V2(1, 1).DistSq(V2(4, 5)) == 25*One, V3(0, 0, 0).DistSq(V3(5e4, 0, 0)) == Max,
		V2(3e8, 0).Within(V2(0, 4e8), 5e8*One), !V2(3e8, 0).Within(V2(0, 4e8), 5e8*One-1),
		V3(1, 0, 0).Cross(V3(0, 1, 0)) == V3(0, 0, 1), Polar(2*One, 270*Degree) == V2(0, -2),
		V2(2, 4).Div(2*One) == V2(1, 2), V3(2, 4, 6).Div(2*One).Neg() == V3(1, 2, 3).Mul(-One),
	} {
		if !ok {
			t.Errorf("case %d is false", i)
		}
	}
}

func TestShapesIncludeTheirBoundaryAndEmptyOnesNothing(t *testing.T) {
	box, cube := Box2{V2(0, 0), V2(2, 2)}, Box3{V3(0, 0, 0), V3(2, 2, 2)}
	for _, gap := range []Num{0, Epsilon} {
		circle, sphere := Circle{V2(5, 6), 5*One - gap}, Sphere{V3(3, 4, 4), 3*One - gap}
		for i, got := range []bool{
			circle.Contains(V2(2, 2)), circle.OverlapsBox(box), circle.Overlaps(Circle{V2(5, 0), One}),
			sphere.Contains(V3(2, 2, 2)), sphere.OverlapsBox(cube), sphere.Overlaps(Sphere{V3(3, 4, 0), One}),
			box.Contains(Vec2{One, -gap}), box.Overlaps(box.Add(Vec2{2*One + gap, One})),
			cube.Contains(Vec3{One, One, -gap}), cube.Overlaps(cube.Add(Vec3{Z: 2*One + gap})),
		} {
			if got != (gap == 0) {
				t.Errorf("case %d with a gap of %v: %v", i, gap, got)
			}
		}
	}
	empty, huge, ray := Box2{V2(2, 0), V2(1, 2)}, Circle{Radius: 99 * One}, Ray2{V2(-5, 1), V2(1, 0)}
	_, hitBox := ray.HitBox(empty)
	_, hitCircle := ray.HitCircle(Circle{Radius: -2 * One})
	if hitBox || hitCircle || empty.Overlaps(box) || huge.OverlapsBox(empty) || huge.Overlaps(Circle{Radius: -One}) {
		t.Error("an empty shape was touched")
	}
}

func TestRaysHitWhatIsAheadOrAroundThem(t *testing.T) {
	circle, box := Circle{V2(10, 0), 2 * One}, Box2{V2(8, -2), V2(12, 2)}
	for _, c := range []struct {
		ray         Ray2
		circle, box Num // -1 is a miss
	}{
		{Ray2{V2(0, 0), V2(50, 0)}, 8 * One, 8 * One},
		{Ray2{V2(10, 9), Vec2{Y: -1}}, 7 * One, 7 * One},
		{Ray2{V2(0, 2), V2(1, 0)}, 10 * One, 8 * One},
		{Ray2{V2(5, -2), V2(3, 4)}, -1, 5 * One},
		{Ray2{V2(0, 0), V2(-1, 0)}, -1, -1},
		{Ray2{V2(0, 3), V2(1, 0)}, -1, -1},
		{Ray2{V2(0, 0), Vec2{}}, -1, -1},
		{Ray2{V2(11, 0), V2(1, 0)}, 0, 0},
		{Ray2{V2(11, 0), Vec2{}}, 0, 0},
	} {
		if d, hit := c.ray.HitCircle(circle); hit != (c.circle >= 0) || hit && d != c.circle {
			t.Errorf("%v meets the circle at %v, %v; want %v", c.ray, d, hit, c.circle)
		}
		if d, hit := c.ray.HitBox(box); hit != (c.box >= 0) || hit && (d != c.box || !box.Contains(c.ray.At(d))) {
			t.Errorf("%v meets the box at %v, %v; want %v", c.ray, d, hit, c.box)
		}
	}
}

// The distance at which a grazing ray enters is ill-conditioned, so the error is
// measured across the surface.
func TestSphereHitsLieOnTheSurface(t *testing.T) {
	var s source
	hits := 0
	for range 10_000 {
		sphere, origin := Sphere{s.point(), s.coord().Abs()}, s.point()
		to := sphere.Center.Sub(origin)
		ray := Ray3{origin, to.Add(s.vec3().WithLen(Num(s.next() % uint64(2*sphere.Radius+1))))}
		if sphere.Contains(origin) || ray.Dir == (Vec3{}) {
			continue
		}
		along := over(realDot(to, ray.Dir), realLen(ray.Dir))
		outside := func(dist *big.Float) *big.Float {
			square := minus(plus(realDot(to, to), times(dist, dist)), times(plus(dist, dist), along))
			return minus(square.Sqrt(square.Abs(square)), realOf(sphere.Radius))
		}
		dist, hit := ray.HitSphere(sphere)
		if hit {
			hits++
			if err := epsilons(outside(realOf(dist))); err > 8 || realOf(dist-8).Cmp(along) > 0 {
				t.Fatalf("%v meets %v at %v, %g epsilons from the surface", ray, sphere, dist, err)
			}
		} else if gap := outside(along); along.Sign() > 0 && gap.Sign() < 0 && epsilons(gap) > 8 {
			t.Fatalf("%v misses %v", ray, sphere)
		}
	}
	if hits < 2000 {
		t.Errorf("only %d hits", hits)
	}
}

func TestARayAimedAtACornerHitsTheBox(t *testing.T) {
	var s source
	for range 50_000 {
		origin, corner, far := s.point(), s.point(), s.point()
		box := Box3{
			Vec3{min(corner.X, far.X), min(corner.Y, far.Y), min(corner.Z, far.Z)},
			Vec3{max(corner.X, far.X), max(corner.Y, far.Y), max(corner.Z, far.Z)},
		}
		ray := Ray3{origin, corner.Sub(origin)}
		dist, hit := ray.HitBox(box)
		p := ray.At(dist)
		if !hit || dist > origin.Dist(corner) || !p.Within(box.Nearest(p), 8) {
			t.Fatalf("%v meets %v at %v, %v", ray, box, dist, hit)
		}
		if dist, _ := ray.HitBox(Box3{corner, corner}); dist != origin.Dist(corner) {
			t.Fatalf("%v meets the point %v at %v", ray, corner, dist)
		}
	}
}
