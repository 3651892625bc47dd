package sim

import (
	"encoding/json"
	"iter"

	"github.com/entrain/entrain/internal/core"
)

// A Table is a set of rows, each with an [ID] and an owner. It is a field of the
// world, or of a struct in it; the zero value is empty. Do not copy or assign one: use Clear.
//
// Loops run in ID order, which is oldest first. Removing rows in a loop is safe,
// and a loop skips the rows added during it. A pointer to a row holds until the
// step ends; between steps, keep the ID.
//
// The engine compares, copies, hashes and draws only the rows that a step was handed
// pointers to: those of Get and Owned, or the whole table for All. So reach into a
// large table of resting rows by ID, and it costs nothing until a row is used.
type Table[T any] core.Opaque[T]

func (t *Table[T]) rows() *core.Table[T] { return core.RowsOf((*core.Opaque[T])(t)) }

// Add adds a row that belongs to the server.
func (t *Table[T]) Add(row T) ID { return t.AddFor(0, row) }

// AddFor adds a row that belongs to owner, whose client predicts it. It panics
// beyond 4,194,304 rows in the table, or 32,767 for one player in one tick.
func (t *Table[T]) AddFor(owner Player, row T) ID { return ID(t.rows().Add(core.Player(owner), row)) }

// Get returns a row, or nil if it is gone or out of sight. Under state sync, a client's
// view or partial step may also lack a row that has not reached it yet, though another row
// already holds its ID: rows travel separately, and may be lost or wait for bandwidth.
func (t *Table[T]) Get(id ID) *T { return t.rows().Get(core.ID(id)) }

// All yields every row.
func (t *Table[T]) All() iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		t.rows().All(func(id core.ID, row *T) bool { return yield(ID(id), row) })
	}
}

// Owned yields the rows that belong to p.
func (t *Table[T]) Owned(p Player) iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		t.rows().Owned(core.Player(p), func(id core.ID, row *T) bool { return yield(ID(id), row) })
	}
}

// Len returns the number of rows.
func (t *Table[T]) Len() int { return t.rows().Len() }

// Remove removes a row, if it is there.
func (t *Table[T]) Remove(id ID) { t.rows().Remove(core.ID(id)) }

// RemoveOwned removes the rows that belong to p.
func (t *Table[T]) RemoveOwned(p Player) {
	for id := range t.Owned(p) {
		t.Remove(id)
	}
}

// Clear removes every row.
func (t *Table[T]) Clear() {
	for id := range t.All() {
		t.Remove(id)
	}
}

// Owner returns the player that a row belongs to, or 0 if it is the server's or
// is not there.
func (t *Table[T]) Owner(id ID) Player { return Player(t.rows().Owner(core.ID(id))) }

// SetOwner hands a row, if it is there, to p. It keeps its ID.
func (t *Table[T]) SetOwner(id ID, p Player) { t.rows().SetOwner(core.ID(id), core.Player(p)) }

// Teleport marks a row, if it is there, as having jumped in this tick: nothing
// blends, fades or rewinds across the moment.
func (t *Table[T]) Teleport(id ID) { t.rows().Teleport(core.ID(id)) }

// Revision is for renderers. In a client's view it returns a number that changes
// whenever the row does, so that work such as meshing a chunk can be kept. It is
// 0 for a row that is not there, and means nothing to rules.
func (t *Table[T]) Revision(id ID) uint64 { return t.rows().Revision(core.ID(id)) }

// Changes tells a renderer what has become of one table's rows since it last asked. Keep
// one for each table, and hand it to [Table.Track] once a frame. The zero value has seen no row.
// Do not copy one that has been used.
type Changes struct {
	// The lists are in ID order, and valid until the next Track. No row is in two of them.
	Added, Changed, Removed []ID

	tracker core.Tracker
}

// Track is for renderers. It sets c to the rows of a view's table that were added, changed
// or removed since c was last tracked, however many updates ago, without walking the rows
// at rest. A row has changed if its Revision has. It means nothing to rules.
func (t *Table[T]) Track(c *Changes) {
	c.Added, c.Changed, c.Removed = core.Track(&c.tracker, &t.rows().Index, c.Added[:0], c.Changed[:0], c.Removed[:0])
}

// MarshalJSON encodes the table as an array of {"id", "owner", "row"} objects in
// ID order. An id is a string, since it may not fit a JavaScript number.
func (t Table[T]) MarshalJSON() ([]byte, error) {
	type entry struct {
		ID    ID     `json:"id,string"`
		Owner Player `json:"owner"`
		Row   *T     `json:"row"`
	}
	entries := make([]entry, 0, t.Len())
	for id, row := range t.All() {
		entries = append(entries, entry{id, t.Owner(id), row})
	}
	return json.Marshal(entries)
}
