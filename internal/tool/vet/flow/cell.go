package flow

// maxDepth bounds the nesting of fields, which generic code could blur into a cycle.
const maxDepth = 10

// A cell is a register, an object or a field of either, and what it may hold.
type cell struct {
	held     *set
	passed   *set // the part of held that copies and watchers have had
	copies   []*cell
	watchers []func(*set)
	fields   []field

	object  *object  // nil for a register
	address *set     // of the one pointer to it
	payer   *account // for passing its values on
	id      int32
	depth   uint8
	queued  bool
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

// A graph passes values between cells until nothing changes, or its meter runs out.
type graph struct {
	sets
	cells []*cell // by id
	queue []*cell
	edges map[[2]int32]struct{}

	// seen is everything within a world from Tick.Seen: each of its fields is
	// itself, and it holds its own address. A struct that was copied from it
	// holds that address in every field.
	seen *cell
}

func newGraph(m *meter) *graph {
	g := &graph{sets: newSets(m), edges: map[[2]int32]struct{}{}}
	g.seen = g.newCell(&object{})
	g.add(g.seen, g.pointer(g.seen))
	return g
}

// newCell returns an empty cell: a part of o, or a register if that is nil.
func (g *graph) newCell(o *object) *cell {
	g.charge(allocationSteps)
	c := &cell{object: o, payer: g.payer, id: int32(len(g.cells))}
	g.cells = append(g.cells, c)
	return c
}

func (g *graph) pointer(c *cell) *set {
	if c.address == nil {
		c.address = g.single(value{target: c})
	}
	return c.address
}

// hasSeen reports whether a set has the address of graph.seen, which is the first value.
func (s *set) hasSeen() bool { return s != nil && s.members[0] == 0 }

// add puts values in c. Here and below, a nil cell is a value of no interest.
func (g *graph) add(c *cell, values *set) {
	if c == nil || values == nil {
		return
	}
	g.charge(1)
	all, heldSeen := g.union(c.held, values), c.held.hasSeen()
	if all == c.held {
		return
	}
	c.held = all
	if !c.queued {
		c.queued = true
		g.queue = append(g.queue, c)
	}
	if all.hasSeen() && !heldSeen {
		for _, f := range c.fields {
			g.add(f.cell, g.seen.address)
		}
	}
}

func (g *graph) field(c *cell, name string) *cell {
	if c == nil || c == g.seen {
		return c
	}
	g.charge(1 + len(c.fields)/scanPerStep)
	if c.depth == maxDepth || g.exhausted() {
		return nil
	}
	for _, f := range c.fields {
		if f.name == name {
			return f.cell
		}
	}
	f := g.newCell(c.object)
	f.depth = c.depth + 1
	c.fields = append(c.fields, field{name, f})
	if c.held.hasSeen() {
		g.add(f, g.seen.address)
	}
	for _, dst := range c.copies {
		g.copy(g.field(dst, name), f)
	}
	return f
}

// copy makes dst hold whatever src does, field by field, now and later.
func (g *graph) copy(dst, src *cell) {
	if dst == nil || src == nil || dst == src || dst == g.seen || g.exhausted() {
		return
	}
	g.charge(entrySteps)
	edge := [2]int32{dst.id, src.id}
	if _, known := g.edges[edge]; known {
		return
	}
	g.edges[edge] = struct{}{}
	src.copies = append(src.copies, dst)
	g.add(dst, src.passed)
	for _, f := range src.fields {
		g.copy(g.field(dst, f.name), f.cell)
	}
}

// watch calls f with the values that c holds now, and later with those that it gains.
func (g *graph) watch(c *cell, f func(*set)) {
	if c == nil {
		return
	}
	g.charge(entrySteps)
	c.watchers = append(c.watchers, f)
	if c.passed != nil {
		f(c.passed)
	}
}

func (g *graph) propagate() {
	for len(g.queue) > 0 && !g.exhausted() {
		c := g.queue[0]
		g.queue = g.queue[1:]
		g.payer = c.payer
		before := c.passed
		c.passed, c.queued = c.held, false
		for _, dst := range c.copies {
			g.add(dst, c.passed)
		}
		for _, f := range c.watchers {
			g.charge(1)
			f(g.difference(c.passed, before))
		}
	}
}
