package core

import "slices"

// A RowSet is some of a table's rows, or all of them. It may name rows that are not there.
type RowSet struct {
	IDs []ID // in order and distinct after Sort; of no meaning if All is set
	All bool
}

// Reset empties the set.
func (s *RowSet) Reset() { s.IDs, s.All = s.IDs[:0], false }

// Add adds rows, in any order.
func (s *RowSet) Add(ids ...ID) {
	if !s.All {
		s.IDs = append(s.IDs, ids...)
	}
}

// Merge adds the rows of another set.
func (s *RowSet) Merge(o *RowSet) {
	s.All = s.All || o.All
	s.Add(o.IDs...)
}

// Sort puts the IDs in order, each once.
func (s *RowSet) Sort() {
	if !s.All {
		slices.Sort(s.IDs)
		s.IDs = slices.Compact(s.IDs)
	}
}

// Has reports whether a sorted set has a row.
func (s *RowSet) Has(id ID) bool {
	if s.All {
		return true
	}
	_, found := slices.BinarySearch(s.IDs, id)
	return found
}

// In yields, in order, the positions of those rows of a sorted set that a table has.
func (s *RowSet) In(x *Index) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; s.All && i < len(x.IDs); i++ {
			if !yield(i) {
				return
			}
		}
		for k, i := 0, 0; !s.All && k < len(s.IDs); k++ {
			var found bool
			i, found = Seek(x.IDs, i, s.IDs[k])
			if found && !yield(i) {
				return
			}
		}
	}
}

// Union appends the IDs that are in either of two sorted lists, in order.
func Union(ids, a, b []ID) []ID {
	for len(a) > 0 && len(b) > 0 {
		next := min(a[0], b[0])
		ids = append(ids, next)
		if a[0] == next {
			a = a[1:]
		}
		if b[0] == next {
			b = b[1:]
		}
	}
	return append(append(ids, a...), b...)
}

// Seek returns the position of id among sorted ids, or where it would go, given that this is
// not before from. It is quickest for one that is next, or that was added in the same tick.
func Seek(ids []ID, from int, id ID) (i int, found bool) {
	if from == len(ids) || ids[from] >= id {
		return from, from < len(ids) && ids[from] == id
	}
	// Distinct IDs are no further apart in place than in value.
	end := from + int(min(id-ids[from], ID(len(ids)-1-from)))
	if ids[end] <= id {
		if ids[end] == id {
			return end, true
		}
		return end + 1, false
	}
	i, found = slices.BinarySearch(ids[from:end], id)
	return from + i, found
}
