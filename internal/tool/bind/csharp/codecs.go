package csharp

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/schema/flat"
)

// A codec is a static field of the file's class of codecs.
type codec struct {
	name, value string
	t           *flat.Type
	fields      []string // the codecs of a struct's fields
}

// codecOf returns an expression for the runtime's Codec of a type. writeCodecs must come after every call.
func (s *source) codecOf(t *flat.Type) string {
	c := codec{t: t}
	switch {
	case isPlain(t):
		return internal + "Plain<" + s.typeOf(t) + ">.Codec"
	case t.Kind == flat.String:
		return internal + "TextCodec.Codec"
	case t.Kind == flat.Array:
		c.value = fmt.Sprintf("new %sArrayCodec<%s>(%s, %d)", internal, s.typeOf(t.Elem), s.codecOf(t.Elem), t.Len)
	case t.Kind == flat.Slice:
		c.value = fmt.Sprintf("new %sSliceCodec<%s>(%s)", internal, s.typeOf(t.Elem), s.codecOf(t.Elem))
	default:
		c.value = "new codecOf" + s.typeOf(t) + "()"
	}
	if i := slices.IndexFunc(s.codecs, func(other codec) bool { return other.value == c.value }); i >= 0 {
		return s.codecClass + "." + s.codecs[i].name
	}
	for _, f := range t.Fields {
		c.fields = append(c.fields, s.codecOf(f.Type))
	}
	c.name = fmt.Sprint("list", len(s.codecs))
	if t.Kind == flat.Struct {
		c.name = "of" + s.typeOf(t)
	}
	s.codecs = append(s.codecs, c)
	return s.codecClass + "." + c.name
}

// writeCodecs declares the codecs, each after those that it uses. Their names start in lower case, as none of a game's does.
func (s *source) writeCodecs() {
	s.declare("")
	s.open("internal static class %s", s.codecClass)
	s.declare("")
	for _, c := range s.codecs {
		s.Line("internal static readonly %sCodec<%s> %s = %s;", internal, s.typeOf(c.t), c.name, c.value)
	}
	for _, c := range s.codecs {
		if c.t.Kind == flat.Struct {
			s.writeStructCodec(c)
		}
	}
	s.close()
}

func (s *source) writeStructCodec(c codec) {
	name := s.typeOf(c.t)
	fields := s.members(name, c.t.Fields)
	s.declare("")
	s.open("private sealed class codecOf%s : %sCodec<%[1]s>", name, internal)
	s.declare("")
	s.Line("public codecOf%s() : base(%d, %t) { }", name, c.t.Size, c.t.Tail)
	s.declare("")
	s.open("public override void Read(global::System.ReadOnlySpan<byte> data, int at, ref %s value)", name)
	for i, f := range c.t.Fields {
		s.Line("%s.Read(data, at + %d, ref value.%s);", c.fields[i], f.Offset, fields[i])
	}
	s.close()
	s.declare("")
	s.open("public override void Write(%sRequest request, int at, in %s value, string name)", internal, name)
	for i, f := range c.t.Fields {
		s.Line("%s.Write(request, at + %d, value.%s, %s);", c.fields[i], f.Offset, fields[i], quote(name+"."+fields[i]))
	}
	s.close()
	s.close()
}
