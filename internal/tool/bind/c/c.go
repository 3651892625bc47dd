// Package c generates a game's bindings for C and C++. They are two headers: entrain.h, which is the files of
// the folder runtime end to end and is the same for every game, and one that has the game's types and functions.
package c

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/tool/bind"
)

// Generate returns the headers of a game. It fails if two of the game's names would be the same in C.
func Generate(m *bind.Model) (bind.Files, error) {
	g := newGenerator(m)
	if strings.HasPrefix(g.prefix, "entrain_") {
		return nil, fmt.Errorf("the package %s would share its prefix in C with Entrain's own names: rename it", m.Package)
	}
	runtime, version := runtimeHeader()
	g.writeGame(version)
	if g.names.Err != nil {
		return nil, g.names.Err
	}
	return bind.Files{"entrain.h": runtime, g.headerName(): g.out.Bytes()}, nil
}

// Definition returns the .def file from which Microsoft's tools make the import library of a game's DLL.
func Definition(m *bind.Model) (name string, text []byte) {
	return m.Library() + ".def", fmt.Appendf(nil,
		"; %s\n; For MSVC, make an import library with: lib /def:%[2]s.def /machine:x64\nLIBRARY %[2]s.dll\nEXPORTS\n\tentrain_call\n",
		bind.Generated, m.Library())
}

// A generator writes one header.
type generator struct {
	*bind.Model
	prefix   string   // of every name, with its underscore
	own      []string // what the header itself declares, after the prefix
	names    bind.Namer
	out      bind.Code
	declared map[string]bool // by name in C
	layouts  layouts
}

func newGenerator(m *bind.Model) *generator {
	return &generator{Model: m, prefix: bind.Snake(m.Package) + "_", own: ownNames, names: bind.Namer{Language: "C"}, declared: map[string]bool{}}
}

func (g *generator) headerName() string {
	name := strings.TrimSuffix(g.prefix, "_")
	if slices.Contains(systemHeaders, name) {
		name += "_"
	}
	return universal(name, "u%04x", "u%08x") + ".h"
}

func (g *generator) writeGame(runtimeVersion uint32) {
	guard := g.ownMacro("RT_H")
	g.out.Line("/* %s */\n", bind.Generated)
	g.comment(fmt.Sprintf("The types and the client of the game %s. Link with the library %s.", g.Game.Name, g.Library()))
	g.out.Line("#ifndef %s\n#define %[1]s\n\n#include \"entrain.h\"\n", guard)
	g.out.Line("#if ENTRAIN_RT_VERSION != %#x", runtimeVersion)
	g.out.Line("#error \"entrain.h is from another build than this header: run entrain bind again\"\n#endif\n")
	g.writeTypes()
	for _, group := range g.Groups {
		g.writeGroup(group)
	}
	g.writeConstants()
	g.writeClient()
	g.out.Line("#endif")
}

// comment writes a text as a comment. It spells out the characters that a compiler warns of even there.
func (g *generator) comment(text string) {
	g.out.Block(unprintable.ReplaceAllStringFunc(text, func(c string) string { return fmt.Sprintf("<%U>", []rune(c)[0]) }))
}

// unprintable matches control characters other than newline and tab, and those that change the direction of text.
var unprintable = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
