package delta

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
)

// Captured are a lane's rows in the snapshot being written, in ID order.
type Captured struct {
	IDs   []core.ID
	Slots []int32 // of those that anyone picks

	kept int // how many, from the first, have the same place as in the snapshot before
}

// Capture records all of a lane's table. It must be called for every snapshot, or for none.
func (c *Captured) Capture(s *history.Store, lane int, w *schema.World, snapshot, floor uint64) {
	l := s.Lanes[lane]
	c.IDs = w.Tables[l.Table].IDs
	c.Slots, c.kept = s.CaptureTable(c.Slots, l, w, snapshot, floor)
}

// A Pick is a row for a client to see.
type Pick struct {
	Index int32 // in the Captured rows
	// Weight is how much it matters beside others. At 0 the row stays if it was in
	// view, and does not come into view.
	Weight uint8
}

// FullWeight is the greatest Weight.
const FullWeight = 255

// Select says which of a lane's rows the client is to see, in ID order. The first so many
// picks, the lead, must be the lane's first rows at FullWeight.
func (s *Sender) Select(e *Encoder, lane int, rows Captured, picks []Pick, lead int) {
	steady := 0
	if s.shift == 1 {
		steady = min(len(s.steady[lane]), rows.kept, lead)
	}
	// The entries are merged with the picks in place: i reads and n writes.
	old, out, i, n := s.lanes[lane], s.lanes[lane], steady, steady
	picks = picks[steady:]
	needed, shift := s.sinceFloor(), s.shift
	lapse := func(before core.ID) {
		for ; i < len(old) && old[i].id < before; i++ {
			x := old[i]
			x.present, x.known, x.waited, x.state = x.present<<shift, x.known<<shift, 0, unwanted
			if x.present&(2<<history.Repeats-1) != 0 {
				s.lapsed = append(s.lapsed, Key{lane, x.id})
			}
			if x.present&needed != 0 {
				out, n = append(out[:n], x), n+1
			}
		}
	}
	for moved := false; len(picks) > 0; {
		if k := carry(old[i:], &rows, picks, shift); k > 0 {
			if moved || n != i {
				out = append(out[:n], old[i:i+k]...)
			}
			i, n, picks = i+k, n+k, picks[k:]
			continue
		}
		p := picks[0]
		id := rows.IDs[p.Index]
		switch {
		case i < len(old) && old[i].id < id:
			lapse(id)
			continue
		case p.Weight != 0: // it is new
			if !moved && n == i { // the write would overtake the reading
				e.entries = append(e.entries[:0], old[i:]...)
				old, i, moved = e.entries, 0, true
			}
			x := entry{id: id, present: 1, known: 1, slot: rows.Slots[p.Index], weight: p.Weight, state: send}
			out, n = append(out[:n], x), n+1
		}
		picks = picks[1:]
	}
	lapse(^core.ID(0))
	s.lanes[lane] = out[:n]
	s.steady[lane] = rows.Slots[:steady+steadied(out[steady:n], rows.IDs[steady:lead], needed)]
}

// steadied makes entries steady for as long as they can be, and returns how many.
//
// A lane's first entries are steady if they are its first rows, and have been sent in every
// snapshot since the floor. No older one is ever a baseline, so their masks can be filled,
// and moving them on to the next snapshot then changes nothing. A client that sees all of a
// table so costs nothing to track, up to the first row that has lately come or gone.
func steadied(entries []entry, ids []core.ID, sinceFloor uint64) int {
	for k, id := range ids {
		x := &entries[k]
		if x.id != id || x.known&sinceFloor != sinceFloor {
			return k
		}
		x.present, x.known = ^uint64(0), ^uint64(0)
	}
	return len(ids)
}

// carry moves entries on to this snapshot for as long as each is picked again, and
// returns how many.
func carry(entries []entry, rows *Captured, picks []Pick, shift uint64) int {
	picks = picks[:min(len(entries), len(picks))]
	entries, ids, slots, scale := entries[:len(picks)], rows.IDs, rows.Slots[:len(rows.IDs)], uint64(1)<<shift
	for k, p := range picks {
		x := &entries[k]
		if x.id != ids[p.Index] || p.Weight == 0 && x.state == unwanted {
			return k
		}
		x.present, x.known = x.present*scale|1, x.known*scale|1
		x.slot, x.weight, x.state = slots[p.Index], p.Weight, send
	}
	return len(picks)
}
