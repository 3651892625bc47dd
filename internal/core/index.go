package core

import "slices"

// Meta is the state that every row has beside its fields.
type Meta struct {
	Owner Player
	Warps uint8 // counts teleports, and wraps
	dead  bool  // removed in this step
}

// Word packs m into one integer.
func (m Meta) Word() int64 { return int64(m.Owner) | int64(m.Warps)<<32 }

// MetaOf undoes Word.
func MetaOf(word int64) Meta { return Meta{Owner: Player(word), Warps: uint8(word >> 32)} }

// A Mark is what a view remembers about a row from one frame to the next.
type Mark struct {
	Revision uint64 // changes whenever the row does; 0 before it is first drawn
	Source   uint64 // what it was drawn from, in the terms of whoever drew it
}

// Index is the part of a table that does not depend on the row type. Between
// steps its slices run parallel to the rows, in ID order.
type Index struct {
	IDs   []ID
	Metas []Meta
	Marks []Mark // only in tables that are filled by Align
	// Removed are the rows that the last step removed, of those that were there before it.
	Removed []ID

	tick    uint64   // the birth tick of new rows
	dead    int      // rows of IDs that were removed in this step
	byOwner []uint64 // owner<<32 | position, sorted, for rows that players own
	indexed bool     // whether byOwner is current
}

// scanLimit is the table size up to which a scan beats an index by owner.
const scanLimit = 32

// Find returns the position of id, or -1.
func (x *Index) Find(id ID) int {
	if i, ok := slices.BinarySearch(x.IDs, id); ok {
		return i
	}
	return -1
}

// BornSince returns the position of the first row that was added in a tick or later.
func (x *Index) BornSince(tick uint64) int {
	i := len(x.IDs)
	for i > 0 && x.IDs[i-1].Birth() >= tick {
		i--
	}
	return i
}

// Begin readies the table for the step of the given tick.
func (x *Index) Begin(tick uint64) {
	x.tick, x.Removed = tick, x.Removed[:0]
	if x.indexed || len(x.IDs) <= scanLimit {
		return
	}
	x.byOwner = x.byOwner[:0]
	for i, m := range x.Metas {
		if m.Owner != 0 {
			x.byOwner = append(x.byOwner, uint64(m.Owner)<<32|uint64(i))
		}
	}
	slices.Sort(x.byOwner)
	x.indexed = true
}

// NextOwned returns the first position at or after from whose row is alive and
// belongs to p, or len(x.IDs).
func (x *Index) NextOwned(p Player, from int) int {
	if x.indexed && p != 0 {
		k, _ := slices.BinarySearch(x.byOwner, uint64(p)<<32|uint64(from))
		for ; k < len(x.byOwner) && Player(x.byOwner[k]>>32) == p; k++ {
			if i := int(uint32(x.byOwner[k])); !x.Metas[i].dead {
				return i
			}
		}
		return len(x.IDs)
	}
	for from < len(x.Metas) && (x.Metas[from].Owner != p || x.Metas[from].dead) {
		from++
	}
	return from
}

// Revision returns the revision of a row of a view, or 0.
func (x *Index) Revision(id ID) uint64 {
	if i := x.Find(id); i >= 0 && i < len(x.Marks) {
		return x.Marks[i].Revision
	}
	return 0
}
