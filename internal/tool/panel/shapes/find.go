// Package shapes is the part of the panel that draws a game's physics: shapes, joints and
// contacts. It is apart from package panel so that only a development build links physics.
package shapes

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/entrain/entrain/physics"
)

// A spaceField is a physics.Space in a type of world.
type spaceField struct {
	path   string
	offset uintptr
}

// findSpaces returns the spaces in a struct, at any depth. They hold tables, so only structs can hold them.
func findSpaces(t reflect.Type) (found []spaceField) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	if t.ConvertibleTo(reflect.TypeFor[physics.Space]()) {
		return []spaceField{{}}
	}
	for f := range t.Fields() {
		for _, inner := range findSpaces(f.Type) {
			found = append(found, spaceField{strings.TrimSuffix(f.Name+"."+inner.path, "."), f.Offset + inner.offset})
		}
	}
	return found
}

// in returns the space in a world, which is given by a pointer.
func (f spaceField) in(world any) *physics.Space {
	return (*physics.Space)(unsafe.Add(reflect.ValueOf(world).UnsafePointer(), f.offset))
}
