package interest

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// An atlas says where one table's rows were in each recent snapshot. Snapshots share a grid of
// the whole table, and each has a small one of the rows that have moved since that was built.
type atlas struct {
	finder
	charts []chart // by snapshot
	bases  []*base
	cursor core.Cursor

	newest *chart
	points []point // of its base, by row
	radius float64 // that that was built for
	spent  int     // rows put in small grids since

	stale core.RowSet
	few   []point
	found []sighted
}

// A base is a grid of a whole table.
type base struct {
	grid
	used uint64 // in this snapshot, last
}

// A chart is where the rows were in one snapshot.
type chart struct {
	base   *base
	moved  core.RowSet // the rows that are not as in that: moved, added or removed
	recent grid        // those of them that are there
}

type sighted struct {
	id       core.ID
	nearness uint8
}

// update charts a snapshot, for radii of about the given size.
func (a *atlas) update(t *schema.Rows, snapshot uint64, radius float64) {
	c := &a.charts[snapshot%uint64(len(a.charts))]
	a.findMoved(t)
	a.spent += len(a.stale.IDs)
	c.moved.Reset()
	c.recent.ids, a.few = c.recent.ids[:0], a.few[:0]
	if a.stale.All || a.spent > len(t.IDs) || radius > 2*a.radius || radius < a.radius/2 {
		c.base = a.rebuild(t, snapshot, radius)
	} else {
		c.base = a.newest.base
		c.moved.Merge(&a.stale)
	}
	for i := range c.moved.In(t.IDs) {
		c.recent.ids, a.few = append(c.recent.ids, t.IDs[i]), append(a.few, t.Place(t.Row(i)))
	}
	a.build(&c.recent, a.few, t.Dimensions(), radius)
	a.newest, c.base.used = c, snapshot
}

// findMoved sets stale to the rows that are not as in the newest base.
func (a *atlas) findMoved(t *schema.Rows) {
	a.stale.Reset()
	a.cursor.Advance(&a.stale, t.Index)
	if a.stale.All {
		return
	}
	a.stale.Merge(&a.newest.moved)
	a.stale.Sort()
	a.stale.IDs = slices.DeleteFunc(a.stale.IDs, func(id core.ID) bool {
		row, was := core.Seek(a.newest.base.ids, 0, id)
		i := t.Find(id)
		return !was && i < 0 || was && i >= 0 && a.points[row] == t.Place(t.Row(i))
	})
}

func (a *atlas) rebuild(t *schema.Rows, snapshot uint64, radius float64) *base {
	n := slices.IndexFunc(a.bases, func(b *base) bool { return b.used+uint64(len(a.charts)) <= snapshot })
	if n < 0 {
		n, a.bases = len(a.bases), append(a.bases, new(base))
	}
	b := a.bases[n]
	b.ids, a.points, a.radius, a.spent = append(b.ids[:0], t.IDs...), a.points[:0], radius, 0
	for i := range t.IDs {
		a.points = append(a.points, t.Place(t.Row(i)))
	}
	a.build(&b.grid, a.points, t.Dimensions(), radius)
	return b
}

// search returns the rows of a chart within the margin of a sight, in order, until its next call.
func (a *atlas) search(c *chart, s sim.Sight) []sighted {
	centre := point{s.X, s.Y, s.Z}
	a.found = a.found[:0]
	for _, h := range a.query(&c.base.grid, centre, s.Radius) {
		if id := c.base.ids[h.Row]; !c.moved.Has(id) {
			a.found = append(a.found, sighted{id, h.Nearness})
		}
	}
	unmoved := len(a.found)
	for _, h := range a.query(&c.recent, centre, s.Radius) {
		a.found = append(a.found, sighted{c.recent.ids[h.Row], h.Nearness})
	}
	if len(a.found) > unmoved {
		slices.SortFunc(a.found, func(a, b sighted) int { return cmp.Compare(a.id, b.id) })
	}
	return a.found
}

// positions is search for the newest chart, by position in the table that it was made of.
func (a *atlas) positions(t *schema.Rows, s sim.Sight) []Hit {
	if len(a.newest.moved.IDs) == 0 {
		return a.query(&a.newest.base.grid, point{s.X, s.Y, s.Z}, s.Radius)
	}
	found, i := a.search(a.newest, s), 0
	a.hits = a.hits[:0]
	for _, row := range found {
		i, _ = core.Seek(t.IDs, i, row.id)
		a.hits = append(a.hits, Hit{int32(i), row.nearness})
	}
	return a.hits
}
