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

// A carriage moves the riders of a canvas with their carriers.
type carriage struct {
	*Canvas
	// past draws the carriers of rows that are interpolated. It is nil if none are.
	past *Interpolator
	// ahead has the carriers exactly as they are at the time of the predicted rows.
	ahead *schema.World
	// corrected says that the canvas may show predicted rows elsewhere than that.
	corrected bool

	list []rider
}

// riders returns those of the frame that has just been drawn, each after its carrier.
// The list is valid until the next call.
func (c *carriage) riders() []rider {
	c.list = c.list[:0]
	for k := range c.Tables {
		for i := 0; len(c.Tables[k].Rides) > 0 && i < len(c.Tables[k].IDs); i++ {
			if r := c.riderAt(place{k, i}); r.depth > 0 {
				c.list = append(c.list, r)
			}
		}
	}
	n := len(c.list)
	for depth := 1; len(c.list) < 2*n; depth++ {
		for _, r := range c.list[:n] {
			if r.depth == depth {
				c.list = append(c.list, r)
			}
		}
	}
	return c.list[n:]
}

func (c *Canvas) predictedAt(at place) bool { return predicted(c.Tables[at.table].Marks[at.index]) }

// rowOf returns a row of w, or nothing.
func rowOf(w *schema.World, key schema.RowKey) schema.Ref {
	if i := w.Tables[key.Table].Find(key.ID); i >= 0 {
		return w.Tables[key.Table].Row(i)
	}
	return schema.Ref{}
}

// origin returns a rider's carrier as it is at the rider's own time, or nothing if that is unknown.
func (c *carriage) origin(r rider, vt core.ViewTime) schema.Ref {
	key, riderAhead, carrierAhead := c.keyOf(r.carrier), c.predictedAt(r.row), c.predictedAt(r.carrier)
	switch then := c.scratch[key.Table][1]; {
	case riderAhead && (c.corrected || !carrierAhead):
		return rowOf(c.ahead, key)
	case riderAhead == carrierAhead && (riderAhead || c.past.frame.Still):
		return c.beneath(key.Table, r.carrier.index)
	case c.past.rowAt(key.Table, key.ID, vt, then):
		return then
	}
	return schema.Ref{}
}

// sharedTime returns the view time at which a rider's place on its carrier is known.
// Seen loses no packets, so it lacks a sample only at the ends of a row's life.
func (c *carriage) sharedTime(r rider, vt core.ViewTime) core.ViewTime {
	rider, carrier := c.keyOf(r.row), c.keyOf(r.carrier)
	if c.predictedAt(r.row) || c.past.frame.Still || !c.corrected && !c.past.beginsOrEnds(rider, carrier, vt) {
		return vt
	}
	return c.past.shared(rider, carrier, vt)
}

// carried returns a scratch copy of a row, which if it is a rider has been moved with its carrier.
func (c *carriage) carried(r rider, vt core.ViewTime) schema.Ref {
	t, row := &c.Tables[r.row.table], c.scratch[r.row.table][3]
	t.Assign(row, t.Row(r.row.index))
	if r.depth > 0 {
		carriers := &c.Tables[r.carrier.table]
		if shared := c.sharedTime(r, vt); shared != vt && c.past.align(r, row, vt, shared) {
			vt = shared
		}
		if from, to := c.origin(r, vt), carriers.Row(r.carrier.index); !from.Nil() && !carriers.Equal(from, to) {
			r.ride.Carry(row, from, to)
		}
	}
	return row
}
