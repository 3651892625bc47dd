package core

import (
	"fmt"
	"slices"
)

// Table stores rows densely, in ID order.
//
// Nothing moves during a step, so row pointers hold: a removed row is only
// marked, and an added one waits in a staging area. Settle then closes the gaps and
// appends the staging area, whose IDs are all greater for being younger.
type Table[T any] struct {
	Index
	Rows []T

	bySeat     []addedBySeat[T] // the staging area, by seat
	pages      [][]T            // its storage, which never moves
	added      int              // rows put in it
	addedAlive int              // those of them still alive
}

// An addedBySeat holds the rows that one seat added in this step, by place.
type addedBySeat[T any] struct {
	seat int
	rows []addedRow[T]
}

type addedRow[T any] struct {
	row   *T
	meta  Meta
	order int // how many rows were added before it
}

// Len returns the number of live rows.
func (t *Table[T]) Len() int { return len(t.IDs) - t.dead + t.addedAlive }

// Add stores row for owner. It panics at the table's limits.
func (t *Table[T]) Add(owner Player, row T) ID {
	b := t.addedBy(owner.Seat())
	switch {
	case len(t.IDs)-t.dead+t.added >= MaxRows:
		panic(fmt.Sprintf("a table holds at most %d rows", MaxRows))
	case b.seat != 0 && len(b.rows) >= MaxPlayerAdds:
		panic(fmt.Sprintf("a table takes at most %d rows for one player in one tick", MaxPlayerAdds))
	}
	cell := t.cell(t.added)
	*cell = row
	b.rows = append(b.rows, addedRow[T]{cell, Meta{Owner: owner}, t.added})
	t.added++
	t.addedAlive++
	return NewID(t.tick, b.seat, len(b.rows))
}

// cell returns the staging area's nth cell. Each page is twice the size of the last.
func (t *Table[T]) cell(n int) *T {
	for page, size := 0, 4; ; page, size = page+1, size*2 {
		if page == len(t.pages) {
			t.pages = append(t.pages, make([]T, size))
		}
		if n < size {
			return &t.pages[page][n]
		}
		n -= size
	}
}

func (t *Table[T]) findSeat(seat int) (int, bool) {
	return slices.BinarySearchFunc(t.bySeat, seat, func(b addedBySeat[T], seat int) int { return b.seat - seat })
}

func (t *Table[T]) addedBy(seat int) *addedBySeat[T] {
	i, ok := t.findSeat(seat)
	if !ok {
		var spare []addedRow[T]
		if n := len(t.bySeat); n < cap(t.bySeat) {
			spare = t.bySeat[:n+1][n].rows[:0]
		}
		t.bySeat = slices.Insert(t.bySeat, i, addedBySeat[T]{seat, spare})
	}
	return &t.bySeat[i]
}

// Lookup returns a live row and its meta, or nils.
func (t *Table[T]) Lookup(id ID) (*T, *Meta) {
	if i := t.Find(id); i >= 0 {
		if t.Metas[i].dead {
			return nil, nil
		}
		return &t.Rows[i], &t.Metas[i]
	}
	birth, seat, place := id.Split()
	if i, ok := t.findSeat(seat); ok && birth == t.tick && place > 0 && place <= len(t.bySeat[i].rows) {
		if n := &t.bySeat[i].rows[place-1]; !n.meta.dead {
			return n.row, &n.meta
		}
	}
	return nil, nil
}

// Remove removes a row, if it is there.
func (t *Table[T]) Remove(id ID) {
	_, m := t.Lookup(id)
	if m == nil {
		return
	}
	m.dead = true
	if t.Find(id) >= 0 {
		t.dead++
	} else {
		t.addedAlive--
	}
}

// SetOwner gives a row, if it is there, to p.
func (t *Table[T]) SetOwner(id ID, p Player) {
	if _, m := t.Lookup(id); m != nil && m.Owner != p {
		m.Owner = p
		t.indexed = false
	}
}

// All yields the rows that are alive now and still alive at their turn.
func (t *Table[T]) All(yield func(ID, *T) bool) {
	added := t.added
	for i, id := range t.IDs {
		if !t.Metas[i].dead && !yield(id, &t.Rows[i]) {
			return
		}
	}
	for seat, i, n := t.nextAdded(0, 0, added); n != nil; seat, i, n = t.nextAdded(seat, i+1, added) {
		if !yield(NewID(t.tick, seat, i+1), n.row) {
			return
		}
	}
}

// Owned is All for the rows that belong to p at their turn.
func (t *Table[T]) Owned(p Player, yield func(ID, *T) bool) {
	added := t.added
	for i := t.NextOwned(p, 0); i < len(t.IDs); i = t.NextOwned(p, i+1) {
		if !yield(t.IDs[i], &t.Rows[i]) {
			return
		}
	}
	for seat, i, n := t.nextAdded(0, 0, added); n != nil; seat, i, n = t.nextAdded(seat, i+1, added) {
		if n.meta.Owner == p && !yield(NewID(t.tick, seat, i+1), n.row) {
			return
		}
	}
}

// nextAdded returns the first live row, among the first so many added, at or
// after row i of a seat's list. Loops hold their place by seat and row because
// their bodies may insert lists.
func (t *Table[T]) nextAdded(seat, i, added int) (int, int, *addedRow[T]) {
	if added == 0 {
		return 0, 0, nil
	}
	k, ok := t.findSeat(seat)
	if !ok {
		i = 0
	}
	for ; k < len(t.bySeat); k, i = k+1, 0 {
		b := &t.bySeat[k]
		for ; i < len(b.rows) && b.rows[i].order < added; i++ {
			if !b.rows[i].meta.dead {
				return b.seat, i, &b.rows[i]
			}
		}
	}
	return 0, 0, nil
}
