package bits

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A Reader reads what a Writer wrote, or anything else without harm: past the end
// it gives zeros, and Failed then reports true.
type Reader struct {
	buf []byte
	pos uint
	// tail is the bits from tailPos on: the last eight bytes, or all if there are fewer.
	tail    uint64
	tailPos uint
}

// NewReader returns a Reader of b, which must not change while it is in use.
func NewReader(b []byte) Reader {
	if last := len(b) - 8; last >= 0 {
		return Reader{buf: b, tail: binary.LittleEndian.Uint64(b[last:]), tailPos: 8 * uint(last)}
	}
	r := Reader{buf: b}
	for i, v := range b {
		r.tail |= uint64(v) << (8 * i)
	}
	return r
}

// Pos returns the number of bits read.
func (r *Reader) Pos() int { return int(r.pos) }

// Left returns the number of bits that remain.
func (r *Reader) Left() int { return max(0, 8*len(r.buf)-int(r.pos)) }

// Failed reports whether a read went past the end, or Fail was called.
func (r *Reader) Failed() bool { return r.pos > 8*uint(len(r.buf)) }

// Fail marks the stream as malformed.
func (r *Reader) Fail() { r.pos = 8*uint(len(r.buf)) + 1 }

// Peek returns at least the next MaxRun bits without taking them.
func (r *Reader) Peek() uint64 {
	if r.pos < r.tailPos {
		return binary.LittleEndian.Uint64(r.buf[r.pos/8:]) >> (r.pos % 8)
	}
	return r.tail >> (r.pos - r.tailPos)
}

// Skip takes n bits.
func (r *Reader) Skip(n uint) { r.pos += n }

// Read takes n bits, at most MaxRun.
func (r *Reader) Read(n uint) uint64 {
	v := r.Peek() & (1<<(n&63) - 1)
	r.pos += n
	return v
}

// Low takes n bits, for any n up to 64.
func (r *Reader) Low(n uint) uint64 {
	if n > MaxRun {
		low := r.Read(32)
		return low | r.Read(n-32)<<32
	}
	return r.Read(n)
}

// Flag takes one bit.
func (r *Reader) Flag() bool { return r.Read(1) != 0 }

// Uint undoes Writer.Uint.
func (r *Reader) Uint() uint64 {
	var n uint
	if r.Peek()&(1<<MaxRun-1) == 0 {
		n = MaxRun
		r.pos += MaxRun
	}
	zeros := uint(bits.TrailingZeros64(r.Peek()))
	r.pos += zeros + 1
	return r.mantissa(uint64(n + zeros))
}

// Wide undoes Writer.Wide.
func (r *Reader) Wide() uint64 { return r.mantissa(r.Uint()) }

// mantissa reads a number whose length is known.
func (r *Reader) mantissa(length uint64) uint64 {
	if length > 64 {
		r.Fail()
	}
	if length == 0 || length > 64 {
		return 0
	}
	return 1<<(length-1) | r.Low(uint(length-1))
}

// Int undoes Writer.Int.
func (r *Reader) Int() int64 { return Unzigzag(r.Uint()) }

// Serial undoes Writer.Serial, given the newest count that has been read.
func (r *Reader) Serial(newest uint64, n uint) uint64 {
	if r.Flag() {
		return r.Wide()
	}
	return Unwrap(r.Read(n), n, newest)
}

// Count undoes Writer.Uint for a number that may be at most limit.
func (r *Reader) Count(limit int) int { return r.Within(r.Uint(), limit) }

// Within returns v if it is at most limit, and otherwise fails and returns 0.
func (r *Reader) Within(v uint64, limit int) int {
	if limit < 0 || v > uint64(limit) {
		r.Fail()
		return 0
	}
	return int(v)
}

// Raw appends n bytes to dst, or fails if there are not so many.
func (r *Reader) Raw(dst []byte, n int) []byte {
	if n > r.Left()/8 {
		r.Fail()
		return dst
	}
	dst = slices.Grow(dst, n)[:len(dst)+n]
	r.Fill(dst[len(dst)-n:])
	return dst
}

// Blob undoes Writer.Blob for at most limit bytes, which it appends to dst.
func (r *Reader) Blob(dst []byte, limit int) []byte { return r.Raw(dst, r.Within(r.Wide(), limit)) }

// Unwrap returns the number nearest to near whose low n bits are low.
func Unwrap(low uint64, n uint, near uint64) uint64 {
	d := int64(low-near) << (64 - n) >> (64 - n)
	if d < 0 && uint64(-d) > near {
		d += 1 << n
	}
	return near + uint64(d)
}

// Fill reads len(dst) bytes into dst.
func (r *Reader) Fill(dst []byte) {
	for ; len(dst) >= 8; dst = dst[MaxRun/8:] {
		binary.LittleEndian.PutUint64(dst, r.Read(MaxRun))
	}
	for i := range dst {
		dst[i] = byte(r.Read(8))
	}
}
