package schema

import (
	"reflect"
	"unsafe"
)

// What can be wrong with a sim.Scratch. Package vet reports the same faults in source code.
const (
	MisplacedScratch = "a Scratch must be a field of the world or of a struct in it, outside any table, array or slice: move it there"
	TaggedScratch    = "a Scratch is not state, and takes no tag: remove the tag"
	StaticScratch    = "a field tagged - is shared by all copies of the world, so it cannot hold a Scratch: move that to a field with no such tag"
)

// IsScratch reports whether t is a sim.Scratch.
func IsScratch(t reflect.Type) bool { return fromSim(t, "Scratch[") }

func (b *builder) addScratch(at site) {
	if b.role != WorldRole || b.nested {
		b.fail(at.path, MisplacedScratch)
	}
	b.plan.scratches = append(b.plan.scratches, at.offset)
}

// reachesScratch reports whether a value of type t can hold or point to a Scratch, other than through an interface.
func reachesScratch(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	found := IsScratch(t)
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer, reflect.Map:
		return reachesScratch(t.Elem(), seen)
	case reflect.Struct:
		for i := 0; !found && i < t.NumField(); i++ {
			found = reachesScratch(t.Field(i).Type, seen)
		}
	}
	return found
}

// HasScratch reports whether the world has a Scratch.
func (p *Plan) HasScratch() bool { return len(p.scratches) > 0 }

// ClearScratch makes every Scratch of w new. Each is one pointer.
func (w *World) ClearScratch() {
	for _, offset := range w.Plan.scratches {
		*At[unsafe.Pointer](w.ref.add(offset)) = nil
	}
}
