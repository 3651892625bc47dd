package flow

import (
	"fmt"
	"path/filepath"
	"slices"
)

// A Fault is something that the rules must not do.
type Fault struct {
	Kind Kind
	Hook string // such as "Step"
	What string // such as "calls time.Now"

	// Chain runs from where the game is given the hook, through each call, to the fault.
	Chain []Link
}

// A Link is a place on the way to a fault.
type Link struct {
	Function string `json:"function"` // that the place is in
	Position
}

// An occurrence is a fault as the solver meets it.
type occurrence struct {
	at     site
	kind   Kind
	object *object // of a SharedWrite
	used   string  // the function or variable that is Unfollowed
	sum    site    // of a Fused product
	reader site    // if it occurred during Setup: where the rules read the outcome
}

// A place is where a fault of one kind is reported, once.
type place struct {
	Position
	Kind
}

func (o occurrence) place() place { return place{o.at.blamed().position(), o.kind} }

// commit records a fault in the rules. Outside them it only taints its outcome.
func (s *solver) commit(o occurrence, outcome *cell) {
	if o.at.mode() != Setup {
		s.record(o, o.at.mode())
	} else if outcome != nil && !o.at.allowed() {
		s.charge(allocationSteps)
		s.taints = append(s.taints, taint{o, outcome})
	}
}

// record keeps an occurrence that counts in the given mode, if it is the first at its place.
func (s *solver) record(o occurrence, mode Mode) {
	counts := mode >= Viewing
	if o.kind.ofFloats() {
		counts = mode == Stepping && s.floats
	}
	if counts && !s.reported[o.place()] {
		s.reported[o.place()] = true
		s.found = append(s.found, o)
	}
}

func (k Kind) ofFloats() bool { return k == Fused || k == Unportable }

func (s site) allowed() bool { return s.blamed().op().Mode == Excused }

func (s site) entersRules() bool { return s.op().Mode >= Viewing }

// blamed returns the nearest site on the chain of calls that has a place in the source.
func (s site) blamed() site {
	for s.frame.fn.Thin && s.frame.caller.frame != nil {
		s = s.frame.caller
	}
	return s
}

func (s site) position() Position {
	p := s.op().Pos
	if p.File == "" {
		p.File = s.frame.fn.File
	}
	return p
}

// faults returns what has been found, each with the first chain that reached it.
func (s *solver) faults() []Fault {
	n := namer{s.graph, map[*cell]bool{}, map[*set]bool{}}
	for _, key := range s.globalNames {
		n.name(s.globals[key], s.globals[key].object.name)
	}
	var faults []Fault
	for _, o := range s.found {
		faults = append(faults, o.fault())
	}
	return faults
}

// A namer names shared objects after the package variables that lead to them.
type namer struct {
	*graph
	visitedCells map[*cell]bool
	visitedSets  map[*set]bool
}

// name gives the name to every shared object that c leads to and that has none.
func (n namer) name(c *cell, name string) {
	if c == nil || n.visitedCells[c] || c.object != nil && (!c.object.shared || c.object.name != "" && c.object.name != name) {
		return
	}
	n.visitedCells[c] = true
	if c.object != nil {
		c.object.name = name
	}
	for _, f := range c.fields {
		n.name(f.cell, name)
	}
	if c.held == nil || n.visitedSets[c.held] {
		return
	}
	n.visitedSets[c.held] = true
	for v := range n.each(c.held) {
		n.name(v.target, name)
		if v.box != nil {
			n.name(v.box.content, name)
		}
	}
}

func (o occurrence) fault() Fault {
	f := Fault{Kind: o.kind, What: o.what()}
	last := o.at
	if o.reader.frame != nil {
		origin := o.at.blamed()
		f.What = "reads what was computed before the match by code that " + f.What
		f.Chain, last = []Link{{origin.frame.fn.Name, origin.position()}}, o.reader
	}
	for at := last; at.frame != nil && f.Hook == ""; at = at.frame.caller {
		if !at.frame.fn.Thin {
			f.Chain = append(f.Chain, Link{at.frame.fn.Name, at.position()})
		}
		if at.entersRules() {
			f.Hook = at.op().Name
		}
	}
	slices.Reverse(f.Chain)
	return f
}

func (o occurrence) what() string {
	switch {
	case o.kind == SeenWrite:
		return "writes through Tick.Seen"
	case o.kind == SharedWrite && o.object.name != "":
		return "writes to the package variable " + o.object.name
	case o.kind == SharedWrite:
		return "writes to a variable made outside the rules (" + o.object.made.short() + ")"
	case o.kind == Unfollowed:
		return "uses " + o.used
	case o.kind == Fused:
		return "adds an unrounded float product (at " + o.sum.position().short() + ")"
	}
	return o.at.op().Name
}

func (p Position) short() string { return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line) }
