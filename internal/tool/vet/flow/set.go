package flow

import (
	"iter"
	"slices"
)

// A value is something that a cell may hold.
type value struct {
	// One of these is set.
	target  *cell // a pointer, slice, map or channel
	closure *closure
	box     *box

	alone *set // of this value only
}

type closure struct {
	fn       *Func
	typeArgs []string
	free     []*cell
	maker    *frame
}

type box struct {
	typ     *Type
	content *cell
}

// A set is some values. Sets never change, and are hash-consed: equal sets are the
// same pointer. So the many cells that hold the same values share one set, and all
// that is computed from it. The empty set is nil.
type set struct {
	members []int32 // indexes of sets.values, ascending
	next    *set    // with the same hash
}

// sets makes and combines sets.
type sets struct {
	*meter
	values              []*value
	byHash              map[uint64]*set
	unions, differences map[[2]*set]*set
	scratch             []int32
}

func newSets(m *meter) sets {
	return sets{meter: m, byHash: map[uint64]*set{}, unions: map[[2]*set]*set{}, differences: map[[2]*set]*set{}}
}

// single returns the set of a new value.
func (t *sets) single(v value) *set {
	t.charge(allocationSteps)
	v.alone = &set{members: []int32{int32(len(t.values))}}
	t.values = append(t.values, &v)
	return v.alone
}

// intern returns the set with the given members, and does not keep the slice.
func (t *sets) intern(members []int32) *set {
	switch len(members) {
	case 0:
		return nil
	case 1:
		return t.values[members[0]].alone
	}
	const goldenRatio = 0x9e3779b97f4a7c15
	var hash uint64
	for _, m := range members {
		hash = (hash + uint64(m) + 1) * goldenRatio
	}
	for s := t.byHash[hash]; s != nil; s = s.next {
		if slices.Equal(s.members, members) {
			return s
		}
	}
	t.charge(allocationSteps + len(members)/2)
	t.byHash[hash] = &set{members: slices.Clone(members), next: t.byHash[hash]}
	return t.byHash[hash]
}

func (t *sets) union(a, b *set) *set {
	if a == nil || a == b {
		return b
	}
	if b == nil {
		return a
	}
	return remember(t.meter, t.unions, [2]*set{a, b}, func() *set {
		x, y, merged := a.members, b.members, t.scratch[:0]
		t.charge((len(x) + len(y)) / scanPerStep)
		for len(x) > 0 && len(y) > 0 {
			least := min(x[0], y[0])
			merged = append(merged, least)
			if x[0] == least {
				x = x[1:]
			}
			if y[0] == least {
				y = y[1:]
			}
		}
		t.scratch = append(append(merged, x...), y...)
		return t.intern(t.scratch)
	})
}

// difference returns what a has beyond its subset b.
func (t *sets) difference(a, b *set) *set {
	if b == nil {
		return a
	}
	return remember(t.meter, t.differences, [2]*set{a, b}, func() *set {
		t.charge(len(a.members) / scanPerStep)
		old := b.members
		t.scratch = t.scratch[:0]
		for _, m := range a.members {
			if len(old) > 0 && old[0] == m {
				old = old[1:]
			} else {
				t.scratch = append(t.scratch, m)
			}
		}
		return t.intern(t.scratch)
	})
}

// each yields the values of a set that is not empty, oldest first.
func (t *sets) each(s *set) iter.Seq[*value] {
	return func(yield func(*value) bool) {
		t.charge(len(s.members))
		for _, m := range s.members {
			if !yield(t.values[m]) {
				return
			}
		}
	}
}
