package delta

import (
	"bytes"
	mathbits "math/bits"
	"slices"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/view/history"
)

// A wideCoder is the fast path for the rows that a shortCoder leaves: those with more than one mask,
// or with too many bits. It gives the same bits as the reference coder of row.go.
type wideCoder struct {
	model     *laneModel
	ratio     int64
	factors   []int64 // by field, for that model and ratio
	residuals []int64
	masks     []uint8
}

// code writes what follows a row's operation, and returns that. It reports false, and writes
// nothing, if the operation is opExtra.
func (c *wideCoder) code(w *bits.Writer, m *laneModel, v history.Version, b *basis) (op int, ok bool) {
	if meta := len(m.fields); v.Words[meta] != b.last[meta] || !bytes.Equal(v.Tail, b.tail) {
		return opExtra, false
	}
	if c.model != m || c.ratio != b.ratio {
		c.prepare(m, b.ratio)
	}
	if !c.measure(v.Words, b.last, b.before) {
		return opRun, true
	}
	c.write(w, m)
	return int(c.masks[0]), true
}

func (c *wideCoder) prepare(m *laneModel, ratio int64) {
	n := len(m.gains)
	c.model, c.ratio, c.factors = m, ratio, c.factors[:0]
	c.residuals, c.masks = slices.Grow(c.residuals[:0], n)[:n], zeros(c.masks, (n+maskWidth-1)/maskWidth)
	for _, gain := range m.gains {
		c.factors = append(c.factors, gain*ratio)
	}
}

// measure fills residuals and masks, with no branch on a field's value, and reports whether any is not zero.
func (c *wideCoder) measure(now, last, before []int64) (missed bool) {
	factors := c.factors
	residuals, now, last, before := c.residuals[:len(factors)], now[:len(factors)], last[:len(factors)], before[:len(factors)]
	var mask, all uint64
	for i := len(factors) - 1; i >= 0; i-- {
		residuals[i] = now[i] - extrapolate(last[i], before[i], factors[i])
		mask = shiftIn(mask, residuals[i])
		if uint(i)%maskWidth == 0 {
			c.masks[uint(i)/maskWidth], all, mask = uint8(mask), all|mask, 0
		}
	}
	return all != 0
}

// write gathers bits in a register, and hands them to w only when that is full.
func (c *wideCoder) write(w *bits.Writer, m *laneModel) {
	var word uint64
	var length, context uint
	put := func(v uint64, n uint) {
		if length+n > bits.MaxRun {
			w.Write(word, length)
			word, length = 0, 0
		}
		word, length = word|v<<(length&63), length+n
	}
	for group, mask := range c.masks {
		if group > 0 {
			put(m.masks[group-1].Word(int(mask)))
		}
		for ; mask != 0; mask &= mask - 1 {
			i := group*maskWidth + mathbits.TrailingZeros8(mask)
			class, rest := classOf(c.residuals[i])
			symbol, n := m.fields[i].classes[context].Word(int(class))
			context = contextAfter(class)
			if n+class <= bits.MaxRun {
				put(symbol|rest&^(1<<(class&63))<<(n&63), n+class)
				continue
			}
			put(symbol, n)
			w.Write(word, length)
			w.Low(rest, class)
			word, length = 0, 0
		}
	}
	w.Write(word, length)
}
