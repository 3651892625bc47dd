package csharp

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
)

// A source is a C# file under construction. It names all that is not its own in full, so a game's types can hide nothing.
type source struct {
	bind.Code
	model *bind.Model
	namer bind.Namer
	// typeName returns the name of a struct, an enum or a group.
	typeName func(flat.Origin) string

	codecs     []codec
	codecClass string
	opened     bool // the last line began a block
}

// internal qualifies the names of the runtime's namespace Entrain.Internal.
const internal = "global::Entrain.Internal."

// text returns the file, indented with spaces as C# usually is.
func (s *source) text() []byte { return bytes.ReplaceAll(s.Bytes(), []byte("\t"), []byte("    ")) }

// open begins a block under a line.
func (s *source) open(format string, args ...any) {
	s.Line(format, args...)
	s.Line("{")
	s.opened = true
}

func (s *source) close() {
	s.Line("}")
	s.opened = false
}

// declare begins a declaration, after an empty line and with its comment.
func (s *source) declare(comment string) {
	if !s.opened {
		s.Line("")
	}
	s.opened = false
	switch comment := escapeXML(comment); {
	case strings.Contains(comment, "\n"):
		s.Comment("/// ", "<summary>\n"+comment+"\n</summary>")
	case comment != "":
		s.Comment("/// ", "<summary>"+comment+"</summary>")
	}
}

var entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// escapeXML also blanks what XML forbids, and what C# takes for the end of a line.
func escapeXML(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, entities.Replace(text))
}

// objectMembers are the only reserved names that a game can have: C#'s keywords are in lower case.
var objectMembers = []string{"Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"}

// checkSpelling fails for a name with a letter that Go allows and C# does not.
func (s *source) checkSpelling(declaration, name string) {
	if i := strings.IndexFunc(name, func(r rune) bool { return utf16.RuneLen(r) > 1 }); i >= 0 && s.namer.Err == nil {
		s.namer.Err = fmt.Errorf("%s has the letter %.1s, and C# allows none beyond U+FFFF in a name: rename it", declaration, name[i:])
	}
}

// member returns the name in a C# type of a Go declaration.
func (s *source) member(owner, declaration, name string) string {
	s.checkSpelling(declaration, name)
	return s.namer.Claim(owner, declaration, name, append(slices.Clip(objectMembers), owner)...)
}

// members returns the names in a C# type of some Go fields.
func (s *source) members(owner string, fields []flat.Field) (names []string) {
	for _, f := range fields {
		names = append(names, s.member(owner, bind.GoName(f.Origin), f.Name))
	}
	return names
}
