package flow

import (
	"iter"
	"slices"
)

// A frame is a function as one chain of calls runs it.
type frame struct {
	fn       *Func
	typeArgs []string
	mode     Mode
	caller   site // the first, if the frame is shared; zero for an entry
	regs     []*cell
	payer    *account // of its package, or of its caller if it is thin
}

// A site is an operation in a frame.
type site struct {
	frame *frame
	index int
}

func (s site) op() *Op { return &s.frame.fn.Ops[s.index] }

// mode returns the mode in which the operation acts.
func (s site) mode() Mode {
	if m := s.op().Mode; m != Inherit && (m != Excused || s.frame.mode != Setup) {
		return m
	}
	return s.frame.mode
}

// cells returns the registers Dst and A of an operation that has been applied.
func (s site) cells() (dst, a *cell) { return s.frame.regs[s.op().Dst], s.frame.regs[s.op().A] }

// sites yields the operations in the graph that have one of the codes, shallowest first.
func (s *solver) sites(codes ...Code) iter.Seq[site] {
	return func(yield func(site) bool) {
		for _, f := range s.frames[:s.applied] {
			for i := range f.fn.Ops {
				if slices.Contains(codes, f.fn.Ops[i].Code) && !yield(site{f, i}) {
					return
				}
			}
		}
	}
}

func (s *solver) newFrame(fn *Func, typeArgs []string, mode Mode, caller site) *frame {
	f := &frame{fn: fn, typeArgs: typeArgs, mode: mode, caller: caller, regs: make([]*cell, fn.Regs+1), payer: s.owners[fn]}
	if fn.Thin {
		f.payer = s.payer
	}
	s.charge(allocationSteps + len(f.regs))
	s.inlined[mode] += len(fn.Ops) + 1
	s.frames = append(s.frames, f)
	return f
}

func (s *solver) reg(f *frame, r Reg) *cell {
	if r != 0 && f.regs[r] == nil {
		f.regs[r] = s.newCell(nil)
		f.regs[r].payer = f.payer
	}
	return f.regs[r]
}

func (s *solver) regs(f *frame, regs []Reg) []*cell {
	cells := make([]*cell, len(regs))
	for i, r := range regs {
		cells[i] = s.reg(f, r)
	}
	return cells
}

func (f *frame) typeKey(t TypeRef) string {
	if t.Param > 0 && f != nil && t.Param <= len(f.typeArgs) {
		return f.typeArgs[t.Param-1]
	}
	return t.Key
}

// resolve returns the type arguments of ref as f sees them. f may be nil.
func (f *frame) resolve(ref FuncRef) []string {
	if ref.Nested && f != nil {
		return f.typeArgs
	}
	keys := make([]string, len(ref.TypeArgs))
	for i, t := range ref.TypeArgs {
		keys[i] = f.typeKey(t)
	}
	return keys
}
