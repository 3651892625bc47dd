package flow

import "slices"

// hubs applies an operation to a whole set at once, and remembers the outcome. When n
// loads share a set of m pointers, one cell (a hub) joins them to the targets, with n+m
// edges and not n*m. The same goes for stores, and for the contents of interfaces.
type hubs struct {
	*graph
	addresses map[member]*set
	sources   map[*set]*cell
	sinks     map[*set]sink
	contents  map[*set][]box
}

// A member is a field of what some pointers point to.
type member struct {
	pointers *set
	field    string
}

// A sink is where a store through some pointers goes.
type sink struct {
	cell   *cell
	shared *object // the first of the targets that all matches share, if any
}

func newHubs(g *graph) hubs {
	return hubs{g, map[member]*set{}, map[*set]*cell{}, map[*set]sink{}, map[*set][]box{}}
}

func (h *hubs) targets(pointers *set) (cells []*cell) {
	for v := range h.each(pointers) {
		if v.target != nil {
			cells = append(cells, v.target)
		}
	}
	return cells
}

// hub returns a cell that join has linked to each of the cells. One cell is its own hub.
func (h *hubs) hub(cells []*cell, join func(hub, c *cell)) *cell {
	if len(cells) == 1 {
		return cells[0]
	}
	hub := h.newCell(nil)
	for _, c := range cells {
		join(hub, c)
	}
	return hub
}

// address returns pointers to a field of each target.
func (h *hubs) address(pointers *set, field string) *set {
	return remember(h.meter, h.addresses, member{pointers, field}, func() *set {
		var members []int32
		for _, target := range h.targets(pointers) {
			if f := h.field(target, field); f != nil {
				members = append(members, h.pointer(f).members[0])
			}
		}
		slices.Sort(members)
		return h.intern(members)
	})
}

// source returns a cell that holds whatever any of the targets does.
func (h *hubs) source(pointers *set) *cell {
	return remember(h.meter, h.sources, pointers, func() *cell { return h.hub(h.targets(pointers), h.copy) })
}

func (h *hubs) sink(pointers *set) sink {
	return remember(h.meter, h.sinks, pointers, func() sink {
		targets := h.targets(pointers)
		s := sink{cell: h.hub(targets, func(hub, target *cell) { h.copy(target, hub) })}
		if i := slices.IndexFunc(targets, func(c *cell) bool { return c.object.shared }); i >= 0 {
			s.shared = targets[i].object
		}
		return s
	})
}

// boxes returns one box for each type among the values, with the contents of all of that type.
func (h *hubs) boxes(values *set) []box {
	return remember(h.meter, h.contents, values, func() (boxes []box) {
		contents := map[*Type][]*cell{}
		for v := range h.each(values) {
			if b := v.box; b != nil {
				if contents[b.typ] == nil {
					boxes = append(boxes, box{typ: b.typ})
				}
				contents[b.typ] = append(contents[b.typ], b.content)
			}
		}
		for i, b := range boxes {
			boxes[i].content = h.hub(contents[b.typ], h.copy)
		}
		return boxes
	})
}
