package core

import "slices"

// Store is what an engine does to a table, whatever its row type. Only what says so may be
// called during a step, and none of that counts as a touch.
type Store interface {
	// Settle ends the step of the given tick. It reports false, and the table is
	// then unusable, if rules replaced the table and added rows to the new one,
	// which does not know the tick and so reuses IDs.
	Settle(tick uint64) bool
	// Resize makes the table n rows long, with whatever contents.
	Resize(n int)
	// Align makes the table hold, of the rows in a sorted set, exactly those among the sorted ids.
	// Rows that stay keep their contents; new ones have a zero Mark and Meta, and whatever
	// contents. It returns the first position that now has another row, or the length.
	Align(within *RowSet, ids []ID) (kept int)
	// At returns a pointer to the ith row.
	At(i int) any
	// Peek returns a pointer to a live row, or nil, and its meta. It may be called during a step.
	Peek(id ID) (any, Meta)
	// AppendIDs appends the live rows, in order. It may be called during a step.
	AppendIDs(ids []ID) []ID
	// AppendOwned is AppendIDs for the rows of one owner.
	AppendOwned(ids []ID, p Player) []ID
}

// A Filter chooses among the rows of numbered tables. It gets a pointer to the row.
type Filter func(table int, id ID, m Meta, row any) bool

// keptPages is how much staging area outlives a burst, such as the making of a level.
const keptPages = 10

// Settle implements Store.
func (t *Table[T]) Settle(tick uint64) bool {
	t.watch(false)
	t.pinReads()
	if len(t.dead) > 0 {
		t.closeGaps()
	}
	if t.added == 0 {
		return true
	}
	for id, n := range t.staged {
		t.IDs, t.Metas, t.Rows = append(t.IDs, id), append(t.Metas, n.meta), append(t.Rows, *n.row)
	}
	for page := 0; t.added > 0; page++ {
		n := min(t.added, len(t.pages[page]))
		clear(t.pages[page][:n])
		t.added -= n
	}
	t.bySeat, t.addedAlive = t.bySeat[:0], 0
	if len(t.pages) > keptPages {
		t.bySeat, t.pages = nil, nil
	}
	return t.tick == tick
}

func (t *Table[T]) closeGaps() {
	slices.Sort(t.dead)
	for _, i := range t.dead {
		t.Removed = append(t.Removed, t.IDs[i])
	}
	rows := t.Rows
	t.IDs, t.Metas, t.Rows = DeleteAt(t.IDs, t.dead), DeleteAt(t.Metas, t.dead), DeleteAt(t.Rows, t.dead)
	clear(rows[len(t.Rows):])
	t.dead = t.dead[:0]
}

// Resize implements Store.
func (t *Table[T]) Resize(n int) {
	t.IDs, t.Metas, t.Rows = resize(t.IDs, n), resize(t.Metas, n), resize(t.Rows, n)
	t.dead, t.owners.built, t.owners.untidy = t.dead[:0], false, t.owners.untidy[:0]
	t.bySeat, t.added, t.addedAlive = t.bySeat[:0], 0, 0
	if t.Journal != nil {
		t.NoteAll()
	}
}

func resize[E any](s []E, n int) []E { return slices.Grow(s[:0], n)[:n] }

// At implements Store.
func (t *Table[T]) At(i int) any { return &t.Rows[i] }

// Peek implements Store.
func (t *Table[T]) Peek(id ID) (any, Meta) {
	if row, m := t.peek(id); row != nil {
		return row, *m
	}
	return nil, Meta{}
}

// AppendIDs implements Store.
func (t *Table[T]) AppendIDs(ids []ID) []ID {
	for i, id := range t.IDs {
		if !t.Metas[i].dead {
			ids = append(ids, id)
		}
	}
	for id := range t.staged {
		ids = append(ids, id)
	}
	return ids
}

// AppendOwned implements Store.
func (t *Table[T]) AppendOwned(ids []ID, p Player) []ID {
	for id := t.nextOwned(p, 0, t.added); id != 0; id = t.nextOwned(p, id, t.added) {
		ids = append(ids, id)
	}
	return ids
}
