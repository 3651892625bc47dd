package core

// A Tracker follows a table of a view by its rows' revisions. The zero value has seen no row.
type Tracker struct {
	seen    Column[uint64]
	journal *Journal // of the table that those are revisions in
	cursor  Cursor
	stale   RowSet
}

// Track appends to three lists what has become of a table's rows since the last call. Where it cannot
// compare revisions, a row that may have changed counts as changed.
func Track[E ~uint64](t *Tracker, x *Index, added, changed, removed []E) (_, _, _ []E) {
	t.stale.Reset()
	if x.Journal == nil {
		t.stale.All, t.cursor = true, Cursor{}
	} else {
		t.cursor.Advance(&t.stale, x)
	}
	t.stale.Sort()
	compared := x.Marks != nil && x.Journal == t.journal
	t.journal = x.Journal
	for i := range t.stale.In(t.seen.IDs) {
		id := t.seen.IDs[i]
		if j := x.Find(id); j < 0 {
			removed = append(removed, E(id))
		} else if !compared || x.Marks[j].Revision != t.seen.Values[i] {
			changed = append(changed, E(id))
		}
	}
	for i := range t.stale.In(x.IDs) {
		if _, seen := Seek(t.seen.IDs, 0, x.IDs[i]); !seen {
			added = append(added, E(x.IDs[i]))
		}
	}
	t.seen.Align(&t.stale, x.IDs)
	for i := range t.stale.In(x.IDs) {
		t.seen.Values[i] = x.Revision(x.IDs[i])
	}
	return added, changed, removed
}
