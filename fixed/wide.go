package fixed

import (
	"math"
	"math/bits"
)

// magnitude returns |x|, which always fits.
func magnitude(x Num) uint64 {
	s := x >> 63
	return uint64((x ^ s) - s)
}

// signed returns m, saturated, with the sign of like.
func signed(m uint64, like Num) Num {
	s := like >> 63
	return (Num(min(m, math.MaxInt64)) ^ s) - s
}

// mulShift returns the integer x·y / 2^shift, for a shift of 1 to 63.
func mulShift(x, y Num, shift uint) Num {
	hi, lo := bits.Mul64(magnitude(x), magnitude(y))
	m := hi<<(64-shift) | lo>>shift
	if hi>>shift != 0 {
		m = math.MaxUint64
	}
	return signed(m, x^y)
}

// mulFrac multiplies x by the fraction f/2⁶⁴.
func mulFrac(x, f uint64) uint64 {
	hi, _ := bits.Mul64(x, f)
	return hi
}

// A wide is an exact sum of products, in two's complement. One product fits in
// hi and lo; top holds the sign and the carries of a sum.
type wide struct{ top, hi, lo uint64 }

func product(x, y Num) wide {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	hi -= uint64(x>>63&y + y>>63&x)
	return wide{uint64(int64(hi) >> 63), hi, lo}
}

func (a wide) plus(b wide) wide {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	hi, carry := bits.Add64(a.hi, b.hi, carry)
	return wide{a.top + b.top + carry, hi, lo}
}

func (a wide) minus(b wide) wide {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	hi, borrow := bits.Sub64(a.hi, b.hi, borrow)
	return wide{a.top - b.top - borrow, hi, lo}
}

func (a wide) negative() bool { return int64(a.top) < 0 }

// num returns a / 2^shift, for a shift of 1 to 63.
func (a wide) num(shift uint) Num {
	s := uint64(int64(a.top) >> 63)
	m := wide{a.top ^ s, a.hi ^ s, a.lo ^ s}.minus(wide{s, s, s})
	if m.top|m.hi>>shift != 0 {
		return signed(math.MaxUint64, Num(s))
	}
	return signed(m.hi<<(64-shift)|m.lo>>shift, Num(s))
}

// sqrt returns the integer square root of a, or 0 if a is negative.
func (a wide) sqrt() Num {
	switch {
	case a.negative() || a == wide{}:
		return 0
	case a.top != 0 || a.hi >= 1<<62:
		return Max
	}

	// Scale by a power of four until hi lies in [2⁶⁰, 2⁶²).
	hi, lo, shift := a.hi, a.lo, 0
	if hi == 0 {
		hi, lo, shift = lo>>2, lo<<62, 62
	}
	n := (bits.LeadingZeros64(hi) - 2) &^ 1
	hi, lo, shift = hi<<n|lo>>(64-n), lo<<n, shift+n
	if hi == 0 { // a is below 4
		return 1
	}

	// A straight line is within 3% of the root of hi. Each of Newton's steps
	// doubles the correct bits, and leaves the estimate at or above the root.
	top := uint32(hi >> 32)
	s := top/47800 + 11250
	s = (s + top/s) / 2
	r := uint64(s) << 16
	r = (r + hi/r) / 2
	r = (r + hi/r) / 2
	r = (r + 1) << 32
	q, _ := bits.Div64(hi, lo, r)
	root := Num(min((q+(r-q)/2)>>(shift/2), math.MaxInt64))
	for a.minus(product(root, root)).negative() {
		root--
	}
	return root
}
