package c

import (
	"fmt"
	"go/constant"
	"math"
	"strconv"
	"strings"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
)

// writeConstants declares those of the game itself, and those that do not stand with their type.
func (g *generator) writeConstants() {
	g.comment("The game's name and version, and the number of ticks in a second.")
	g.out.Line("#define %s %s", g.ownMacro("GAME_NAME"), quote(g.Game.Name))
	g.out.Line("#define %s %s", g.ownMacro("GAME_VERSION"), quote(g.Version))
	g.out.Line("#define %s %d\n", g.ownMacro("GAME_TICK_RATE"), g.TickRate)
	g.comment("What the library knows these bindings by. Only a program that calls entrain_call by itself needs it.")
	g.out.Line("#define %s UINT64_C(%#x)\n", g.ownMacro("GAME_BUILD"), g.Build)
	for _, c := range g.Constants {
		if c.Type == nil {
			g.writeConstant(c)
			g.out.Line("")
		}
	}
}

// writeConstant declares a macro, since C has no other constant that can be of any type and size an array.
func (g *generator) writeConstant(c bind.Constant) {
	value := literal(c)
	switch {
	case c.Kind == flat.String:
	case c.Type != nil:
		value = fmt.Sprintf("((%s)%s)", g.named(c.Type.Origin), value)
	case c.Kind != flat.Int && c.Kind != flat.Bool && c.Kind != flat.Float64:
		value = fmt.Sprintf("((%s)%s)", builtin[c.Kind], value)
	case value[0] == '-':
		value = "(" + value + ")"
	}
	g.comment(c.Doc)
	g.out.Line("#define %s %s", g.macro("the constant "+c.Name, bind.Snake(c.Name)), value)
}

func literal(c bind.Constant) string {
	switch c.Kind {
	case flat.Bool:
		return c.Value.String()
	case flat.String:
		return quote(constant.StringVal(c.Value))
	case flat.Float32, flat.Float64:
		v, _ := constant.Float64Val(c.Value)
		text := strconv.FormatFloat(v, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	}
	whole := constant.ToInt(c.Value)
	switch v, signed := constant.Int64Val(whole); {
	case !signed:
		return "UINT64_C(" + whole.ExactString() + ")"
	case v == math.MinInt64: // whose digits alone are too large
		return "INT64_MIN"
	case v < -math.MaxInt32 || v > math.MaxInt32:
		return fmt.Sprintf("INT64_C(%d)", v)
	}
	return whole.ExactString()
}

// quote returns a string literal in ASCII, with no trigraph.
func quote(s string) string {
	out := []byte{'"'}
	for i, b := range []byte(s) {
		switch {
		case b == '"' || b == '\\' || b == '?' && i > 0 && s[i-1] == '?':
			out = append(out, '\\', b)
		case b == '\n':
			out = append(out, `\n`...)
		case b < ' ' || b > '~':
			out = fmt.Appendf(out, `\%03o`, b)
		default:
			out = append(out, b)
		}
	}
	return string(out) + `"`
}
