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

	edit edit[T]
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
func (t *Table[T]) Len() int { return len(t.IDs) - len(t.dead) + t.addedAlive }

// Add stores row for owner. It panics at the table's limits.
func (t *Table[T]) Add(owner Player, row T) ID {
	b := t.addedBy(owner.Seat())
	switch {
	case len(t.IDs)-len(t.dead)+t.added >= MaxRows:
		panic(fmt.Sprintf("a table holds at most %d rows", MaxRows))
	case b.seat != 0 && len(b.rows) >= MaxPlayerAdds:
		panic(fmt.Sprintf("a table takes at most %d rows for one player in one tick", MaxPlayerAdds))
	}
	cell := t.cell(t.added)
	*cell = row
	b.rows = append(b.rows, addedRow[T]{cell, Meta{Owner: owner}, t.added})
	t.added++
	t.addedAlive++
	id := NewID(t.tick, b.seat, len(b.rows))
	t.Note(id)
	t.owners.gain(owner, id)
	if !t.owners.built && t.added > scanLimit {
		t.indexOwners()
		for id, n := range t.staged {
			t.owners.gain(n.meta.Owner, id)
		}
	}
	return id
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

// locate returns a live row's position, or else its place in the staging area, or else -1 and nil.
func (t *Table[T]) locate(id ID) (int, *addedRow[T]) {
	if i := t.Find(id); i >= 0 {
		if t.Metas[i].dead {
			return -1, nil
		}
		return i, nil
	}
	birth, seat, place := id.Split()
	if i, ok := t.findSeat(seat); ok && birth == t.tick && place > 0 && place <= len(t.bySeat[i].rows) {
		if n := &t.bySeat[i].rows[place-1]; !n.meta.dead {
			return -1, n
		}
	}
	return -1, nil
}

// peek returns a live row and its meta, or nils. It touches nothing.
func (t *Table[T]) peek(id ID) (*T, *Meta) {
	switch i, n := t.locate(id); {
	case i >= 0:
		return &t.Rows[i], &t.Metas[i]
	case n != nil:
		return n.row, &n.meta
	}
	return nil, nil
}

// Get returns a live row, or nil.
func (t *Table[T]) Get(id ID) *T {
	switch i, n := t.locate(id); {
	case i >= 0:
		t.touch(i)
		return &t.Rows[i]
	case n != nil:
		return n.row
	}
	return nil
}

// Owner returns the owner of a live row, or 0.
func (t *Table[T]) Owner(id ID) Player {
	if _, m := t.peek(id); m != nil {
		return m.Owner
	}
	return 0
}

// Remove removes a row, if it is there.
func (t *Table[T]) Remove(id ID) {
	var m *Meta
	switch i, n := t.locate(id); {
	case i >= 0:
		m, t.dead = &t.Metas[i], append(t.dead, i)
		t.Note(id)
	case n != nil:
		m = &n.meta
		t.addedAlive--
	default:
		return
	}
	m.dead = true
	t.owners.lose(m.Owner)
}

// SetOwner gives a row, if it is there, to p.
func (t *Table[T]) SetOwner(id ID, p Player) {
	if _, m := t.peek(id); m != nil && m.Owner != p {
		t.owners.lose(m.Owner)
		t.owners.gain(p, id)
		m.Owner = p
		t.Note(id)
	}
}

// Teleport counts a teleport of a row, if it is there.
func (t *Table[T]) Teleport(id ID) {
	if _, m := t.peek(id); m != nil {
		m.Warps++
		t.Note(id)
	}
}

// All yields the rows that are alive now and still alive at their turn.
func (t *Table[T]) All(yield func(ID, *T) bool) {
	t.touchAll()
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
	for id := t.nextOwned(p, 0, added); id != 0 && yield(id, t.Get(id)); {
		id = t.nextOwned(p, id, added)
	}
}

// nextOwned returns p's first live row after an ID, or 0. Of those added in this step, only
// the first so many count.
func (t *Table[T]) nextOwned(p Player, after ID, added int) ID {
	if t.owners.built && p.Seat() != 0 {
		for id := t.owners.listed(p, after); id != 0; id = t.owners.listed(p, id) {
			if i, n := t.locate(id); i >= 0 && t.Metas[i].Owner == p || n != nil && n.meta.Owner == p && n.order < added {
				return id
			}
		}
		return 0
	}
	for i, _ := Seek(t.IDs, 0, after+1); i < len(t.IDs); i++ {
		if m := t.Metas[i]; m.Owner == p && !m.dead {
			return t.IDs[i]
		}
	}
	birth, seat, i := after.Split()
	if birth != t.tick || t.Find(after) >= 0 {
		seat, i = 0, 0
	}
	for seat, i, n := t.nextAdded(seat, i, added); n != nil; seat, i, n = t.nextAdded(seat, i+1, added) {
		if n.meta.Owner == p {
			return NewID(t.tick, seat, i+1)
		}
	}
	return 0
}

// staged yields the live rows of the staging area, in ID order.
func (t *Table[T]) staged(yield func(ID, *addedRow[T]) bool) {
	for _, b := range t.bySeat {
		for i := range b.rows {
			if n := &b.rows[i]; !n.meta.dead && !yield(NewID(t.tick, b.seat, i+1), n) {
				return
			}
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
