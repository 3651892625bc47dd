package present

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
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

// shared returns vt if a rider and its carrier are drawn from the same snapshots then. Otherwise it returns the view
// time between the nearest that both have, or that of the one if they have only one. If there is none near, it is vt.
func (s *Interpolator) shared(rider, carrier schema.RowKey, vt core.ViewTime) core.ViewTime {
	n := s.store.Cadence.Snapshot(vt.At / core.Subticks)
	for wide := vt; ; {
		m := s.momentOf(wide, false)
		m.next = false // or the bracket of a row at rest would lose its first sample
		x, y := s.bracketOf(rider, m), s.bracketOf(carrier, m)
		if y.a.row == nil && y.b.row != nil { // a predicted carrier is drawn as soon as it comes into sight
			return s.timeOf(y.b.snapshot)
		}
		if !s.complete(&x, m) || !s.complete(&y, m) {
			return vt
		}
		from, to := min(x.a.snapshot, y.a.snapshot), max(x.b.snapshot, y.b.snapshot)
		between := min(x.b.snapshot, y.b.snapshot) > n
		switch {
		case x.a.snapshot == y.a.snapshot && x.b.snapshot == y.b.snapshot, !x.moving() && !y.moving():
			return wide
		case from > n || n-from > MaxGap || to > n+1+MaxGap:
			return vt
		case between:
			next := core.ViewTime{At: vt.At, Behind: uint8(n - from), Ahead: uint8(to - n - 1)}
			if next == wide {
				return vt
			}
			wide = next
		case x.a.snapshot == y.a.snapshot:
			return s.timeOf(from)
		case wide.Behind >= uint8(n-from):
			return vt
		default:
			wide.Behind = uint8(n - from)
		}
	}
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
