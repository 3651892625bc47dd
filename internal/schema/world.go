package schema

import (
	"fmt"
	"reflect"

	"github.com/entrain/entrain/internal/core"
)

// SingleID is the ID of the one row of a Single table.
const SingleID core.ID = 1

// A World is a handle to a value of a game's world type.
//
// Rules may make slices share memory, so each World must be written in one of
// three ways only: by Set and by rules; or row by row, as by ReadState; or by Fork.
type World struct {
	Plan   *Plan
	Tables []Rows // parallel to Plan.Tables
	Value  any    // a pointer to the world

	ref     Ref
	level   *level // what its static data came from; nil if it has none
	pools   []pool
	scratch []byte
}

// A level is one result of a game's Prepare. Only its address matters.
type level struct{ _ byte }

// Rows is a handle to one table of a World.
type Rows struct {
	*Table
	*core.Index
	Store core.Store

	world Ref
	rows  *sliceHeader
}

// Row returns the ith row.
func (t *Rows) Row(i int) Ref {
	if t.Single {
		return t.world
	}
	return Ref{t.rows.data}.add(uintptr(i) * t.size)
}

// As returns the world behind w.
func As[W any](w *World) *W { return w.Value.(*W) }

// The places of Index and Rows in a [core.Table].
const indexField, rowsField = 0, 1

// NewWorld returns an empty world with no static data.
func (p *Plan) NewWorld() *World {
	value := reflect.New(p.world)
	w := &World{Plan: p, Value: value.Interface(), ref: Ref{value.UnsafePointer()}, pools: make([]pool, p.seqs+1)}
	for _, t := range p.Tables {
		storage := reflect.NewAt(t.storage, w.ref.add(t.offset).p)
		if t.Single {
			storage = reflect.New(t.storage)
		}
		rows := Rows{
			Table: t, Store: storage.Interface().(core.Store), world: w.ref,
			Index: storage.Elem().Field(indexField).Addr().Interface().(*core.Index),
			rows:  (*sliceHeader)(storage.Elem().Field(rowsField).Addr().UnsafePointer()),
		}
		if t.Single {
			rows.Store.Resize(1)
			rows.IDs[0] = SingleID
		}
		w.Tables = append(w.Tables, rows)
	}
	return w
}

// Level returns an empty world with the static data that has just been written to w.
func (w *World) Level() *World {
	w.level = new(level)
	return w.Sibling()
}

// Sibling returns an empty world that shares w's static data.
func (w *World) Sibling() *World {
	s := w.Plan.NewWorld()
	s.copyStatics(w)
	return s
}

// Share makes w share src's static data, which costs nothing if it does already.
func (w *World) Share(src *World) {
	if w.level != src.level {
		w.copyStatics(src)
	}
}

func (w *World) copyStatics(src *World) {
	w.level = src.level
	for _, f := range w.Plan.statics {
		reflect.NewAt(f.typ, w.ref.add(f.offset).p).Elem().Set(reflect.NewAt(f.typ, src.ref.add(f.offset).p).Elem())
	}
}

// Set makes w's state a deep copy of src's, which must not be a fork of w.
func (w *World) Set(src *World) {
	for i := range w.pools {
		w.pools[i].used = 0
	}
	for k := range w.Tables {
		to, from := &w.Tables[k], &src.Tables[k]
		to.Store.Resize(len(from.IDs))
		copy(to.IDs, from.IDs)
		copy(to.Metas, from.Metas)
		to.copyAll(to.Row(0), from.Row(0), len(from.IDs), w.pools)
	}
}

// Fork makes w hold the rows of src that keep accepts, sharing their slices. src
// may be in the middle of a step. The row that keep gets is of no use if the table
// is Single.
func (w *World) Fork(src *World, keep core.Filter) {
	for k := range w.Tables {
		to, from := &w.Tables[k], &src.Tables[k]
		from.Store.Fork(to.Store, k, keep)
		if to.Single && len(to.IDs) > 0 {
			to.Assign(to.world, from.world)
		}
	}
}

// Begin readies w for the step of the given tick.
func (w *World) Begin(tick uint64) {
	for k := range w.Tables {
		w.Tables[k].Begin(tick)
	}
}

// Settle ends that step: it puts the tables in order and sanitizes all state.
func (w *World) Settle(tick uint64) error {
	for k := range w.Tables {
		t := &w.Tables[k]
		if !t.Store.Settle(tick) {
			return fmt.Errorf("table %s was overwritten and then added to, which reuses IDs: call its Clear method instead", t.Name)
		}
		for i := 0; !t.clean && i < len(t.IDs); i++ {
			t.Sanitize(t.Row(i))
		}
	}
	return nil
}
