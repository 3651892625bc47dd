package history

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// A Capture records one lane of one snapshot on a server, finding changes by
// comparison. Call Row for each row in ID order, and then Done.
type Capture struct {
	store           *Store
	lane            *Lane
	rows            []*Row // the lane's, as they were at the start
	snapshot, floor uint64
	next            int  // the first of the lane's rows not yet passed
	missed          bool // some row is absent
}

// Capture starts on a lane. Versions that had ended by the snapshot floor may be let go.
func (s *Store) Capture(l *Lane, snapshot, floor uint64) Capture {
	s.added = s.added[:0]
	l.Open(snapshot, floor)
	return Capture{store: s, lane: l, rows: l.Rows, snapshot: snapshot, floor: floor}
}

// Row records the ith row of a table, and returns its Slot.
func (c *Capture) Row(t *schema.Rows, i int) int32 {
	s, r := c.store, c.find(t.IDs[i])
	s.words = slices.Grow(s.words[:0], c.lane.width)[:c.lane.width]
	s.tail = c.lane.Form.Pack(s.words, s.tail[:0], t.Row(i))
	s.words[len(s.words)-1] = t.Metas[i].Word()
	r.Record(c.snapshot, Version{s.words, s.tail})
	return r.Slot
}

// Input records a player's input, as far as others may see it and guess on with it.
func (c *Capture) Input(p core.Player, input []int64) int32 {
	s, r := c.store, c.find(core.ID(p))
	s.words = append(append(s.words[:0], input...), 0)
	s.Plan.Input.Censor(s.words)
	s.Plan.Input.Release(s.words)
	r.Record(c.snapshot, Version{Words: s.words})
	return r.Slot
}

func (c *Capture) find(id core.ID) *Row {
	if c.next < len(c.rows) && c.rows[c.next].ID == id {
		c.next++
		return c.rows[c.next-1]
	}
	return c.seek(id)
}

// seek passes the rows that are gone, and finds or makes the one with an ID.
func (c *Capture) seek(id core.ID) *Row {
	rows := c.rows
	for ; c.next < len(rows) && rows[c.next].ID < id; c.next++ {
		rows[c.next].Miss(c.snapshot)
		c.missed = true
	}
	if c.next < len(rows) && rows[c.next].ID == id {
		c.next++
		return rows[c.next-1]
	}
	c.store.added = append(c.store.added, c.store.NewRow(c.lane, id, c.snapshot))
	return c.store.added[len(c.store.added)-1]
}

// Done notes the rows that were not recorded as absent, and lets go of those that
// have been since before the floor.
func (c *Capture) Done() {
	for _, r := range c.lane.Rows[c.next:] {
		r.Miss(c.snapshot)
		c.missed = true
	}
	if c.missed {
		needed := uint64(2)<<min(c.snapshot-c.floor, Window) - 1
		c.lane.Prune(func(r *Row) bool { return r.Present&needed == 0 })
	}
	c.lane.Merge(c.store.added)
}

// batchRows is how many rows are packed at a time: few enough to stay in the cache.
const batchRows = 64

// CaptureTable records all of a lane's table, and returns the rows' slots in out.
func (s *Store) CaptureTable(out []int32, l *Lane, w *schema.World, snapshot, floor uint64) []int32 {
	c, t := s.Capture(l, snapshot, floor), &w.Tables[l.Table]
	out = slices.Grow(out[:0], len(t.IDs))[:len(t.IDs)]
	for i := 0; l.tailed && i < len(t.IDs); i++ {
		out[i] = c.Row(t, i)
	}
	for i := 0; !l.tailed && i < len(t.IDs); i += batchRows {
		ids := t.IDs[i:min(i+batchRows, len(t.IDs))]
		s.words = slices.Grow(s.words[:0], len(ids)*l.width+MaxNarrow)[:len(ids)*l.width]
		l.Form.PackRows(s.words, t, i)
		c.batch(out[i:], ids, s.words)
	}
	c.Done()
	return out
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
