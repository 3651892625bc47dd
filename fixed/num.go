// Package fixed provides numbers, vectors, angles and hit tests that give the
// same bits on every processor, as Lockstep and Rollback require.
//
// A [Num] is an integer count of 2⁻³² parts, so constants and the operators that
// are linear work as they are:
//
//	const speed = 5 * fixed.One / 2 // 2.5
//	x += speed * 3                  // +, -, comparisons, min, max; * and / by an integer
//	x = x.Mul(speed)                // but two Nums multiply and divide by method
//
// Nothing here panics, and nothing but text conversion allocates. Results are
// rounded toward zero, so that mirrored inputs give mirrored results and damped
// motion comes to rest; trigonometry rounds to nearest. A result that is too
// large saturates at ±[Max]. Go's own operators wrap instead, equally on every
// processor. Angles are in degrees.
//
// Lengths, distances and hit tests keep their intermediate values in 128 bits,
// and hold their accuracy for all coordinates and radii within ±500,000,000.
package fixed

import (
	"math"
	"math/bits"
)

// A Num is a signed number with 32 bits before the binary point and 32 after.
// The conversion Num(3) gives three times [Epsilon]: for the number three, write
// 3*One or FromInt(3).
type Num int64

const fracBits = 32

// Landmarks of the range.
const (
	Epsilon Num = 1             // the smallest step, about 2.3e-10
	Half    Num = One / 2       // 0.5
	One     Num = 1 << fracBits // 1
	Pi      Num = 13493037704   // π, rounded toward zero
	Max     Num = math.MaxInt64 // just under 2,147,483,648; results saturate at ±Max
)

// FromInt returns the whole number n.
func FromInt[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](n T) Num {
	switch {
	case n > 0 && uint64(n) > math.MaxInt32:
		return Max
	case n < 0 && int64(n) < -math.MaxInt32:
		return -Max
	}
	return Num(n) << fracBits
}

// Ratio returns n/d. It treats a zero d as [Num.Div] does.
func Ratio(n, d int) Num { return Num(n).Div(Num(d)) }

// FromFloat converts f, and turns NaN into 0. The conversion is the same on every
// processor, though the arithmetic that produced f may not be.
func FromFloat(f float64) Num {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= 1<<31:
		return Max
	case f <= -(1 << 31):
		return -Max
	}
	return Num(f * float64(One))
}

// Float returns the nearest float64, for drawing. It is exact within ±2,097,152.
func (x Num) Float() float64 { return float64(x) / float64(One) }

// Int returns the whole part of x. For a grid cell, use x.Floor().Int().
func (x Num) Int() int { return int(x / One) }

// Add returns x+y, saturating where the operator would wrap.
func (x Num) Add(y Num) Num {
	s := x + y
	if (s^x)&(s^y) < 0 {
		return x>>63 ^ Max | 1
	}
	return max(s, -Max)
}

// Sub returns x-y, saturating where the operator would wrap.
func (x Num) Sub(y Num) Num {
	d := x - y
	if (x^y)&(d^x) < 0 {
		return x>>63 ^ Max | 1
	}
	return max(d, -Max)
}

// Mul returns x·y.
func (x Num) Mul(y Num) Num { return mulShift(x, y, fracBits) }

// Div returns x/y. Dividing by zero gives ±Max with the sign of x, and 0/0 is 0.
func (x Num) Div(y Num) Num { return x.MulDiv(One, y) }

// MulDiv returns x·y/z with one rounding, even where x·y alone would overflow.
// It treats a zero z as [Num.Div] does.
func (x Num) MulDiv(y, z Num) Num {
	hi, lo := bits.Mul64(magnitude(x), magnitude(y))
	d := magnitude(z)
	if hi >= d {
		if hi|lo == 0 {
			return 0
		}
		return signed(math.MaxUint64, x^y^z)
	}
	q, _ := bits.Div64(hi, lo, d)
	return signed(q, x^y^z)
}

// Mod returns x modulo |m|, which is never negative, or 0 if m is 0.
func (x Num) Mod(m Num) Num {
	if m == 0 {
		return 0
	}
	r := x % m
	if r < 0 {
		r += Num(magnitude(m))
	}
	return r
}

// Abs returns |x|.
func (x Num) Abs() Num { return signed(magnitude(x), 0) }

// Sign returns -One, 0 or One.
func (x Num) Sign() Num { return x.Clamp(-1, 1) * One }

// Floor returns the greatest whole number that is not above x.
func (x Num) Floor() Num { return x &^ (One - 1) }

// Ceil returns the least whole number that is not below x.
func (x Num) Ceil() Num {
	if f := x.Floor(); f != x {
		return f.Add(One)
	}
	return x
}

// Round returns the nearest whole number, rounding halves away from zero.
func (x Num) Round() Num { return signed((magnitude(x)+uint64(Half))&^uint64(One-1), x) }

// Clamp returns x held within lo and hi. If lo is above hi it returns lo.
func (x Num) Clamp(lo, hi Num) Num { return max(lo, min(x, hi)) }

// Mix returns x + (to-x)·t, which is x when t is 0 and to when t is One.
func (x Num) Mix(to, t Num) Num {
	return product(x, One).plus(product(to, t)).minus(product(x, t)).num(fracBits)
}

// Toward returns x moved toward to by at most step, without overshooting. A
// negative step counts as 0.
func (x Num) Toward(to, step Num) Num {
	step = max(step, 0)
	return to.Clamp(x.Sub(step), x.Add(step))
}

// Sqrt returns the square root of x, or 0 if x is negative.
func Sqrt(x Num) Num { return product(x, One).sqrt() }
