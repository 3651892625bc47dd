package c

import (
	"fmt"
	"strings"

	"github.com/entrain/entrain/internal/schema/flat"
)

var builtin = map[flat.Kind]string{
	flat.Bool: "bool", flat.Float32: "float", flat.Float64: "double", flat.String: "entrain_string",
	flat.Int8: "int8_t", flat.Int16: "int16_t", flat.Int32: "int32_t", flat.Int64: "int64_t", flat.Int: "int64_t",
	flat.Uint8: "uint8_t", flat.Uint16: "uint16_t", flat.Uint32: "uint32_t", flat.Uint64: "uint64_t", flat.Uint: "uint64_t",
	flat.Num: "entrain_num", flat.ID: "entrain_id", flat.Player: "entrain_player",
}

// builtinSlices are those of the runtime, by the type of their elements.
var builtinSlices = map[string]string{"uint8_t": "entrain_bytes", "entrain_id": "entrain_ids", "entrain_player": "entrain_players"}

// A spelling is what stands before and after a name that is declared with a type.
type spelling struct{ base, bounds string }

func (s spelling) declare(name string) string { return s.base + " " + name + s.bounds }

// first reports whether a name is yet to be declared, which the caller must then do.
func (g *generator) first(name string) bool {
	seen := g.declared[name]
	g.declared[name] = true
	return !seen
}

// spell returns the spelling of a type, and declares it if it needs that. So it may not be called within a declaration.
func (g *generator) spell(t *flat.Type) spelling {
	switch {
	case t.Path != "":
		return spelling{base: g.named(t.Origin)}
	case t.Kind != flat.Slice:
		return g.underlying(t)
	}
	element := g.typeName(t.Elem)
	if name := builtinSlices[element]; name != "" {
		return spelling{base: name}
	}
	name := g.global(goName(t), g.label(t))
	if g.first(name) {
		g.writeSlice(name, "A "+goName(t)+".", element)
	}
	return spelling{base: name}
}

// underlying is spell for what a scalar, a string or an array is made of, whether it has a name or not.
func (g *generator) underlying(t *flat.Type) spelling {
	if t.Kind != flat.Array {
		return spelling{base: builtin[t.Kind]}
	}
	element := g.spell(t.Elem)
	return spelling{element.base, fmt.Sprintf("[%d]%s", t.Len, element.bounds)}
}

// typeName is spell in one word, for a type that is pointed to.
func (g *generator) typeName(t *flat.Type) string {
	s := g.spell(t)
	if s.bounds == "" {
		return s.base
	}
	name := g.global(goName(t), g.label(t))
	if g.first(name) {
		g.comment("A " + goName(t) + ".")
		g.out.Line("typedef %s;\n", s.declare(name))
	}
	return name
}

func (g *generator) writeSlice(name, doc, element string) {
	g.comment(doc)
	g.out.Line("typedef struct %s {", name)
	g.out.Line("const %s *data;", element)
	g.out.Line("size_t count;")
	g.out.Line("} %s;\n", name)
}

// writeTypes declares the types that have a name, each with its constants.
func (g *generator) writeTypes() {
	for _, t := range g.Types {
		switch name := g.named(t.Origin); t.Kind {
		case flat.Struct:
			g.writeStruct(t)
		case flat.Slice:
			g.writeSlice(name, g.Doc(t.Origin), g.typeName(t.Elem))
		default:
			s := g.underlying(t)
			g.comment(g.Doc(t.Origin))
			g.out.Line("typedef %s;", s.declare(name))
			for _, c := range g.Values(t) {
				g.writeConstant(c)
			}
			g.out.Line("")
		}
	}
}

func (g *generator) writeStruct(t *flat.Type) {
	var members []member
	for _, f := range t.Fields {
		members = append(members, member{f.Name, f.Origin, g.spell(f.Type)})
	}
	name := g.writeMembers(t.Origin, members)
	conditions := []string{fmt.Sprintf("sizeof(%s) == %d", name, t.Size)}
	for i := 1; i < len(members); i++ {
		conditions = append(conditions, fmt.Sprintf("offsetof(%s, %s) == %d", name, members[i].name, t.Fields[i].Offset))
	}
	check := g.global("the check of "+goName(t), "rt_"+g.label(t)+"_has_the_layout_of_the_library")
	g.out.Line("ENTRAIN_RT_ASSERT(%s,\n\t%s);\n", check, strings.Join(conditions, " &&\n\t"))
}

// writeMembers declares a struct, and returns its name. It leaves the members with their names in C.
func (g *generator) writeMembers(o flat.Origin, members []member) string {
	name := g.named(o)
	g.comment(g.Doc(o))
	g.out.Line("typedef struct %s {", name)
	for _, m := range g.nameMembers(name, members) {
		g.comment(g.Doc(m.origin))
		g.out.Line("%s;", m.declare(m.name))
	}
	if len(members) == 0 {
		g.out.Line("uint8_t unused; /* C has no empty struct */")
	}
	g.out.Line("} %s;", name)
	return name
}

// isEmpty reports whether a type has nothing to say.
func isEmpty(t *flat.Type) bool { return t.Kind == flat.Struct && len(t.Fields) == 0 }
