package core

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
	Marks []Mark // nil, unless the table is drawn into
	// Removed are the rows that the last step removed, of those that were there before it.
	Removed []ID
	// Journal is nil in a table that is not part of an engine's world.
	Journal *Journal

	tick   uint64 // the birth tick of new rows
	dead   []int  // the positions of the rows that were removed in this step
	owners ownerIndex
}

// Find returns the position of id, or -1.
func (x *Index) Find(id ID) int {
	if i, ok := Seek(x.IDs, 0, id); ok {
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
	x.watch(true)
	if x.owners.built || len(x.IDs) > scanLimit {
		x.indexOwners()
	}
}

// Revision returns the revision of a row of a view, or 0.
func (x *Index) Revision(id ID) uint64 {
	if i := x.Find(id); i >= 0 && i < len(x.Marks) {
		return x.Marks[i].Revision
	}
	return 0
}
