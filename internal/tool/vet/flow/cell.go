package flow

import "slices"

// maxDepth bounds the nesting of fields, which generic code could blur into a cycle.
const maxDepth = 10

// A cell is a register, an object or a field of either, and what it may hold.
type cell struct {
	values   []*value
	has      map[*value]bool // once values is long
	done     int             // values[:done] have been passed on
	queued   bool
	copies   []*cell
	watchers []func(*value)

	fields  []field
	depth   int
	object  *object // nil for a register
	address *value
}

type field struct {
	name string
	cell *cell
}

// An object is a piece of memory.
type object struct {
	shared bool     // it exists outside any match
	name   string   // of the package variable that it is, or that leads to it
	made   Position // otherwise
}

// A value is something that a cell may hold: one of these.
type value struct {
	target  *cell // a pointer, slice, map or channel
	closure *closure
	box     *box
	product *site
	taint   *occurrence // a number that came of a fault during Setup
}

type closure struct {
	fn       *Func
	typeArgs []string
	free     []*cell
	maker    *frame
}

type box struct {
	typ     *Type
	content *cell
}

// A graph passes values between cells until nothing changes.
type graph struct {
	queue []*cell
	edges map[[2]*cell]bool

	// seen is everything within a world from Tick.Seen: each of its fields is
	// itself, and it holds its own address. A struct that was copied from it
	// holds that address in every field.
	seen *cell
}

func newGraph() *graph {
	g := &graph{edges: map[[2]*cell]bool{}, seen: &cell{object: &object{}}}
	g.add(g.seen, g.seen.pointer())
	return g
}

func (c *cell) pointer() *value {
	if c.address == nil {
		c.address = &value{target: c}
	}
	return c.address
}

func (c *cell) holds(v *value) bool {
	if c.has != nil {
		return c.has[v]
	}
	return slices.Contains(c.values, v)
}

// add puts v in c. Here and below, a nil cell is a value of no interest.
func (g *graph) add(c *cell, v *value) {
	if c == nil || c.holds(v) {
		return
	}
	c.values = append(c.values, v)
	if c.has != nil {
		c.has[v] = true
	} else if len(c.values) > 16 {
		c.has = map[*value]bool{}
		for _, held := range c.values {
			c.has[held] = true
		}
	}
	if !c.queued {
		c.queued = true
		g.queue = append(g.queue, c)
	}
	if v.target == g.seen {
		for _, f := range c.fields {
			g.add(f.cell, v)
		}
	}
}

func (g *graph) field(c *cell, name string) *cell {
	if c == nil || c == g.seen {
		return c
	}
	if c.depth == maxDepth {
		return nil
	}
	for _, f := range c.fields {
		if f.name == name {
			return f.cell
		}
	}
	f := &cell{depth: c.depth + 1, object: c.object}
	c.fields = append(c.fields, field{name, f})
	if c.holds(g.seen.address) {
		g.add(f, g.seen.address)
	}
	for _, dst := range c.copies {
		g.copy(g.field(dst, name), f)
	}
	return f
}

// copy makes dst hold whatever src does, field by field, now and later.
func (g *graph) copy(dst, src *cell) {
	if dst == nil || src == nil || dst == src || dst == g.seen || g.edges[[2]*cell{dst, src}] {
		return
	}
	g.edges[[2]*cell{dst, src}] = true
	src.copies = append(src.copies, dst)
	for _, v := range src.values[:src.done] {
		g.add(dst, v)
	}
	for _, f := range src.fields {
		g.copy(g.field(dst, f.name), f.cell)
	}
}

// watch calls f for each value that c holds, now or later.
func (g *graph) watch(c *cell, f func(*value)) {
	if c == nil {
		return
	}
	c.watchers = append(c.watchers, f)
	for _, v := range c.values[:c.done] {
		f(v)
	}
}

// targets calls f for each cell that c points to, now or later.
func (g *graph) targets(c *cell, f func(*cell)) {
	g.watch(c, func(v *value) {
		if v.target != nil {
			f(v.target)
		}
	})
}

func (g *graph) propagate() {
	for len(g.queue) > 0 {
		c := g.queue[0]
		g.queue = g.queue[1:]
		for c.done < len(c.values) {
			v := c.values[c.done]
			c.done++
			for _, dst := range c.copies {
				g.add(dst, v)
			}
			for _, f := range c.watchers {
				f(v)
			}
		}
		c.queued = false
	}
}

// name gives the name to every shared object that c leads to and that has none.
func (c *cell) name(name string, visited map[*cell]bool) {
	if c == nil || visited[c] || c.object != nil && (!c.object.shared || c.object.name != "" && c.object.name != name) {
		return
	}
	visited[c] = true
	if c.object != nil {
		c.object.name = name
	}
	for _, f := range c.fields {
		f.cell.name(name, visited)
	}
	for _, v := range c.values {
		v.target.name(name, visited)
		if v.box != nil {
			v.box.content.name(name, visited)
		}
	}
}
