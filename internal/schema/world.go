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
// two ways only: by Set, Overlay and rules; or row by row, as by ReadState. Whoever
// writes a row by itself must Note that in its table.
type World struct {
	Plan   *Plan
	Tables []Rows // parallel to Plan.Tables
	Value  any    // a pointer to the world
	Level  *Level // what its static data came from; nil if it has none

	ref   Ref
	pools pools
	stale core.RowSet // scratch
}

// A Level is one result of a game's Prepare. Its address tells it from any other.
type Level struct{ Setup []byte }

// Rows is a handle to one table of a World.
type Rows struct {
	*Table
	*core.Index
	Store core.Store

	world   Ref
	rows    *sliceHeader
	journal *core.Journal
}

// attach gives the table what a zero one lacks to be part of a world.
func (t *Rows) attach() {
	t.Attach(t.journal)
	t.Predicted = t.Tag.Has(Predict)
}

// Row returns the ith row.
func (t *Rows) Row(i int) Ref {
	if t.Single {
		return t.world
	}
	return Ref{t.rows.data}.add(uintptr(i) * t.size)
}

// Peek returns a live row, or nothing, and its meta. It may be called during a step.
func (t *Rows) Peek(id core.ID) (Ref, core.Meta) {
	switch row, meta := t.Store.Peek(id); {
	case row == nil:
		return Ref{}, meta
	case t.Single:
		return t.world, meta
	default:
		return Ref{reflect.ValueOf(row).UnsafePointer()}, meta
	}
}

// Field returns what lies at an offset in the world.
func (w *World) Field(offset uintptr) Ref { return w.ref.add(offset) }

// As returns the world behind w.
func As[W any](w *World) *W { return w.Value.(*W) }

// The places of Index and Rows in a [core.Table].
const indexField, rowsField = 0, 1

// NewWorld returns an empty world with no static data.
func (p *Plan) NewWorld() *World {
	value := reflect.New(p.world)
	w := &World{Plan: p, Value: value.Interface(), ref: Ref{value.UnsafePointer()}, pools: pools{bySeq: make([]pool, p.seqs+1)}}
	for _, t := range p.Tables {
		storage := reflect.NewAt(t.storage, w.ref.add(t.offset).p)
		if t.Single {
			storage = reflect.New(t.storage)
		}
		rows := Rows{
			Table: t, Store: storage.Interface().(core.Store), world: w.ref,
			Index:   storage.Elem().Field(indexField).Addr().Interface().(*core.Index),
			rows:    (*sliceHeader)(storage.Elem().Field(rowsField).Addr().UnsafePointer()),
			journal: core.NewJournal(t.All.MaxBytes),
		}
		rows.attach()
		if t.Single {
			rows.Store.Resize(1)
			rows.IDs[0] = SingleID
		}
		rows.Commit()
		w.Tables = append(w.Tables, rows)
	}
	return w
}

// Prepared returns an empty world with the static data that has just been written to w from a setup.
func (w *World) Prepared(setup []byte) *World {
	w.Level = &Level{setup}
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
	if w.Level != src.Level {
		w.copyStatics(src)
	}
}

func (w *World) copyStatics(src *World) {
	w.Level = src.Level
	for _, f := range w.Plan.statics {
		reflect.NewAt(f.typ, w.ref.add(f.offset).p).Elem().Set(reflect.NewAt(f.typ, src.ref.add(f.offset).p).Elem())
	}
}

// Begin readies w for the step of the given tick. Rules reach the world's own fields
// without asking, so those always count as touched.
func (w *World) Begin(tick uint64) {
	for k := range w.Tables {
		t := &w.Tables[k]
		t.Begin(tick)
		if t.Single && t.All.MaxBytes > 0 {
			t.Note(SingleID)
		}
	}
}

// Reattach lets the engine read, before the step has been settled, a table that rules have overwritten.
func (w *World) Reattach() {
	for k := range w.Tables {
		w.Tables[k].attach()
	}
}

// Settle ends that step: it puts the tables in order and sanitizes the rows that were touched.
// Without Begin, it takes all to have been.
func (w *World) Settle(tick uint64) error {
	w.Reattach()
	for k := range w.Tables {
		t := &w.Tables[k]
		if !t.Stepping() {
			t.NoteAll()
		}
		if !t.Store.Settle(tick) {
			return fmt.Errorf("table %s was overwritten and then added to, which reuses IDs: call its Clear method instead", t.Name)
		}
		if touched := t.Commit(); !t.clean {
			for i := range touched.In(t.IDs) {
				t.Sanitize(t.Row(i))
			}
		}
	}
	return nil
}
