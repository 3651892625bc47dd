package delta

import (
	"bytes"
	mathbits "math/bits"
	"slices"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/statesync/huffman"
	"github.com/entrain/entrain/internal/view/history"
)

// This file defines how a row is coded, and holds the reference coder. The tests hold the
// fast paths of fastrow.go to it.
//
// A field's residual is its value less its guess. Every maskWidth fields have a mask, with
// a bit set for each field whose residual is not zero. A row's operation is
// opRun if it has no such field, and otherwise the first mask; or opExtra if its meta
// word or its tail has changed. After any but opRun comes:
//
//	for extra only   1 bit and, if set, the change in the meta word (Wide, exclusive or); 1 bit
//	                 and, if set, the change in the tail; and the first mask, a bit for each field
//	for each mask    the mask, unless it is the first; then the residuals that it marks
//
// A residual is its class, which is its length in bits; then its sign, and its bits below the
// top one. The class is a symbol of the field's code for a context: the class of the row's
// previous residual, or 0.
//
// A fresh row is every field's value, coded as a residual in freshContext; then its meta
// word (Wide), and its tail as a change from nothing.

const (
	// maskWidth is the number of fields that one mask covers.
	maskWidth = history.MaxNarrow
	classes   = 65
	contexts  = 24
	// freshContext is for values that have no baseline, which may be zero.
	freshContext = contexts
)

// contextAfter returns the context that follows a residual of a class.
func contextAfter(class uint) uint { return min(class, contexts-1) }

// classOf returns a residual's class, and the bits that follow it: as many as the class.
func classOf(residual int64) (class uint, rest uint64) {
	sign := uint64(residual >> 63)
	size := (uint64(residual) ^ sign) - sign
	return uint(mathbits.Len64(size)), size<<1 - sign
}

// residualOf undoes classOf. It ignores the bits of rest beyond the class.
func residualOf(class uint, rest uint64) int64 {
	rest &= 1<<class - 1
	size, sign := rest>>1|1<<(class-1), -(rest & 1) // for class 0, the shift gives 0
	return int64((size ^ sign) - sign)
}

func writeResidual(w *bits.Writer, c *huffman.Code, residual int64) {
	class, rest := classOf(residual)
	c.Write(w, int(class))
	w.Low(rest, class)
}

func readResidual(r *bits.Reader, c *huffman.Code) (residual int64, class uint) {
	class = uint(c.Read(r))
	return residualOf(class, r.Low(class)), class
}

// A rowCoder codes single rows. Call opFor, and then write or symbols.
type rowCoder struct {
	residuals []int64 // by field
	masks     []uint8
}

// measure fills residuals and masks, and reports whether any residual is not zero.
func (c *rowCoder) measure(gains, words []int64, b *basis) (missed bool) {
	c.residuals, c.masks = zeros(c.residuals, len(gains)), zeros(c.masks, (len(gains)+maskWidth-1)/maskWidth)
	for i, gain := range gains {
		c.residuals[i] = words[i] - b.guess(i, gain)
		if c.residuals[i] != 0 {
			c.masks[i/maskWidth] |= 1 << (i % maskWidth)
			missed = true
		}
	}
	return missed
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
			w.Write(uint64(c.masks[0]), uint(min(meta, maskWidth)))
		}
	}
	c.symbols(
		func(index, mask int) { m.masks[index-1].Write(w, mask) },
		func(field int, context uint, residual int64) {
			writeResidual(w, m.fields[field].classes[context], residual)
		})
}

// symbols gives the masks after the first and the residuals of the row that was measured,
// in the order in which they are written.
func (c *rowCoder) symbols(onMask func(index, mask int), onResidual func(field int, context uint, residual int64)) {
	var context uint
	for index, mask := range c.masks {
		if index > 0 {
			onMask(index, int(mask))
		}
		for ; mask != 0; mask &= mask - 1 {
			field := index*maskWidth + mathbits.TrailingZeros8(mask)
			onResidual(field, context, c.residuals[field])
			class, _ := classOf(c.residuals[field])
			context = contextAfter(class)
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

// A Meter is told how many bits each value takes.
type Meter interface {
	// Field counts a field of a lane's form, or a section if the index is past the fields.
	Field(lane *history.Lane, index, bits int)
}

// A rowReader reads the rows of a lane into one version, which it reuses.
type rowReader struct {
	history.Version
	lane  *history.Lane
	tail  []byte
	meter Meter // if set, readMasked takes no fast path
}

func (c *rowReader) start(l *history.Lane) {
	c.lane, c.Words = l, slices.Grow(c.Words[:0], l.Width()+history.MaxNarrow)[:l.Width()]
}

func (c *rowReader) count(index, bits int) {
	if c.meter != nil {
		c.meter.Field(c.lane, index, bits)
	}
}

// read reads what follows an operation that is a mask, opExtra or opRun.
func (c *rowReader) read(r *bits.Reader, m *laneModel, op int, b *basis) {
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
			c.readTail(r, b.tail)
		}
		op = int(r.Read(uint(min(meta, maskWidth))))
	}
	context := c.readMasked(r, m.fields, 0, uint(op), 0)
	for g, masks := range m.masks {
		context = c.readMasked(r, m.fields, (g+1)*maskWidth, uint(masks.Read(r)), context)
	}
}

// readMasked reads the residuals of the mask that starts at a field, and adds them to the
// words. It returns the next context.
func (c *rowReader) readMasked(r *bits.Reader, fields []fieldModel, first int, mask, context uint) uint {
	if mask>>min(len(fields)-first, maskWidth) != 0 {
		r.Fail()
		return 0
	}
	if c.meter == nil {
		mask, context = c.readMaskedFast(r, fields, first, mask, context)
	}
	for ; mask != 0; mask &= mask - 1 {
		i, from := first+mathbits.TrailingZeros(mask), r.Pos()
		residual, class := readResidual(r, fields[i].classes[context])
		c.Words[i] += residual
		context = contextAfter(class)
		c.count(i, r.Pos()-from)
	}
	return context
}

func (c *rowReader) readFresh(r *bits.Reader, m *laneModel) {
	words := c.Words
	for i := range m.fields {
		from := r.Pos()
		words[i], _ = readResidual(r, m.fields[i].classes[freshContext])
		c.count(i, r.Pos()-from)
	}
	words[len(m.fields)] = int64(r.Wide())
	c.readTail(r, nil)
}

func (c *rowReader) readTail(r *bits.Reader, base []byte) {
	form := c.lane.Form
	c.tail = c.tail[:0]
	for i := range form.Sections() {
		from := r.Pos()
		c.tail, base = readSection(r, c.tail, base, form, i)
		c.count(len(form.Fields)+i, r.Pos()-from)
	}
	c.Tail = c.tail
}
