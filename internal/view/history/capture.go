package history

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// Captured are the rows of a lane's table, by their positions in it, as of the last snapshot.
// They stay so while the world moves on.
type Captured struct {
	// Kept is how many, from the first, have the same position as in the snapshot before.
	Kept int
	// Sparse says that all were captured, and that all are asleep but those in Awake.
	Sparse bool
	Awake  []int32

	slots        core.Column[int32]
	cursor       core.Cursor
	latest, mask uint64 // the snapshots that were captured
}

// IDs returns the rows' IDs.
func (c *Captured) IDs() []core.ID { return c.slots.IDs }

// Slots returns the Slot of each row that was captured.
func (c *Captured) Slots() []int32 { return c.slots.Values }

func (c *Captured) coverage(core.ID) (latest, mask uint64) { return c.latest, c.mask }

// A capture records one lane of one snapshot on a server. It finds changes by comparing the
// rows that were touched.
type capture struct {
	store           *Store
	lane            *Lane
	rows            []*Row // the lane's, as they were at the start
	snapshot, floor uint64
	next            int  // the first of the lane's rows not yet passed
	missed          bool // some row is absent
}

// begin starts on a lane. Versions that had ended by the snapshot floor may be let go.
func (s *Store) begin(l *Lane, snapshot, floor uint64) capture {
	s.added = s.added[:0]
	l.Open(snapshot, floor)
	return capture{store: s, lane: l, rows: l.Rows, snapshot: snapshot, floor: floor}
}

// follow moves a lane's Captured on to its table, and returns the rows that may have changed.
func (s *Store) follow(l *Lane, t *schema.Rows) *core.RowSet {
	c := &l.Captured
	s.stale.Reset()
	c.cursor.Advance(&s.stale, t.Index)
	s.stale.Sort()
	c.Kept = c.slots.Align(&s.stale, t.IDs)
	return &s.stale
}

// CaptureTable records all of a lane's table.
func (s *Store) CaptureTable(l *Lane, w *schema.World, snapshot, floor uint64) {
	c, t := s.begin(l, snapshot, floor), &w.Tables[l.Table]
	if stale := s.follow(l, t); stale.All {
		c.all(t)
	} else {
		c.touched(t, stale.IDs)
	}
	c.done()
	rows, i := &l.Captured, 0
	rows.Sparse, rows.Awake = l.Sparse(), rows.Awake[:0]
	if rows.Sparse {
		for r := range l.Awake {
			var there bool
			i, there = core.Seek(t.IDs, i, r.ID)
			if there {
				rows.Awake = append(rows.Awake, int32(i))
			}
		}
	}
}

// touched records some rows, and has the others that are awake stay as they are.
func (c *capture) touched(t *schema.Rows, ids []core.ID) {
	l := c.lane
	for _, id := range ids {
		i, r := t.Find(id), l.Find(id)
		if i >= 0 && r == nil {
			r = c.add(id)
		}
		if i >= 0 {
			l.Captured.slots.Values[i] = c.record(r, t, i)
		} else if r != nil {
			r.Miss(c.snapshot)
		}
	}
	for r := range l.Awake {
		if r.Present&1 != 0 {
			r.stay(c.snapshot)
		} else {
			r.Miss(c.snapshot)
			c.missed = true
		}
	}
}

// CaptureRows records the rows at some positions of a lane's table, which are in order, and no others.
func (s *Store) CaptureRows(l *Lane, w *schema.World, positions []int32, snapshot, floor uint64) {
	c, t := s.begin(l, snapshot, floor), &w.Tables[l.Table]
	stale, slots := s.follow(l, t), l.Captured.slots.Values
	for _, i := range positions {
		r := c.find(t.IDs[i])
		if r.Present&1 != 0 && !stale.Has(r.ID) {
			r.stay(snapshot)
		} else {
			c.record(r, t, int(i))
		}
		slots[i] = r.Slot
	}
	c.missRest()
	c.done()
}

// CaptureInputs records the members' inputs, as far as others may see them and guess on with them.
func (s *Store) CaptureInputs(l *Lane, turn *core.Turn, snapshot, floor uint64) {
	c, rows := s.begin(l, snapshot, floor), &l.Captured.slots
	rows.IDs, rows.Values = rows.IDs[:0], rows.Values[:0]
	for i, m := range turn.Members {
		r := c.find(core.ID(m.Player))
		s.words = append(append(s.words[:0], turn.Input(i)...), 0)
		s.Plan.Input.Censor(s.words)
		s.Plan.Input.Release(s.words)
		r.Record(snapshot, Version{Words: s.words})
		rows.IDs, rows.Values = append(rows.IDs, r.ID), append(rows.Values, r.Slot)
	}
	c.missRest()
	c.done()
}

// record gives r the value of the ith row of a table, and returns its Slot.
func (c *capture) record(r *Row, t *schema.Rows, i int) int32 {
	c.store.image.Pack(c.lane, t, i)
	r.Record(c.snapshot, c.store.image)
	return r.Slot
}

// find passes the rows that are gone, and finds or makes the one with an ID.
func (c *capture) find(id core.ID) *Row {
	rows := c.rows
	for ; c.next < len(rows) && rows[c.next].ID < id; c.next++ {
		rows[c.next].Miss(c.snapshot)
		c.missed = true
	}
	if c.next < len(rows) && rows[c.next].ID == id {
		c.next++
		return rows[c.next-1]
	}
	return c.add(id)
}

func (c *capture) add(id core.ID) *Row {
	r := c.store.NewRow(c.lane, id, c.snapshot)
	c.store.added = append(c.store.added, r)
	return r
}

// missRest notes the rows that were not passed as absent.
func (c *capture) missRest() {
	for _, r := range c.rows[c.next:] {
		r.Miss(c.snapshot)
		c.missed = true
	}
}

// done lets go of the rows that have been absent since before the floor.
func (c *capture) done() {
	l := c.lane
	l.Captured.latest, l.Captured.mask = c.snapshot, l.Captured.mask<<(c.snapshot-l.Captured.latest)|1
	if c.missed {
		needed := Within(min(c.snapshot-c.floor, Window))
		l.Prune(func(r *Row) bool { return r.Present&needed == 0 })
	}
	l.Merge(c.store.added)
	l.Close(c.snapshot)
}
