package delta

import (
	"bytes"
	mathbits "math/bits"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/history"
)

// A wideCoder is the fast path for the rows that a shortCoder leaves: those with more than one mask,
// or with too many bits. It gives the same bits as the reference coder of row.go.
type wideCoder struct {
	model     *laneModel
	snapshot  uint64
	ages      ages
	factors   []int64 // by field, for those three
	residuals []int64
	masks     []uint8
}

// aim readies c for rows with some baselines, of which they have at least one.
func (c *wideCoder) aim(m *laneModel, cadence pace.Cadence, snapshot uint64, a ages) {
	if c.model == m && c.snapshot == snapshot && c.ages == a {
		return
	}
	n, ratio := len(m.gains), ratioOf(cadence, snapshot, a)
	c.model, c.snapshot, c.ages, c.factors = m, snapshot, a, c.factors[:0]
	c.residuals, c.masks = zeros(c.residuals, n), zeros(c.masks, (n+maskWidth-1)/maskWidth)
	for _, gain := range m.gains {
		c.factors = append(c.factors, gain*ratio)
	}
}

// code returns the operation for a row's newest version, and writes what follows that unless it is opExtra.
func (c *wideCoder) code(w *bits.Writer, l *history.Lane, r *history.Row) (op int) {
	nowAt, lastAt := r.RecentPlace(r.Last), r.Place(c.snapshot-uint64(c.ages.last))
	now, last := l.Words(nowAt), l.Words(lastAt)
	switch meta := len(now) - 1; {
	case now[meta] != last[meta] || !bytes.Equal(l.Tail(nowAt), l.Tail(lastAt)):
		return opExtra
	case !c.measure(now, last, l.Words(r.Place(c.snapshot-uint64(c.ages.before)))): // with one baseline the factors are 0
		return opRun
	}
	c.write(w, c.model)
	return int(c.masks[0])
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
