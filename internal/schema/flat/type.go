// Package flat lays out Go values as a 64-bit, little-endian C compiler lays out structs, so that
// another language can read them in place. The layout follows from the exported fields alone:
//
//	bool                         1 byte, 0 or 1
//	numbers                      their own width; 8 bytes for int, uint and fixed.Num
//	array                        its elements, end to end
//	struct                       its exported fields in order, with those of embedded structs in their place;
//	                             1 byte if there are none
//	string, slice                two uint64: the offset of its elements from the start of the value, and their number
//
// Everything is aligned to its widest number, and sizes are multiples of that. The padding in a struct
// may hold anything. A value is its type's Size in bytes, and then a tail with the elements of its strings
// and slices. Each of those starts at a multiple of 8, and a string has a zero byte after it.
package flat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// A Kind is a kind of type, named as Go writes it.
type Kind string

// The kinds.
const (
	Bool    Kind = "bool"
	Int8    Kind = "int8"
	Int16   Kind = "int16"
	Int32   Kind = "int32"
	Int64   Kind = "int64"
	Int     Kind = "int"
	Uint8   Kind = "uint8"
	Uint16  Kind = "uint16"
	Uint32  Kind = "uint32"
	Uint64  Kind = "uint64"
	Uint    Kind = "uint"
	Float32 Kind = "float32"
	Float64 Kind = "float64"
	Num     Kind = "fixed.Num"
	ID      Kind = "sim.ID"
	Player  Kind = "sim.Player"
	String  Kind = "string"
	Array   Kind = "array"
	Slice   Kind = "slice"
	Struct  Kind = "struct"
)

// Own has Entrain's types that are kinds of their own.
var Own = map[Origin]Kind{
	OriginOf(reflect.TypeFor[fixed.Num](), Origin{}):  Num,
	OriginOf(reflect.TypeFor[sim.ID](), Origin{}):     ID,
	OriginOf(reflect.TypeFor[sim.Player](), Origin{}): Player,
}

var widths = map[Kind]int{
	Bool: 1, Int8: 1, Int16: 2, Int32: 4, Int64: 8, Int: 8, Uint8: 1, Uint16: 2, Uint32: 4, Uint64: 8, Uint: 8,
	Float32: 4, Float64: 8, Num: 8, ID: 8, Player: 4,
}

// Scalar reports whether k is bool or a number.
func (k Kind) Scalar() bool { return widths[k] > 0 }

// listSize is what a string or a slice takes, beside its elements.
const listSize = 16

// A Type is the layout of a Go type. Its exported fields describe it fully.
type Type struct {
	Kind Kind
	// Origin is set for a struct, and for any type that the game has given a name.
	Origin
	Size, Align int
	Tail        bool    // it holds a string or a slice
	Len         int     // of an array
	Elem        *Type   // of an array or a slice
	Fields      []Field // of a struct

	goType   reflect.Type
	verbatim bool // Go lays it out in the same way
}

// An Origin says where a type or a field is declared.
type Origin struct {
	Package string // its import path
	// Path is a type's name, such as "Pair[int]". For a field it is that of its struct, a dot and its own.
	// A struct with no name has the path of the first field that holds it, and "{}".
	Path string
}

// Below returns the origin of a field of the struct at o.
func (o Origin) Below(field string) Origin { return Origin{o.Package, o.Path + "." + field} }

// A Field is a field of a struct.
type Field struct {
	Name string
	Origin
	Type   *Type
	Offset int

	goOffset uintptr
}

// A Builder lays out types. The zero value is ready to use.
type Builder struct {
	// Omitted says which exported fields were left out, and why.
	Omitted []string

	types map[reflect.Type]*Type
	open  []reflect.Type
}

// Of returns the layout of a type that is known to be plain data.
func Of[T any]() *Type {
	t, _ := new(Builder).Type(reflect.TypeFor[T](), Origin{})
	return t
}

// Type returns the layout of the type of a field, or an error if it is not plain data.
func (b *Builder) Type(t reflect.Type, field Origin) (*Type, error) {
	if known := b.types[t]; known != nil {
		return known, nil
	}
	if slices.Contains(b.open, t) {
		return nil, fmt.Errorf("%s contains itself", t)
	}
	b.open = append(b.open, t)
	defer func() { b.open = b.open[:len(b.open)-1] }()
	out := &Type{Kind: kindOf(t), goType: t}
	if out.Kind == Struct || t.PkgPath() != "" && Own[OriginOf(t, field)] == "" {
		out.Origin = OriginOf(t, field)
		field = out.Origin
	}
	if err := b.layOut(out, field); err != nil {
		return nil, err
	}
	if b.types == nil {
		b.types = map[reflect.Type]*Type{}
	}
	b.types[t] = out
	return out, nil
}

// OriginOf returns the origin of the type of a field.
func OriginOf(t reflect.Type, field Origin) Origin {
	if t.Name() == "" {
		return Origin{field.Package, field.Path + "{}"}
	}
	return Origin{t.PkgPath(), t.Name()}
}

func kindOf(t reflect.Type) Kind {
	if t.Kind() == reflect.Array && t.Len() == 0 { // which C does not have
		return Struct
	}
	return cmp.Or(Own[OriginOf(t, Origin{})], Kind(t.Kind().String()))
}

func (b *Builder) layOut(t *Type, at Origin) (err error) {
	switch t.Kind {
	case Struct:
		b.addFields(t)
	case String:
		t.Size, t.Align, t.Tail = listSize, 8, true
	case Slice:
		t.Size, t.Align, t.Tail = listSize, 8, true
		t.Elem, err = b.Type(t.goType.Elem(), at)
	case Array:
		t.Elem, err = b.Type(t.goType.Elem(), at)
		if err == nil {
			t.Len = t.goType.Len()
			t.Size, t.Align, t.Tail, t.verbatim = t.Len*t.Elem.Size, t.Elem.Align, t.Elem.Tail, t.Elem.verbatim
		}
	default:
		if !t.Kind.Scalar() {
			return fmt.Errorf("%s is not plain data", t.goType)
		}
		t.Size, t.Align, t.verbatim = widths[t.Kind], widths[t.Kind], widths[t.Kind] == int(t.goType.Size())
	}
	return err
}

func (b *Builder) addFields(t *Type) {
	t.Align, t.verbatim = 1, true
	var covered uintptr
	for _, f := range Exported(t.goType, t.Origin) {
		inner, err := b.Type(f.Type, f.Origin)
		if err != nil {
			b.Omit(f.Origin, err)
			continue
		}
		offset := alignUp(t.Size, inner.Align)
		t.Fields = append(t.Fields, Field{f.Name, f.Origin, inner, offset, f.Offset})
		t.Size, t.Align, t.Tail = offset+inner.Size, max(t.Align, inner.Align), t.Tail || inner.Tail
		t.verbatim, covered = t.verbatim && inner.verbatim && f.Offset == uintptr(offset), covered+f.Type.Size()
	}
	t.Size = alignUp(max(t.Size, 1), t.Align)
	// A field that is left out may lie where C has padding.
	t.verbatim = t.verbatim && uintptr(t.Size) == t.goType.Size() && covered == fieldBytes(t.goType)
}

// Omit notes that a field is left out.
func (b *Builder) Omit(field Origin, why error) {
	b.Omitted = append(b.Omitted, strings.ReplaceAll(field.Path, "{}", "")+": "+why.Error())
}

func alignUp(n, to int) int { return (n + to - 1) / to * to }

// fieldBytes returns the size of a struct's fields, exported or not, without the padding between them.
func fieldBytes(t reflect.Type) (n uintptr) {
	for i := range t.NumField() {
		if f := t.Field(i); promotes(f) {
			n += fieldBytes(f.Type)
		} else {
			n += f.Type.Size()
		}
	}
	return n
}

// A GoField is an exported field of a Go struct, perhaps a promoted one.
type GoField struct {
	Name string
	Origin
	Type   reflect.Type
	Offset uintptr
	Static bool // it, or a struct that it is promoted from, is tagged "-"
}

// Exported returns a struct's exported fields, other than a Scratch. An embedded struct gives its own in its place.
func Exported(t reflect.Type, at Origin) (fields []GoField) {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		f := t.Field(i)
		tag, _ := schema.FieldTag(f.Tag) // the plan has checked those that count
		if promotes(f) {
			for _, inner := range Exported(f.Type, OriginOf(f.Type, at)) {
				inner.Offset, inner.Static = inner.Offset+f.Offset, inner.Static || tag.Has(schema.Static)
				fields = append(fields, inner)
			}
		} else if f.IsExported() && !schema.IsScratch(f.Type) {
			fields = append(fields, GoField{f.Name, at.Below(f.Name), f.Type, f.Offset, tag.Has(schema.Static)})
		}
	}
	return fields
}

func promotes(f reflect.StructField) bool {
	return f.Anonymous && f.Type.Kind() == reflect.Struct && !schema.IsTable(f.Type)
}
