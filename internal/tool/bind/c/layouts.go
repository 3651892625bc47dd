package c

import (
	"fmt"
	"strings"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind"
)

// layouts is an array of entrain_rt_layout, whose entries point at one another. The zero value is empty.
type layouts struct {
	entries []string
	places  map[string]int // of each run of entries, by its text
}

// add returns the place of some consecutive entries, which it appends unless it has them.
func (l *layouts) add(entries ...string) int {
	key := strings.Join(entries, "")
	if _, known := l.places[key]; !known {
		if l.places == nil {
			l.places = map[string]int{}
		}
		l.places[key], l.entries = len(l.entries), append(l.entries, entries...)
	}
	return l.places[key]
}

// pointTo returns the address of some consecutive entries.
func (g *generator) pointTo(entries ...string) string {
	return fmt.Sprintf("%srt_layouts + %d", identifier(g.prefix), g.layouts.add(entries...))
}

// layout returns the address of a type's entry.
func (g *generator) layout(t *flat.Type) string { return g.pointTo(g.entry(t, goName(t), 0)) }

func (g *generator) entry(t *flat.Type, name string, offset int) string {
	form, count, inner := strings.ToUpper(string(t.Kind)), t.Len, "NULL"
	switch {
	case !t.Tail:
		form, count = "PLAIN", 0
	case t.Elem != nil:
		inner = g.layout(t.Elem)
	case t.Kind == flat.Struct:
		var fields []string
		for _, f := range t.Fields {
			if f.Type.Tail {
				fields = append(fields, g.entry(f.Type, bind.GoName(f.Origin), f.Offset))
			}
		}
		count, inner = len(fields), g.pointTo(fields...)
	}
	return fmt.Sprintf("{%s, ENTRAIN_RT_%s, %d, %d, %d, %s}", quote(name), form, offset, t.Size, count, inner)
}

// writeLayouts declares all the entries that have been pointed to.
func (g *generator) writeLayouts() {
	g.out.Line("static const entrain_rt_layout %srt_layouts[%d] = {", identifier(g.prefix), len(g.layouts.entries))
	for _, entry := range g.layouts.entries {
		g.out.Line("%s,", entry)
	}
	g.out.Line("};\n")
}
