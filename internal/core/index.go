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
	Marks []Mark // nil, unless the table is drawn into
	// Removed are the rows that the last step removed, of those that were there before it.
	Removed []ID
	// Journal is nil in a table that is not part of an engine's world.
	Journal *Journal
	// Predicted says that the table has the tag predict, its own or that of a struct around it.
	Predicted bool

	tick   uint64 // the birth tick of new rows
	dead   []ID   // the rows of IDs that were removed in this step
	owners ownerIndex
	edit   edit
	staging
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

// settle ends a step. It returns the positions that rows were removed from, and the cells of those that
// are to follow the others, until the table's next change.
func (x *Index) settle() (gone, cells []int) {
	x.watch(false)
	x.pinReads()
	slices.Sort(x.dead)
	x.Removed = append(x.Removed, x.dead...)
	x.edit.plan(x.IDs, &RowSet{IDs: x.dead}, nil)
	gone, cells = x.edit.gone, x.edit.places
	x.IDs, x.Metas = DeleteAt(x.IDs, gone), DeleteAt(x.Metas, gone)
	for id, n := x.nextAdded(0, x.added); n != nil; id, n = x.nextAdded(id, x.added) {
		x.IDs, x.Metas, cells = append(x.IDs, id), append(x.Metas, n.meta), append(cells, n.cell)
	}
	x.dead, x.edit.places, x.staging = x.dead[:0], cells, staging{bySeat: x.bySeat[:0]}
	return gone, cells
}

func (x *Index) resize(n int) {
	x.IDs, x.Metas = slices.Grow(x.IDs[:0], n)[:n], slices.Grow(x.Metas[:0], n)[:n]
	x.dead, x.staging = x.dead[:0], staging{bySeat: x.bySeat[:0]}
	x.owners.built, x.owners.untidy = false, x.owners.untidy[:0]
	if x.Journal != nil {
		x.NoteAll()
	}
}

// Len returns the number of live rows.
func (x *Index) Len() int { return len(x.IDs) - len(x.dead) + x.addedAlive }

// locate returns a live row's position, or else its place in the staging area, or else -1 and nil.
func (x *Index) locate(id ID) (int, *addedRow) {
	switch i := x.Find(id); {
	case i < 0:
		return -1, x.staged(id)
	case !x.Metas[i].dead:
		return i, nil
	}
	return -1, nil
}

// meta returns a live row's, or nil.
func (x *Index) meta(id ID) *Meta {
	switch i, n := x.locate(id); {
	case i >= 0:
		return &x.Metas[i]
	case n != nil:
		return &n.meta
	}
	return nil
}

// Has reports whether a row is alive. It may be called during a step.
func (x *Index) Has(id ID) bool { return x.meta(id) != nil }

// AppendIDs appends the live rows, in order. It may be called during a step.
func (x *Index) AppendIDs(ids []ID) []ID {
	for i, id := range x.IDs {
		if !x.Metas[i].dead {
			ids = append(ids, id)
		}
	}
	for id, n := x.nextAdded(0, x.added); n != nil; id, n = x.nextAdded(id, x.added) {
		ids = append(ids, id)
	}
	return ids
}

// Remove removes a row, if it is there.
func (x *Index) Remove(id ID) {
	var m *Meta
	switch i, n := x.locate(id); {
	case i >= 0:
		m, x.dead = &x.Metas[i], append(x.dead, id)
		x.Note(id)
	case n != nil:
		m = &n.meta
		x.addedAlive--
	default:
		return
	}
	m.dead = true
	x.owners.lose(m.Owner)
}

// Teleport counts a teleport of a row, if it is there.
func (x *Index) Teleport(id ID) {
	if m := x.meta(id); m != nil {
		m.Warps++
		x.Note(id)
	}
}

// Revision returns the revision of a row of a view, or 0.
func (x *Index) Revision(id ID) uint64 {
	if i := x.Find(id); i >= 0 && i < len(x.Marks) {
		return x.Marks[i].Revision
	}
	return 0
}
