package core

import "slices"

// An edit is the rows that a table is to lose and gain.
type edit struct {
	gone   []int // positions before any is deleted
	added  []ID
	places []int // of those, once all are inserted
}

// plan makes e the edit after which a list has, of the rows in a set, exactly those that are wanted.
func (e *edit) plan(have []ID, within *RowSet, want []ID) {
	e.gone, e.added, e.places = e.gone[:0], e.added[:0], e.places[:0]
	if within.All {
		e.compare(have, want)
	} else {
		e.compareWithin(have, want, within.IDs)
	}
}

// apply edits a list that runs parallel to the rows. The new elements are the given values, or zero.
func apply[E any](e *edit, s, values []E) []E { return InsertAt(DeleteAt(s, e.gone), e.places, values) }

// align is Align for all but the rows themselves, and returns what is to be done to those.
func (x *Index) align(within *RowSet, ids []ID) *edit {
	e := &x.edit
	e.plan(x.IDs, within, ids)
	if len(e.gone)+len(e.added) == 0 {
		return e
	}
	x.pinReads()
	for _, i := range e.gone {
		x.Note(x.IDs[i])
		x.owners.lose(x.Metas[i].Owner)
	}
	for _, id := range e.added {
		x.Note(id)
	}
	x.IDs, x.Metas = apply(e, x.IDs, e.added), apply(e, x.Metas, nil)
	if x.Marks != nil {
		x.Marks = apply(e, x.Marks, nil)
	}
	return e
}

// A Column keeps a value for each row of a table that lies elsewhere.
type Column[E any] struct {
	IDs    []ID
	Values []E
	edit   edit
}

// Align is a Store's. New rows have the zero value. It returns the first position that now has another row, or the length.
func (c *Column[E]) Align(within *RowSet, ids []ID) (kept int) {
	e := &c.edit
	e.plan(c.IDs, within, ids)
	c.IDs, c.Values = apply(e, c.IDs, e.added), apply(e, c.Values, nil)
	kept = len(c.IDs)
	if len(e.gone) > 0 {
		kept = e.gone[0]
	}
	if len(e.places) > 0 {
		kept = min(kept, e.places[0])
	}
	if len(e.gone)+len(e.places) > keptRows {
		c.edit = edit{}
	}
	return kept
}

func (e *edit) compare(have, want []ID) {
	if slices.Equal(have, want) {
		return
	}
	i := 0
	for place, id := range want {
		for ; i < len(have) && have[i] < id; i++ {
			e.gone = append(e.gone, i)
		}
		if i < len(have) && have[i] == id {
			i++
		} else {
			e.added, e.places = append(e.added, id), append(e.places, place)
		}
	}
	for ; i < len(have); i++ {
		e.gone = append(e.gone, i)
	}
}

func (e *edit) compareWithin(have, want, within []ID) {
	var i, k int
	for _, id := range within {
		var has, wants bool
		i, has = Seek(have, i, id)
		k, wants = Seek(want, k, id)
		switch {
		case has && !wants:
			e.gone = append(e.gone, i)
		case wants && !has:
			e.added, e.places = append(e.added, id), append(e.places, i-len(e.gone)+len(e.places))
		}
	}
}

// DeleteAt deletes the elements at some positions, which are in order. It moves only those after the first.
// Neither it nor InsertAt is inlined, which would add 20 kB to a browser's download.
//
//go:noinline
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
//
//go:noinline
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
