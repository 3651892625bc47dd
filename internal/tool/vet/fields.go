package vet

import (
	"cmp"
	"go/token"
	"go/types"
	"math"
	"reflect"
	"slices"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/vet/lower"
)

// Package schema works by reflection, which has nothing to work on here. So this
// file walks go/types in the same way, with its tags and roles, and
// a test holds the two to one verdict.

// A place is where a type stands in a game's state.
type place struct {
	path string
	pos  token.Pos
	role schema.Role
	tag  schema.Tag // with those of the fields around it

	fields []string // those that lead to it
	scopes []scope  // the structs that it lies in, outermost first

	copies int          // how many times arrays around it repeat it; 0 outside any
	open   []types.Type // the elements of the slices around it
	inLerp bool
	counts *counts
}

// A scope is a struct, and the fields that lead to it.
type scope struct {
	typ    types.Type
	fields []string
}

// counts are what a whole value has been found to hold.
type counts struct {
	positions int     // numbers with that tag
	rides     []place // fields with that tag
	generic   bool    // a type parameter, which may hold more
}

func (p place) nested() bool { return p.copies > 0 || len(p.open) > 0 }

// whole checks a world, an input, a row, a message or a profile.
func (w *walk) whole(t types.Type, at place) counts {
	at.counts = new(counts)
	w.value(t, at)
	if at.counts.positions > 3 {
		w.fail(at, "%d numbers are tagged position: tag one to three", at.counts.positions)
	}
	return *at.counts
}

func tableRow(t types.Type) types.Type {
	if table := lower.Named(t, lower.Sim, "Table"); table != nil {
		return table.TypeArgs().At(0)
	}
	return nil
}

// holdsTable reports whether t is a table, or a struct with one at any depth. A type parameter may be either.
func holdsTable(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	return lower.IsTypeParam(t) || tableRow(t) != nil ||
		ok && slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return holdsTable(f.Type()) })
}

// value checks a type, and returns the tags that have something to apply to in it.
func (w *walk) value(t types.Type, at place) schema.Flags {
	const unknown = ^schema.Flags(0)
	if lower.IsTypeParam(t) {
		at.counts.generic = true
		return unknown
	}
	if row := tableRow(t); row != nil {
		return w.table(row, at)
	}
	if isScratch(t) {
		if at.role != schema.WorldRole || at.nested() {
			w.fail(at, schema.MisplacedScratch)
		}
		return 0
	}
	if !at.inLerp && (at.role == schema.WorldRole || at.role == schema.RowRole) && !at.tag.Has(schema.Snap) {
		at.inLerp = w.lerpHook(t, at)
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		if lower.Named(t, "time", "Time") != nil {
			w.fail(at, "time.Time cannot be state: count ticks, from Tick.Number")
			return unknown
		}
		at.scopes = append(slices.Clip(at.scopes), scope{t, at.fields})
		return w.fields(u, at)
	case *types.Array:
		at.path, at.copies = at.path+"[]", max(at.copies, 1)*int(min(u.Len(), 4))
		return w.value(u.Elem(), at)
	case *types.Slice:
		return w.list(t, u.Elem(), at)
	case *types.Basic:
		switch {
		case u.Info()&types.IsString != 0:
			return w.list(t, nil, at)
		case u.Info()&types.IsBoolean != 0:
			return schema.Universal | schema.Press
		case u.Info()&(types.IsInteger|types.IsFloat) != 0 && u.Kind() != types.Uintptr:
			return w.number(u, lower.Named(t, lower.Module+"/fixed", "Num") != nil, at)
		}
	}
	w.fail(at, "%s cannot be sent or copied: %s", typeName(t), schema.Advice(refusedKind(t)))
	return unknown
}

func refusedKind(t types.Type) reflect.Kind {
	switch u := t.Underlying().(type) {
	case *types.Map:
		return reflect.Map
	case *types.Chan:
		return reflect.Chan
	case *types.Interface, *types.Signature:
		return reflect.Interface
	case *types.Basic:
		if u.Info()&types.IsComplex != 0 {
			return reflect.Complex128
		}
	}
	return reflect.Pointer
}

func (w *walk) table(row types.Type, at place) schema.Flags {
	switch {
	case at.role != schema.WorldRole || at.nested():
		w.fail(at, schema.MisplacedTable)
	case at.tag.Has(schema.Predict) && at.tag.Has(schema.Owner|schema.Server):
		w.fail(at, "a table that every client predicts cannot be hidden: remove one of its tags")
	default:
		at.path, at.role = at.path+"[]", schema.RowRole
		w.tables = append(w.tables, table{row, at, w.whole(row, at)})
		w.rowHook(row, at, "VisibleTo")
		w.rowHook(row, at, "PredictedBy")
	}
	return schema.Numeric | schema.Owner | schema.Server | schema.Predict
}

func (w *walk) fields(s *types.Struct, around place) (applied schema.Flags) {
	for i := range s.NumFields() {
		f, at := s.Field(i), around
		if f.Name() == "_" {
			continue
		}
		at.path, at.pos = at.path+"."+f.Name(), w.blame(f, around)
		at.fields = append(slices.Clip(at.fields), f.Name())
		own, err := schema.FieldTag(reflect.StructTag(s.Tag(i)))
		if own.Flags != 0 && isScratch(f.Type()) {
			w.fail(at, schema.TaggedScratch)
			continue
		}
		tables := holdsTable(f.Type())
		if err := cmp.Or(err, at.role.Check(own, tables, at.nested())); err != nil {
			w.fail(at, "%v", err)
			own.Flags &^= schema.Rides // one finding is enough
		}
		if own.Has(schema.Static) {
			if reachesScratch(f.Type(), map[types.Type]bool{}) {
				w.fail(at, schema.StaticScratch)
			}
			continue
		}
		at.tag = at.role.Inherit(own, around.tag, tables)
		inside := w.value(f.Type(), at)
		if own.Has(schema.Rides) {
			inside |= w.rides(f.Type(), at)
		}
		if idle := own.Flags &^ inside; idle != 0 {
			w.fail(at, "tag %s does not apply to %s: remove it", idle, typeName(f.Type()))
		}
		applied |= inside
	}
	return applied
}

func (w *walk) number(t *types.Basic, isFixed bool, at place) schema.Flags {
	tag, lo, hi := at.tag, math.Inf(-1), math.Inf(1)
	if isFixed {
		lo, hi = math.MinInt32, -math.MinInt32
	} else if t.Info()&types.IsInteger != 0 {
		tag = tag.OnInteger()
		span := math.Ldexp(1, 8*int(types.SizesFor("gc", "amd64").Sizeof(t)))
		lo, hi = 0, span-1
		if t.Info()&types.IsUnsigned == 0 {
			lo, hi = -span/2, span/2-1
		}
		if slices.ContainsFunc([]float64{tag.Step, tag.Min, tag.Max}, func(v float64) bool { return v != math.Trunc(v) }) {
			w.fail(at, "step, min and max must be whole numbers on an integer: change them, or the field to a float or fixed.Num")
		}
	}
	if tag.Has(schema.Min) && (tag.Min > hi || tag.Has(schema.Max) && tag.Min > tag.Max) || tag.Has(schema.Max) && tag.Max < lo {
		w.fail(at, "its tags, with those around it, allow no value: widen min and max, or the type")
	}
	if tag.Has(schema.Position) {
		at.counts.positions += max(at.copies, 1)
		if len(at.open) > 0 {
			w.fail(at, "a position cannot be inside a slice: tag one to three numbers of the row itself")
		}
	}
	return schema.Universal | schema.Numeric | schema.Position
}

// list checks a slice, or a string if elem is nil.
func (w *walk) list(t, elem types.Type, at place) schema.Flags {
	switch limit := at.tag.Max; {
	case at.role == schema.InputRole:
		w.fail(at, "an input is sent in every tick and holds only booleans and numbers: send this in a command")
	case at.tag.Has(schema.Max) && (limit < 1 || limit != math.Trunc(limit)), !at.tag.Has(schema.Max) && len(at.open) == 0:
		w.fail(at, `%s needs a greatest length: tag it net:"max=N", with a whole N above zero`, typeName(t))
	}
	if elem == nil {
		return schema.Universal | schema.Max
	}
	if slices.ContainsFunc(at.open, identicalTo(elem)) {
		w.fail(at, "%s contains itself: put the nodes in a table or one slice, and link them by ID or index", typeName(elem))
		return schema.Universal | schema.Max
	}
	at.path, at.open = at.path+"[]", append(slices.Clip(at.open), elem)
	at.tag.Flags &^= schema.Min | schema.Max
	at.tag.Min, at.tag.Max = 0, 0
	return w.value(elem, at)&^schema.Min | schema.Universal | schema.Max
}
