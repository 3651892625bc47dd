package csharp

import (
	"fmt"
	"go/constant"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/entrain/entrain/internal/schema/flat"
)

// writeConstants declares the class of the constants that belong to no enum.
func (g *game) writeConstants() {
	class := g.ownName("Rules")
	g.declare("The exported constants of the rules, but for those of enums.")
	g.open("public static class %s", class)
	for _, c := range g.model.Constants {
		if g.isEnum(c.Type) {
			continue
		}
		name := g.member(class, "the constant "+c.Name, c.Name)
		g.declare(c.Doc)
		switch t := kindName(c.Kind); {
		case c.Kind == flat.Num:
			g.Line("public static readonly %s %s = %[1]s.FromRaw(%[3]s);", t, name, integer(c.Value))
		case c.Kind == flat.Int && c.Type == nil && fitsInt32(c.Value): // as an untyped one is used in Go
			g.Line("public const int %s = %s;", name, integer(c.Value))
		default:
			g.Line("public const %s %s = %s;", t, name, literal(c.Kind, c.Value))
		}
	}
	g.close()
}

func fitsInt32(v constant.Value) bool {
	n, _ := constant.Int64Val(constant.ToInt(v))
	return n == int64(int32(n))
}

func integer(v constant.Value) string { return constant.ToInt(v).ExactString() }

func literal(k flat.Kind, v constant.Value) string {
	switch k {
	case flat.Bool:
		return v.String()
	case flat.String:
		return quote(constant.StringVal(v))
	case flat.Float32:
		f, _ := constant.Float32Val(v)
		return strconv.FormatFloat(float64(f), 'g', -1, 32) + "f"
	case flat.Float64:
		f, _ := constant.Float64Val(v)
		return strconv.FormatFloat(f, 'g', -1, 64) + "d"
	case flat.ID, flat.Player:
		return "(" + kindName(k) + ")" + integer(v)
	}
	return integer(v)
}

// quote returns a string literal in ASCII.
func quote(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '"' || unit == '\\':
			b.WriteString(`\` + string(rune(unit)))
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&b, `\u%04x`, unit)
		default:
			b.WriteByte(byte(unit))
		}
	}
	return `"` + b.String() + `"`
}
