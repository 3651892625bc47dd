package fixed

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// String returns the shortest decimal that [Parse] turns back into x.
func (x Num) String() string { return string(x.appendDecimal(make([]byte, 0, 24))) }

func (x Num) appendDecimal(b []byte) []byte {
	const one = uint64(One)
	if x < 0 {
		b = append(b, '-')
	}
	m := magnitude(x)
	b = strconv.AppendUint(b, m/one, 10)
	frac := m % one
	if frac == 0 {
		return b
	}
	// Parse rounds toward zero, so any decimal in [frac, frac+1) will do. The
	// digits end as soon as rounding the last one up lands there.
	b = append(b, '.')
	for width := uint64(10); ; width *= 10 {
		digit := byte(frac * 10 / one)
		frac = frac * 10 % one
		switch {
		case frac == 0:
			return append(b, '0'+digit)
		case one-frac < width:
			return append(b, '1'+digit)
		}
		b = append(b, '0'+digit)
	}
}

// Parse reads a decimal such as "-12.5" or "1e-3", and rounds it toward zero. Its
// error matches [strconv.ErrSyntax] or [strconv.ErrRange].
func Parse(s string) (Num, error) {
	x, err := parse(s)
	if err != nil {
		return 0, &parseError{s, err}
	}
	return x, nil
}

type parseError struct {
	text string
	err  error
}

func (e *parseError) Unwrap() error { return e.err }

func (e *parseError) Error() string {
	cause := " is not a decimal number such as -12.5"
	if errors.Is(e.err, strconv.ErrRange) {
		cause = " is outside the range ±2147483648"
	}
	return "fixed: " + strconv.Quote(e.text) + cause
}

func parse(s string) (Num, error) {
	s, negative := strings.CutPrefix(s, "-")
	if !negative {
		s = strings.TrimPrefix(s, "+")
	}
	var exponent int64
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		// ParseInt clamps an exponent that is out of its range, which suits.
		e, err := strconv.ParseInt(s[i+1:], 10, 32)
		if errors.Is(err, strconv.ErrSyntax) {
			return 0, strconv.ErrSyntax
		}
		s, exponent = s[:i], e
	}
	whole, frac, _ := strings.Cut(s, ".")
	digits := whole + frac
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, strconv.ErrSyntax
	}
	digits = strings.TrimLeft(digits, "0")
	point := int64(len(digits)-len(frac)) + exponent
	if digits == "" || point < -10 {
		return 0, nil
	}
	m, ok := decimalMagnitude(digits, int(min(point, 11)))
	switch {
	case ok && negative:
		return -Num(m), nil
	case ok && m <= math.MaxInt64:
		return Num(m), nil
	}
	return 0, strconv.ErrRange
}

// decimalMagnitude converts 0.digits × 10^point, unless it is above 2³¹.
func decimalMagnitude(digits string, point int) (m uint64, ok bool) {
	digit := func(i int) uint64 {
		if i < 0 || i >= len(digits) {
			return 0
		}
		return uint64(digits[i] - '0')
	}
	var whole, frac uint64
	for i := range point {
		whole = whole*10 + digit(i)
	}
	for i := len(digits) - 1; i >= point; i-- {
		frac = (digit(i)<<fracBits + frac) / 10
	}
	m = whole<<fracBits | frac
	return m, whole <= 1<<31 && m <= 1<<63
}

// MarshalJSON writes x as a JSON number that reads back exactly.
func (x Num) MarshalJSON() ([]byte, error) { return x.appendDecimal(nil), nil }

// UnmarshalJSON reads a JSON number as [Parse] does. A null leaves x unchanged,
// and so does an error.
func (x *Num) UnmarshalJSON(b []byte) error {
	if string(b) == "null" {
		return nil
	}
	n, err := Parse(string(b))
	if err == nil {
		*x = n
	}
	return err
}

// String returns v as "(x, y)".
func (v Vec2) String() string { return "(" + v.X.String() + ", " + v.Y.String() + ")" }

// String returns v as "(x, y, z)".
func (v Vec3) String() string {
	return "(" + v.X.String() + ", " + v.Y.String() + ", " + v.Z.String() + ")"
}
