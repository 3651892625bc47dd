package fixed

import (
	"math/bits"
)

// Angles are in degrees. They turn from +X toward +Y, and a field that holds one
// is tagged `net:"wrap=360"`.
const (
	// Degree is the unit of angles.
	Degree = One
	// Turn is a full circle.
	Turn = 360 * Degree
)

const (
	// unitBits is the fraction of values within ±1 that need more than a Num has.
	unitBits     = 62
	unit     Num = 1 << unitBits

	// fineBits is the fraction of angles before their final rounding.
	fineBits = 56

	radiansPerDegree = 0x477d1a894a74e457 // π/180 · 2⁶⁸
	degreesPerRadian = 0x394bb834c783ef70 // 180/π · 2⁵⁶
)

// Taylor coefficients as fractions of 2⁶⁴, highest power first and without the
// leading 1. Their signs alternate.
var (
	sinTerms  = [...]uint64{1 << 64 / 6227020800, 1 << 64 / 39916800, 1 << 64 / 362880, 1 << 64 / 5040, 1 << 64 / 120, 1 << 64 / 6}
	cosTerms  = [...]uint64{1 << 64 / 479001600, 1 << 64 / 3628800, 1 << 64 / 40320, 1 << 64 / 720, 1 << 64 / 24, 1 << 64 / 2}
	atanTerms = [...]uint64{1 << 64 / 9, 1 << 64 / 7, 1 << 64 / 5, 1 << 64 / 3}
)

// atanSixteenths[k] is atan(k/16) in degrees, with fineBits of fraction.
var atanSixteenths = [17]uint64{
	0x00000000000000, 0x3938aa64c2c99dd, 0x720011249ffa0b7, 0xa9ea1ba69e1519c,
	0xe0947407d7016f8, 0x115aa15bcab87e13, 0x148e58fac1354738, 0x17a11ee6220070fd,
	0x1a90a731a61dc3d0, 0x1d5b95bc76511017, 0x200160cb3eaa8a87, 0x22822e90014ccc78,
	0x24deb19cb3c47860, 0x27180722cecb70a8, 0x292f98caaa39ef69, 0x2b2703037bcca23d,
	0x2d00000000000000,
}

// series returns c₁x² - c₂x⁴ + c₃x⁶ - …, all as fractions of 2⁶⁴.
func series(x uint64, terms []uint64) uint64 {
	square := mulFrac(x, x)
	var sum uint64
	for _, c := range terms {
		sum = mulFrac(c-sum, square)
	}
	return sum
}

// sine returns the sine of angle plus some quarter turns, with unitBits of fraction.
func sine(angle Num, quarters uint64) Num {
	const quarter = uint64(Turn / 4)
	a := uint64(angle.Mod(Turn))
	quarters += a / quarter
	a %= quarter
	if quarters&1 != 0 {
		a = quarter - a
	}
	radians := func(a uint64) uint64 { return mulFrac(a<<26, radiansPerDegree) << 2 }
	var s uint64
	if a <= quarter/2 {
		x := radians(a)
		s = (x - mulFrac(x, series(x, sinTerms[:]))) >> 2
	} else {
		s = uint64(unit) - series(radians(quarter-a), cosTerms[:])>>2
	}
	return signed(s, -Num(quarters&2))
}

// nearest rounds x, which has the given bits of fraction, to a Num.
func nearest(x Num, fraction uint) Num {
	drop := fraction - fracBits
	return signed((magnitude(x)+1<<(drop-1))>>drop, x)
}

// Sin returns the sine of an angle in degrees, within 0.51 [Epsilon].
func Sin(angle Num) Num { return nearest(sine(angle, 0), unitBits) }

// Cos returns the cosine of an angle in degrees, within 0.51 [Epsilon].
func Cos(angle Num) Num { return nearest(sine(angle, 1), unitBits) }

// Tan returns the tangent of an angle in degrees, within 0.51 [Epsilon] plus one
// part in 10⁹. It is Max at 90° and -Max at -90°.
func Tan(angle Num) Num {
	twice := sine(angle, 0).MulDiv(2*One, sine(angle, 1))
	if twice.Abs() == Max {
		return sine(angle, 0).Div(sine(angle, 1))
	}
	return nearest(twice, fracBits+1)
}

// Atan2 returns the direction of (x, y) in degrees, from -180 to 180, within 0.51
// [Epsilon]. The direction of (0, 0) is 0.
func Atan2(y, x Num) Num {
	ax, ay := magnitude(x), magnitude(y)
	if ax|ay == 0 {
		return 0
	}
	angle := nearest(Num(atanOctant(min(ax, ay), max(ax, ay))), fineBits)
	if ay > ax {
		angle = Turn/4 - angle
	}
	if x < 0 {
		angle = Turn/2 - angle
	}
	return signed(uint64(angle), y)
}

// atanOctant returns atan(y/x) for y ≤ x, with fineBits of fraction. It turns
// the point back by a tabulated angle, which leaves a slope below 1/16.
func atanOctant(y, x uint64) uint64 {
	n := bits.LeadingZeros64(x)
	y, x = y<<n>>5, x<<n>>5
	k := 16 * y / x
	slope, _ := bits.Div64(16*y-k*x, 0, 16*x+k*y)
	radians := slope - mulFrac(slope, series(slope, atanTerms[:]))
	return atanSixteenths[k] + mulFrac(radians, degreesPerRadian)
}

// Asin returns the angle from -90 to 90 whose sine is x, within 0.51 [Epsilon].
// It clamps x to ±1.
func Asin(x Num) Num {
	sin := x.Clamp(-One, One) << (unitBits - fracBits)
	return Atan2(sin, product(unit, unit).minus(product(sin, sin)).sqrt())
}

// Acos returns the angle from 0 to 180 whose cosine is x, within 0.51 [Epsilon].
// It clamps x to ±1.
func Acos(x Num) Num { return Turn/4 - Asin(x) }

// AngleTo returns the shortest turn from one angle to another: above -180 and at
// most 180.
func AngleTo(from, to Num) Num {
	return Turn/2 - (Turn/2 + from.Mod(Turn) - to.Mod(Turn)).Mod(Turn)
}
