package delta

import (
	"bytes"
	mathbits "math/bits"
	"slices"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/statesync/huffman"
	"github.com/entrain/entrain/internal/view/history"
)

// A row is written, after its operation, as:
//
//	for extra only     1 bit and, if set, the meta word; 1 bit and, if set, the
//	                   change in the tail; and the first mask, in 8 bits
//	for each group     its mask, unless it is the first; then its misses
//
// A fresh row is every field's value, coded as a residual is, then its meta word and
// its tail as a change from nothing.

// A basis is what a row's guess is made from.
type basis struct {
	last, before []int64
	tail         []byte
	ratio        int64 // the time since last, over that from before to last, times ratioOne
}

const ratioOne = 256

func ratioOf(c pace.Cadence, snapshot uint64, a ages) int64 {
	if a.before == 0 {
		return 0
	}
	last := c.Tick(snapshot - uint64(a.last))
	return int64((c.Tick(snapshot) - last) * ratioOne / (last - c.Tick(snapshot-uint64(a.before))))
}

// A ratioCache works out a basis's ratio, and remembers the last since rows share it.
type ratioCache struct {
	snapshot uint64
	ages     ages
	ratio    int64
}

// basis sets b to a row's basis in a snapshot.
func (c *ratioCache) basis(b *basis, cadence pace.Cadence, r *history.Row, snapshot uint64, a ages) {
	if c.snapshot != snapshot || c.ages != a {
		c.snapshot, c.ages, c.ratio = snapshot, a, ratioOf(cadence, snapshot, a)
	}
	last := r.Version(snapshot - uint64(a.last))
	b.last, b.before, b.tail, b.ratio = last.Words, last.Words, last.Tail, c.ratio
	if a.before != 0 {
		b.before = r.Version(snapshot - uint64(a.before)).Words
	}
}

// still returns the basis that guesses no change from v.
func still(v history.Version) basis { return basis{v.Words, v.Words, v.Tail, 0} }

// guess returns the guess for field i. Overflow is harmless: both sides wrap alike.
func (b *basis) guess(i int, gain int64) int64 {
	return extrapolate(b.last[i], b.before[i], b.ratio*gain)
}

func extrapolate(last, before, factor int64) int64 {
	const scaleBits = 10 // of ratioOne * maxGain
	return last + ((last-before)*factor+1<<(scaleBits-1))>>scaleBits
}

// classOf returns a residual's class, and the bits that follow it: as many as the class.
func classOf(residual int64) (class uint, rest uint64) {
	sign := uint64(residual >> 63)
	size := (uint64(residual) ^ sign) - sign
	return uint(mathbits.Len64(size)), size<<1 - sign
}

func writeResidual(w *bits.Writer, c *huffman.Code, residual int64) (context uint) {
	class, rest := classOf(residual)
	word, n := c.Word(int(class))
	if n+class <= bits.MaxRun {
		w.Write(word|rest&(1<<class-1)<<n, n+class)
	} else {
		w.Write(word, n)
		w.Low(rest, class)
	}
	return min(class, contexts-1)
}

func readResidual(r *bits.Reader, c *huffman.Code) (residual int64, context uint) {
	class := uint(c.Read(r))
	return residualOf(class, r.Low(class)), min(class, contexts-1)
}

// residualOf undoes classOf. It ignores the bits of rest beyond the class.
func residualOf(class uint, rest uint64) int64 {
	rest &= 1<<class - 1
	size, sign := rest>>1|1<<(class-1), -(rest & 1) // for class 0, the shift gives 0
	return int64((size ^ sign) - sign)
}

// A rowCoder writes and reads single rows.
type rowCoder struct {
	residuals []int64
	masks     []uint8
}

// measure fills misses and masks, and reports whether any field missed.
func (c *rowCoder) measure(gains, v []int64, b *basis) (missed bool) {
	n := len(gains)
	if len(c.residuals) <= n {
		c.residuals, c.masks = make([]int64, n+1), make([]uint8, n/groupSize+1)
	}
	v, last, before, residuals, ratio := v[:n], b.last[:n], b.before[:n], c.residuals[:n], b.ratio
	var all uint64
	for from := 0; from < n; from += groupSize {
		var mask uint64
		for i := min(from+groupSize, n) - 1; i >= from; i-- {
			residual := v[i] - extrapolate(last[i], before[i], ratio*gains[i])
			residuals[i], mask = residual, mask<<1|uint64(residual|-residual)>>63
		}
		c.masks[uint(from)/groupSize], all = uint8(mask), all|mask
	}
	return all != 0
}

// opFor measures a row and returns its operation, which is opRun if it hit its guess.
func (c *rowCoder) opFor(m *laneModel, v history.Version, b *basis) int {
	missed, meta := c.measure(m.gains, v.Words, b), len(m.fields)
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
			context = writeResidual(w, m.fields[i].classes[context], c.residuals[i])
		}
	}
}

func writeFresh(w *bits.Writer, l *history.Lane, m *laneModel, v history.Version) {
	for i := range m.fields {
		writeResidual(w, m.fields[i].classes[freshContext], v.Words[i])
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
	c.lane, c.Words = lane, slices.Grow(c.Words[:0], l.Width()+history.MaxNarrow)[:l.Width()]
}

// read reads what follows an operation that is a mask, opExtra or opRun.
func (c *rowReader) read(r *bits.Reader, l *history.Lane, m *laneModel, op int, b *basis) {
	words, meta := c.Words, len(m.gains)
	for i, gain := range m.gains {
		words[i] = b.guess(i, gain)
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
	context := c.correct(r, m.fields, 0, uint(op), 0)
	for g, masks := range m.masks {
		context = c.correct(r, m.fields, (g+1)*groupSize, uint(masks.Read(r)), context)
	}
}

// correct reads the misses of one group of fields, and adds them to the words.
func (c *rowReader) correct(r *bits.Reader, fields []fieldModel, first int, mask, context uint) uint {
	if mask>>min(len(fields)-first, groupSize) != 0 {
		r.Fail()
		return 0
	}
	// Most rows lie within one look ahead.
	next, left := r.Peek(), uint(bits.MaxRun)
	for ; mask != 0 && c.meter == nil; mask &= mask - 1 {
		i := first + mathbits.TrailingZeros(mask)
		symbol, n := fields[i].classes[context].Decode(next)
		class := uint(symbol)
		if n+class > left {
			break
		}
		next >>= n & 63
		c.Words[i] += residualOf(class&63, next)
		next, left, context = next>>(class&63), left-n-class, min(class, contexts-1)
	}
	for r.Skip(bits.MaxRun - left); mask != 0; mask &= mask - 1 {
		i, from := first+mathbits.TrailingZeros(mask), r.Pos()
		var residual int64
		residual, context = readResidual(r, fields[i].classes[context])
		c.Words[i] += residual
		c.meter.count(c.lane, i, r.Pos()-from)
	}
	return context
}

func (c *rowReader) readFresh(r *bits.Reader, l *history.Lane, m *laneModel) {
	words := c.Words
	for i := range m.fields {
		from := r.Pos()
		words[i], _ = readResidual(r, m.fields[i].classes[freshContext])
		c.meter.count(c.lane, i, r.Pos()-from)
	}
	words[len(m.fields)] = int64(r.Wide())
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
