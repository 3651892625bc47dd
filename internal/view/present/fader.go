package present

import (
	"math"
	"time"

	"github.com/entrain/entrain/internal/schema"
)

const (
	// fadeTime is how long a correction takes to shrink to 1/e of its size.
	fadeTime    = 70 * time.Millisecond
	maxFadeTime = 500 * time.Millisecond
	// faded is the share of it at which the rest is dropped.
	faded = 0.002
)

// A Fader hides corrections. When a row turns out to be elsewhere than it was
// drawn, it goes on being drawn with the difference added, and that shrinks away.
// State is never touched. The zero value has nothing to hide.
type Fader struct {
	fades map[schema.RowKey]*fade
	spare []*fade
}

type fade struct {
	schema.Offset
	weight float64
	life   time.Duration // in place of fadeTime
	warps  uint8
}

// absorb hides that the ith row of table k, which was to be drawn as before, is really after.
// It replaces any earlier correction, which before must have in it.
func (f *Fader) absorb(k int, t *schema.Rows, i int, before, after schema.Ref, life time.Duration) {
	key := schema.RowKey{Table: k, ID: t.IDs[i]}
	e := f.fades[key]
	if e == nil {
		if f.fades == nil {
			f.fades = map[schema.RowKey]*fade{}
		}
		if len(f.spare) == 0 {
			f.spare = append(f.spare, new(fade))
		}
		e, f.spare = f.spare[len(f.spare)-1], f.spare[:len(f.spare)-1]
		f.fades[key] = e
	}
	e.weight, e.life, e.warps = 1, life, t.Metas[i].Warps
	if !t.Absorb(&e.Offset, before, after) {
		f.drop(key)
	}
}

// shift adds to a copy of a row what is left of its correction.
func (f *Fader) shift(key schema.RowKey, t *schema.Rows, row schema.Ref) {
	if e := f.fades[key]; e != nil {
		t.Shift(row, &e.Offset, e.weight)
	}
}

func (f *Fader) drop(key schema.RowKey) {
	if e := f.fades[key]; e != nil {
		delete(f.fades, key)
		f.spare = append(f.spare, e)
	}
}

// Correct hides a correction: c shows the last frame, and tw is that same moment
// as it is now known to have been.
func (f *Fader) Correct(c *Canvas, tw Tween) {
	c.uncover()
	for k := range c.Tables {
		t, to, cursor := &c.Tables[k], &tw.To.Tables[k], 0
		if !t.Blends() {
			continue
		}
		for j := range c.outdated(k, tw).In(to.IDs) {
			i := t.Find(to.IDs[j])
			if i < 0 || t.Metas[i].Warps != to.Metas[j].Warps || !predicted(t.Marks[i]) {
				continue
			}
			if after := tw.row(k, j, &cursor, c.scratch[k][0]); !t.Equal(t.Row(i), after) {
				f.absorb(k, t, i, t.Row(i), after, fadeTime)
			} else {
				f.drop(schema.RowKey{Table: k, ID: t.IDs[i]})
			}
		}
	}
}

// Apply shrinks the corrections by the time since the last frame, and adds them
// to a canvas that has just been drawn.
func (f *Fader) Apply(c *Canvas, elapsed time.Duration) {
	if len(f.fades) == 0 {
		return
	}
	c.revision++
	for key, e := range f.fades {
		t := &c.Tables[key.Table]
		i := t.Find(key.ID)
		e.weight *= math.Exp(-float64(elapsed) / float64(e.life))
		if i < 0 || e.weight < faded || t.Metas[i].Warps != e.warps {
			f.drop(key)
			continue
		}
		t.Shift(t.Row(i), &e.Offset, e.weight)
		t.Marks[i].Source |= shifted
		c.stamp(t, i)
	}
}
