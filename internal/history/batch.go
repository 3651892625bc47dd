package history

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// batchRows is how many rows are packed at a time: few enough to stay in the cache.
const batchRows = 64

// CaptureTable records all of a lane's table, and returns the rows' slots in the memory of
// last. It also returns how many of them, from the first, were the same in last.
func (s *Store) CaptureTable(last []int32, l *Lane, w *schema.World, snapshot, floor uint64) (slots []int32, kept int) {
	c, t := s.Capture(l, snapshot, floor), &w.Tables[l.Table]
	s.slots = slices.Grow(s.slots[:0], len(t.IDs))[:len(t.IDs)]
	for i := 0; l.tailed && i < len(t.IDs); i++ {
		s.slots[i] = c.Row(t, i)
	}
	for i := 0; !l.tailed && i < len(t.IDs); i += batchRows {
		ids := t.IDs[i:min(i+batchRows, len(t.IDs))]
		s.words = slices.Grow(s.words[:0], len(ids)*l.width+MaxNarrow)[:len(ids)*l.width]
		l.Form.PackRows(s.words, t, i)
		c.batch(s.slots[i:], ids, s.words)
	}
	c.Done()
	kept = commonPrefix(last, s.slots)
	return append(last[:kept], s.slots[kept:]...), kept
}

func commonPrefix(a, b []int32) (n int) {
	const chunk = 32
	for n+chunk <= min(len(a), len(b)) && *(*[chunk]int32)(a[n:]) == *(*[chunk]int32)(b[n:]) {
		n += chunk
	}
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// batch records rows without sequences, whose words lie end to end.
func (c *Capture) batch(slots []int32, ids []core.ID, words []int64) {
	for width := c.lane.width; len(ids) > 0; {
		n := 0
		if rows := c.rows[c.next:]; c.lane.Plain() {
			n = follow(slots, rows, ids, c.snapshot)
			revise(rows[:n], words, width, c.snapshot)
		}
		if c.next += n; n == len(ids) {
			return
		}
		r := c.find(ids[n])
		r.Record(c.snapshot, Version{Words: words[n*width:][:width]})
		slots[n] = r.Slot
		slots, ids, words = slots[n+1:], ids[n+1:], words[(n+1)*width:]
	}
}

// follow moves rows on to a snapshot for as long as they have the given IDs, and
// returns how many.
func follow(slots []int32, rows []*Row, ids []core.ID, snapshot uint64) int {
	ids = ids[:min(len(ids), len(rows))]
	slots, rows = slots[:len(ids)], rows[:len(ids)]
	for i, r := range rows {
		if r.ID != ids[i] || !r.Follow(snapshot) {
			return i
		}
		slots[i] = r.Slot
	}
	return len(ids)
}

func revise(rows []*Row, words []int64, width int, snapshot uint64) {
	for i, r := range rows {
		r.Revise(snapshot, NarrowAt(words, i*width))
	}
}
