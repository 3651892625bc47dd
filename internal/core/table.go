package core

import "slices"

// Table stores rows densely, in ID order. All that does not depend on the row type is in its Index,
// so that a game's download does not have that code once for each table.
//
// Nothing moves during a step, so row pointers hold: a removed row is only
// marked, and an added one waits in a staging area. Settle then closes the gaps and
// appends the staging area, whose IDs are all greater for being younger.
type Table[T any] struct {
	Index
	Rows []T

	pages [][]T // the staging area, which never moves
	spare []T   // for Align
}

// Opaque is a Table that exports nothing, so that sim.Table, which is defined from it, shows only its own methods.
type Opaque[T any] struct{ rows Table[T] }

// RowsOf returns the table behind t. This module's libraries of rules convert a *sim.Table to reach it.
func RowsOf[T any](t *Opaque[T]) *Table[T] { return &t.rows }

// Store is what an engine does to a table's rows, whatever their type. Only Peek may be called
// during a step, and it touches nothing.
type Store interface {
	// Settle ends the step of the given tick. It reports false, and the table is
	// then unusable, if rules replaced the table and added rows to the new one,
	// which does not know the tick and so reuses IDs.
	Settle(tick uint64) bool
	// Resize makes the table n rows long, with whatever contents.
	Resize(n int)
	// Align makes the table hold, of the rows in a sorted set, exactly those among the sorted ids.
	// Rows that stay keep their contents; new ones have a zero Mark and Meta, and whatever contents.
	Align(within *RowSet, ids []ID)
	// At returns a pointer to the ith row.
	At(i int) any
	// Peek returns a pointer to a live row, or nil, and its meta.
	Peek(id ID) (any, Meta)
}

// A Filter chooses among the rows of numbered tables. It gets a pointer to the row.
type Filter func(table int, id ID, m Meta, row any) bool

// keptRows is how much working memory outlives a burst, such as the making of a level.
const keptRows = 4 << 10

// Add stores row for owner. It panics at the table's limits.
func (t *Table[T]) Add(owner Player, row T) ID {
	id, cell := t.stage(owner)
	page, size, offset := pageOf(cell)
	if page == len(t.pages) {
		t.pages = append(t.pages, make([]T, size))
	}
	t.pages[page][offset] = row
	return id
}

func (t *Table[T]) cell(n int) *T {
	page, _, offset := pageOf(n)
	return &t.pages[page][offset]
}

// Get returns a live row, or nil.
func (t *Table[T]) Get(id ID) *T {
	switch i, n := t.locate(id); {
	case i >= 0:
		t.touch(i)
		return &t.Rows[i]
	case n != nil:
		return t.cell(n.cell)
	}
	return nil
}

// Look is Get without touching the row. Whoever writes through the pointer must Note the row.
func (t *Table[T]) Look(id ID) *T {
	switch i, n := t.locate(id); {
	case i >= 0:
		return &t.Rows[i]
	case n != nil:
		return t.cell(n.cell)
	}
	return nil
}

// Peek implements Store.
func (t *Table[T]) Peek(id ID) (any, Meta) {
	switch i, n := t.locate(id); {
	case i >= 0:
		return &t.Rows[i], t.Metas[i]
	case n != nil:
		return t.cell(n.cell), n.meta
	}
	return nil, Meta{}
}

// At implements Store.
func (t *Table[T]) At(i int) any { return &t.Rows[i] }

// All yields the rows that are alive now and still alive at their turn.
func (t *Table[T]) All(yield func(ID, *T) bool) {
	t.touchAll()
	cells := t.added
	for i, id := range t.IDs {
		if !t.Metas[i].dead && !yield(id, &t.Rows[i]) {
			return
		}
	}
	for id, n := t.nextAdded(0, cells); n != nil && yield(id, t.cell(n.cell)); {
		id, n = t.nextAdded(id, cells)
	}
}

// Scan is All, with each row's meta, without touching the rows. Whoever writes through a pointer must Note that row.
func (t *Table[T]) Scan(yield func(ID, Meta, *T) bool) {
	inline(func() {
		cells, metas, rows := t.added, t.Metas[:len(t.IDs)], t.Rows[:len(t.IDs)]
		for i, id := range t.IDs {
			if m := metas[i]; !m.dead && !yield(id, m, &rows[i]) {
				return
			}
		}
		for id, n := t.nextAdded(0, cells); n != nil && yield(id, n.meta, t.cell(n.cell)); {
			id, n = t.nextAdded(id, cells)
		}
	})
}

// inline calls f. The compiler inlines a function literal that is called once, up to ten times the size of any other function.
func inline(f func()) { f() }

// Owned is All for the rows that belong to p at their turn.
func (t *Table[T]) Owned(p Player, yield func(ID, *T) bool) {
	cells := t.added
	for id := t.nextOwned(p, 0, cells); id != 0 && yield(id, t.Get(id)); {
		id = t.nextOwned(p, id, cells)
	}
}

// Settle implements Store.
func (t *Table[T]) Settle(tick uint64) bool {
	cells, rows := t.added, t.Rows
	gone, added := t.settle()
	t.Rows = DeleteAt(rows, gone)
	clear(rows[len(t.Rows):])
	for _, cell := range added {
		t.Rows = append(t.Rows, *t.cell(cell))
	}
	for page, left := 0, cells; left > 0; page++ {
		clear(t.pages[page][:min(left, len(t.pages[page]))])
		left -= len(t.pages[page])
	}
	if cells > keptRows {
		t.pages, t.bySeat, t.edit = nil, nil, edit{}
	}
	return cells == 0 || t.tick == tick
}

// Resize implements Store.
func (t *Table[T]) Resize(n int) {
	t.Rows = slices.Grow(t.Rows[:0], n)[:n]
	t.resize(n)
}

// Align implements Store. The rows that go lend the memory of their slices to those that come.
func (t *Table[T]) Align(within *RowSet, ids []ID) {
	e := t.align(within, ids)
	t.spare = t.spare[:0]
	for _, i := range e.gone {
		t.spare = append(t.spare, t.Rows[i])
	}
	t.Rows = slices.Grow(DeleteAt(t.Rows, e.gone), len(e.places))
	vacant := t.Rows[len(t.Rows):cap(t.Rows)]
	copy(vacant, t.spare)
	t.spare = append(t.spare[:0], vacant[:len(e.places)]...)
	t.Rows = InsertAt(t.Rows, e.places, t.spare)
	if len(e.gone)+len(e.places) > keptRows {
		t.spare, t.edit = nil, edit{}
	}
}
