package present

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
)

// An interpolated rider's place on its carrier is known only in the snapshots that a client has of
// both. The two rows may travel in different packets, so one can have a sample that the other lacks.

// align moves row, which is a rider as drawn at vt, to where it is at another view time, unless it has another carrier then.
func (s *Interpolator) align(r rider, row schema.Ref, vt, to core.ViewTime) (aligned bool) {
	key := s.keyOf(r.row)
	t, drawn, then := &s.Tables[key.Table], s.scratch[key.Table][4], s.scratch[key.Table][5]
	if !s.rowAt(key.Table, key.ID, vt, drawn) || !s.rowAt(key.Table, key.ID, to, then) || r.ride.Carrier(then) != s.keyOf(r.carrier).ID {
		return false
	}
	if t.Absorb(&s.alignment, then, drawn) {
		t.Shift(row, &s.alignment, 1)
	}
	return true
}

// shared returns vt if a rider and its carrier are drawn from the same snapshots then. Otherwise it returns the view time
// between the nearest that both have, or that of the nearest if it is on one side only. If there is none near, it is vt.
func (s *Interpolator) shared(rider, carrier schema.RowKey, vt core.ViewTime) core.ViewTime {
	m := s.momentOf(vt, false)
	m.next = false // or the bracket of a row at rest would lose its first sample
	x, y := s.bracketOf(rider, m), s.bracketOf(carrier, m)
	if !s.complete(&x, m) {
		return vt
	}
	jumps := x.b.snapshot > x.a.snapshot && x.a.version().Meta().Warps != x.b.version().Meta().Warps
	bornApart := x.newborn && rider.ID.Birth() != carrier.ID.Birth() // each is blended from its own birth
	if s.complete(&y, m) && (!jumps && !bornApart && x.a.snapshot == y.a.snapshot && x.b.snapshot == y.b.snapshot || !x.moving() && !y.moving()) {
		return vt
	}
	n := s.store.Cadence.Snapshot(vt.At / core.Subticks)
	both := func(snapshot uint64) bool { return s.has(rider, snapshot) && s.has(carrier, snapshot) }
	from, to := m.from, m.to
	oldest := max(min(n-min(n, MaxGap), x.a.snapshot), n-min(n, history.Window/2))
	for from > oldest && !both(from) {
		from--
	}
	for to <= n+MaxGap && !both(to) {
		to++
	}
	switch before, after := both(from), !jumps && both(to); {
	case before && after:
		return core.ViewTime{At: vt.At, Behind: uint8(n - from), Ahead: uint8(to - n - 1)}
	case before:
		return s.timeOf(from)
	case after:
		return s.timeOf(to)
	}
	return vt
}

// beginsOrEnds reports whether a rider or its carrier is added or removed between the snapshots around vt.
// It leaves out a rider that is asleep, for which shared would read further back than a rewind may.
func (s *Interpolator) beginsOrEnds(rider, carrier schema.RowKey, vt core.ViewTime) bool {
	m := s.momentOf(vt, false)
	x, y := s.bracketOf(rider, m), s.bracketOf(carrier, m)
	asleep := x.a.row != nil && x.a.snapshot < m.from
	return !asleep && (x.oneSided() || y.oneSided())
}

// oneSided reports whether a row's life has samples on only one side of the bracket's moment.
func (br *bracket) oneSided() bool {
	return br.b.row == nil && br.leaves || br.b.row != nil && br.a.row == nil
}

// awaitsCarrier reports whether a sample of table k rides a carrier that comes into sight only after a moment.
// The rider's place on that is unknown until then, so a screen that does not have it yet goes without.
func (s *Interpolator) awaitsCarrier(k int, a sample, m moment) bool {
	rides, row := s.Tables[k].Rides, s.scratch[k][4]
	if len(rides) == 0 || a.row == nil {
		return false
	}
	a.unpack(row)
	return slices.ContainsFunc(rides, func(ride schema.Ride) bool {
		carrier := s.bracketOf(schema.RowKey{Table: ride.Table, ID: ride.Carrier(row)}, m)
		return carrier.b.row != nil && !s.complete(&carrier, m)
	})
}

// has reports whether any lane holds a row's value in a snapshot.
func (s *Interpolator) has(key schema.RowKey, snapshot uint64) bool {
	return slices.ContainsFunc(s.sources[key.Table], func(l source) bool {
		r := l.Find(key.ID)
		return r != nil && snapshot <= r.At && r.Has(snapshot)
	})
}

func (s *Interpolator) timeOf(snapshot uint64) core.ViewTime {
	return core.ViewTime{At: s.store.Cadence.Tick(snapshot) * core.Subticks, Dry: true}
}

// guessOnCarrier is for the ith row of table k, which was extrapolated from a snapshot and is now to be drawn as row.
// If that rides, it returns the guess and the truth, both on the carrier as it really is at vt. The carrier fades
// its own error, so the rider has only the difference of these two to fade.
func (s *Interpolator) guessOnCarrier(k, i int, row schema.Ref, snapshot uint64, vt core.ViewTime) (guess, truth schema.Ref, rides bool) {
	n, key := s.store.Cadence.Snapshot(vt.At/core.Subticks), s.keyOf(place{k, i})
	for _, ride := range s.Tables[k].Rides {
		carrier := schema.RowKey{Table: ride.Table, ID: ride.Carrier(row)}
		if carrier.ID == 0 {
			continue
		}
		then := s.shared(key, carrier, core.ViewTime{At: vt.At, Behind: uint8(min(n-min(n, snapshot), 255)), Dry: true})
		now := s.shared(key, carrier, vt)
		guess, truth = s.scratch[k][1], s.scratch[k][3]
		from, to := s.scratch[carrier.Table][4], s.scratch[carrier.Table][5]
		if s.rowAt(k, key.ID, then, guess) && s.rowAt(k, key.ID, now, truth) && s.rowAt(carrier.Table, carrier.ID, then, from) && s.rowAt(carrier.Table, carrier.ID, now, to) {
			ride.Carry(guess, from, to)
			return guess, truth, true
		}
	}
	return guess, truth, false
}
