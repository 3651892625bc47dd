package trig

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAgreesWithPackageMath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		a := (2*r.Float64() - 1) * math.Pow(10, float64(r.IntN(12)-3))
		sin, cos := SinCos(a)
		if math.Abs(sin-math.Sin(a)) > 1e-15 || math.Abs(cos-math.Cos(a)) > 1e-15 {
			t.Fatalf("SinCos(%v) = %v, %v; want %v, %v", a, sin, cos, math.Sin(a), math.Cos(a))
		}
		y, x := r.NormFloat64(), r.NormFloat64()*a
		if got := Atan2(y, x); math.Abs(got-math.Atan2(y, x)) > 1e-15 {
			t.Fatalf("Atan2(%v, %v) = %v, want %v", y, x, got, math.Atan2(y, x))
		}
	}
}

func TestZeroIsExact(t *testing.T) {
	if sin, cos := SinCos(0); sin != 0 || cos != 1 {
		t.Errorf("SinCos(0) = %v, %v", sin, cos)
	}
	if a, b := Atan2(0, 0), Atan2(0, 3); a != 0 || b != 0 {
		t.Errorf("Atan2 of (0, 0) and (3, 0) = %v, %v", a, b)
	}
}

func TestPortableHugeAnglesStayOnTheCircle(t *testing.T) {
	for _, angle := range []float64{2e9, 1e17, -1e30, 1e300, math.MaxFloat64} {
		if sin, cos := SinCos(angle); !(math.Abs(sin*sin+cos*cos-1) < 1e-14) {
			t.Errorf("SinCos(%v) is %v, %v", angle, sin, cos)
		}
	}
}
