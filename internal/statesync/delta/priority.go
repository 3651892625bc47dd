package delta

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/wire"
)

// Rough costs in bits, to share a budget by.
const (
	rowCost = 10 // an operation, and the run of waiting rows that it breaks
	addCost = 24
	// minWeight keeps a far row from waiting over 16 times as long as a near one.
	minWeight = 16
)

// groupBurstBits is how much may be queued for the group's oversize rows, whatever the
// budget. They go together, because a client can reconcile only with one snapshot's.
const groupBurstBits = 8 << 16

// A candidate is a row that would cost something to send.
type candidate struct {
	entry    *entry
	lane     int
	ages     ages
	inList   bool
	priority uint64
}

// An oversizeRow is a version of a row that went by the reliable stream: the lane (Uint),
// the ID and the snapshot (Wide), and the row, fresh, in the stock codes.
type oversizeRow struct {
	snapshot uint64
	mark     uint64
	touched  uint64 // the last snapshot that had a use for it
}

// prioritize chooses the rows that go, by priority, and reports whether the
// budget left any out. Priority grows while a row waits, so none starves.
func (s *Sender) prioritize(e *Encoder, budget int) (limited bool) {
	clear(s.steady)
	e.candidates = e.candidates[:0]
	s.spans(func(sp span) {
		for i := range sp.entries {
			if x := &sp.entries[i]; x.state != unwanted {
				s.consider(e, sp.lane, x, sp.baselines)
			}
		}
	})
	slices.SortStableFunc(e.candidates, func(a, b candidate) int { return cmp.Compare(b.priority, a.priority) })
	budget -= min(8*s.stream.Unsent(), budget/2)
	s.groupInFlight = s.groupMark != 0 && !s.stream.Delivered(s.groupMark)
	for i, c := range e.candidates {
		// One row beyond the group always goes, so that a large group starves nothing.
		first := c.lane >= s.store.Group && (i == 0 || e.candidates[i-1].lane < s.store.Group)
		if c.lane < s.store.Group || first || budget > 0 {
			budget -= s.admit(e, c, budget)
		} else {
			s.wait(c.entry, c.inList)
			s.keepOversize(Key{c.lane, c.entry.id})
			limited = true
		}
	}
	s.settle()
	maps.DeleteFunc(s.oversize, func(_ Key, p oversizeRow) bool { return p.touched != s.snapshot })
	return limited || s.stream.Unsent() > 0
}

// settle notes what the snapshot tells of each entry, now that their states are final.
func (s *Sender) settle() {
	for _, entries := range s.lanes {
		for i := range entries {
			switch x := &entries[i]; x.state {
			case send, sendOversize:
				x.present, x.known, x.waited = x.present|1, x.known|1, 0
			case hold:
				x.present |= 1
			case unwanted, withhold:
			}
		}
	}
}

func (s *Sender) consider(e *Encoder, lane int, x *entry, baselines uint64) {
	x.present, x.known = x.present&^1, x.known&^1 // until it has been let in
	s.expireOversize(Key{lane, x.id}, x)
	row, a := s.store.Slots[x.slot], x.ages(baselines)
	c := candidate{x, lane, a, listed(x.present, baselines), x.priority()}
	switch sent := agesIn(x.known).last; {
	case a.last != 0 && a.resting(row, s.snapshot):
		return
	case lane < s.store.Group:
		c.priority = 1 << 62
	case a.last == 0 && x.known&(history.Newest(baselines)-1)&s.sinceFloor() != 0 && sent <= maxFlight && row.Last+uint64(sent) <= s.snapshot:
		s.wait(x, c.inList) // as it is now, it is on its way
		s.keepOversize(Key{lane, x.id})
		return
	}
	e.candidates = append(e.candidates, c)
}

// priority grows with the wait, until the row has waited so long that it is next.
func (x *entry) priority() uint64 {
	if x.waited == math.MaxUint8 && x.present != 0 {
		return 1 << 32
	}
	return (uint64(x.waited) + 1) * uint64(max(x.weight, minWeight))
}

// maxFlight is how many snapshots a new row is waited for before it is sent again
// though nothing later has been acknowledged.
const maxFlight = 20

// wait keeps an entry's value out of the snapshot.
func (s *Sender) wait(x *entry, inList bool) {
	s.deferred, x.state = s.snapshot, withhold
	x.waited = min(x.waited, math.MaxUint8-1) + 1
	if inList || x.known&s.sinceFloor() != 0 {
		x.state = hold
	}
}

func (s *Sender) keepOversize(k Key) {
	if p, ok := s.oversize[k]; ok {
		p.touched = s.snapshot
		s.oversize[k] = p
	}
}

// expireOversize forgets an oversize row from before the floor unless the client has acknowledged a
// piece since then that lists its row. Without one, the client may have pruned the row.
func (s *Sender) expireOversize(k Key, x *entry) {
	if p, ok := s.oversize[k]; ok && p.snapshot < s.floor && !s.ackedAny(k, x.present&s.sinceFloor()) {
		delete(s.oversize, k)
	}
}

// admit lets a candidate go in whatever way it can, and returns the cost.
func (s *Sender) admit(e *Encoder, c candidate, budget int) (cost int) {
	x, k, row := c.entry, Key{c.lane, c.entry.id}, s.store.Slots[c.entry.slot]
	cost = rowCost
	if !c.inList {
		cost += addCost
	}
	p, posted := s.oversize[k]
	posted = posted && (c.ages.last == 0 || s.snapshot-uint64(c.ages.last) < p.snapshot)
	switch {
	case posted && !s.stream.Delivered(p.mark):
		s.keepOversize(k)
		s.wait(x, true)
		return cost
	case posted && (p.snapshot >= s.floor || p.snapshot >= row.Last):
		if n := int(e.oversizeCode(s.model, c.lane, row, p.snapshot).length); n <= maxRowBits {
			s.keepOversize(k)
			x.state = sendOversize
			return cost + n
		}
	}
	code, grouped := e.code(s.model, c.lane, row, c.ages), c.lane < s.store.Group
	if grouped {
		budget = max(budget, groupBurstBits)
	}
	switch {
	case code.op == opRun:
		return 1
	case code.length <= maxRowBits:
		return cost + int(code.length)
	case grouped && s.groupInFlight || s.stream.Unsent() > max(budget, 0)/8:
		s.wait(x, c.inList)
		return int(code.length)
	}
	s.wait(x, true)
	return s.post(e, k, row)
}

// post sends a row by the stream, and returns its size in bits.
func (s *Sender) post(e *Encoder, k Key, r *history.Row) int {
	w := &e.ops
	w.Reset()
	w.Uint(uint64(k.Lane))
	w.Wide(uint64(k.ID))
	w.Wide(s.snapshot)
	writeFresh(w, s.store.Lanes[k.Lane], s.stock.lanes[k.Lane], r.Version(s.snapshot))
	if s.oversize == nil {
		s.oversize = map[Key]oversizeRow{}
	}
	s.oversize[k] = oversizeRow{s.snapshot, s.stream.Post(wire.OversizeRow, w.Bytes()), s.snapshot}
	if k.Lane < s.store.Group {
		s.groupMark = s.oversize[k].mark
	}
	return w.Len()
}
