package history

import (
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
	l.Open(snapshot, floor)
	return Capture{store: s, lane: l, snapshot: snapshot, floor: floor}
}

// Row records the ith row of a table, and returns its Slot.
func (c *Capture) Row(t *schema.Rows, i int) int32 {
	words := c.lane.Draft()
	c.store.tail = c.lane.Form.Pack(words, c.store.tail[:0], t.Row(i))
	words[len(words)-1] = t.Metas[i].Word()
	return c.record(t.IDs[i])
}

// Input records a player's input, as far as others may see it and guess on with it.
func (c *Capture) Input(p core.Player, input []int64) int32 {
	words := c.lane.Draft()
	words[copy(words, input)] = 0
	c.store.Plan.Input.Censor(words)
	c.store.Plan.Input.Release(words)
	return c.record(core.ID(p))
}

func (c *Capture) record(id core.ID) int32 {
	var r *Row
	if rows := c.lane.Rows; c.next < len(rows) && rows[c.next].ID == id {
		r = rows[c.next]
		c.next++
	} else {
		r = c.seek(id)
	}
	r.Record(c.snapshot, c.store.tail)
	return r.Slot
}

// seek passes the rows that are gone, and finds or makes the one with an ID.
func (c *Capture) seek(id core.ID) *Row {
	rows := c.lane.Rows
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

// CaptureTable records all of a lane's table, and appends the rows' slots to out.
func (s *Store) CaptureTable(out []int32, l *Lane, w *schema.World, snapshot, floor uint64) []int32 {
	c, t := s.Capture(l, snapshot, floor), &w.Tables[l.Table]
	for i := range t.IDs {
		out = append(out, c.Row(t, i))
	}
	c.Done()
	return out
}
