package present

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// A Canvas is a world that is drawn into, frame after frame. It visits only the rows that may
// have changed, and gives those that have a new revision.
type Canvas struct {
	*schema.World

	revision uint64
	scratch  [][6]schema.Ref              // for each table, rows to work in
	covered  map[schema.RowKey]schema.Ref // what rows were before they were drawn over
	spare    [][]schema.Ref               // for each table, rows to keep those in
	drawn    []tweenCursor                // for each table
	stale    core.RowSet                  // scratch
}

// A tweenCursor is at the worlds of the last Tween that was drawn.
type tweenCursor struct{ from, to core.Cursor }

// NewCanvas returns an empty canvas with the static data of like.
func NewCanvas(like *schema.World) *Canvas {
	n := len(like.Tables)
	c := &Canvas{World: like.Sibling(), covered: map[schema.RowKey]schema.Ref{}, spare: make([][]schema.Ref, n), drawn: make([]tweenCursor, n)}
	for _, t := range c.Tables {
		c.scratch, t.Marks = append(c.scratch, [6]schema.Ref{t.New(), t.New(), t.New(), t.New(), t.New(), t.New()}), make([]core.Mark, len(t.IDs))
	}
	return c
}

// touch notes that a row has changed.
func (c *Canvas) touch(t *schema.Rows, i int) {
	c.revision++
	c.stamp(t, i)
}

// stamp is touch with the last revision. Rows that are met in a map's order get the same one.
func (c *Canvas) stamp(t *schema.Rows, i int) {
	t.Marks[i].Revision = c.revision
	t.Note(t.IDs[i])
}

// Commit gives what has been drawn a version, so that copies of it stay cheap. Nothing may have been drawn over it.
func (c *Canvas) Commit() {
	for k := range c.Tables {
		c.Tables[k].Commit()
	}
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
	c.revision++
	for key, row := range c.covered {
		t := &c.Tables[key.Table]
		i := t.Find(key.ID)
		t.Assign(t.Row(i), row)
		c.stamp(t, i)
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
	j, found := core.Seek(from.IDs, *cursor, to.IDs[i])
	*cursor = j
	if !found || from.Metas[j].Warps != to.Metas[i].Warps {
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
	stale := c.outdated(k, tw)
	c.turnTo(k, tw)
	t.Store.Align(stale, to.IDs)
	for i := range stale.In(to.IDs) {
		c.put(t, i, tw.row(k, i, &cursor, c.scratch[k][0]), to.Metas[i])
	}
}

// outdated returns, until its next call, the rows of table k that a moment may have otherwise than the canvas:
// those that differ in either world since the last frame, that are under way between the two, or that the
// last frame changed, since it may have drawn over them.
func (c *Canvas) outdated(k int, tw Tween) *core.RowSet {
	stale, to := &c.stale, &tw.To.Tables[k]
	stale.Reset()
	c.Tables[k].Pending(stale)
	c.drawn[k].to.Peek(stale, to.Index)
	if from := &tw.From.Tables[k]; to.Blends() && tw.From != tw.To {
		c.drawn[k].from.Peek(stale, from.Index)
		to.Differences(stale, from.Index)
	}
	stale.Sort()
	return stale
}

// turnTo begins a frame in which table k shows a moment.
func (c *Canvas) turnTo(k int, tw Tween) {
	c.Tables[k].Commit()
	c.drawn[k].from.Move(tw.From.Tables[k].Index)
	c.drawn[k].to.Move(tw.To.Tables[k].Index)
}

// Succeed keeps c's revisions apart from those of the nth canvas before it.
func (c *Canvas) Succeed(n uint32) { c.revision = uint64(n) << 44 }
