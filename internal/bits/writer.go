// Package bits reads and writes streams of bits, least significant first, and
// the small codes that packets are made of.
package bits

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// MaxRun is the most bits that one Write or Read moves.
const MaxRun = 56

// A Writer collects bits. The zero value is empty. Once it has grown to its
// largest use it allocates nothing.
type Writer struct {
	buf []byte // always has eight bytes to spare after the last whole byte, once written to
	acc uint64 // the bits after the last whole byte
	n   uint   // bits written
}

// Reset empties w.
func (w *Writer) Reset() { w.acc, w.n = 0, 0 }

// Len returns the number of bits written.
func (w *Writer) Len() int { return int(w.n) }

// Bytes returns what was written, padded with zeros. It is valid until the next write.
func (w *Writer) Bytes() []byte { return w.buf[:(w.n+7)/8] }

// Truncate takes back all but the first n bits.
func (w *Writer) Truncate(n int) {
	w.n, w.acc = uint(n), 0
	if n%8 != 0 {
		w.buf[n/8] &= 1<<(n%8) - 1
		w.acc = uint64(w.buf[n/8])
	}
}

// Write writes v, which must fit in n bits, where n is at most MaxRun.
func (w *Writer) Write(v uint64, n uint) {
	at, used := w.n/8, w.n%8
	if at+8 > uint(len(w.buf)) {
		w.grow()
	}
	acc := w.acc | v<<used
	binary.LittleEndian.PutUint64(w.buf[at:], acc)
	w.acc = acc >> ((used + n) & 56)
	w.n += n
}

func (w *Writer) grow() {
	w.buf = slices.Grow(w.buf, 64)
	w.buf = w.buf[:cap(w.buf)]
}

// Low writes the low n bits of v, for any n up to 64.
func (w *Writer) Low(v uint64, n uint) {
	if n > MaxRun {
		w.Write(v&(1<<32-1), 32)
		v, n = v>>32, n-32
	}
	w.Write(v&(1<<n-1), n)
}

// Flag writes one bit, and returns b.
func (w *Writer) Flag(b bool) bool {
	var v uint64
	if b {
		v = 1
	}
	w.Write(v, 1)
	return b
}

// Uint writes any number, in few bits if it is small: its length in unary, and
// then its bits below the top one.
func (w *Writer) Uint(v uint64) {
	n := uint(bits.Len64(v))
	if 0 < n && 2*n <= MaxRun {
		w.Write((v<<1|1)&(1<<n-1)<<n, 2*n)
		return
	}
	w.Low(0, n)
	w.Write(1, 1)
	w.Low(v, max(n, 1)-1)
}

// Wide is Uint for numbers that are often large: it writes the length with Uint.
func (w *Writer) Wide(v uint64) {
	n := uint(bits.Len64(v))
	w.Uint(uint64(n))
	w.Low(v, max(n, 1)-1)
}

// Int is Uint for a number of either sign.
func (w *Writer) Int(v int64) { w.Uint(Zigzag(v)) }

// Serial writes a count that the reader is known to have had as known, unless that is 0: 1
// bit and, if set, all of it (Wide); or else its low n bits.
func (w *Writer) Serial(v, known uint64, n uint) {
	if w.Flag(known == 0 || v-known >= 1<<(n-2)) {
		w.Wide(v)
	} else {
		w.Low(v, n)
	}
}

// Zigzag maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ...
func Zigzag(v int64) uint64 { return uint64(v<<1) ^ uint64(v>>63) }

// Unzigzag undoes Zigzag.
func Unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// Splice writes n bits of src, starting at bit from.
func (w *Writer) Splice(src []byte, from, n int) {
	c, buf := w.Reserve((w.Len()+n)/8 + 1)
	if words := n / 64; from%8 == 0 {
		c, from, n = c.putWords(buf, src[from/8:][:8*words]), from+64*words, n%64
	}
	for ; n >= MaxRun && from/8+8 <= len(src); from, n = from+MaxRun, n-MaxRun {
		c = c.Put(buf, binary.LittleEndian.Uint64(src[from>>3:])>>(from&7)&(1<<MaxRun-1), MaxRun)
	}
	if from/8+8 <= len(src) { // so fewer than MaxRun are left
		w.Commit(c.Put(buf, binary.LittleEndian.Uint64(src[from>>3:])>>(from&7)&(1<<n-1), uint(n)))
		return
	}
	w.Commit(c)
	r := NewReader(src)
	for r.Skip(uint(from)); n > 0; n -= MaxRun {
		w.Write(r.Read(uint(min(n, MaxRun))), uint(min(n, MaxRun)))
	}
}

// Append writes all that src holds.
func (w *Writer) Append(src *Writer) { w.Splice(src.buf, 0, src.Len()) }

// Raw writes the bytes of b.
func (w *Writer) Raw(b []byte) { w.Splice(b, 0, 8*len(b)) }

// Blob writes the length of b and then its bytes.
func (w *Writer) Blob(b []byte) {
	w.Wide(uint64(len(b)))
	w.Raw(b)
}

// Tail returns the bits written from position start on, which are at most MaxRun.
func (w *Writer) Tail(start int) uint64 {
	r := NewReader(w.buf)
	r.Skip(uint(start))
	return r.Read(w.n - uint(start))
}
