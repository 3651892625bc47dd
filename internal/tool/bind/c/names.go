package c

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
)

// reserved are the words that a name could become and may not be.
var reserved = strings.Fields(
	// The keywords of C, C++ and their common compilers.
	`alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class co_await
	co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert decltype default
	delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable
	namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires
	restrict return short signed sizeof static static_assert static_cast struct switch template this thread_local throw true
	try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq ` +
		// The macros of compilers, of the standard headers and of SDL. Those with parameters, such as max, do no harm.
		`complex errno i386 imaginary linux main math_errhandling noreturn sa_handler sa_sigaction st_atime st_ctime st_mtime
		stderr stdin stdout unix ` +
		// Those of windows.h.
		`abnormal_termination cdecl environ exception_code exception_info far h_addr h_errno hyper interface near pascal
		s_addr s_host s_imp s_impno s_lh s_net small ` +
		// What the standard headers declare that a package's name and one more word could spell.
		`clock_t div_t size_t time_t CHAR_MAX CHAR_MIN EXIT_FAILURE EXIT_SUCCESS INT_MAX INT_MIN LONG_MAX LONG_MIN RAND_MAX
		SEEK_END SEEK_SET SIZE_MAX`)

// dialogControl matches the numbered macros that windows.h gets from dlgs.h.
var dialogControl = regexp.MustCompile(`^(chx|cmb|ctl|edt|frm|grp|ico|lst|psh|rad|rct|scr|stc)[1-9]\d?$`)

// systemHeaders would be hidden by a header of the same name on the include path.
var systemHeaders = strings.Fields(`alloca assert complex ctype endian errno features fenv float inttypes io limits link locale
	math memory poll process pthread sched search setjmp signal stdarg stdbool stddef stdint stdio stdlib string strings threads
	time unistd wchar windows`)

// ownNames are those that every game's header declares, after its prefix. A name of the game's gives way to them.
var ownNames = strings.Fields(`client close command commands event events get_pending get_seat get_stats last_error open
	open_local set_input update update_at view_at rt_game rt_layouts rt_messages_have_the_layout_of_the_runtime
	GAME_BUILD GAME_NAME GAME_TICK_RATE GAME_VERSION RT_H`)

// universal spells the letters outside ASCII by their numbers, in one format if they fit in 16 bits and else in another.
func universal(name, short, long string) string {
	var out strings.Builder
	for _, r := range name {
		switch {
		case r <= unicode.MaxASCII:
			out.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&out, short, r)
		default:
			fmt.Fprintf(&out, long, r)
		}
	}
	return out.String()
}

// identifier spells a name so that a compiler takes it in any source encoding. A program may use the letters themselves.
func identifier(name string) string { return universal(name, `\u%04x`, `\U%08x`) }

func (g *generator) claim(scope, declaration, wanted string) string {
	if dialogControl.MatchString(wanted) {
		wanted += "_"
	}
	return identifier(g.names.Claim(scope, declaration, wanted, reserved...))
}

// global returns the name of a type or a function, from what is wanted after the prefix.
func (g *generator) global(declaration, wanted string) string {
	return g.claim("", declaration, g.prefix+g.avoidOwn(wanted))
}

// macro is global for a constant.
func (g *generator) macro(declaration, wanted string) string {
	return g.claim("", declaration, strings.ToUpper(g.prefix)+g.avoidOwn(strings.ToUpper(wanted)))
}

// ownMacro returns the whole name of a macro among ownNames.
func (g *generator) ownMacro(name string) string { return identifier(strings.ToUpper(g.prefix) + name) }

func (g *generator) avoidOwn(wanted string) string {
	if slices.Contains(g.own, wanted) {
		return wanted + "_"
	}
	return wanted
}

// named returns the name of a type or a group that has an origin.
func (g *generator) named(o flat.Origin) string {
	return g.global(bind.GoName(o), bind.Snake(g.Name(o)))
}

// label returns the words that stand for a type in the names of what holds it.
func (g *generator) label(t *flat.Type) string {
	switch {
	case t.Path != "":
		return bind.Snake(g.Name(t.Origin))
	case t.Kind == flat.Array:
		return fmt.Sprintf("%s_array%d", g.label(t.Elem), t.Len)
	case t.Kind == flat.Slice:
		return g.label(t.Elem) + "_slice"
	}
	return strings.ToLower(strings.ReplaceAll(string(t.Kind), ".", "_"))
}

// goName returns a type as Go writes it.
func goName(t *flat.Type) string {
	switch {
	case t.Path != "":
		return bind.GoName(t.Origin)
	case t.Kind == flat.Array:
		return fmt.Sprintf("[%d]%s", t.Len, goName(t.Elem))
	case t.Kind == flat.Slice:
		return "[]" + goName(t.Elem)
	}
	return string(t.Kind)
}

// A member is one of a struct.
type member struct {
	name   string // in Go, until nameMembers has run
	origin flat.Origin
	spelling
}

// nameMembers gives the members of a struct their names in C. In C++, none may be called as the type of one is.
func (g *generator) nameMembers(scope string, members []member) []member {
	var types []string
	for _, m := range members {
		types = append(types, m.base)
	}
	for i, m := range members {
		wanted := bind.Snake(m.name)
		if slices.Contains(types, identifier(wanted)) {
			wanted += "_"
		}
		members[i].name = g.claim(scope, bind.GoName(m.origin), wanted)
	}
	return members
}
