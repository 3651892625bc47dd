package delta

import (
	"bytes"
	"math/bits"

	"github.com/entrain/entrain/internal/history"
)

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

// A shortCoder codes rows as a rowCoder would, if they have a single group of fields and
// nothing else has changed. It sifts a few rows at a time, first for those that have
// moved and then for those that have missed their guess, since which rows do is not
// something that a processor could predict.
type shortCoder struct {
	moved  [siftSize]movedRow
	missed [siftSize]missedRow
}

const siftSize = 32

type movedRow struct {
	slot              int32
	now, last, before history.Place
}

type missedRow struct {
	misses [groupSize]int64
	slot   int32
	mask   uint32
}

// code puts the codes of some of a lane's rows in a plane.
func (c *shortCoder) code(p *plane, l *history.Lane, m *laneModel, rows []*history.Row) {
	g := newGuesser(m.gains, p.reach)
	for ; len(rows) > 0; rows = rows[min(len(rows), siftSize):] {
		moved := c.locate(p, rows[:min(len(rows), siftSize)])
		if !l.Plain() {
			moved = keepShort(p, l, moved)
		}
		missed := c.measure(l, &g, moved)
		for i := range missed {
			p.codes[missed[i].slot] = missed[i].code(m)
		}
	}
}

// locate clears the rows' codes, and returns those that are not at rest.
func (c *shortCoder) locate(p *plane, rows []*history.Row) []movedRow {
	codes, last, before := p.codes, p.snapshot-uint64(p.key.ages.last), p.snapshot-uint64(p.key.ages.before)
	n := uint(0)
	if p.key.ages.before >= history.Recent {
		for _, r := range rows {
			if codes[r.Slot] = 0; r.Last > before {
				c.moved[n] = movedRow{r.Slot, r.Place(r.Last), r.Place(last), r.Place(before)}
				n++
			}
		}
		return c.moved[:n]
	}
	for _, r := range rows {
		x := &c.moved[n%siftSize]
		codes[r.Slot] = 0
		x.slot, x.now, x.last, x.before = r.Slot, r.RecentPlace(r.Last), r.RecentPlace(last), r.RecentPlace(before)
		n += uint((before - r.Last) >> 63)
	}
	return c.moved[:n]
}

// keepShort gives long codes to the rows that are too wide or whose tails have changed,
// and returns the rest.
func keepShort(p *plane, l *history.Lane, rows []movedRow) []movedRow {
	kept := rows[:0]
	for _, x := range rows {
		if len(l.Form.Fields) > groupSize || !bytes.Equal(l.Tail(x.now), l.Tail(x.last)) {
			p.codes[x.slot] = long
		} else {
			kept = append(kept, x)
		}
	}
	return kept
}

// measure returns the rows that missed their guess.
func (c *shortCoder) measure(l *history.Lane, g *guesser, rows []movedRow) []missedRow {
	n := uint(0)
	for i := range rows {
		x, out := &rows[i], &c.missed[n%siftSize]
		out.slot = x.slot
		n += g.measure(out, l.Narrow(x.now), l.Narrow(x.last), l.Narrow(x.before))
	}
	return c.missed[:n]
}

// A guesser guesses narrow rows from one pair of baselines.
type guesser struct {
	factors [groupSize]int64
	fields  int
}

func newGuesser(gains []int64, reach int64) (g guesser) {
	g.fields = min(len(gains), groupSize)
	for i := range g.fields {
		g.factors[i] = gains[i] * reach
	}
	return g
}

// measure fills in a row's misses and their mask, with the bit above it set if the meta
// word has changed. It returns 1 if there are any, and otherwise 0.
func (g *guesser) measure(out *missedRow, now, last, before *history.Narrow) uint {
	n := min(uint(g.fields), groupSize)
	mask := nonzero(now[n] ^ last[n])
	for i := int(n) - 1; i >= 0; i-- {
		miss := now[i] - extrapolate(last[i], before[i], g.factors[i])
		out.misses[i], mask = miss, 2*mask+nonzero(miss)
	}
	out.mask = uint32(mask)
	return nonzero(int64(mask))
}

// guess sets words to their guesses.
func (g *guesser) guess(words, last, before *history.Narrow) {
	n := min(uint(g.fields), groupSize)
	for i := range n {
		words[i] = extrapolate(last[i], before[i], g.factors[i])
	}
	words[n] = last[n]
}

// nonzero returns 1 or 0, and compiles to no branch.
func nonzero(v int64) (bit uint) {
	if v != 0 {
		bit = 1
	}
	return bit
}

func (x *missedRow) code(m *laneModel) shortCode {
	fields := m.fields
	if x.mask>>len(fields) != 0 {
		return long
	}
	word, length := m.ops.Word(int(x.mask))
	for mask, context := x.mask, uint(0); mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros32(mask)
		class, rest := classOf(x.misses[i&(groupSize-1)])
		code, n := fields[i].classes[context].Word(int(class))
		word |= (code | rest&^(1<<(class&63))<<(n&63)) << (length & 63)
		length, context = length+n+class, min(class, contexts-1)
	}
	if length > maxShortBits {
		return long
	}
	return shortCode(word<<lengthBits | uint64(length))
}
