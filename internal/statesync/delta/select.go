package delta

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// A Pick is a row for a client to see.
type Pick struct {
	Index int32 // among the lane's Captured rows
	// Weight is how much it matters beside others. At 0 the row stays if it was in
	// view, and does not come into view.
	Weight uint8
}

// FullWeight is the greatest Weight.
const FullWeight = 255

// Select says which of a lane's rows the client is to see, in ID order. The first so many
// picks, the lead, must be the lane's first rows at FullWeight.
func (s *Sender) Select(e *Encoder, lane int, picks []Pick, lead int) {
	rows := &s.store.Lanes[lane].Captured
	ids, slots, steady := rows.IDs(), rows.Slots(), 0
	if s.shift == 1 {
		steady = min(len(s.steady[lane]), rows.Kept, lead)
	}
	// The entries are merged with the picks in place: i reads and n writes.
	old, out, i, n := s.lanes[lane], s.lanes[lane], steady, steady
	picks = picks[steady:]
	needed, shift := s.sinceFloor(), s.shift
	lapse := func(before core.ID) {
		for ; i < len(old) && old[i].id < before; i++ {
			x := old[i]
			x.present, x.known, x.waited, x.state = x.present<<shift, x.known<<shift, 0, unwanted
			if x.present&history.Within(history.Repeats) != 0 {
				s.lapsed = append(s.lapsed, Key{lane, x.id})
			}
			if x.present&needed != 0 {
				out, n = append(out[:n], x), n+1
			}
		}
	}
	for moved := false; len(picks) > 0; {
		if k := carry(old[i:], rows, picks, shift); k > 0 {
			if moved || n != i {
				out = append(out[:n], old[i:i+k]...)
			}
			i, n, picks = i+k, n+k, picks[k:]
			continue
		}
		p := picks[0]
		id := ids[p.Index]
		switch {
		case i < len(old) && old[i].id < id:
			lapse(id)
			continue
		case p.Weight != 0: // it is new
			if !moved && n == i { // the write would overtake the reading
				e.entries = append(e.entries[:0], old[i:]...)
				old, i, moved = e.entries, 0, true
			}
			x := entry{id: id, present: 1, known: 1, slot: slots[p.Index], weight: p.Weight, state: send}
			out, n = append(out[:n], x), n+1
		}
		picks = picks[1:]
	}
	lapse(^core.ID(0))
	s.lanes[lane] = out[:n]
	s.steady[lane] = slots[:steady+steadied(out[steady:n], ids[steady:lead], needed)]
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
func carry(entries []entry, rows *history.Captured, picks []Pick, shift uint64) int {
	picks = picks[:min(len(entries), len(picks))]
	entries, ids, slots, scale := entries[:len(picks)], rows.IDs(), rows.Slots()[:len(rows.IDs())], uint64(1)<<shift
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

// A span is those of a lane's entries that lie in one segment.
type span struct {
	lane, first int // first is the position of the first of them
	entries     []entry
	baselines   uint64
}

// sparsePrefix returns how many entries at the start of a span are steady and mostly asleep, and the
// positions in the lane of those that are awake. A steady entry that is asleep hits its guess.
func (s *Sender) sparsePrefix(sp span) (n int, awake []int32) {
	rows := &s.store.Lanes[sp.lane].Captured
	n = min(len(s.steady[sp.lane])-sp.first, len(sp.entries))
	if !rows.Sparse || sp.baselines == 0 || n <= 0 {
		return 0, nil
	}
	from, _ := slices.BinarySearch(rows.Awake, int32(sp.first))
	to, _ := slices.BinarySearch(rows.Awake, int32(sp.first+n))
	return n, rows.Awake[from:to]
}
