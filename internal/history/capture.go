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
	snapshot, floor uint64
	next            int  // the first of the lane's rows not yet passed
	missed          bool // some row is absent
}

// Capture starts on a lane. Versions that had ended by the snapshot floor may be let go.
func (s *Store) Capture(l *Lane, snapshot, floor uint64) Capture {
	s.added = s.added[:0]
	s.scratch.Words = slices.Grow(s.scratch.Words[:0], l.Width())[:l.Width()]
	return Capture{store: s, lane: l, snapshot: snapshot, floor: floor}
}

// Row records the ith row of a table.
func (c *Capture) Row(t *schema.Rows, i int) *Row {
	v := &c.store.scratch
	v.Tail = c.lane.Form.Pack(v.Words, v.Tail[:0], t.Row(i))
	v.Words[len(v.Words)-1] = t.Metas[i].Word()
	return c.record(t.IDs[i])
}

// Input records a player's input, as far as others may see it and guess on with it.
func (c *Capture) Input(p core.Player, words []int64) *Row {
	v := &c.store.scratch
	v.Words[copy(v.Words, words)] = 0
	c.store.Plan.Input.Censor(v.Words)
	c.store.Plan.Input.Release(v.Words)
	return c.record(core.ID(p))
}

func (c *Capture) record(id core.ID) *Row {
	rows := c.lane.Rows
	for ; c.next < len(rows) && rows[c.next].ID < id; c.next++ {
		rows[c.next].Miss(c.snapshot)
		c.missed = true
	}
	var r *Row
	if c.next < len(rows) && rows[c.next].ID == id {
		r = rows[c.next]
		c.next++
	} else {
		r = c.store.NewRow(c.lane, id, c.snapshot)
		c.store.added = append(c.store.added, r)
	}
	r.Record(c.snapshot, c.floor, c.store.scratch)
	return r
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

// CaptureTable records all of a lane's table, and appends the rows to out.
func (s *Store) CaptureTable(out []*Row, l *Lane, w *schema.World, snapshot, floor uint64) []*Row {
	c, t := s.Capture(l, snapshot, floor), &w.Tables[l.Table]
	for i := range t.IDs {
		out = append(out, c.Row(t, i))
	}
	c.Done()
	return out
}
