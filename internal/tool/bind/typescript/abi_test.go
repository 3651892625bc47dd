package typescript

import (
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/tool/bind"
)

func TestTheRuntimeHasTodaysABI(t *testing.T) {
	g := newGenerator(bindtest.ABI(t))
	bindtest.Fresh(t, "runtime/"+recordsFile, g.abiDeclarations())
	bindtest.Fresh(t, "runtime/abi.gen.ts", g.abiModule())
}

// publicRecords are those that a game gets. The runtime keeps the others to itself.
var publicRecords = []string{"QueueStatus", "Stats"}

// handledCodes never get past the runtime.
var handledCodes = []string{"CodeBuffer", "CodeHandle"}

// valueName returns "hangUp" for SectionHangUp.
func (g *generator) valueName(c bind.Constant) string {
	return bind.Camel(strings.TrimPrefix(c.Name, g.Name(c.Type.Origin)))
}

// abiTypes leaves out those that the runtime has no use for, or reads by hand.
func (g *generator) abiTypes() []*flat.Type {
	return slices.DeleteFunc(slices.Clone(g.Types), func(t *flat.Type) bool {
		return slices.Contains([]string{"Header", "Server", "Table"}, t.Path)
	})
}

// abiDeclarations has the public records, and for each enumeration of one byte the union of its names.
func (g *generator) abiDeclarations() []byte {
	var c bind.Code
	c.WriteString(header)
	for _, t := range g.abiTypes() {
		switch {
		case slices.Contains(publicRecords, t.Path):
			g.declareType(&c, t)
		case t.Size == 1:
			c.Line("")
			doc := g.Doc(t.Origin)
			var names []string
			for _, v := range g.Values(t) {
				if slices.Contains(handledCodes, v.Name) {
					continue
				}
				_, meaning, _ := strings.Cut(v.Doc, v.Name)
				names = append(names, quote(g.valueName(v)))
				doc += "\n- " + quote(g.valueName(v)) + meaning
			}
			c.Block(doc)
			c.Line("export type %s = %s;", g.Name(t.Origin), strings.Join(names, " | "))
		}
	}
	return c.Bytes()
}

// abiModule has the other records, each enumeration's values under its Go name, and each codec under that name in lower case.
func (g *generator) abiModule() []byte {
	var c bind.Code
	c.Line(header)
	c.Line(importCodecs)
	c.Line(`import type * as records from "./%s";`, strings.Replace(recordsFile, ".d.ts", ".js", 1))
	named := func(t *flat.Type) string {
		if t.Path == "" {
			return ""
		}
		return bind.Camel(g.Name(t.Origin))
	}
	for _, t := range g.abiTypes() {
		name := g.Name(t.Origin)
		switch {
		case t.Size == 1 || slices.Contains(publicRecords, t.Path):
			c.Line("\nexport type %s = records.%[1]s;", name)
		case t.Kind == flat.Struct:
			g.declareType(&c, t)
		}
		c.Line("")
		c.Block(g.Doc(t.Origin))
		if t.Kind == flat.Struct {
			c.Line("export const %s = composites.struct<%s>(%d, {", named(t), name, t.Size)
			for _, f := range t.Fields {
				c.Line("%s: [%d, %s],", bind.Camel(f.Name), f.Offset, codecOf(f.Type, named))
			}
			c.Line("});")
			continue
		}
		c.Line("export const %s = {", name)
		for _, v := range g.Values(t) {
			c.Line("%s: %s,", g.valueName(v), literal(v))
		}
		c.Line("} as const;")
		if t.Size == 1 {
			c.Block("Its codec.")
			c.Line("export const %s = scalars.enumeration<%s>(%[2]s);", named(t), name)
		}
	}
	return c.Bytes()
}
