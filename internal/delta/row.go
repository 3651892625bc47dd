package delta

import (
	"bytes"
	mathbits "math/bits"
	"slices"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/history"
	"github.com/entrain/entrain/internal/huffman"
	"github.com/entrain/entrain/internal/pace"
)

// A row is written, after its operation, as:
//
//	for extra only     1 bit and, if set, the meta word; 1 bit and, if set, the
//	                   change in the tail; and the first mask, in 8 bits
//	for each group     its mask, unless it is the first; then its misses
//
// A fresh row is every field's value, coded as a miss is, then its meta word and
// its tail as a change from nothing.

// A basis is what a row's guess is made from.
type basis struct {
	last, before []int64
	tail         []byte
	reach        int64 // the time since last, over that from before to last, times reachOne
}

const reachOne = 256

// A reacher works out a basis's reach, and remembers the last since rows share it.
type reacher struct {
	snapshot uint64
	ages     ages
	reach    int64
}

// basis sets b to a row's basis in a snapshot.
func (c *reacher) basis(b *basis, cadence pace.Cadence, r *history.Row, snapshot uint64, a ages) {
	if c.snapshot != snapshot || c.ages != a {
		c.snapshot, c.ages, c.reach = snapshot, a, 0
		if last := cadence.Tick(snapshot - uint64(a.last)); a.before != 0 {
			c.reach = int64((cadence.Tick(snapshot) - last) * reachOne / (last - cadence.Tick(snapshot-uint64(a.before))))
		}
	}
	depth := r.Depth(snapshot - uint64(a.last))
	b.last, b.tail, b.reach = r.Words(depth), r.Tail(depth), c.reach
	b.before = r.Words(r.Depth(snapshot - uint64(max(a.last, a.before))))
}

// still returns the basis that guesses no change from v.
func still(v history.Version) basis { return basis{v.Words, v.Words, v.Tail, 0} }

// guess returns the guess for field i. Overflow is harmless: both sides wrap alike.
func (b *basis) guess(i int, gain int64) int64 {
	const scale = reachOne * maxGain
	return b.last[i] + ((b.last[i]-b.before[i])*b.reach*gain+scale/2)>>10
}

// classOf returns a miss's class, and the bits that follow it: as many as the class.
func classOf(miss int64) (class uint, rest uint64) {
	sign := uint64(miss >> 63)
	size := (uint64(miss) ^ sign) - sign
	return uint(mathbits.Len64(size)), size<<1 | sign&1
}

func writeMiss(w *bits.Writer, c *huffman.Code, miss int64) (context uint) {
	class, rest := classOf(miss)
	word, n := c.Word(int(class))
	if n+class <= bits.MaxRun {
		w.Write(word|rest&(1<<class-1)<<n, n+class)
	} else {
		w.Write(word, n)
		w.Low(rest, class)
	}
	return min(class, contexts-1)
}

func readMiss(r *bits.Reader, c *huffman.Code) (miss int64, context uint) {
	next := r.Peek()
	symbol, n := c.Decode(next)
	class := uint(symbol)
	rest := next >> n & (1<<class - 1)
	if r.Skip(n); n+class <= bits.MaxRun {
		r.Skip(class)
	} else {
		rest = r.Low(class)
	}
	size, sign := rest>>1|1<<(class-1), -(rest & 1) // for class 0, the shift gives 0
	return int64((size ^ sign) - sign), min(class, contexts-1)
}

// A rowCoder writes and reads single rows.
type rowCoder struct {
	misses []int64
	masks  []uint8
}

// measure fills misses and masks, and reports whether any field missed.
func (c *rowCoder) measure(fields []fieldModel, v []int64, b *basis) (missed bool) {
	if len(c.misses) < len(fields) {
		c.misses, c.masks = make([]int64, len(fields)), make([]uint8, len(fields)/groupSize+1)
	}
	var mask, all uint8
	for i := range fields {
		miss := v[i] - b.guess(i, fields[i].gain)
		c.misses[i] = miss
		mask |= uint8(uint64(miss|-miss)>>63) << (i % groupSize)
		if c.masks[i/groupSize], all = mask, all|mask; i%groupSize == groupSize-1 {
			mask = 0
		}
	}
	return all != 0
}

// opFor measures a row and returns its operation, which is opRun if it hit its guess.
func (c *rowCoder) opFor(m *laneModel, v history.Version, b *basis) int {
	missed, meta := c.measure(m.fields, v.Words, b), len(m.fields)
	switch {
	case v.Words[meta] != b.last[meta] || v.Tail != nil && !bytes.Equal(v.Tail, b.tail):
		return opExtra
	case missed:
		return int(c.masks[0])
	}
	return opRun
}

// write writes what follows a row's operation, which opFor has just returned.
func (c *rowCoder) write(w *bits.Writer, l *history.Lane, m *laneModel, op int, v history.Version, b *basis) {
	if meta := len(m.fields); op == opExtra {
		if w.Flag(v.Words[meta] != b.last[meta]) {
			w.Wide(uint64(v.Words[meta] ^ b.last[meta]))
		}
		if w.Flag(!bytes.Equal(v.Tail, b.tail)) {
			writeTail(w, l.Form, b.tail, v.Tail)
		}
		if meta > 0 {
			w.Write(uint64(c.masks[0]), uint(min(meta, groupSize)))
		}
	}
	var context uint
	for g := 0; g*groupSize < len(m.fields); g++ {
		if g > 0 {
			m.masks[g-1].Write(w, int(c.masks[g]))
		}
		for mask := c.masks[g]; mask != 0; mask &= mask - 1 {
			i := g*groupSize + mathbits.TrailingZeros8(mask)
			context = writeMiss(w, m.fields[i].classes[context], c.misses[i])
		}
	}
}

func writeFresh(w *bits.Writer, l *history.Lane, m *laneModel, v history.Version) {
	for i := range m.fields {
		writeMiss(w, m.fields[i].classes[freshContext], v.Words[i])
	}
	w.Wide(uint64(v.Words[len(m.fields)]))
	writeTail(w, l.Form, nil, v.Tail)
}

// A rowReader reads rows into one version, which it reuses.
type rowReader struct {
	history.Version
	tail  []byte
	meter *Meter
	lane  int
}

func (c *rowReader) start(lane int, l *history.Lane) {
	c.lane, c.Words = lane, slices.Grow(c.Words[:0], l.Width())[:l.Width()]
}

// read reads what follows an operation that is a mask, opExtra or opRun.
func (c *rowReader) read(r *bits.Reader, l *history.Lane, m *laneModel, op int, b *basis) {
	words, meta := c.Words, len(m.fields)
	for i := range m.fields {
		words[i] = b.guess(i, m.fields[i].gain)
	}
	words[meta], c.Tail = b.last[meta], b.tail
	switch op {
	case opRun:
		return
	case opExtra:
		if r.Flag() {
			words[meta] ^= int64(r.Wide())
		}
		if r.Flag() {
			c.readTail(r, l, b.tail)
		}
		op = int(r.Read(uint(min(meta, groupSize))))
	}
	var context uint
	for g, mask := 0, op; g*groupSize < meta; g++ {
		if g > 0 {
			mask = m.masks[g-1].Read(r)
		}
		for ; mask != 0; mask &= mask - 1 {
			i, from := g*groupSize+mathbits.TrailingZeros8(uint8(mask)), r.Pos()
			if i >= meta {
				r.Fail()
				return
			}
			var miss int64
			miss, context = readMiss(r, m.fields[i].classes[context])
			words[i] += miss
			c.meter.count(c.lane, i, r.Pos()-from)
		}
	}
}

func (c *rowReader) readFresh(r *bits.Reader, l *history.Lane, m *laneModel) {
	for i := range m.fields {
		from := r.Pos()
		c.Words[i], _ = readMiss(r, m.fields[i].classes[freshContext])
		c.meter.count(c.lane, i, r.Pos()-from)
	}
	c.Words[len(m.fields)] = int64(r.Wide())
	c.readTail(r, l, nil)
}

func (c *rowReader) readTail(r *bits.Reader, l *history.Lane, base []byte) {
	c.tail = c.tail[:0]
	for i := range l.Form.Sections() {
		from := r.Pos()
		c.tail, base = readSection(r, c.tail, base, l.Form, i)
		c.meter.count(c.lane, len(l.Form.Fields)+i, r.Pos()-from)
	}
	c.Tail = c.tail
}
