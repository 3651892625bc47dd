package flow

import "strings"

// budget is the number of operations, in each mode, up to which every chain of
// calls gets its own frame. Beyond it, each function has one frame for all the
// calls that remain. Calls are taken breadth first, so those are the deepest.
const budget = 200_000

type frameKey struct {
	caller   *frame // nil for a shared frame
	op       *Op
	fn       *Func
	typeArgs string
	mode     Mode
}

// callEach calls each function among the values.
func (s *solver) callEach(at site, values *set) {
	args := s.regs(at.frame, at.op().Args)
	for v := range s.each(values) {
		if v.closure != nil {
			s.call(at, v.closure, args)
		}
	}
}

// invokeEach calls the method of each interface among the values.
func (s *solver) invokeEach(at site, values *set) {
	op := at.op()
	args := append([]*cell{nil}, s.regs(at.frame, op.Args)...)
	for _, b := range s.boxes(values) {
		s.charge(1 + len(b.typ.Methods)/scanPerStep)
		for _, m := range b.typ.Methods {
			if m.Name == op.Name {
				args[0] = b.content
				s.call(at, &closure{fn: s.funcs[m.Func.ID], typeArgs: (*frame)(nil).resolve(m.Func)}, args)
			}
		}
	}
}

func (s *solver) call(at site, c *closure, args []*cell) {
	if c.fn == nil || s.exhausted() {
		return
	}
	s.charge(allocationSteps)
	if !c.fn.Thin && s.owners[c.fn].skipped {
		s.commit(occurrence{at: at, kind: Unfollowed, used: c.fn.Name}, s.reg(at.frame, at.op().Dst))
		return
	}
	mode := at.mode()
	if c.fn.LoopBody { // allowing a loop's first line does not allow its body
		mode = c.maker.mode
	}
	key := frameKey{s.recursion(at), at.op(), c.fn, strings.Join(c.typeArgs, ";"), mode}
	if s.callees[key] == nil && s.inlined[mode] > budget {
		key.caller = nil
		if !c.fn.Thin || c.fn.Wrapper { // the caller of a model must stay known, to be blamed
			key.op = nil
		}
	}
	callee := s.callees[key]
	if callee == nil {
		callee = s.newFrame(c.fn, c.typeArgs, mode, at)
		s.callees[key] = callee
	}
	for i := range min(len(args), len(c.fn.Params)) {
		s.copy(s.reg(callee, c.fn.Params[i]), args[i])
	}
	for i, free := range c.free {
		s.copy(s.reg(callee, c.fn.Free[i]), free)
	}
	s.copy(s.reg(at.frame, at.op().Dst), s.reg(callee, Result))
}

// recursion returns the frame that first made this call, if the chain of calls
// is going round, and otherwise the site's own frame. Passing one call twice
// need not be recursion: a helper that loops may be nested in itself.
func (s *solver) recursion(at site) *frame {
	first, times := at.frame, 0
	for up := at.frame.caller; up.frame != nil; up = up.frame.caller {
		s.charge(1)
		if up.op() == at.op() {
			first, times = up.frame, times+1
		}
	}
	if times >= 2 || times == 1 && at.frame.caller.frame.fn == at.frame.fn {
		return first
	}
	return at.frame
}
