package typescript

import (
	"fmt"
	"go/constant"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
)

// A scalar says how a kind appears in TypeScript.
type scalar struct {
	typ   string
	list  string // the typed array of several, if there is one
	codec string // in the runtime
	read  string // an expression over the DataView v, for the address %[1]s
}

var scalars = map[flat.Kind]scalar{
	flat.Bool:    {"boolean", "", "bool", "v.getUint8(%s) !== 0"},
	flat.Int8:    {"number", "Int8Array", "int8", "v.getInt8(%s)"},
	flat.Int16:   {"number", "Int16Array", "int16", "v.getInt16(%s, true)"},
	flat.Int32:   {"number", "Int32Array", "int32", "v.getInt32(%s, true)"},
	flat.Int64:   {"bigint", "BigInt64Array", "int64", "v.getBigInt64(%s, true)"},
	flat.Int:     {"number", "Float64Array", "int", "v.getInt32(%s + 4, true) * 2 ** 32 + v.getUint32(%[1]s, true)"},
	flat.Uint8:   {"number", "Uint8Array", "uint8", "v.getUint8(%s)"},
	flat.Uint16:  {"number", "Uint16Array", "uint16", "v.getUint16(%s, true)"},
	flat.Uint32:  {"number", "Uint32Array", "uint32", "v.getUint32(%s, true)"},
	flat.Uint64:  {"bigint", "BigUint64Array", "uint64", "v.getBigUint64(%s, true)"},
	flat.Uint:    {"number", "Float64Array", "uint", "v.getUint32(%s + 4, true) * 2 ** 32 + v.getUint32(%[1]s, true)"},
	flat.Float32: {"number", "Float32Array", "float32", "v.getFloat32(%s, true)"},
	flat.Float64: {"number", "Float64Array", "float64", "v.getFloat64(%s, true)"},
	flat.Num:     {"number", "Float64Array", "num", "v.getInt32(%s + 4, true) + v.getUint32(%[1]s, true) / 2 ** 32"},
	flat.ID:      {"bigint", "BigUint64Array", "uint64", "v.getBigUint64(%s, true)"},
	flat.Player:  {"number", "Uint32Array", "uint32", "v.getUint32(%s, true)"},
}

// globals are the types that the declarations use, and the class that the package exports. A game's must not hide them.
var globals = func() (names []string) {
	for s := range maps.Values(scalars) {
		names = append(names, s.list)
	}
	return append(slices.DeleteFunc(names, func(name string) bool { return name == "" }), "Promise", "EntrainError")
}()

// inherited are the properties that every object has.
var inherited = []string{
	"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf",
}

type generator struct {
	*bind.Model
	names bind.Namer
}

func newGenerator(m *bind.Model) *generator {
	return &generator{m, bind.Namer{Language: "TypeScript"}}
}

func (g *generator) typeName(o flat.Origin) string {
	return g.names.Claim("types", bind.GoName(o), g.Name(o), globals...)
}

func (g *generator) fieldName(of flat.Origin, name string, field flat.Origin) string {
	return g.names.Claim(of.Package+" "+of.Path, bind.GoName(field), bind.Camel(name), inherited...)
}

func (g *generator) constantName(c bind.Constant) string {
	declaration := g.Package + "." + c.Name
	if c.Type != nil {
		declaration = bind.GoName(flat.Origin{Package: c.Type.Package, Path: c.Name})
	}
	return g.names.Claim("values", declaration, bind.UpperSnake(c.Name))
}

// typeOf returns the expression for a type: its name, if it has one.
func (g *generator) typeOf(t *flat.Type) string {
	if t.Path != "" {
		return g.typeName(t.Origin)
	}
	return g.underlying(t)
}

func (g *generator) underlying(t *flat.Type) string {
	switch {
	case t.Kind == flat.String:
		return "string"
	case t.Elem == nil:
		return scalars[t.Kind].typ
	case scalars[t.Elem.Kind].list != "":
		return scalars[t.Elem.Kind].list
	}
	element := g.typeOf(t.Elem)
	if strings.HasPrefix(element, "readonly ") {
		element = "(" + element + ")"
	}
	return "readonly " + element + "[]"
}

// literal returns a constant's value.
func literal(c bind.Constant) string {
	switch {
	case c.Kind == flat.String:
		return quote(constant.StringVal(c.Value))
	case c.Kind == flat.Bool:
		return c.Value.String()
	case scalars[c.Kind].typ == "bigint":
		return constant.ToInt(c.Value).ExactString() + "n"
	}
	v, _ := constant.Float64Val(c.Value)
	switch c.Kind {
	case flat.Num:
		v /= 1 << 32
	case flat.Float32:
		v = float64(float32(v))
	}
	if v == float64(int32(v)) {
		return fmt.Sprint(int32(v))
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
