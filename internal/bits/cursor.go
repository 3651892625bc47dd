package bits

import (
	"encoding/binary"
	"math/bits"
)

// A Cursor writes to room that a Writer has reserved. It is small enough for a hot
// loop to keep in registers.
type Cursor struct {
	acc uint64
	n   uint
}

// Reserve returns a cursor and its buffer, in which it may write until w holds so
// many bytes. Nothing else may use w until Commit.
func (w *Writer) Reserve(bytes int) (Cursor, []byte) {
	for len(w.buf) < max(bytes, int(w.n/8))+16 {
		w.grow()
	}
	return Cursor{w.acc, w.n}, w.buf
}

// Commit gives w what a cursor has written.
func (w *Writer) Commit(c Cursor) { w.acc, w.n = c.acc, c.n }

// Len returns the number of bits that the Writer would hold.
func (c Cursor) Len() uint { return c.n }

// Put is Writer.Write.
func (c Cursor) Put(buf []byte, v uint64, n uint) Cursor {
	used := c.n % 8
	acc := c.acc | v<<used
	binary.LittleEndian.PutUint64(buf[c.n/8:c.n/8+8], acc)
	return Cursor{acc >> ((used + n) & 56), c.n + n}
}

// putWords writes src, whose length is a multiple of eight.
func (c Cursor) putWords(buf, src []byte) Cursor {
	used, acc, dst := c.n%8, c.acc, buf[c.n/8:][:len(src)+1]
	// Multiplying shifts a word and gives the bits that fall off it, in one instruction.
	scale := uint64(1) << used
	for i := 0; i < len(src)-7; i += 8 {
		carry, word := bits.Mul64(binary.LittleEndian.Uint64(src[i:i+8]), scale)
		binary.LittleEndian.PutUint64(dst[i:i+8], acc|word)
		acc = carry
	}
	dst[len(src)] = byte(acc)
	return Cursor{acc, c.n + 8*uint(len(src))}
}
