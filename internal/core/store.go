package core

import "slices"

// Store is what an engine does to a table between steps, whatever its row type.
type Store interface {
	// Settle ends the step of the given tick. It reports false, and the table is
	// then unusable, if rules replaced the table and added rows to the new one,
	// which does not know the tick and so reuses IDs.
	Settle(tick uint64) bool
	// Resize makes the table n rows long, with whatever contents.
	Resize(n int)
	// Align makes the table hold exactly the sorted ids. Rows that stay keep
	// their contents; new ones have a zero Mark and whatever contents.
	Align(ids []ID)
	// At returns a pointer to the ith row.
	At(i int) any
	// Get returns a pointer to a live row, or nil, and its meta. It may be called during a step.
	Get(id ID) (any, Meta)
	// Fork makes dst, a table of the same type, a shallow copy of the rows that
	// are alive now and that keep accepts. It may be called during a step.
	Fork(dst Store, table int, keep Filter)
}

// A Filter chooses among the rows of numbered tables. It gets a pointer to the row.
type Filter func(table int, id ID, m Meta, row any) bool

// keptPages is how much staging area outlives a burst, such as the making of a level.
const keptPages = 10

// Settle implements Store.
func (t *Table[T]) Settle(tick uint64) bool {
	if t.dead > 0 {
		t.closeGaps()
	}
	if t.added == 0 {
		return true
	}
	for _, b := range t.bySeat {
		for i, n := range b.rows {
			if !n.meta.dead {
				t.append(NewID(t.tick, b.seat, i+1), n.meta, n.row)
			}
			var zero T
			*n.row = zero
		}
	}
	t.bySeat, t.added, t.addedAlive = t.bySeat[:0], 0, 0
	if len(t.pages) > keptPages {
		t.bySeat, t.pages = nil, nil
	}
	return t.tick == tick
}

func (t *Table[T]) append(id ID, m Meta, row *T) {
	t.IDs, t.Metas, t.Rows = append(t.IDs, id), append(t.Metas, m), append(t.Rows, *row)
	t.indexed = false
}

func (t *Table[T]) closeGaps() {
	n := 0
	for i, m := range t.Metas {
		if m.dead {
			t.Removed = append(t.Removed, t.IDs[i])
			continue
		}
		if n != i {
			t.IDs[n], t.Metas[n], t.Rows[n] = t.IDs[i], m, t.Rows[i]
		}
		n++
	}
	clear(t.Rows[n:])
	t.IDs, t.Metas, t.Rows = t.IDs[:n], t.Metas[:n], t.Rows[:n]
	t.dead, t.indexed = 0, false
}

// Resize implements Store.
func (t *Table[T]) Resize(n int) {
	t.IDs, t.Metas, t.Rows = resize(t.IDs, n), resize(t.Metas, n), resize(t.Rows, n)
	t.dead, t.indexed = 0, false
	t.bySeat, t.added, t.addedAlive = t.bySeat[:0], 0, 0
}

func resize[E any](s []E, n int) []E { return slices.Grow(s[:0], n)[:n] }

// Align implements Store. It swaps rows rather than copy them, so that each
// keeps the memory of its slices to itself.
func (t *Table[T]) Align(ids []ID) {
	t.indexed = false
	if len(t.Marks) == len(ids) && slices.Equal(t.IDs, ids) {
		return
	}
	t.Marks = resize(t.Marks, len(t.IDs))
	kept, k := 0, 0
	for i, id := range t.IDs {
		for k < len(ids) && ids[k] < id {
			k++
		}
		if k < len(ids) && ids[k] == id {
			t.swap(kept, i)
			kept++
		}
	}
	t.Resize(len(ids))
	t.Marks = resize(t.Marks, len(ids))
	for i := len(ids) - 1; i >= 0; i-- {
		if kept > 0 && t.IDs[kept-1] == ids[i] {
			kept--
			t.swap(kept, i)
		} else {
			t.IDs[i], t.Marks[i] = ids[i], Mark{}
		}
	}
}

func (t *Table[T]) swap(i, j int) {
	if i != j {
		t.IDs[i], t.IDs[j] = t.IDs[j], t.IDs[i]
		t.Metas[i], t.Metas[j] = t.Metas[j], t.Metas[i]
		t.Marks[i], t.Marks[j] = t.Marks[j], t.Marks[i]
		t.Rows[i], t.Rows[j] = t.Rows[j], t.Rows[i]
	}
}

// At implements Store.
func (t *Table[T]) At(i int) any { return &t.Rows[i] }

// Get implements Store.
func (t *Table[T]) Get(id ID) (any, Meta) {
	if row, m := t.Lookup(id); row != nil {
		return row, *m
	}
	return nil, Meta{}
}

// Fork implements Store.
func (t *Table[T]) Fork(dst Store, table int, keep Filter) {
	d := dst.(*Table[T])
	d.Resize(0)
	for i, m := range t.Metas {
		if !m.dead && keep(table, t.IDs[i], m, &t.Rows[i]) {
			d.append(t.IDs[i], m, &t.Rows[i])
		}
	}
	for seat, i, n := t.nextAdded(0, 0, t.added); n != nil; seat, i, n = t.nextAdded(seat, i+1, t.added) {
		if id := NewID(t.tick, seat, i+1); keep(table, id, n.meta, n.row) {
			d.append(id, n.meta, n.row)
		}
	}
}
