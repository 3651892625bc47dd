package present

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// An interpolated rider's place on its carrier is known only in the snapshots that a client has of
// both. The two rows may travel in different packets, so one can have a sample that the other lacks.

// align moves row, which is a rider as drawn at vt, to where the snapshots that it shares with
// its carrier put it. It returns the view time at which the carrier is drawn from the same ones.
func (s *Interpolator) align(r rider, row schema.Ref, vt core.ViewTime) core.ViewTime {
	key, carrier := s.keyOf(r.row), s.keyOf(r.carrier)
	shared := s.shared(key, carrier, vt)
	t, drawn, aligned := &s.Tables[key.Table], s.scratch[key.Table][4], s.scratch[key.Table][5]
	if shared == vt || !s.rowAt(key.Table, key.ID, vt, drawn) || !s.rowAt(key.Table, key.ID, shared, aligned) || r.ride.Carrier(aligned) != carrier.ID {
		return vt
	}
	if t.Absorb(&s.alignment, aligned, drawn) {
		t.Shift(row, &s.alignment, 1)
	}
	return shared
}

// shared returns vt if two rows are drawn from the same snapshots then. Otherwise it returns the view time between
// the nearest that both have, or that of the last if there is no later one. If there is none near, it is vt.
func (s *Interpolator) shared(a, b schema.RowKey, vt core.ViewTime) core.ViewTime {
	cadence := s.store.Cadence
	n := cadence.Snapshot(vt.At / core.Subticks)
	for wide := vt; ; {
		m := s.momentOf(wide, false)
		x, y := s.bracketOf(a, m), s.bracketOf(b, m)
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
			return core.ViewTime{At: cadence.Tick(from) * core.Subticks, Dry: true}
		case wide.Behind >= uint8(n-from):
			return vt
		default:
			wide.Behind = uint8(n - from)
		}
	}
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
