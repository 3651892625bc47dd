package csharp

import (
	"slices"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
)

var integers = map[flat.Kind]string{
	flat.Int8: "sbyte", flat.Int16: "short", flat.Int32: "int", flat.Int64: "long", flat.Int: "long",
	flat.Uint8: "byte", flat.Uint16: "ushort", flat.Uint32: "uint", flat.Uint64: "ulong", flat.Uint: "ulong",
}

var otherKinds = map[flat.Kind]string{
	flat.Bool: "bool", flat.Float32: "float", flat.Float64: "double", flat.String: "string",
	flat.Num: "global::Entrain.Num", flat.ID: "global::Entrain.ID", flat.Player: "global::Entrain.Player",
}

// kindName returns the C# type of a scalar or a string.
func kindName(k flat.Kind) string { return integers[k] + otherKinds[k] }

func (s *source) isEnum(t *flat.Type) bool {
	return t != nil && t.Path != "" && integers[t.Kind] != "" && len(s.model.Values(t)) > 0
}

// typeOf returns the C# type of a Go one. C# has no names for arrays and numbers, so those lose theirs.
func (s *source) typeOf(t *flat.Type) string {
	switch {
	case t.Kind == flat.Struct || s.isEnum(t):
		return s.typeName(t.Origin)
	case t.Elem != nil:
		return s.typeOf(t.Elem) + "[]"
	}
	return kindName(t.Kind)
}

// isPlain reports whether a type holds no reference in C#, and so has the layout of package flat there too.
func isPlain(t *flat.Type) bool {
	return t.Kind.Scalar() || t.Kind == flat.Struct && !slices.ContainsFunc(t.Fields, func(f flat.Field) bool { return !isPlain(f.Type) })
}

// writeStruct declares a struct, which is public or internal.
func (s *source) writeStruct(t *flat.Type, access string) {
	name := s.typeOf(t)
	s.declare(s.model.Doc(t.Origin))
	s.open("%s struct %s", access, name)
	for i, field := range s.members(name, t.Fields) {
		f := t.Fields[i]
		s.declare(s.model.Doc(f.Origin))
		s.Line("public %s %s;", s.typeOf(f.Type), field)
	}
	s.close()
}

// writeEnum declares an enum, which is public or internal.
func (s *source) writeEnum(t *flat.Type, access string, values []bind.Constant) {
	name := s.typeOf(t)
	s.declare(s.model.Doc(t.Origin))
	s.open("%s enum %s : %s", access, name, integers[t.Kind])
	for _, c := range values {
		s.declare(c.Doc)
		s.Line("%s = %s,", s.member(name, "the constant "+c.Name, c.Name), integer(c.Value))
	}
	s.close()
}
