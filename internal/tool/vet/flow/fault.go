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
	sum    site    // of a Fused product
	reader site    // if it occurred during Setup: where the rules read the outcome
}

// commit records a fault in the rules. Outside them it is no fault yet, but it
// taints its outcome: a table of sines, say, or a seed from the clock.
func (s *solver) commit(o occurrence, outcome *cell) {
	if o.at.mode() != Setup {
		s.record(o, o.at.mode())
	} else if outcome != nil && o.at.blamed().op().Mode != Excused {
		s.add(outcome, &value{taint: &o})
	}
}

func (s *solver) record(o occurrence, mode Mode) {
	if exact := o.kind == Fused || o.kind == Unportable; mode == Stepping || mode == Viewing && !exact {
		s.found = append(s.found, o)
	}
}

func (s *solver) derive(at site, dst, src *cell) {
	if at.frame.mode == Setup {
		s.watch(src, func(v *value) {
			if v.taint != nil {
				s.add(dst, v)
			}
		})
	}
}

// read records the taints of a cell that the rules read.
func (s *solver) read(at site, c *cell) {
	if at.mode() >= Viewing {
		s.watch(c, func(v *value) {
			if v.taint != nil {
				o := *v.taint
				o.reader = at
				s.record(o, at.mode())
			}
		})
	}
}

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

// faults returns one Fault of a kind for each place, with the first chain that reached it.
func (s *solver) faults() []Fault {
	visited := map[*cell]bool{}
	for _, key := range s.globalNames {
		s.globals[key].name(s.globals[key].object.name, visited)
	}
	type place struct {
		Position
		Kind
	}
	known := map[place]bool{}
	var faults []Fault
	for _, o := range s.found {
		if p := (place{o.at.blamed().position(), o.kind}); !known[p] {
			known[p] = true
			faults = append(faults, o.fault())
		}
	}
	return faults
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
	case o.kind == Fused:
		return "adds an unrounded float product (at " + o.sum.position().short() + ")"
	}
	return o.at.op().Name
}

func (p Position) short() string { return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line) }
