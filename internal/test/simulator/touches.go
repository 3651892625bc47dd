package simulator

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/present"
)

// The engines read only the rows that were touched. These checks read them all.

// A comparer finds what has changed in a world by keeping the bytes of every row.
type comparer struct {
	rows  []map[core.ID][]byte // by table
	bytes []byte
}

// changes returns the rows of table k that have come, changed and gone since its last call for that table.
func (c *comparer) changes(w *schema.World, k int) (added, changed, removed []core.ID) {
	for len(c.rows) <= k {
		c.rows = append(c.rows, map[core.ID][]byte{})
	}
	t, old := &w.Tables[k], c.rows[k]
	for i, id := range t.IDs {
		c.bytes = t.All.Append(binary.LittleEndian.AppendUint64(c.bytes[:0], uint64(t.Metas[i].Word())), t.Row(i))
		switch was, known := old[id]; {
		case !known:
			added = append(added, id)
		case bytes.Equal(was, c.bytes):
			continue
		default:
			changed = append(changed, id)
		}
		old[id] = append(old[id][:0], c.bytes...)
	}
	if len(old) > len(t.IDs) {
		maps.DeleteFunc(old, func(id core.ID, _ []byte) bool {
			_, there := slices.BinarySearch(t.IDs, id)
			if !there {
				removed = append(removed, id)
			}
			return !there
		})
	}
	slices.Sort(removed)
	return added, changed, removed
}

// touches follows the server's world.
type touches struct {
	comparer
	cursors []core.Cursor
	touched core.RowSet
	copied  *schema.World
	hasher  *schema.Hasher
}

// checkTouches checks, after a tick, that every row that differs was noted as touched, and that
// a copy and a hash that are made from those rows alone are right.
func (r *run) checkTouches(w *schema.World) {
	c := &r.touches
	if c.copied == nil {
		c.cursors, c.copied, c.hasher = make([]core.Cursor, len(w.Tables)), w.Sibling(), schema.NewHasher(w.Plan, schema.ExactRowHash())
	}
	for k := range w.Tables {
		t := &w.Tables[k]
		c.touched.Reset()
		c.cursors[k].Advance(&c.touched, t.Index)
		c.touched.Sort()
		added, changed, removed := c.changes(w, k)
		for _, id := range slices.Concat(added, changed, removed) {
			if !c.touched.Has(id) {
				r.failf("%s[%d] has changed, and was not noted as touched", t.Name, id)
			}
		}
		for i, id := range t.IDs {
			if t.Sanitize(t.Row(i)) {
				r.failf("%s[%d] is out of its bounds", t.Name, id)
			}
		}
		if !c.touched.All {
			r.counts[untouchedRows] += uint64(max(len(t.IDs)-len(c.touched.IDs), 0))
		}
	}
	c.copied.Set(w)
	if d := schema.Diff(w, c.copied); d != nil {
		r.failf("a copy of the touched rows differs in %s", d.Describe("world", "copy"))
	}
	if c.hasher.Sum(w) != w.Hash() {
		r.failf("the hash of the touched rows is not that of the state")
	}
}

// redraws follows one client's drawing.
type redraws struct {
	comparer
	frames   int
	trackers []core.Tracker
	twin     *present.Interpolator // draws the client's history in every frame
	twinOf   any                   // that history
}

// redrawEvery is the frames from one check to the next.
const redrawEvery = 7

// checkRedraws checks what a renderer is told of the view, and that rows which were not drawn again had no need to be.
func (v *viewer) checkRedraws() {
	c := &v.redraws
	c.frames++
	if v.state != nil {
		v.checkTwin()
	}
	if c.frames%redrawEvery != 0 {
		return
	}
	view := v.client.View()
	if c.trackers == nil {
		c.trackers = make([]core.Tracker, len(view.Tables))
	}
	for k := range view.Tables {
		t := &view.Tables[k]
		added, changed, removed := c.changes(view, k)
		toldAdded, toldChanged, toldRemoved := core.Track[core.ID](&c.trackers[k], t.Index, nil, nil, nil)
		untold := slices.ContainsFunc(changed, func(id core.ID) bool { return !slices.Contains(toldChanged, id) })
		if untold || !slices.Equal(added, toldAdded) || !slices.Equal(removed, toldRemoved) {
			v.failf("is told of %s that %s, but %s", t.Name, describeChanges(toldAdded, toldChanged, toldRemoved), describeChanges(added, changed, removed))
		}
	}
}

func describeChanges(added, changed, removed []core.ID) string {
	return fmt.Sprintf("%v came, %v changed and %v went", added, changed, removed)
}

func (v *viewer) checkTwin() {
	c, frame := &v.redraws, present.Frame{ViewTime: v.client.ViewTime}
	store, latest := v.state.Received()
	if latest == 0 || frame.ViewTime.At == 0 {
		return
	}
	if c.twinOf != store {
		c.twin, c.twinOf = present.NewInterpolator(store, v.client.Prepared), store
	}
	c.twin.Show(frame)
	if c.frames%redrawEvery != 0 {
		return
	}
	fresh := present.NewInterpolator(store, v.client.Prepared)
	fresh.Show(frame)
	v.run.counts[redrawsChecked]++
	if d := schema.Diff(fresh.World, c.twin.World); d != nil {
		v.failf("would draw %s", d.Describe("afresh", "from the last frame"))
	}
}
