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

// In yields, in order, the positions of those rows of a sorted set that are among sorted ids.
func (s *RowSet) In(ids []ID) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for k, i := s.next(ids, 0, 0); i < len(ids) && yield(i); {
			k, i = s.next(ids, k, i+1)
		}
	}
}

// next returns the first such position from i on, or len(ids), among the set's IDs from the kth on, and where to go on in those.
func (s *RowSet) next(ids []ID, k, i int) (int, int) {
	if s.All {
		return k, i
	}
	return s.seek(ids, k, i)
}

func (s *RowSet) seek(ids []ID, k, i int) (int, int) {
	for found := false; k < len(s.IDs); k++ {
		i, found = Seek(ids, i, s.IDs[k])
		if found {
			return k + 1, i
		}
	}
	return k, len(ids)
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
