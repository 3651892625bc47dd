package core

// A Tracker follows a table of a view by its rows' revisions. The zero value has seen no row.
type Tracker struct {
	// What Follow found, in order, until its next call.
	Removed []ID
	Changed []int // positions in the table

	ids       []ID
	revisions []uint64
	journal   *Journal // of the table that those are revisions in
	cursor    Cursor
	stale     RowSet
	edit      edit
}

// Gone returns the positions that the removed rows had.
func (t *Tracker) Gone() []int { return t.edit.gone }

// Added returns the positions of the new rows.
func (t *Tracker) Added() []int { return t.edit.places }

// Follow finds what has become of a table's rows since the last call, and reports whether that is
// anything. Where it cannot compare revisions, a row that may have changed counts as changed.
func (t *Tracker) Follow(x *Index) bool {
	t.stale.Reset()
	if x.Journal == nil {
		t.stale.All, t.cursor = true, Cursor{}
	} else {
		t.cursor.Advance(&t.stale, x)
	}
	t.stale.Sort()
	t.align(x.IDs)
	compared := x.Marks != nil && x.Journal == t.journal
	t.journal = x.Journal
	added, changed, marks, revisions := t.Added(), t.Changed[:0], x.Marks, t.revisions
	for i := range t.stale.In(x.IDs) {
		var revision uint64
		if i < len(marks) {
			revision = marks[i].Revision
		}
		if len(added) > 0 && added[0] == i {
			added = added[1:]
		} else if !compared || revision != revisions[i] {
			changed = append(changed, i)
		}
		revisions[i] = revision
	}
	t.Changed = changed
	return len(t.Removed)+len(t.Added())+len(changed) > 0
}

func (t *Tracker) align(ids []ID) {
	e := &t.edit
	e.plan(t.ids, &t.stale, ids)
	t.Removed = t.Removed[:0]
	for _, i := range e.gone {
		t.Removed = append(t.Removed, t.ids[i])
	}
	t.ids, t.revisions = apply(e, t.ids, e.added), apply(e, t.revisions, nil)
}

// Track is Follow, with the rows' IDs appended to three lists.
func Track[E ~uint64](t *Tracker, x *Index, added, changed, removed []E) (_, _, _ []E) {
	t.Follow(x)
	for _, i := range t.Added() {
		added = append(added, E(x.IDs[i]))
	}
	for _, i := range t.Changed {
		changed = append(changed, E(x.IDs[i]))
	}
	for _, id := range t.Removed {
		removed = append(removed, E(id))
	}
	return added, changed, removed
}
