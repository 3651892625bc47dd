package core

import "slices"

// An edit is the working memory of Align.
type edit[T any] struct {
	changes
	spare []T
}

// changes are the rows that a table is to lose and gain.
type changes struct {
	gone   []int // positions before any is deleted
	added  []ID
	places []int // of those, once all are inserted
}

// Align implements Store. The rows that go lend the memory of their slices to those that come.
func (t *Table[T]) Align(within *RowSet, ids []ID) (kept int) {
	e := &t.edit
	kept = t.align(&e.changes, within, ids)
	if len(e.gone) > 0 {
		e.spare = e.spare[:0]
		for _, i := range e.gone {
			e.spare = append(e.spare, t.Rows[i])
		}
		t.Rows = DeleteAt(t.Rows, e.gone)
		copy(t.Rows[len(t.Rows):cap(t.Rows)], e.spare)
	}
	if n := len(t.Rows); len(e.places) > 0 {
		t.Rows = slices.Grow(t.Rows, len(e.places))
		e.spare = append(e.spare[:0], t.Rows[n:n+len(e.places)]...)
		t.Rows = InsertAt(t.Rows, e.places, e.spare)
	}
	if len(e.spare) > 4<<keptPages {
		*e = edit[T]{}
	}
	return kept
}

// align is Align for all but the rows themselves, and leaves in c what is to be done to those.
func (x *Index) align(c *changes, within *RowSet, ids []ID) (kept int) {
	c.gone, c.added, c.places = c.gone[:0], c.added[:0], c.places[:0]
	if within.All {
		c.compare(x.IDs, ids)
	} else {
		c.compareWithin(x.IDs, ids, within.IDs)
	}
	kept = len(x.IDs)
	if len(c.gone)+len(c.added) == 0 {
		return kept
	}
	x.pinReads()
	for _, i := range c.gone {
		kept = min(kept, i)
		x.Note(x.IDs[i])
		x.owners.lose(x.Metas[i].Owner)
	}
	for k, id := range c.added {
		kept = min(kept, c.places[k])
		x.Note(id)
	}
	x.IDs, x.Metas = InsertAt(DeleteAt(x.IDs, c.gone), c.places, c.added), InsertAt(DeleteAt(x.Metas, c.gone), c.places, nil)
	if x.Marks != nil {
		x.Marks = InsertAt(DeleteAt(x.Marks, c.gone), c.places, nil)
	}
	return kept
}

func (c *changes) compare(have, want []ID) {
	if slices.Equal(have, want) {
		return
	}
	i := 0
	for place, id := range want {
		for ; i < len(have) && have[i] < id; i++ {
			c.gone = append(c.gone, i)
		}
		if i < len(have) && have[i] == id {
			i++
		} else {
			c.added, c.places = append(c.added, id), append(c.places, place)
		}
	}
	for ; i < len(have); i++ {
		c.gone = append(c.gone, i)
	}
}

func (c *changes) compareWithin(have, want, within []ID) {
	var i, k int
	for _, id := range within {
		var has, wants bool
		i, has = Seek(have, i, id)
		k, wants = Seek(want, k, id)
		switch {
		case has && !wants:
			c.gone = append(c.gone, i)
		case wants && !has:
			c.added, c.places = append(c.added, id), append(c.places, i-len(c.gone)+len(c.places))
		}
	}
}

// DeleteAt deletes the elements at some positions, which are in order. It moves only those after the first.
func DeleteAt[E any](s []E, at []int) []E {
	for k, i := range at {
		end := len(s)
		if k+1 < len(at) {
			end = at[k+1]
		}
		copy(s[i-k:], s[i+1:end])
	}
	return s[:len(s)-len(at)]
}

// InsertAt undoes DeleteAt. The new elements are the given values, or zero if that is nil.
func InsertAt[E any](s []E, at []int, values []E) []E {
	end := len(s) + len(at)
	s = slices.Grow(s, len(at))[:end]
	for k, i := range slices.Backward(at) {
		copy(s[i+1:end], s[i-k:])
		clear(s[i : i+1])
		if values != nil {
			s[i] = values[k]
		}
		end = i
	}
	return s
}
