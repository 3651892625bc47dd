package present

import (
	"math"
	"time"

	"github.com/entrain/entrain/internal/core"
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
	fades map[rowKey]*fade
	spare []*fade
}

type rowKey struct {
	table int
	id    core.ID
}

type fade struct {
	schema.Offset
	weight float64
	life   time.Duration // in place of fadeTime
	warps  uint8
}

// absorb hides that a row, which was to be drawn as before, is really after. If
// drawn is true, before already has any earlier correction in it.
func (f *Fader) absorb(k int, t *schema.Rows, i int, before, after schema.Ref, drawn bool) *fade {
	key := rowKey{k, t.IDs[i]}
	e := f.fades[key]
	if e == nil {
		if f.fades == nil {
			f.fades = map[rowKey]*fade{}
		}
		if len(f.spare) == 0 {
			f.spare = append(f.spare, new(fade))
		}
		e, f.spare = f.spare[len(f.spare)-1], f.spare[:len(f.spare)-1]
		e.Reset()
		f.fades[key] = e
	}
	if drawn {
		e.weight = 0
	}
	remains := t.Absorb(&e.Offset, e.weight, before, after)
	e.weight, e.life, e.warps = 1, fadeTime, t.Metas[i].Warps
	if !remains {
		f.drop(key, e)
	}
	return e
}

func (f *Fader) drop(key rowKey, e *fade) {
	delete(f.fades, key)
	f.spare = append(f.spare, e)
}

// Correct hides a correction: c shows the last frame, and tw is that same moment
// as it is now known to have been.
func (f *Fader) Correct(c *Canvas, tw Tween) {
	for k := range c.Tables {
		t, to, cursor := &c.Tables[k], &tw.To.Tables[k], 0
		for j := 0; t.Blends() && j < len(to.IDs); j++ {
			i := t.Find(to.IDs[j])
			if i < 0 || i >= len(t.Marks) || t.Metas[i].Warps != to.Metas[j].Warps {
				continue
			}
			if after := tw.row(k, j, &cursor, c.scratch[k][0]); !t.Equal(t.Row(i), after) {
				f.absorb(k, t, i, t.Row(i), after, true)
			} else if e := f.fades[rowKey{k, t.IDs[i]}]; e != nil {
				f.drop(rowKey{k, t.IDs[i]}, e)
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
	for key, e := range f.fades {
		t := &c.Tables[key.table]
		i := t.Find(key.id)
		e.weight *= math.Exp(-float64(elapsed) / float64(e.life))
		if i < 0 || e.weight < faded || t.Metas[i].Warps != e.warps {
			f.drop(key, e)
			continue
		}
		t.Shift(t.Row(i), &e.Offset, e.weight)
		t.Marks[i].Source |= shifted
		t.Marks[i].Revision = c.revision + 1 // the same for all, since a map has no order
	}
	c.revision++
}
