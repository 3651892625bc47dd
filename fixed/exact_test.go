package fixed

import (
	"math"
	"math/big"
	"testing"
)

// A source draws test values: splitmix64, so that the stream never changes.
type source uint64

func (s *source) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

var edges = [16]Num{0, 1, -1, 2, 3, One, -One, One - 1, Half, -Half, 90 * One, -180 * One, 1 << 62, Max, -Max, math.MinInt64}

// num draws from every magnitude, and often from the edges.
func (s *source) num() Num {
	r := s.next()
	if r&15 == 0 {
		return edges[r>>4&15]
	}
	return Num(r) >> (r >> 4 & 63)
}

// coord draws from within the range for which geometry states its accuracy.
func (s *source) coord() Num { return s.num() % (500_000_000 * One) }
func (s *source) vec2() Vec2 { return Vec2{s.num(), s.num()} }
func (s *source) vec3() Vec3 { return Vec3{s.num(), s.num(), s.num()} }

func bigInt(x Num) *big.Int     { return big.NewInt(int64(x)) }
func mul(x, y Num) *big.Int     { return new(big.Int).Mul(bigInt(x), bigInt(y)) }
func neg(x *big.Int) *big.Int   { return x.Neg(x) }
func unscale(x *big.Int) Num    { return saturate(x.Quo(x, bigInt(One))) }
func root(x *big.Int) Num       { return saturate(x.Sqrt(x)) }
func bigDot(v, w Vec3) *big.Int { return sum(mul(v.X, w.X), mul(v.Y, w.Y), mul(v.Z, w.Z)) }

func sum(terms ...*big.Int) *big.Int {
	s := new(big.Int)
	for _, t := range terms {
		s.Add(s, t)
	}
	return s
}

func saturate(x *big.Int) Num {
	if x.CmpAbs(bigInt(Max)) > 0 {
		return Num(x.Sign()) * Max
	}
	return Num(x.Int64())
}

func quotient(n *big.Int, d Num) Num {
	if d == 0 {
		return Num(n.Sign()) * Max
	}
	return saturate(n.Quo(n, bigInt(d)))
}

func TestArithmeticIsExactUpToRoundingTowardZero(t *testing.T) {
	var s source
	for range 50_000 {
		v, w := s.vec3(), s.vec3()
		x, y, z := v.X, v.Y, v.Z
		check := func(name string, got, want Num) {
			if got != want {
				t.Fatalf("%s of %d, %d: got %d, want %d", name, v, w, got, want)
			}
		}
		check("Add", x.Add(y), saturate(sum(bigInt(x), bigInt(y))))
		check("Sub", x.Sub(y), saturate(sum(bigInt(x), neg(bigInt(y)))))
		check("Mul", x.Mul(y), unscale(mul(x, y)))
		check("Div", x.Div(y), quotient(mul(x, One), y))
		check("MulDiv", x.MulDiv(y, z), quotient(mul(x, y), z))
		check("Mix", x.Mix(y, z), unscale(sum(mul(x, One), mul(y, z), neg(mul(x, z)))))
		check("Sqrt", Sqrt(x), root(mul(max(x, 0), One)))
		check("FromInt", FromInt(int64(x)), saturate(mul(x, One)))
		if y != 0 {
			check("Mod", x.Mod(y), saturate(new(big.Int).Mod(bigInt(x), bigInt(y))))
		}
		check("Vec3.Dot", v.Dot(w), unscale(bigDot(v, w)))
		check("Vec3.Len", v.Len(), root(bigDot(v, v)))
		check("Vec3.Cross", v.Cross(w).Y, unscale(sum(mul(v.Z, w.X), neg(mul(v.X, w.Z)))))
		a, b := Vec2{x, y}, Vec2{w.X, w.Y}
		check("Vec2.Dot", a.Dot(b), unscale(bigDot(a.vec3(), w)))
		check("Vec2.Len", a.Len(), root(bigDot(a.vec3(), a.vec3())))
		check("Vec2.Cross", a.Cross(b), unscale(sum(mul(x, w.Y), neg(mul(y, w.X)))))
	}
}

func TestRootsAreExactAroundPerfectSquares(t *testing.T) {
	var s source
	for range 200_000 {
		r := max(s.num().Abs(), 1)
		square := product(r, r)
		if at, below := square.sqrt(), square.minus(wide{lo: 1}).sqrt(); at != r || below != r-1 {
			t.Fatalf("roots of %d² and one less are %d and %d", r, at, below)
		}
	}
}

func TestEdgeCasesAreDefined(t *testing.T) {
	for i, c := range []struct{ got, want Num }{
		{One.Div(0), Max}, {(-One).Div(0), -Max}, {Num(0).Div(0), 0}, {One.Mod(0), 0},
		{Ratio(1, 10), One / 10}, {Ratio(-1, 0), -Max}, {FromFloat(0.1), One / 10},
		{FromFloat(math.NaN()), 0}, {FromFloat(1e30), Max}, {FromFloat(math.Inf(-1)), -Max},
		{FromInt(uint64(math.MaxUint64)), Max}, {FromInt(int8(-3)), -3 * One},
		{Sqrt(-One), 0}, {Num(math.MinInt64).Abs(), Max}, {Epsilon.Sign(), One}, {(-Max).Sign(), -One},
		{(-Half).Floor(), -One}, {(-Half).Ceil(), 0}, {Half.Ceil(), One}, {One.Ceil(), One}, {Max.Ceil(), Max},
		{Half.Round(), One}, {(-Half).Round(), -One}, {(Half - 1).Round(), 0}, {Max.Round(), Max},
		{Num((-3 * Half).Int()), -1}, {One.Clamp(3, 2), 3},
		{One.Toward(5*One, One), 2 * One}, {One.Toward(Half, One), Half}, {One.Toward(0, -One), One},
		{Sin(30 * Degree), Half}, {Cos(-60 * Degree), Half}, {Sin(Turn / 2), 0}, {Cos(Turn), One},
		{Tan(45 * Degree), One}, {Tan(90 * Degree), Max}, {Tan(-90 * Degree), -Max},
		{Atan2(0, 0), 0}, {Atan2(0, -1), 180 * Degree}, {Atan2(-1, 1), -45 * Degree},
		{Asin(2 * One), 90 * Degree}, {Acos(-2 * One), 180 * Degree}, {Acos(Half), 60 * Degree},
		{AngleTo(359*Degree, Degree), 2 * Degree}, {AngleTo(Degree, -721*Degree), -2 * Degree},
		{AngleTo(Turn/2, 0), Turn / 2}, {Pi, FromFloat(math.Pi)},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func TestDampedMotionComesToRest(t *testing.T) {
	v := V2(1000, -1000)
	for range 400 {
		v = v.Mul(Ratio(9, 10))
	}
	if v != (Vec2{}) {
		t.Errorf("still moving at %v", v)
	}
}
