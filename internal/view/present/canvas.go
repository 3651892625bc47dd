package present

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// A Canvas is a world that is drawn into, frame after frame. It rewrites only the
// rows that change, and gives those a new revision.
type Canvas struct {
	*schema.World

	revision uint64
	scratch  [][4]schema.Ref              // for each table, rows to work in
	covered  map[schema.RowKey]schema.Ref // what rows were before they were drawn over
	spare    [][]schema.Ref               // for each table, rows to keep those in
}

// NewCanvas returns an empty canvas with the static data of like.
func NewCanvas(like *schema.World) *Canvas {
	c := &Canvas{World: like.Sibling(), covered: map[schema.RowKey]schema.Ref{}, spare: make([][]schema.Ref, len(like.Tables))}
	for _, t := range like.Plan.Tables {
		c.scratch = append(c.scratch, [4]schema.Ref{t.New(), t.New(), t.New(), t.New()})
	}
	return c
}

// touch notes that a row has changed.
func (c *Canvas) touch(t *schema.Rows, i int) {
	c.revision++
	t.Marks[i].Revision = c.revision
}

// put makes the ith row of t a copy of src.
func (c *Canvas) put(t *schema.Rows, i int, src schema.Ref, meta core.Meta) {
	if t.Marks[i].Revision == 0 || t.Metas[i] != meta || !t.Equal(t.Row(i), src) {
		t.Assign(t.Row(i), src)
		t.Metas[i] = meta
		c.touch(t, i)
	}
}

// copyOf returns a copy of a row of table k, to be given back with release.
func (c *Canvas) copyOf(k int, row schema.Ref) (kept schema.Ref) {
	if n := len(c.spare[k]); n > 0 {
		kept, c.spare[k] = c.spare[k][n-1], c.spare[k][:n-1]
	} else {
		kept = c.Tables[k].New()
	}
	c.Tables[k].Assign(kept, row)
	return kept
}

func (c *Canvas) release(k int, row schema.Ref) { c.spare[k] = append(c.spare[k], row) }

// cover draws src over the ith row of table k, until uncover.
func (c *Canvas) cover(k, i int, src schema.Ref) {
	if t := &c.Tables[k]; !t.Equal(t.Row(i), src) {
		c.covered[schema.RowKey{Table: k, ID: t.IDs[i]}] = c.copyOf(k, t.Row(i))
		t.Assign(t.Row(i), src)
		c.touch(t, i)
	}
}

// beneath returns the ith row of table k as it is without a cover.
func (c *Canvas) beneath(k, i int) schema.Ref {
	if row, ok := c.covered[schema.RowKey{Table: k, ID: c.Tables[k].IDs[i]}]; ok {
		return row
	}
	return c.Tables[k].Row(i)
}

// uncover undoes every cover.
func (c *Canvas) uncover() {
	if len(c.covered) == 0 {
		return
	}
	c.revision++ // the same for all, since a map has no order
	for key, row := range c.covered {
		t := &c.Tables[key.Table]
		i := t.Find(key.ID)
		t.Assign(t.Row(i), row)
		t.Marks[i].Revision = c.revision
		c.release(key.Table, row)
	}
	clear(c.covered)
}

// A Tween is the moment that lies a fraction F of the way from one tick's world to
// the next's. Rows, and fields that do not blend, are those of To.
type Tween struct {
	From, To *schema.World
	F        float64
}

// row returns the ith row of table k of To, as it is at the moment. It may use
// scratch. cursor is a position in From that moves forward from call to call.
func (tw Tween) row(k, i int, cursor *int, scratch schema.Ref) schema.Ref {
	from, to := &tw.From.Tables[k], &tw.To.Tables[k]
	if tw.F >= 1 || !to.Blends() {
		return to.Row(i)
	}
	for *cursor < len(from.IDs) && from.IDs[*cursor] < to.IDs[i] {
		*cursor++
	}
	j := *cursor
	if j == len(from.IDs) || from.IDs[j] != to.IDs[i] || from.Metas[j].Warps != to.Metas[i].Warps {
		return to.Row(i)
	}
	to.Assign(scratch, to.Row(i))
	to.Blend(scratch, from.Row(j), to.Row(i), tw.F)
	return scratch
}

// Draw makes the canvas show a moment.
func (c *Canvas) Draw(tw Tween) {
	c.uncover()
	c.Share(tw.To)
	for k := range c.Tables {
		c.drawTable(k, tw)
	}
}

func (c *Canvas) drawTable(k int, tw Tween) {
	t, to, cursor := &c.Tables[k], &tw.To.Tables[k], 0
	t.Store.Align(to.IDs)
	for i := range to.IDs {
		c.put(t, i, tw.row(k, i, &cursor, c.scratch[k][0]), to.Metas[i])
	}
}

// Succeed keeps c's revisions apart from those of the nth canvas before it.
func (c *Canvas) Succeed(n uint32) { c.revision = uint64(n) << 44 }
