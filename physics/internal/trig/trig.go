// Package trig has the trigonometry of physics. Unlike that of package math, it gives the same bits on every processor.
package trig

import "math"

// A quarter turn in three parts. The first two are so short that their multiples are exact.
const (
	quarterHigh = 0x1.921fbp0
	quarterMid  = 0x1.5110bp-22
	quarterLow  = math.Pi/2 - quarterHigh - quarterMid
)

// SinCos returns the sine and cosine of an angle in radians, to within 1e-15 for angles up to 1e9.
// For any greater one that is finite, they are still those of some angle.
func SinCos(angle float64) (sin, cos float64) {
	if math.Abs(angle) > 1e9 {
		angle = math.Mod(angle, 2*math.Pi)
	}
	quarters := math.Floor(float64(angle*(2/math.Pi)) + 0.5)
	x := angle - float64(quarters*quarterHigh) - float64(quarters*quarterMid) - float64(quarters*quarterLow)
	xx := float64(x * x)
	// Taylor's series, from the last term to the first.
	sin, cos = 1, 1
	for _, term := range &sinCosTerms {
		sin = 1 - float64(float64(xx*term[0])*sin)
		cos = 1 - float64(float64(xx*term[1])*cos)
	}
	sin = float64(sin * x)
	switch quarters - float64(4*math.Floor(quarters/4)) {
	case 1:
		return cos, -sin
	case 2:
		return -sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}

// sinCosTerms are the ratios of each term of the two series to the one before it, without the powers of x.
var sinCosTerms = [...][2]float64{
	{1. / (17 * 16), 1. / (16 * 15)}, {1. / (15 * 14), 1. / (14 * 13)}, {1. / (13 * 12), 1. / (12 * 11)}, {1. / (11 * 10), 1. / (10 * 9)},
	{1. / (9 * 8), 1. / (8 * 7)}, {1. / (7 * 6), 1. / (6 * 5)}, {1. / (5 * 4), 1. / (4 * 3)}, {1. / (3 * 2), 1. / 2},
}

// Atan2 returns the angle of the finite point (x, y), from -π to π, to within 1e-15. That of (0, 0) is 0.
func Atan2(y, x float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	var angle float64
	switch {
	case ay > ax:
		angle = math.Pi/2 - atan(ax/ay)
	case ax > 0:
		angle = atan(ay / ax)
	}
	if x < 0 {
		angle = math.Pi - angle
	}
	if y < 0 {
		return -angle
	}
	return angle
}

// atan is for tangents from 0 to 1. It halves the angle twice, so that the series is short.
func atan(t float64) float64 {
	for range 2 {
		t /= 1 + math.Sqrt(1+float64(t*t))
	}
	tt, sum := float64(t*t), 0.0
	for n := 23.0; n > 0; n -= 2 {
		sum = 1/n - float64(tt*sum)
	}
	return float64(4 * float64(t*sum))
}
