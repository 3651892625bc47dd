package flow

import "strings"

// budget is the number of operations, in each mode, up to which every chain of
// calls gets its own frame. Beyond it, each function has one frame for all the
// calls that remain. Calls are taken breadth first, so those are the deepest.
const budget = 200_000

// A frame is a function as one chain of calls runs it.
type frame struct {
	fn       *Func
	typeArgs []string
	mode     Mode
	caller   site // the first, if the frame is shared; zero for an entry
	regs     []*cell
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

type frameKey struct {
	caller   *frame // nil for a shared frame
	op       *Op
	fn       *Func
	typeArgs string
	mode     Mode
}

type solver struct {
	*graph
	funcs  map[string]*Func
	types  map[string]*Type
	inits  map[string]string // by package, until it has run
	frames map[frameKey]*frame
	fresh  []*frame // whose operations are not yet in the graph
	spent  [Stepping + 1]int

	globals     map[string]*cell
	globalNames []string
	worlds      map[*cell]*cell // by game
	found       []occurrence
}

// Solve returns the faults in the rules of every game that the last of the
// packages makes or initialises. The others are all that it depends on.
func Solve(packages []*Package) []Fault {
	s := &solver{
		graph: newGraph(), funcs: map[string]*Func{}, types: map[string]*Type{}, inits: map[string]string{},
		frames: map[frameKey]*frame{}, globals: map[string]*cell{}, worlds: map[*cell]*cell{},
	}
	for _, p := range packages {
		for _, f := range p.Funcs {
			s.funcs[f.ID] = f
		}
		for _, t := range p.Types {
			s.types[t.Key] = t
		}
		s.inits[p.Path] = p.Init
	}
	last := packages[len(packages)-1]
	s.initialise(last.Path)
	for _, id := range last.Entries {
		s.enter(id)
	}
	for len(s.fresh) > 0 {
		level := s.fresh
		s.fresh = nil
		for _, f := range level {
			for i := range f.fn.Ops {
				s.apply(site{f, i})
			}
		}
		s.propagate()
	}
	return s.faults()
}

// initialise runs a package's initialiser when one of its variables is first needed.
func (s *solver) initialise(path string) {
	if id, ok := s.inits[path]; ok {
		delete(s.inits, path)
		s.enter(id)
	}
}

func (s *solver) enter(id string) {
	if fn := s.funcs[id]; fn != nil {
		s.newFrame(fn, nil, Setup, site{})
	}
}

func (s *solver) newFrame(fn *Func, typeArgs []string, mode Mode, caller site) *frame {
	f := &frame{fn: fn, typeArgs: typeArgs, mode: mode, caller: caller, regs: make([]*cell, fn.Regs+1)}
	s.spent[mode] += len(fn.Ops) + 1
	s.fresh = append(s.fresh, f)
	return f
}

func (f *frame) reg(r Reg) *cell {
	if r != 0 && f.regs[r] == nil {
		f.regs[r] = &cell{}
	}
	return f.regs[r]
}

func (f *frame) cells(regs []Reg) []*cell {
	cells := make([]*cell, len(regs))
	for i, r := range regs {
		cells[i] = f.reg(r)
	}
	return cells
}

// apply adds one operation to the graph.
func (s *solver) apply(at site) {
	f, op := at.frame, at.op()
	dst, a := f.reg(op.Dst), f.reg(op.A)
	switch op.Code {
	case Copy:
		s.copy(dst, a)
	case Field:
		s.copy(dst, s.field(a, op.Name))
		s.read(at, dst)
	case SetField:
		s.copy(s.field(dst, op.Name), a)
	case Addr:
		s.targets(a, func(t *cell) {
			if member := s.field(t, op.Name); member != nil {
				s.add(dst, member.pointer())
			}
		})
	case Load:
		s.targets(a, func(t *cell) { s.copy(dst, t) })
		s.read(at, dst)
	case Store:
		s.targets(a, func(t *cell) { s.store(at, t) })
	case Alloc:
		s.add(dst, (&cell{object: &object{shared: f.mode == Setup, made: at.blamed().position()}}).pointer())
	case Global:
		s.add(dst, s.global(op).pointer())
	case Closure:
		s.add(dst, &value{closure: &closure{s.funcs[op.Func.ID], f.resolve(op.Func), f.cells(op.Args), f}})
	case Box:
		s.box(dst, a, s.types[f.typeKey(op.Type)])
	case Unbox:
		s.unbox(dst, a, s.types[f.typeKey(op.Type)])
	case Call, Invoke:
		s.watch(a, func(v *value) { s.dispatch(at, v) })
	case World:
		s.targets(a, func(game *cell) { s.copy(dst, s.world(game)) })
	case Seen:
		s.add(dst, s.seen.address)
	case Product, Sum:
		s.arithmetic(at)
	case Derive:
		s.derive(at, dst, a)
	case Commit:
		s.commit(occurrence{at: at, kind: op.Kind}, dst)
	}
}

func (s *solver) store(at site, target *cell) {
	s.copy(target, at.frame.reg(at.op().B))
	if target == s.seen {
		s.commit(occurrence{at: at, kind: SeenWrite}, nil)
	} else if target.object.shared {
		s.commit(occurrence{at: at, kind: SharedWrite, object: target.object}, nil)
	}
}

func (s *solver) global(op *Op) *cell {
	key := op.Type.Key + " " + op.Name
	if s.globals[key] == nil {
		s.globals[key] = &cell{object: &object{shared: true, name: op.Name}}
		s.globalNames = append(s.globalNames, key)
		s.initialise(op.Type.Key)
	}
	return s.globals[key]
}

// world returns a cell that points to a game's world. It is a field of the game,
// so that a copy of the game with one hook replaced has the same world.
func (s *solver) world(game *cell) *cell {
	if s.worlds[game] == nil {
		s.worlds[game] = s.field(game, "(world)")
		s.add(s.worlds[game], (&cell{object: &object{}}).pointer())
	}
	return s.worlds[game]
}

func (s *solver) box(dst, content *cell, t *Type) {
	switch {
	case t == nil:
	case t.Interface:
		s.copy(dst, content)
	default:
		s.add(dst, &value{box: &box{t, content}})
	}
}

func (s *solver) unbox(dst, src *cell, t *Type) {
	if t != nil && t.Interface {
		s.copy(dst, src)
		return
	}
	s.watch(src, func(v *value) {
		if v.box != nil && (t == nil || t == v.box.typ) {
			s.copy(dst, v.box.content)
		}
	})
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

// dispatch makes a call, or an invocation, on one of the values that it may be made on.
func (s *solver) dispatch(at site, v *value) {
	op := at.op()
	args := at.frame.cells(op.Args)
	if op.Code == Call && v.closure != nil {
		s.call(at, v.closure, args)
	}
	if op.Code == Invoke && v.box != nil {
		for _, m := range v.box.typ.Methods {
			if m.Name == op.Name {
				method := &closure{fn: s.funcs[m.Func.ID], typeArgs: (*frame)(nil).resolve(m.Func)}
				s.call(at, method, append([]*cell{v.box.content}, args...))
			}
		}
	}
}

func (s *solver) call(at site, c *closure, args []*cell) {
	if c.fn == nil {
		return
	}
	mode := at.mode()
	if c.fn.LoopBody { // allowing a loop's first line does not allow its body
		mode = c.maker.mode
	}
	key := frameKey{at.recursion(), at.op(), c.fn, strings.Join(c.typeArgs, ";"), mode}
	if s.frames[key] == nil && s.spent[mode] > budget {
		key.caller = nil
		if !c.fn.Thin { // the caller of a thin one must stay known, to be blamed
			key.op = nil
		}
	}
	callee := s.frames[key]
	if callee == nil {
		callee = s.newFrame(c.fn, c.typeArgs, mode, at)
		s.frames[key] = callee
	}
	for i := range min(len(args), len(c.fn.Params)) {
		s.copy(callee.reg(c.fn.Params[i]), args[i])
	}
	for i, free := range c.free {
		s.copy(callee.reg(c.fn.Free[i]), free)
	}
	s.copy(at.frame.reg(at.op().Dst), callee.reg(Result))
}

// recursion returns the frame that first made this call, if the chain of calls
// is going round, and otherwise the site's own frame. Passing one call twice
// need not be recursion: a helper that loops may be nested in itself.
func (s site) recursion() *frame {
	first, times := s.frame, 0
	for up := s.frame.caller; up.frame != nil; up = up.frame.caller {
		if up.op() == s.op() {
			first, times = up.frame, times+1
		}
	}
	if times >= 2 || times == 1 && s.frame.caller.frame.fn == s.frame.fn {
		return first
	}
	return s.frame
}
