package schema

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/entrain/entrain/fixed"
)

// A Kind is a type of scalar. The values are part of the fingerprint.
type Kind uint8

// The kinds. Int and Uint count as 64 bits wide on every platform.
const (
	Bool Kind = iota
	Int8
	Int16
	Int32
	Int64
	Int
	Uint8
	Uint16
	Uint32
	Uint64
	Uint
	Float32
	Float64
	Fixed
)

// kinds gives each kind's width on the wire and the range of its raw values.
var kinds = [...]struct {
	width  int
	lo, hi int64
}{
	Bool:    {1, 0, 1},
	Int8:    {1, math.MinInt8, math.MaxInt8},
	Int16:   {2, math.MinInt16, math.MaxInt16},
	Int32:   {4, math.MinInt32, math.MaxInt32},
	Int64:   {8, math.MinInt64, math.MaxInt64},
	Int:     {8, math.MinInt64, math.MaxInt64},
	Uint8:   {1, 0, math.MaxUint8},
	Uint16:  {2, 0, math.MaxUint16},
	Uint32:  {4, 0, math.MaxUint32},
	Uint64:  {8, 0, -1},
	Uint:    {8, 0, -1},
	Float32: {4, ^(inf32 - 1), inf32 - 1},
	Float64: {8, ^(inf64 - 1), inf64 - 1},
	Fixed:   {8, math.MinInt64, math.MaxInt64},
}

// The raw values of the positive infinities; beyond them lie the NaNs.
const (
	inf32 = 0x7f80_0000
	inf64 = 0x7ff0_0000_0000_0000
)

func (k Kind) float() bool { return k == Float32 || k == Float64 }

// wide reports whether raw values of k compare as unsigned.
func (k Kind) wide() bool { return k == Uint64 || k == Uint }

// A Scalar is one boolean or number at a fixed place in a value.
//
// Whatever its kind, it is handled as an int64 in one of two forms. The raw form
// is exact, with a float's bits arranged to sort as the floats do, so that near
// values have near raw forms. The rounded form counts steps.
type Scalar struct {
	Path string // such as "Pos.X" or "Ammo[2]"; empty for a value that is itself a scalar
	Kind Kind
	Tag  Tag // with what it inherits

	offset   uintptr
	lo, hi   int64 // raw bounds
	qlo, qhi int64 // rounded bounds, which stand for lo and hi
	blends   bool
	inLerp   bool // it is part of a field that blends itself
}

// Moves reports whether the scalar changes gradually in a view.
func (s *Scalar) Moves() bool { return s.blends || s.inLerp }

// order32 and order64 map a float's bits to its raw form, and back.
func order32(b int32) int32 { return b ^ int32(uint32(b>>31)>>1) }
func order64(b int64) int64 { return b ^ int64(uint64(b>>63)>>1) }

func load(k Kind, p unsafe.Pointer) int64 {
	switch k {
	case Bool, Uint8:
		return int64(*(*uint8)(p))
	case Int8:
		return int64(*(*int8)(p))
	case Int16:
		return int64(*(*int16)(p))
	case Uint16:
		return int64(*(*uint16)(p))
	case Int32:
		return int64(*(*int32)(p))
	case Uint32:
		return int64(*(*uint32)(p))
	case Float32:
		return int64(order32(*(*int32)(p)))
	case Float64:
		return order64(*(*int64)(p))
	case Int:
		return int64(*(*int)(p))
	case Uint:
		return int64(*(*uint)(p))
	}
	return *(*int64)(p)
}

func store(k Kind, p unsafe.Pointer, raw int64) {
	switch k {
	case Bool, Int8, Uint8:
		*(*uint8)(p) = uint8(raw)
	case Int16, Uint16:
		*(*uint16)(p) = uint16(raw)
	case Int32, Uint32:
		*(*uint32)(p) = uint32(raw)
	case Float32:
		*(*int32)(p) = order32(int32(raw))
	case Float64:
		*(*int64)(p) = order64(raw)
	case Int:
		*(*int)(p) = int(min(max(raw, math.MinInt), math.MaxInt))
	case Uint:
		*(*uint)(p) = uint(min(uint64(raw), math.MaxUint))
	default:
		*(*int64)(p) = raw
	}
}

// Load returns the scalar's raw form in the value at r.
func (s *Scalar) Load(r Ref) int64 { return load(s.Kind, unsafe.Add(r.p, s.offset)) }

// Store sets the scalar in the value at r from a raw form, which it clamps.
func (s *Scalar) Store(r Ref, raw int64) { store(s.Kind, unsafe.Add(r.p, s.offset), s.clamp(raw)) }

// clamp brings a raw value within bounds. NaN becomes zero first.
func (s *Scalar) clamp(raw int64) int64 {
	if s.Kind.wide() {
		return int64(min(max(uint64(raw), uint64(s.lo)), uint64(s.hi)))
	}
	if raw >= s.lo && raw <= s.hi {
		return raw
	}
	if s.Kind.float() && math.IsNaN(s.Float(raw)) {
		raw = 0
	}
	return min(max(raw, s.lo), s.hi)
}

// Float returns the number that a raw value stands for.
func (s *Scalar) Float(raw int64) float64 {
	switch s.Kind {
	case Float32:
		return float64(math.Float32frombits(uint32(order32(int32(raw)))))
	case Float64:
		return math.Float64frombits(uint64(order64(raw)))
	case Fixed:
		return float64(float64(raw) / float64(fixed.One))
	case Uint64, Uint:
		return float64(uint64(raw))
	}
	return float64(raw)
}

// Raw returns the raw value nearest to v, before any clamping.
func (s *Scalar) Raw(v float64) int64 {
	switch s.Kind {
	case Float32:
		return int64(order32(int32(math.Float32bits(float32(max(min(v, math.MaxFloat32), -math.MaxFloat32))))))
	case Float64:
		return order64(int64(math.Float64bits(v)))
	case Fixed:
		return int64(fixed.FromFloat(v))
	case Uint64, Uint:
		if v >= 1<<63 {
			return nearest(v-1<<63) | math.MinInt64
		}
		return nearest(max(v, 0))
	}
	return nearest(v)
}

// nearest rounds v, and saturates: Go leaves overflow to the processor.
func nearest(v float64) int64 {
	switch {
	case v > -1<<52 && v < 1<<52:
		return int64(math.Floor(float64(v) + 0.5))
	case v >= 1<<63:
		return math.MaxInt64
	case v <= -1<<63:
		return math.MinInt64
	case math.IsNaN(v):
		return 0
	}
	return int64(v)
}

// steps returns v as a number of steps, and span undoes it. Both go through the
// reciprocal of a small step, so that seven steps of 0.01 are exactly 0.07.
func (s *Scalar) steps(v float64) float64 { return float64(v * (1 / s.Tag.Step)) }

func (s *Scalar) span(steps float64) float64 {
	if s.Tag.Step < 1 {
		return steps / (1 / s.Tag.Step)
	}
	return float64(steps * s.Tag.Step)
}

// round turns a raw value within bounds into its rounded form.
func (s *Scalar) round(raw int64) int64 {
	switch raw {
	case s.lo:
		return s.qlo
	case s.hi:
		return s.qhi
	}
	return nearest(s.steps(s.Float(raw)))
}

// expand turns any rounded form into a raw value, still to be clamped.
func (s *Scalar) expand(q int64) int64 {
	switch {
	case q <= s.qlo:
		return s.lo
	case q >= s.qhi:
		return s.hi
	}
	return s.Raw(s.span(float64(q)))
}

// arc returns how far it is from a to b, the short way round for an angle.
func (s *Scalar) arc(a, b float64) float64 {
	if s.Tag.Has(Wrap) {
		return math.Remainder(b-a, s.Tag.Wrap)
	}
	return b - a
}

// Format returns a raw value as a person would write it.
func (s *Scalar) Format(raw int64) string {
	switch s.Kind {
	case Bool:
		return strconv.FormatBool(raw != 0)
	case Float32, Float64:
		return strconv.FormatFloat(s.Float(raw), 'g', -1, 8*kinds[s.Kind].width)
	case Fixed:
		return fixed.Num(raw).String()
	case Uint64, Uint:
		return strconv.FormatUint(uint64(raw), 10)
	}
	return strconv.FormatInt(raw, 10)
}
