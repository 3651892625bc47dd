package load

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/entrain/entrain/cmd/entrain/internal/output"
	"github.com/entrain/entrain/internal/schema"
)

// worthAdvice is the share of all bytes from which a field is worth tagging.
const worthAdvice = 0.02

// A field is one field of a table, in the rows that a bot owns or predicts, or in
// the others.
type field struct {
	table, path string
	own         bool
}

var index = regexp.MustCompile(`\[\d+\]`)

// folded makes one field of an array's elements.
func folded(path string) string { return index.ReplaceAllString(path, "[]") }

func (t *tally) spend(f field, bits uint64) {
	if t.bits == nil {
		t.bits = map[field]uint64{}
	}
	t.bits[f] += bits
}

// A cost is the bytes a second that something takes of what one bot receives.
type cost struct {
	Name  string  `json:"name"`
	Bytes float64 `json:"bytes_per_second"`
	Own   float64 `json:"own_bytes_per_second"` // the part in rows that it owns or predicts
}

func (c *cost) add(bytes float64, own bool) {
	c.Bytes += bytes
	if own {
		c.Own += bytes
	}
}

func (c cost) compare(d cost) int {
	return cmp.Or(cmp.Compare(d.Bytes, c.Bytes), cmp.Compare(c.Name, d.Name))
}

type tableCost struct {
	cost
	Fields []fieldCost `json:"fields"`
}

type fieldCost struct {
	cost
	Exact bool `json:"exact"` // it holds fractions and has no step
}

// costs returns the tables and their fields, largest first.
func costs(plan *schema.Plan, bits map[field]uint64, over time.Duration) []tableCost {
	tables := []tableCost{}
	for f, n := range bits {
		name := cmp.Or(f.table, "(world)")
		i := slices.IndexFunc(tables, func(t tableCost) bool { return t.Name == name })
		if i < 0 {
			i, tables = len(tables), append(tables, tableCost{cost: cost{Name: name}})
		}
		t := &tables[i]
		k := slices.IndexFunc(t.Fields, func(c fieldCost) bool { return c.Name == f.path })
		if k < 0 {
			k, t.Fields = len(t.Fields), append(t.Fields, fieldCost{cost{Name: f.path}, lacksStep(plan, f)})
		}
		bytes := ratio(float64(n)/8, over.Seconds())
		t.add(bytes, f.own)
		t.Fields[k].add(bytes, f.own)
	}
	slices.SortFunc(tables, func(a, b tableCost) int { return a.compare(b.cost) })
	for _, t := range tables {
		slices.SortFunc(t.Fields, func(a, b fieldCost) int { return a.compare(b.cost) })
	}
	return tables
}

func lacksStep(plan *schema.Plan, f field) bool {
	return slices.ContainsFunc(plan.Tables, func(t *schema.Table) bool {
		return t.Name == f.table && slices.ContainsFunc(t.Scalars, func(s *schema.Scalar) bool {
			fraction := s.Kind == schema.Float32 || s.Kind == schema.Float64 || s.Kind == schema.Fixed
			return fraction && !s.Tag.Has(schema.Step) && folded(s.Path) == f.path
		})
	})
}

func (r *report) printCosts(w io.Writer) {
	line := func(name string, c cost, note string) {
		fmt.Fprintf(w, "%s\t%8s/s\t%5.1f%%\t%8s/s%s\n", name, output.Bytes(c.Bytes), 100*ratio(c.Bytes, r.BytesIn), output.Bytes(c.Own), note)
	}
	fmt.Fprint(w, "\nWhere the bytes go\t  each bot\t share\t  own rows\n")
	for _, t := range r.Tables {
		line(t.Name, t.cost, "")
		for _, f := range t.Fields {
			note := ""
			if f.Exact && f.Bytes-f.Own > worthAdvice*r.BytesIn {
				note = `  exact: a tag such as net:"step=0.01" would shrink it`
			}
			line("  "+cmp.Or(f.Name, "(value)"), f.cost, note)
		}
	}
	fmt.Fprintf(w, "Headers, IDs, masks\t%8s/s\t%5.1f%%\t\n", output.Bytes(r.Rest), 100*ratio(r.Rest, r.BytesIn))
}
