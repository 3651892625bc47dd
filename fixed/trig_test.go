package fixed

import (
	"math"
	"math/big"
	"testing"
)

func real256(x float64) *big.Float { return new(big.Float).SetPrec(256).SetFloat64(x) }

func realOf(x Num) *big.Float {
	f := real256(0).SetInt64(int64(x))
	return f.SetMantExp(f, -fracBits)
}

func times(a, b *big.Float) *big.Float { return real256(0).Mul(a, b) }
func over(a, b *big.Float) *big.Float  { return real256(0).Quo(a, b) }
func plus(a, b *big.Float) *big.Float  { return real256(0).Add(a, b) }
func minus(a, b *big.Float) *big.Float { return real256(0).Sub(a, b) }

// epsilons returns |x| in units of Epsilon.
func epsilons(x *big.Float) float64 {
	f, _ := x.Float64()
	return math.Abs(f) * float64(One)
}

var bigPi, _ = real256(0).SetString("3.14159265358979323846264338327950288419716939937510582097494459")

// bigSinCos sums the power series of an angle in degrees.
func bigSinCos(angle Num) (sin, cos *big.Float) {
	x := over(times(realOf(angle%Turn), bigPi), real256(180))
	sums := [4]*big.Float{real256(0), real256(0), real256(0), real256(0)}
	term := real256(1)
	for n := 0; term.Sign() != 0 && term.MantExp(nil) > -130; n++ {
		sums[n%4].Add(sums[n%4], term)
		term.Mul(term, x).Quo(term, real256(float64(n+1)))
	}
	return minus(sums[1], sums[3]), minus(sums[0], sums[2])
}

// angleError returns how far angle is from the direction of (x, y), in Epsilons.
func angleError(angle Num, y, x *big.Float) float64 {
	sin, cos := bigSinCos(angle)
	along := plus(times(x, cos), times(y, sin))
	if along.Sign() <= 0 {
		return math.Inf(1)
	}
	return epsilons(over(minus(times(y, cos), times(x, sin)), along)) * 180 / math.Pi
}

func TestTrigonometryKeepsItsStatedAccuracy(t *testing.T) {
	var s source
	for i := range 8000 {
		angle, v, ratio := Num(s.next())%Turn, Vec2{s.coord(), s.coord()}, s.num()%(One+1)
		switch i % 4 {
		case 1:
			angle = s.num()
		case 2: // around the seams and poles
			angle = Num(i/4)*45*Degree + s.num()%One
			ratio = One - ratio.Abs()
		case 3:
			v = Vec2{Num(s.next()) >> 4, Num(s.next()) >> 4}
		}
		check := func(name string, err, limit float64) {
			if !(err <= limit) {
				t.Fatalf("%s is %g epsilons off, above %g (angle %v, vector %v, ratio %v)", name, err, limit, angle, v, ratio)
			}
		}
		sin, cos := bigSinCos(angle)
		check("Sin", epsilons(minus(realOf(Sin(angle)), sin)), 0.51)
		check("Cos", epsilons(minus(realOf(Cos(angle)), cos)), 0.51)
		if tan := over(sin, cos); epsilons(tan) < float64(Max) {
			check("Tan", epsilons(minus(realOf(Tan(angle)), tan)), 0.51+epsilons(tan)*1e-9)
		}
		x, y := realOf(v.X), realOf(v.Y)
		turned, limit := v.Rotate(angle), 1+float64(v.Len())*1e-12
		check("Rotate X", epsilons(minus(realOf(turned.X), minus(times(x, cos), times(y, sin)))), limit)
		check("Rotate Y", epsilons(minus(realOf(turned.Y), plus(times(x, sin), times(y, cos)))), limit)
		if v != (Vec2{}) {
			check("Atan2", angleError(v.Angle(), y, x), 0.51)
		}
		r := realOf(ratio)
		other := real256(0).Sqrt(minus(real256(1), times(r, r)))
		check("Asin", angleError(Asin(ratio), r, other), 0.51)
		check("Acos", angleError(Acos(ratio), other, r), 0.51)
	}
}

func TestMirroredAnglesGiveMirroredResults(t *testing.T) {
	var s source
	for range 50_000 {
		a, v := s.coord(), Vec2{s.coord(), s.coord()}
		if Sin(-a) != -Sin(a) || Cos(-a) != Cos(a) || Cos(Turn/2-a) != -Cos(a) || Tan(-a) != -Tan(a) {
			t.Fatalf("angle %v is not symmetric", a)
		}
		if v.Rotate(Turn/4) != v.Perp() || v.Neg().Rotate(a) != v.Rotate(a).Neg() {
			t.Fatalf("turning %v by %v is not symmetric", v, a)
		}
	}
}
