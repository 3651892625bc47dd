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
