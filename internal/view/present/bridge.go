package present

import (
	"math"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// A crossing takes so many times the gap between the screen's two times. A row that changes from
// one time to the other is so drawn a quarter slower or faster meanwhile.
const (
	handOverGaps = 4
	boardingGaps = 2
	// A row that is drawn ahead of its time brakes once it has slowed to this share of its speed.
	brakingSpeed = 0.8
)

// A Bridge joins the two times of a predicting client's screen. It moves riders with their
// carriers, and eases a row across when it changes from one time to the other, or changes
// its carrier. It draws over a canvas's rows, which leaves those as they were.
//
// It also has a rider follow its carrier's corrections, which a screen with one time needs too.
type Bridge struct {
	carriage
	fader *Fader
	// The predicted carriers in the last frame, and as a correction finds them to have been.
	carriers, revised *Canvas

	rows  map[schema.RowKey]*crossing // every row that can ride, and any other that is crossing
	spare []*crossing
	move  schema.Offset
	frame uint64
	last  core.ViewTime
}

// A crossing is what a Bridge remembers of a row.
type crossing struct {
	frame uint64 // the last that had the row
	warps uint8

	carrier schema.RowKey
	shift   schema.Offset // by that carrier, in the last frame
	shifted bool

	// In the frame of a change, the row as it would have been drawn without it.
	before     schema.Ref
	handedOver bool

	rest         schema.Offset // from where the row belongs, as of the change
	left, length float64       // in ticks
	braking      bool
}

// NewBridge returns a bridge for a canvas and the fader of its corrections. past is the
// interpolator that draws on that canvas, or nil.
func NewBridge(c *Canvas, past *Interpolator, fader *Fader) *Bridge {
	b := &Bridge{fader: fader, carriers: NewCanvas(c.World), revised: NewCanvas(c.World), rows: map[schema.RowKey]*crossing{}}
	b.carriage = carriage{Canvas: c, past: past, ahead: b.carriers.World, corrected: true}
	return b
}

// Correct is the fader's, except that a rider is left to fade only by how far it was wrong on its carrier.
func (b *Bridge) Correct(tw Tween) {
	b.uncover()
	b.revised.drawCarriers(tw)
	for _, r := range b.riders() {
		t, carrier := &b.Tables[r.row.table], b.keyOf(r.carrier)
		now, from, to := rowOf(tw.To, b.keyOf(r.row)), rowOf(b.ahead, carrier), rowOf(b.revised.World, carrier)
		if b.predictedAt(r.row) && !now.Nil() && !from.Nil() && !to.Nil() && r.ride.Carrier(now) == carrier.ID {
			r.ride.Carry(t.Row(r.row.index), from, to)
			b.touch(t, r.row.index)
		}
	}
	b.carriers.drawCarriers(tw)
	b.fader.Correct(b.Canvas, tw)
}

func (c *Canvas) drawCarriers(tw Tween) {
	for k, t := range c.Plan.Tables {
		if t.Carries && tw.To != nil {
			c.drawTable(k, tw)
		}
	}
}

// Show has the interpolator draw a frame, in which the predicted rows are so many ticks from the others.
func (b *Bridge) Show(f Frame, gap float64, elapsed time.Duration) {
	f.Fader, f.Bridge = b.fader, b
	b.past.Show(f)
	b.finish(f.Over, f.ViewTime, gap, elapsed)
}

// Draw draws a moment, at a time in ticks, on a screen that has no other. gap is about how far it is guessed.
func (b *Bridge) Draw(tw Tween, tick, gap float64, elapsed time.Duration) {
	b.Canvas.Draw(tw)
	b.finish(tw, core.ViewTime{At: uint64(tick * core.Subticks)}, gap, elapsed)
}

// finish adds corrections, carriers and crossings to the rows that have just been drawn.
func (b *Bridge) finish(tw Tween, vt core.ViewTime, gap float64, elapsed time.Duration) {
	b.frame++
	b.carriers.drawCarriers(tw)
	b.noteChanges(vt)
	b.fader.Apply(b.Canvas, elapsed)

	ticks := float64(vt.At-min(vt.At, b.last.At)) / core.Subticks
	gap, b.last = max(math.Abs(gap), 1), vt
	for key, c := range b.rows {
		i := b.Tables[key.Table].Find(key.ID)
		switch {
		case i < 0 || c.frame != b.frame && c.left == 0 && c.before.Nil():
			delete(b.rows, key)
			b.spare = append(b.spare, c)
		case c.carrier.ID == 0:
			b.draw(rider{row: place{key.Table, i}}, c, gap, ticks)
		}
	}
	for _, r := range b.riders() {
		if c := b.rows[b.keyOf(r.row)]; c.carrier.ID != 0 {
			b.draw(r, c, gap, ticks)
		}
	}
}

// crossingOf returns what is remembered of a row, and whether anything was.
func (b *Bridge) crossingOf(at place) (c *crossing, known bool) {
	key := b.keyOf(at)
	c, known = b.rows[key]
	if known {
		return c, true
	}
	if len(b.spare) == 0 {
		b.spare = append(b.spare, new(crossing))
	}
	c, b.spare = b.spare[len(b.spare)-1], b.spare[:len(b.spare)-1]
	*c = crossing{warps: b.Tables[at.table].Metas[at.index].Warps, shift: c.shift, rest: c.rest}
	b.rows[key] = c
	return c, false
}

// handOver is told that the ith row of table k, which is still as the last frame drew it, is to be
// drawn at the other time.
func (b *Bridge) handOver(k, i int) {
	if t := &b.Tables[k]; t.Blends() {
		c, _ := b.crossingOf(place{k, i})
		c.before, c.handedOver = b.copyOf(k, t.Row(i)), true
	}
}

// noteChanges finds the rows that have changed their carrier, and finishes before for every
// change. A row's correction becomes part of its crossing, so that the two do not fight.
func (b *Bridge) noteChanges(vt core.ViewTime) {
	for k := range b.Tables {
		for i := 0; len(b.Tables[k].Rides) > 0 && i < len(b.Tables[k].IDs); i++ {
			b.noteCarrier(place{k, i}, vt)
		}
	}
	for key, c := range b.rows {
		if c.before.Nil() {
			continue
		}
		t, then, now := &b.Tables[key.Table], b.scratch[key.Table][0], b.scratch[key.Table][1]
		if !c.handedOver {
			b.fader.shift(key, t, c.before)
		} else if b.past.rowAt(key.Table, key.ID, b.last, then) && b.past.rowAt(key.Table, key.ID, vt, now) && t.Absorb(&b.move, now, then) {
			t.Shift(c.before, &b.move, 1) // it would have moved on in this frame
		}
		if c.shifted {
			t.Shift(c.before, &c.shift, 1)
		}
		if c.left > 0 {
			t.Shift(c.before, &c.rest, c.left/c.length)
		}
		b.fader.drop(key)
	}
}

func (b *Bridge) noteCarrier(at place, vt core.ViewTime) {
	t := &b.Tables[at.table]
	var carrier schema.RowKey
	if r := b.riderAt(at); r.depth > 0 && !b.origin(r, b.sharedTime(r, vt)).Nil() {
		carrier = b.keyOf(r.carrier)
	}
	c, known := b.crossingOf(at)
	if known && carrier != c.carrier && c.before.Nil() && c.warps == t.Metas[at.index].Warps {
		c.before = b.copyOf(at.table, t.Row(at.index))
	}
	c.frame, c.carrier = b.frame, carrier
}

// draw draws a row with its carrier's shift and what is left of its crossing, in a frame of so many ticks.
func (b *Bridge) draw(r rider, c *crossing, gap, ticks float64) {
	t := &b.Tables[r.row.table]
	if warps := t.Metas[r.row.index].Warps; warps != c.warps {
		c.warps, c.left = warps, 0
	}
	if r.depth == 0 && c.left == 0 && c.before.Nil() {
		c.shifted = false
		return
	}
	row := b.carried(r, b.last)
	c.shifted = r.depth > 0 && t.Absorb(&c.shift, row, t.Row(r.row.index))
	if !c.before.Nil() {
		c.length, c.braking = boardingGaps*gap, false
		if c.handedOver && r.depth == 0 {
			c.length, c.braking = handOverGaps*gap, !predicted(t.Marks[r.row.index])
		}
		c.left = 0
		if t.Absorb(&c.rest, c.before, row) {
			c.left = c.length
		}
		b.release(r.row.table, c.before)
		c.before, c.handedOver = schema.Ref{}, false
	}
	c.left = max(c.left-ticks, 0)
	if weight := c.left / c.length; c.left > 0 {
		if c.braking && ticks > 0 {
			t.Brake(row, &c.rest, weight, c.left/handOverGaps/ticks/brakingSpeed, 1-1.0/handOverGaps)
		}
		t.Shift(row, &c.rest, weight)
	}
	b.cover(r.row.table, r.row.index, row)
}
