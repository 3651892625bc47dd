package flow

import (
	"cmp"
	"slices"
)

// maxAttempts is how often Solve may spend its limit.
const maxAttempts = 3

// Options configure [Solve].
type Options struct {
	Floats bool     // also find the faults of the kinds Fused and Unportable
	Limit  int      // on the steps of work in one attempt
	Skip   []string // the paths of packages that are known to exceed it
}

// A Solution is what [Solve] found, and how far it got.
type Solution struct {
	Faults []Fault
	// Skipped lists the packages that were not followed. Each use that the rules make of
	// them is a fault of the kind Unfollowed.
	Skipped []string
	// Unfinished lists the packages that had been reached when the last attempt
	// ran out of work, if it did. Any of them may have more faults.
	Unfinished []string
	Steps      int // of work, in all attempts
}

// Solve finds the faults in the rules of every game that the last of the
// packages makes or initialises. The others are all that it depends on.
//
// An attempt that exceeds the limit is made again without the dependency that took
// the most work, so that one huge library does not hide the faults in all the rest.
func Solve(packages []*Package, o Options) Solution {
	last, steps := packages[len(packages)-1], 0
	for attempt := 1; ; attempt++ {
		s := newSolver(packages, o)
		s.solve(last)
		steps += s.spent
		var unfinished []string
		if s.exhausted() {
			unfinished = s.reached()
		}
		if unfinished == nil || unfinished[0] == last.Path || attempt == maxAttempts {
			return Solution{Faults: s.faults(), Skipped: o.Skip, Unfinished: unfinished, Steps: steps}
		}
		o.Skip = append(slices.Clip(o.Skip), unfinished[0])
	}
}

// A solver makes one attempt.
type solver struct {
	hubs
	floats   bool
	funcs    map[string]*Func
	types    map[string]*Type
	inits    map[string]string   // by package, until it has run
	accounts map[string]*account // by package
	owners   map[*Func]*account

	frames  []*frame // shallowest first
	applied int      // the operations of frames[:applied] are in the graph
	callees map[frameKey]*frame
	inlined [Stepping + 1]int // the operations of all frames, by mode

	globals     map[string]*cell
	globalNames []string
	worlds      map[*cell]*cell // by game
	scratches   []site          // that are still to be applied
	seenScratch *cell           // the memory of every Scratch in a world from Tick.Seen

	taints   []taint
	found    []occurrence
	reported map[place]bool
}

func newSolver(packages []*Package, o Options) *solver {
	s := &solver{
		floats: o.Floats, funcs: map[string]*Func{}, types: map[string]*Type{}, inits: map[string]string{},
		accounts: map[string]*account{}, owners: map[*Func]*account{}, callees: map[frameKey]*frame{},
		globals: map[string]*cell{}, worlds: map[*cell]*cell{}, reported: map[place]bool{},
	}
	var owner *account
	for _, p := range packages {
		owner = &account{path: p.Path, skipped: slices.Contains(o.Skip, p.Path)}
		s.accounts[p.Path], s.inits[p.Path] = owner, p.Init
		for _, f := range p.Funcs {
			s.funcs[f.ID], s.owners[f] = f, owner
		}
		for _, t := range p.Types {
			s.types[t.Key] = t
		}
	}
	s.hubs = newHubs(newGraph(&meter{limit: o.Limit, payer: owner}))
	s.seenScratch = s.newCell(&object{})
	return s
}

// solve builds the graph, one depth of calls at a time, and then follows numbers through it.
func (s *solver) solve(last *Package) {
	s.initialise(last.Path)
	for _, id := range last.Entries {
		s.enter(id)
	}
	for s.applied < len(s.frames) && !s.exhausted() {
		for depthEnd := len(s.frames); s.applied < depthEnd && !s.exhausted(); s.applied++ {
			f := s.frames[s.applied]
			s.payer = f.payer
			for i := range f.fn.Ops {
				s.apply(site{f, i})
			}
		}
		s.propagate()
		if s.applied == len(s.frames) {
			s.applyScratches()
			s.propagate()
		}
	}
	r := s.findReaders()
	for _, t := range s.taints {
		s.recordIfRead(t, r)
	}
	if s.floats {
		s.findFused(r)
	}
}

// reached returns the paths of the packages that took any work, the costliest first.
func (s *solver) reached() (paths []string) {
	for path, a := range s.accounts {
		if a.spent > 0 {
			paths = append(paths, path)
		}
	}
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(cmp.Compare(s.accounts[b].spent, s.accounts[a].spent), cmp.Compare(a, b))
	})
	return paths
}

// initialise runs a package's initialiser when one of its variables is first needed.
func (s *solver) initialise(path string) {
	if id, ok := s.inits[path]; ok {
		delete(s.inits, path)
		s.enter(id)
	}
}

func (s *solver) enter(id string) {
	if fn := s.funcs[id]; fn != nil && !s.owners[fn].skipped {
		s.newFrame(fn, nil, Setup, site{})
	}
}
