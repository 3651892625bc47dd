package fixed

import (
	"math"
	"testing"
)

// A digest folds results into one number. Every change to one result changes it.
type digest uint64

func (d *digest) num(xs ...Num) {
	for _, x := range xs {
		h := (*d ^ digest(x)) * 0x9e3779b97f4a7c15
		*d = h ^ h>>29
	}
}

func (d *digest) vec2(vs ...Vec2) {
	for _, v := range vs {
		d.num(v.X, v.Y)
	}
}

func (d *digest) vec3(vs ...Vec3) {
	for _, v := range vs {
		d.num(v.X, v.Y, v.Z)
	}
}

func (d *digest) flag(bs ...bool) {
	for _, b := range bs {
		d.hit(0, b)
	}
}

func (d *digest) hit(dist Num, hit bool) {
	if hit {
		dist = ^dist
	}
	d.num(dist)
}

// Saved games and replays depend on these results: a changed hash is a breaking change.
var golden = []struct {
	name string
	want digest
	run  func(s *source, d *digest)
}{
	{"arithmetic", 0x723d2eb51cd37fcc, func(s *source, d *digest) {
		x, y, z := s.num(), s.num(), s.num()
		d.num(x.Add(y), x.Sub(y), x.Mul(y), x.Div(y), x.MulDiv(y, z), x.Mod(y), x.Mix(y, z), x.Toward(y, z), Sqrt(x))
		d.num(x.Abs(), x.Sign(), x.Floor(), x.Ceil(), x.Round(), x.Clamp(y, z))
	}},
	{"conversion", 0x08fd71fdbfd24a4b, func(s *source, d *digest) {
		x, y := s.num(), s.num()
		d.num(FromInt(x), Num(x.Int()), Ratio(x.Int(), y.Int()), Num(math.Float64bits(x.Float())))
		d.num(FromFloat(math.Float64frombits(s.next())), FromFloat(y.Float()))
		var buf [24]byte
		text := x.appendDecimal(buf[:0])
		cut, _ := parse(string(text[:1+s.next()%uint64(len(text))]))
		d.num(Num(len(text)), Num(text[len(text)-1]), cut)
	}},
	{"trigonometry", 0x79ceb46bf54f6774, func(s *source, d *digest) {
		x, y := s.num(), s.num()
		d.num(Sin(x), Cos(x), Tan(x), Atan2(y, x), Asin(x), Acos(y), AngleTo(x, y))
	}},
	{"Vec2", 0x9686de8ba993dd27, func(s *source, d *digest) {
		v, w, k := s.vec2(), s.vec2(), s.num()
		d.vec2(v.Add(w), v.Sub(w), v.Neg(), v.Mul(k), v.Div(k), v.Unit(), v.WithLen(k), v.Limit(k))
		d.vec2(v.Toward(w, k), v.Mix(w, k), v.Perp(), v.Rotate(k), Polar(w.X, k))
		d.num(v.Dot(w), v.Cross(w), v.Len(), v.Dist(w), v.DistSq(w), v.Angle())
		d.flag(v.Within(w, k))
	}},
	{"Vec3", 0x1e797a66b4534f20, func(s *source, d *digest) {
		v, w, k := s.vec3(), s.vec3(), s.num()
		d.vec3(v.Add(w), v.Sub(w), v.Neg(), v.Mul(k), v.Div(k), v.Unit(), v.WithLen(k), v.Limit(k))
		d.vec3(v.Toward(w, k), v.Mix(w, k), v.Cross(w))
		d.num(v.Dot(w), v.Len(), v.Dist(w), v.DistSq(w))
		d.flag(v.Within(w, k))
	}},
	{"shapes in the plane", 0x888877855966b457, func(s *source, d *digest) {
		c, r := Circle{s.vec2(), s.num()}, Ray2{s.vec2(), s.vec2()}
		b := Box2{Max: Vec2{s.num().Abs(), s.num().Abs()}}.Add(s.vec2())
		d.flag(c.Contains(r.Dir), c.Overlaps(Circle{r.Dir, b.Max.X}), c.OverlapsBox(b), b.Contains(r.Dir), b.Overlaps(b.Add(r.Dir)))
		d.vec2(b.Nearest(r.Dir), r.At(c.Radius))
		d.hit(r.HitCircle(c))
		d.hit(r.HitBox(b))
	}},
	{"shapes in space", 0x2044c50d38698fec, func(s *source, d *digest) {
		c, r := Sphere{s.vec3(), s.num()}, Ray3{s.vec3(), s.vec3()}
		b := Box3{Max: Vec3{s.num().Abs(), s.num().Abs(), s.num().Abs()}}.Add(s.vec3())
		d.flag(c.Contains(r.Dir), c.Overlaps(Sphere{r.Dir, b.Max.X}), c.OverlapsBox(b), b.Contains(r.Dir), b.Overlaps(b.Add(r.Dir)))
		d.vec3(b.Nearest(r.Dir), r.At(c.Radius))
		d.hit(r.HitSphere(c))
		d.hit(r.HitBox(b))
	}},
}

func TestPortableResultsForAMillionInputs(t *testing.T) {
	for _, g := range golden {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			var s source
			var got digest
			for range 1_000_000 {
				g.run(&s, &got)
			}
			if got != g.want {
				t.Errorf("%s hashes to %#x, want %#x", g.name, got, g.want)
			}
		})
	}
}
