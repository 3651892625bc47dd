package history

import (
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// batchRows is how many rows are packed at a time: few enough to stay in the cache, and for
// a word to have a bit for each.
const batchRows = 64

// all records every row of a table.
func (c *capture) all(t *schema.Rows) {
	s, l, slots := c.store, c.lane, c.lane.Captured.slots.Values
	for i := 0; i < len(t.IDs); i += batchRows {
		ids := t.IDs[i:min(i+batchRows, len(t.IDs))]
		s.words = slices.Grow(s.words[:0], len(ids)*l.width+MaxNarrow)[:len(ids)*l.width]
		l.Form.PackRows(s.words, t, i)
		if l.Plain() {
			c.batch(slots[i:], ids, s.words)
			continue
		}
		for n, id := range ids {
			r := c.find(id)
			s.image.Tail = l.Form.PackTail(s.image.Tail[:0], t.Row(i+n))
			if !r.Follow(c.snapshot) {
				r.stay(c.snapshot)
			}
			r.Push(c.snapshot, Version{s.words[n*l.width:][:l.width], s.image.Tail})
			slots[i+n] = r.Slot
		}
	}
	c.missRest()
}

// batch records rows of a plain lane, whose words lie end to end.
func (c *capture) batch(slots []int32, ids []core.ID, words []int64) {
	for width := c.lane.width; len(ids) > 0; {
		rows := c.rows[c.next:]
		n, resting := c.lane.follow(slots, rows, ids, words, c.snapshot)
		for differing := c.lane.differing(rows, words, resting); differing != 0; differing &= differing - 1 {
			i := bits.TrailingZeros64(differing)
			rows[i].Revise(c.snapshot, NarrowAt(words, i*width))
		}
		c.next += n
		if n == len(ids) {
			return
		}
		r := c.find(ids[n])
		r.Record(c.snapshot, Version{Words: words[n*width:][:width]})
		slots[n] = r.Slot
		slots, ids, words = slots[n+1:], ids[n+1:], words[(n+1)*width:]
	}
}

// follow moves rows on to a snapshot for as long as they have the given IDs, and returns how
// many. It revises those that changed in the snapshot before, and returns a mask of the rest.
//
// This is the innermost loop of a capture. So it is unrolled, and a comparison has no early
// exit, which a processor would guess wrong.
func (p *pool) follow(slots []int32, rows []*Row, ids []core.ID, words []int64, snapshot uint64) (n int, resting uint64) {
	ids = ids[:min(len(ids), len(rows))]
	slots, rows = slots[:len(ids)], rows[:len(ids)]
	for i, r := range rows {
		if r.ID != ids[i] || !r.Follow(snapshot) {
			return i, resting
		}
		slots[i] = r.Slot
		if r.Last+1 != snapshot {
			resting |= 1 << (uint(i) % batchRows)
			continue
		}
		at := r.recent[r.Last%Recent]
		now, old, draft := NarrowAt(words, i*p.width), p.Narrow(at), p.Narrow(p.next)
		width, differs := p.width, int64(0)
		word := func(i int) {
			if i == 0 || i < width {
				draft[i], differs = now[i], differs|(now[i]^old[i])
			}
		}
		word(0)
		word(1)
		word(2)
		word(3)
		word(4)
		word(5)
		word(6)
		word(7)
		word(8)
		switch {
		case differs == 0:
		case p.ahead == 0:
			p.commit(r, snapshot)
		default:
			p.succeed(r, at, snapshot)
		}
	}
	return len(ids), resting
}

// differing returns those of a mask of rows whose words have changed. The versions of rows at rest
// lie scattered, and their cache misses overlap only in so short a loop.
func (p *pool) differing(rows []*Row, words []int64, resting uint64) (differing uint64) {
	for ; resting != 0; resting &= resting - 1 {
		i := bits.TrailingZeros64(resting)
		old, differs := p.Words(rows[i].RecentPlace(rows[i].Last)), int64(0)
		for k, word := range words[i*len(old):][:len(old)] {
			differs |= word ^ old[k]
		}
		differing |= resting & -resting & uint64((differs|-differs)>>63)
	}
	return differing
}
