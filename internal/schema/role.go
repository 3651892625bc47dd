package schema

import (
	"errors"
	"fmt"
	"reflect"
)

// What is here needs no reflection on a type, so package vet applies it to source code.

// Sets of tags.
const (
	Numeric   = Step | Min | Max | Wrap | Smooth | Snap // those that apply to a number
	Universal = Owner | Server | Predict | Hold         // those that apply to anything
)

// A Role is what a type is used for, which decides the tags that it may have.
type Role struct {
	name   string
	allows Flags
}

// The roles.
var (
	WorldRole   = Role{"a world field", Numeric | Server | Predict | Static}
	RowRole     = Role{"a row's field", Numeric | Owner | Server | Position | Rides}
	InputRole   = Role{"an input", Numeric | Press | Hold | Owner | Server}
	ProfileRole = Role{"a profile's field", RowRole.allows} // so that a row's type can serve as one
	MessageRole = Role{"a command or event", Numeric | Position}
)

// Check refuses the tags that cannot stand on a field, which may be or hold a table, and may
// be nested in an array or slice.
func (r Role) Check(own Tag, table, nested bool) error {
	allowed := r.allows
	if table {
		allowed |= Owner
	}
	if nested {
		allowed &^= Static | Predict | Rides
	}
	switch wrong := own.Flags &^ allowed; {
	case wrong&Predict != 0:
		return errors.New("tag predict goes on a table or a field of the world: for single rows, write a PredictedBy method")
	case wrong&Static != 0:
		return errors.New("tag - goes on a field of the world: move static data there, or tag this server to keep it off the wire")
	case wrong&(Press|Hold) != 0:
		return fmt.Errorf("tag %s goes on a field of the input: remove it, or move the field to the input", wrong)
	case wrong&Rides != 0:
		return errors.New("tag rides goes on a sim.ID field of a row, outside any slice or array: move it there")
	case wrong != 0:
		return fmt.Errorf("tag %s cannot go on %s: remove it", wrong, r.name)
	}
	return nil
}

// Inherit returns the tags of a field, which may be or hold a table, in a struct that is tagged outer.
func (r Role) Inherit(own, outer Tag, table bool) Tag {
	t := own.Within(outer)
	if r == WorldRole && !table && t.Has(Owner) { // the world's own fields belong to the server
		t.Flags = t.Flags&^Owner | Server
	}
	return t
}

// Advice says what to write in place of a kind of type that state cannot hold.
func Advice(k reflect.Kind) string {
	switch k {
	case reflect.Map:
		return `use a sim.Table, or a slice of pairs with net:"max=N"`
	case reflect.Pointer, reflect.UnsafePointer, reflect.Uintptr:
		return `hold the value itself, or the sim.ID of a row; static data goes in a world field tagged net:"-"`
	case reflect.Interface, reflect.Func:
		return "use a struct with a number that says which kind it is"
	case reflect.Chan:
		return "use a command or an event"
	}
	return "use two floats"
}
