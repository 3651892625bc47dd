package delta

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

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
// nothing else has changed. It first sifts a few rows for those that missed their guess,
// since which rows do is not something that a processor could predict.
type shortCoder struct {
	guesser
	missed [siftSize]missedRow
}

const siftSize = 32

type missedRow struct {
	misses [groupSize]int64
	slot   int32
	mask   uint32 // the bit above the fields' is set if something else has changed
}

// code puts the codes of some of a lane's rows in a plane.
func (c *shortCoder) code(p *plane, l *history.Lane, m *laneModel, rows []*history.Row) {
	c.guesser = newGuesser(l, m, p.snapshot, p.key.ages, p.reach)
	for rows := range slices.Chunk(rows, siftSize) {
		for i := range c.sift(p.codes, rows) {
			p.codes[c.missed[i].slot] = c.missed[i].code(m)
		}
	}
}

// sift clears the codes of up to siftSize rows, and returns how many missed their guess.
func (c *shortCoder) sift(codes []shortCode, rows []*history.Row) (n uint) {
	for _, r := range rows {
		out := &c.missed[n%siftSize]
		switch out.slot, codes[r.Slot] = r.Slot, 0; {
		case r.Last <= c.before:
		case c.quick:
			n += c.measure(out, r.RecentPlace(r.Last), r.RecentPlace(c.last), r.RecentPlace(c.before))
		default:
			n += c.measureAny(out, r)
		}
	}
	return n
}

func (c *shortCoder) measureAny(out *missedRow, r *history.Row) uint {
	l, now, last := c.lane, r.Place(r.Last), r.Place(c.last)
	if len(l.Form.Fields) > groupSize || !bytes.Equal(l.Tail(now), l.Tail(last)) {
		out.mask = math.MaxUint32
		return 1
	}
	return c.measure(out, now, last, r.Place(c.before))
}

func (x *missedRow) code(m *laneModel) shortCode {
	fields := m.fields
	if x.mask>>min(len(fields), groupSize) != 0 {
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
