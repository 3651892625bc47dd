package delta

import (
	"bytes"
	"math"
	mathbits "math/bits"
	"slices"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/view/history"
)

// This file holds the fast paths for the format of row.go. They give the same bits and words
// as its reference coder, and leave to it what they cannot handle.

// An extrapolator guesses the narrow rows of one lane from one pair of baselines.
type extrapolator struct {
	factors      [maskWidth]int64
	fields       uint
	lane         *history.Lane
	last, before uint64 // the baselines
	quick        bool   // the lane is plain, and its rows know the baselines' places outright
}

func newExtrapolator(l *history.Lane, m *laneModel, snapshot uint64, a ages, ratio int64) extrapolator {
	g := extrapolator{
		fields: uint(min(len(m.gains), maskWidth)), lane: l, quick: l.Plain() && a.before != 0 && a.before < history.Recent,
		last: snapshot - uint64(a.last), before: snapshot - uint64(a.before),
	}
	for i := range g.fields {
		g.factors[i] = m.gains[i] * ratio
	}
	return g
}

// guess sets words to a row's guesses.
func (g *extrapolator) guess(words, last, before *history.Narrow) {
	n := min(g.fields, maskWidth)
	for i := range n {
		words[i] = extrapolate(last[i], before[i], g.factors[i])
	}
	words[n] = last[n]
}

// A shortCode is a row's operation with all that follows it, or zero if the row hit its
// guess. From the bottom it holds a length in 6 bits, 48 bits, and in a batch an index.
type shortCode uint64

const (
	lengthBits   = 6
	maxShortBits = 48
	indexShift   = lengthBits + maxShortBits
	// long is for a row that needs a full code.
	long = shortCode(1<<lengthBits - 1)
)

func (c shortCode) length() uint           { return uint(c & long) }
func (c shortCode) bits() uint64           { return uint64(c) << (64 - indexShift) >> (64 - maxShortBits) }
func (c shortCode) index() int             { return int(c >> indexShift) }
func (c shortCode) at(index int) shortCode { return c | shortCode(index)<<indexShift }

// A shortCoder codes rows as a rowCoder would, if they have a single mask and
// nothing else has changed. It first sifts a few rows for those that missed their guess,
// since which rows do is not something that a processor could predict.
type shortCoder struct {
	extrapolator
	missed [siftSize]missedRow
}

const siftSize = 32

type missedRow struct {
	residuals [maskWidth]int64
	slot      int32
	mask      uint32 // the bit above the fields' is set if something else has changed
}

// code puts the codes of some rows of a lane with a single mask in a cache.
func (c *shortCoder) code(p *codeCache, l *history.Lane, m *laneModel, rows []*history.Row) {
	c.extrapolator = newExtrapolator(l, m, p.snapshot, p.key.ages, p.ratio)
	for rows := range slices.Chunk(rows, siftSize) {
		m.shorten(p.codes, c.missed[:c.sift(p.codes, rows)])
	}
}

// sift clears the codes of up to siftSize rows, and returns how many missed their guess.
// This is the server's innermost loop, and so is unrolled.
func (c *shortCoder) sift(codes []shortCode, rows []*history.Row) (n uint) {
	for _, r := range rows {
		codes[r.Slot] = 0
		if r.Last <= c.before {
			continue
		}
		out, l := &c.missed[n%siftSize], c.lane
		out.slot = r.Slot
		nowAt, lastAt, beforeAt := r.RecentPlace(r.Last), r.RecentPlace(c.last), r.RecentPlace(c.before)
		if !c.quick {
			lastAt, beforeAt = r.Place(c.last), r.Place(c.before)
			if !bytes.Equal(l.Tail(nowAt), l.Tail(lastAt)) {
				out.mask, n = math.MaxUint32, n+1
				continue
			}
		}
		now, last, before := l.Narrow(nowAt), l.Narrow(lastAt), l.Narrow(beforeAt)
		mask := shiftIn(0, now[c.fields]^last[c.fields])
		field := func(i uint) {
			if i < c.fields {
				residual := now[i] - extrapolate(last[i], before[i], c.factors[i])
				out.residuals[i], mask = residual, shiftIn(mask, residual)
			}
		}
		field(7)
		field(6)
		field(5)
		field(4)
		field(3)
		field(2)
		field(1)
		field(0)
		out.mask, n = uint32(mask), n+uint(-mask>>63)
	}
	return n
}

// shiftIn returns twice mask, plus 1 unless v is zero. It compiles to two instructions.
func shiftIn(mask uint64, v int64) uint64 {
	_, nonzero := mathbits.Add64(uint64(v), math.MaxUint64, 0)
	mask, _ = mathbits.Add64(mask, mask, nonzero)
	return mask
}

// shorten sets the codes of rows that missed their guess.
func (m *laneModel) shorten(codes []shortCode, missed []missedRow) {
	fields := m.fields
	other := uint32(1) << min(len(fields), maskWidth)
	for k := range missed {
		x, code := &missed[k], long
		if x.mask < other {
			word, length := m.ops.Word(int(x.mask))
			for mask, context := x.mask, uint(0); mask != 0; mask &= mask - 1 {
				i := mathbits.TrailingZeros32(mask) % maskWidth
				class, rest := classOf(x.residuals[i])
				symbol, n := fields[i].classes[context].Word(int(class))
				word |= (symbol | rest&^(1<<(class&63))<<(n&63)) << (length & 63)
				length, context = length+n+class, contextAfter(class)
			}
			if length <= maxShortBits {
				code = shortCode(word<<lengthBits | uint64(length))
			}
		}
		codes[x.slot] = code
	}
}

// readMaskedFast reads as many of a mask's residuals as lie within one look ahead, which is
// most often all. It returns the mask of the others, and the next context.
func (c *rowReader) readMaskedFast(r *bits.Reader, fields []fieldModel, first int, mask, context uint) (_, _ uint) {
	next, left := r.Peek(), uint(bits.MaxRun)
	for ; mask != 0; mask &= mask - 1 {
		i := first + mathbits.TrailingZeros(mask)
		symbol, n := fields[i].classes[context].Decode(next)
		class := uint(symbol)
		if n+class > left {
			break
		}
		next >>= n & 63
		c.Words[i] += residualOf(class&63, next)
		next, left, context = next>>(class&63), left-n-class, contextAfter(class)
	}
	r.Skip(bits.MaxRun - left)
	return mask, context
}
