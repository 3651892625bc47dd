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
// its carrier. It draws over an Interpolator's rows, which leaves those as they were.
type Bridge struct {
	screen *Interpolator
	fader  *Fader
	// The carriers as they are predicted, corrections included, wherever the screen has them.
	ahead      *Canvas
	aheadFader Fader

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

// NewBridge returns a bridge for a screen and the fader of its corrections.
func NewBridge(screen *Interpolator, fader *Fader) *Bridge {
	return &Bridge{screen: screen, fader: fader, ahead: NewCanvas(screen.World), rows: map[schema.RowKey]*crossing{}}
}

// Correct is the fader's, and also corrects the carriers that the screen does not show ahead.
func (b *Bridge) Correct(tw Tween) {
	b.fader.Correct(b.screen.Canvas, tw)
	b.aheadFader.Correct(b.ahead, tw)
}

// Show draws a frame, in which the predicted rows are so many ticks from the others.
func (b *Bridge) Show(f Frame, gap float64, elapsed time.Duration) {
	s := b.screen
	b.frame++
	f.Fader, f.Bridge = b.fader, b
	s.Show(f)
	if f.Over.To != nil {
		b.drawAhead(f.Over, elapsed)
	}
	b.noteChanges(f.ViewTime)
	b.fader.Apply(s.Canvas, elapsed)

	ticks := float64(f.ViewTime.At-min(f.ViewTime.At, b.last.At)) / core.Subticks
	gap, b.last = max(math.Abs(gap), 1), f.ViewTime
	for key, c := range b.rows {
		i := s.Tables[key.Table].Find(key.ID)
		switch {
		case i < 0 || c.frame != b.frame && c.left == 0 && c.before.Nil():
			delete(b.rows, key)
			b.spare = append(b.spare, c)
		case c.carrier.ID == 0:
			b.draw(rider{row: place{key.Table, i}}, c, gap, ticks)
		}
	}
	for _, r := range s.listRiders() {
		if c := b.rows[s.keyOf(r.row)]; c.carrier.ID != 0 {
			b.draw(r, c, gap, ticks)
		}
	}
}

func (b *Bridge) drawAhead(tw Tween, elapsed time.Duration) {
	for k, t := range b.ahead.Plan.Tables {
		if t.Carries {
			b.ahead.drawTable(k, tw)
		}
	}
	b.aheadFader.Apply(b.ahead, elapsed)
}

// crossingOf returns what is remembered of a row, and whether anything was.
func (b *Bridge) crossingOf(at place) (c *crossing, known bool) {
	key := b.screen.keyOf(at)
	c, known = b.rows[key]
	if known {
		return c, true
	}
	if len(b.spare) == 0 {
		b.spare = append(b.spare, new(crossing))
	}
	c, b.spare = b.spare[len(b.spare)-1], b.spare[:len(b.spare)-1]
	*c = crossing{warps: b.screen.Tables[at.table].Metas[at.index].Warps, shift: c.shift, rest: c.rest}
	b.rows[key] = c
	return c, false
}

// handOver is told that the ith row of table k, which is still as the last frame drew it, is to be
// drawn at the other time.
func (b *Bridge) handOver(k, i int) {
	if t := &b.screen.Tables[k]; t.Blends() {
		c, _ := b.crossingOf(place{k, i})
		c.before, c.handedOver = b.screen.copyOf(k, t.Row(i)), true
	}
}

// noteChanges finds the rows that have changed their carrier, and finishes before for every
// change. A row's correction becomes part of its crossing, so that the two do not fight.
func (b *Bridge) noteChanges(g core.ViewTime) {
	s := b.screen
	for k := range s.Tables {
		for i := 0; len(s.Tables[k].Rides) > 0 && i < len(s.Tables[k].IDs); i++ {
			b.noteCarrier(place{k, i}, g)
		}
	}
	for key, c := range b.rows {
		if c.before.Nil() {
			continue
		}
		t, then, now := &s.Tables[key.Table], s.scratch[key.Table][0], s.scratch[key.Table][1]
		if !c.handedOver {
			b.fader.shift(key, t, c.before)
		} else if s.rowAt(key.Table, key.ID, b.last, then) && s.rowAt(key.Table, key.ID, g, now) && t.Absorb(&b.move, now, then) {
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

func (b *Bridge) noteCarrier(at place, g core.ViewTime) {
	s, t := b.screen, &b.screen.Tables[at.table]
	var carrier schema.RowKey
	if r := s.riderAt(at); r.depth > 0 && !s.origin(r, g, b.ahead.World).Nil() {
		carrier = s.keyOf(r.carrier)
	}
	c, known := b.crossingOf(at)
	if known && carrier != c.carrier && c.before.Nil() && c.warps == t.Metas[at.index].Warps {
		c.before = s.copyOf(at.table, t.Row(at.index))
	}
	c.frame, c.carrier = b.frame, carrier
}

// draw draws a row with its carrier's shift and what is left of its crossing, in a frame of so many ticks.
func (b *Bridge) draw(r rider, c *crossing, gap, ticks float64) {
	s, t := b.screen, &b.screen.Tables[r.row.table]
	if warps := t.Metas[r.row.index].Warps; warps != c.warps {
		c.warps, c.left = warps, 0
	}
	if r.depth == 0 && c.left == 0 && c.before.Nil() {
		c.shifted = false
		return
	}
	row := s.carried(r, b.last, b.ahead.World)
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
		s.release(r.row.table, c.before)
		c.before, c.handedOver = schema.Ref{}, false
	}
	c.left = max(c.left-ticks, 0)
	if weight := c.left / c.length; c.left > 0 {
		if c.braking && ticks > 0 {
			t.Brake(row, &c.rest, weight, c.left/handOverGaps/ticks/brakingSpeed, 1-1.0/handOverGaps)
		}
		t.Shift(row, &c.rest, weight)
	}
	s.cover(r.row.table, r.row.index, row)
}
