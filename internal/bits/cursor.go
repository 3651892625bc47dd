package bits

import "encoding/binary"

// A Cursor writes to room that a Writer has reserved. It is a small value, which a
// hot loop can keep in registers.
type Cursor struct {
	buf []byte
	acc uint64
	n   uint
}

// Reserve returns a cursor that may write until w holds so many bytes. Nothing else
// may use w until Commit.
func (w *Writer) Reserve(bytes int) Cursor {
	for len(w.buf) < max(bytes, int(w.n/8))+16 {
		w.grow()
	}
	return Cursor{w.buf, w.acc, w.n}
}

// Commit gives w what a cursor has written.
func (w *Writer) Commit(c Cursor) { w.acc, w.n = c.acc, c.n }

// Len returns the number of bits that the Writer would hold.
func (c Cursor) Len() uint { return c.n }

// Put is Writer.Write.
func (c Cursor) Put(v uint64, n uint) Cursor {
	used := c.n % 8
	acc := c.acc | v<<used
	binary.LittleEndian.PutUint64(c.buf[c.n/8:], acc)
	return Cursor{c.buf, acc >> ((used + n) & 56), c.n + n}
}
