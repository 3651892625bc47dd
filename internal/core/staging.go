package core

import (
	"fmt"
	"slices"
)

// staging lists the rows that have been added in this step. Each has a cell of its table's
// staging area, which are numbered in the order of the calls.
type staging struct {
	bySeat     []addedBySeat
	added      int // cells in use
	addedAlive int // those of them whose rows are still alive
}

// An addedBySeat holds the rows that one seat added in this step, by place.
type addedBySeat struct {
	seat int
	rows []addedRow
}

type addedRow struct {
	meta Meta
	cell int
}

// stage gives a new row its ID and the next cell. It panics at the table's limits.
func (x *Index) stage(owner Player) (id ID, cell int) {
	b := x.addedBy(owner.Seat())
	switch {
	case len(x.IDs)-len(x.dead)+x.added >= MaxRows:
		panic(fmt.Sprintf("a table holds at most %d rows", MaxRows))
	case b.seat != 0 && len(b.rows) >= MaxPlayerAdds:
		panic(fmt.Sprintf("a table takes at most %d rows for one player in one tick", MaxPlayerAdds))
	}
	b.rows = append(b.rows, addedRow{Meta{Owner: owner}, x.added})
	x.added++
	x.addedAlive++
	id = NewID(x.tick, b.seat, len(b.rows))
	x.Note(id)
	x.owners.gain(owner, id)
	if !x.owners.built && x.added > scanLimit {
		x.indexOwners()
		for id, n := x.nextAdded(0, x.added); n != nil; id, n = x.nextAdded(id, x.added) {
			x.owners.gain(n.meta.Owner, id)
		}
	}
	return id, x.added - 1
}

func (s *staging) findSeat(seat int) (int, bool) {
	// Seats are distinct, so one lies no further from the start than its number does from the first's.
	if n := len(s.bySeat); n > 0 {
		if i := seat - s.bySeat[0].seat; i >= 0 && i < n && s.bySeat[i].seat == seat {
			return i, true
		}
	}
	return slices.BinarySearchFunc(s.bySeat, seat, func(b addedBySeat, seat int) int { return b.seat - seat })
}

func (s *staging) addedBy(seat int) *addedBySeat {
	i, ok := s.findSeat(seat)
	if !ok {
		var spare []addedRow
		if n := len(s.bySeat); n < cap(s.bySeat) {
			spare = s.bySeat[:n+1][n].rows[:0]
		}
		s.bySeat = Insert(s.bySeat, i, addedBySeat{seat, spare})
	}
	return &s.bySeat[i]
}

// staged returns a live row that was added in this step, or nil.
func (x *Index) staged(id ID) *addedRow {
	birth, seat, place := id.Split()
	if i, ok := x.findSeat(seat); ok && birth == x.tick && place > 0 && place <= len(x.bySeat[i].rows) {
		if n := &x.bySeat[i].rows[place-1]; !n.meta.dead {
			return n
		}
	}
	return nil
}

// nextAdded returns the first live row, among those in the first so many cells, after another that was added
// in this step, or after 0. Loops hold their place by ID because their bodies may insert lists.
func (x *Index) nextAdded(after ID, cells int) (ID, *addedRow) {
	if cells == 0 {
		return 0, nil
	}
	_, seat, i := after.Split()
	for k, _ := x.findSeat(seat); k < len(x.bySeat); k, i = k+1, 0 {
		b := &x.bySeat[k]
		for ; i < len(b.rows) && b.rows[i].cell < cells; i++ {
			if !b.rows[i].meta.dead {
				return NewID(x.tick, b.seat, i+1), &b.rows[i]
			}
		}
	}
	return 0, nil
}

// pageOf returns where a cell lies. Each page is twice the size of the last.
func pageOf(cell int) (page, size, offset int) {
	for size = 4; cell >= size; page, size = page+1, size*2 {
		cell -= size
	}
	return page, size, cell
}
