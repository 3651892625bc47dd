package present

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// maxChain is the most carriers that may lie under one rider.
const maxChain = 64

// A rider is a row of a canvas that has a carrier there. One screen shows two times, so the two
// may be drawn at different ones. The rider is then moved by as much as its carrier differs
// between the rider's time and where the carrier is drawn.
type rider struct {
	row, carrier place
	ride         *schema.Ride
	depth        int // how many carriers lie under it
}

// A place is a row's position in a table of a canvas.
type place struct{ table, index int }

func (c *Canvas) keyOf(at place) schema.RowKey {
	return schema.RowKey{Table: at.table, ID: c.Tables[at.table].IDs[at.index]}
}

// carrierOf returns the first of a row's carriers that is on the canvas, or a nil ride.
func (c *Canvas) carrierOf(at place) (place, *schema.Ride) {
	t := &c.Tables[at.table]
	for j := range t.Rides {
		ride := &t.Rides[j]
		if id := ride.Carrier(t.Row(at.index)); id != 0 {
			if i := c.Tables[ride.Table].Find(id); i >= 0 {
				return place{ride.Table, i}, ride
			}
		}
	}
	return place{}, nil
}

// riderAt returns a row as a rider. Its depth is 0 if it has no carrier, or a chain of them
// that is too long, as a loop is.
func (c *Canvas) riderAt(at place) rider {
	r := rider{row: at}
	r.carrier, r.ride = c.carrierOf(at)
	for under, ride := r.carrier, r.ride; ride != nil; under, ride = c.carrierOf(under) {
		r.depth++
		if r.depth > maxChain {
			return rider{row: at}
		}
	}
	return r
}

// listRiders returns the riders of the frame that has just been shown, each after its carrier.
// The list is valid until the next call.
func (s *Interpolator) listRiders() []rider {
	s.riders = s.riders[:0]
	for k := range s.Tables {
		for i := 0; len(s.Tables[k].Rides) > 0 && i < len(s.Tables[k].IDs); i++ {
			if r := s.riderAt(place{k, i}); r.depth > 0 {
				s.riders = append(s.riders, r)
			}
		}
	}
	n := len(s.riders)
	for depth := 1; len(s.riders) < 2*n; depth++ {
		for _, r := range s.riders[:n] {
			if r.depth == depth {
				s.riders = append(s.riders, r)
			}
		}
	}
	return s.riders[n:]
}

// origin returns a rider's carrier as it is at the rider's own time, or nothing if that is unknown.
// ahead has the carriers as they are at the time of the predicted rows.
func (s *Interpolator) origin(r rider, g core.ViewTime, ahead *schema.World) schema.Ref {
	key := s.keyOf(r.carrier)
	isAhead := func(at place) bool { return predicted(s.Tables[at.table].Marks[at.index]) }
	switch then := s.scratch[key.Table][1]; {
	case isAhead(r.row) == isAhead(r.carrier):
		return s.beneath(key.Table, r.carrier.index)
	case isAhead(r.row):
		if i := ahead.Tables[key.Table].Find(key.ID); i >= 0 {
			return ahead.Tables[key.Table].Row(i)
		}
	case s.rowAt(key.Table, key.ID, g, then):
		return then
	}
	return schema.Ref{}
}

// carried returns a scratch copy of a row, which if it is a rider has been moved with its carrier.
func (s *Interpolator) carried(r rider, g core.ViewTime, ahead *schema.World) schema.Ref {
	t, row := &s.Tables[r.row.table], s.scratch[r.row.table][3]
	t.Assign(row, t.Row(r.row.index))
	if r.depth > 0 {
		carriers := &s.Tables[r.carrier.table]
		if from, to := s.origin(r, g, ahead), carriers.Row(r.carrier.index); !from.Nil() && !carriers.Equal(from, to) {
			r.ride.Carry(row, from, to)
		}
	}
	return row
}
