package schema

import (
	"unsafe"

	"github.com/entrain/entrain/internal/core"
)

// Set makes w's state a deep copy of src's. It copies only the rows in which the two may differ.
func (w *World) Set(src *World) {
	recycled := w.pools.recycle()
	for k := range w.Tables {
		to, from := &w.Tables[k], &src.Tables[k]
		w.stale.Reset()
		w.stale.All = recycled && to.sliced
		to.Differences(&w.stale, from.Index)
		w.copyRows(to, from, &w.stale)
		to.Adopt(from.Index)
	}
	if recycled {
		w.pools.live = w.pools.carved
	}
}

// Overlay makes some rows of table k as they are in src: there with its values, or gone.
func (w *World) Overlay(src *World, k int, rows *core.RowSet) {
	to := &w.Tables[k]
	w.copyRows(to, &src.Tables[k], rows)
	for _, id := range rows.IDs {
		to.Note(id)
	}
	to.Commit()
}

func (w *World) copyRows(to, from *Rows, rows *core.RowSet) {
	if rows.All {
		to.Store.Resize(len(from.IDs))
		copy(to.IDs, from.IDs)
		copy(to.Metas, from.Metas)
		to.copyAll(to.Row(0), from.Row(0), len(from.IDs), &w.pools)
		return
	}
	rows.Sort()
	to.Store.Align(rows, from.IDs)
	i := 0
	for j := range rows.In(from.IDs) {
		i, _ = core.Seek(to.IDs, i, from.IDs[j])
		to.SetMeta(i, from.Metas[j])
		to.copyAll(to.Row(i), from.Row(j), 1, &w.pools)
	}
}

// pools hand out the elements of one world's slices. Rules may have given any of that memory
// to any row, so none is used again until all the rows that hold slices are copied at once.
type pools struct {
	bySeq  []pool
	carved int // bytes, since then
	live   int // those that that copy took
}

type pool struct {
	base       unsafe.Pointer
	used, size int
}

// recycle starts again, and reports so, once copies of single rows have taken as much as all did.
func (p *pools) recycle() bool {
	if p.carved < 2*p.live {
		return false
	}
	for i := range p.bySeq {
		p.bySeq[i].used = 0
	}
	p.carved = 0
	return true
}

// carve points h at fresh memory for n elements, with room to grow.
func (p *pools) carve(q *Seq, h *sliceHeader, n int) {
	from, room := &p.bySeq[q.serial], q.roomFor(n)
	if from.used+room > from.size {
		from.size = 2 * (from.size + room)
		from.base, from.used = q.allocate(from.size), 0
	}
	*h = sliceHeader{unsafe.Add(from.base, uintptr(from.used)*q.Elem.size), n, room}
	from.used += room
	p.carved += room * int(q.Elem.size)
}
