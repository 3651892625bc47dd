package flow

// apply adds one operation to the graph. Those on numbers wait until it is finished.
func (s *solver) apply(at site) {
	f, op := at.frame, at.op()
	dst, a := s.reg(f, op.Dst), s.reg(f, op.A)
	switch op.Code {
	case Copy:
		s.copy(dst, a)
	case Field:
		s.copy(dst, s.field(a, op.Name))
	case SetField:
		s.copy(s.field(dst, op.Name), a)
	case Addr:
		s.watch(a, func(pointers *set) { s.add(dst, s.address(pointers, op.Name)) })
	case Load:
		s.watch(a, func(pointers *set) { s.copy(dst, s.source(pointers)) })
	case Store:
		s.watch(a, func(pointers *set) { s.store(at, pointers) })
	case Alloc:
		s.add(dst, s.pointer(s.newCell(&object{shared: f.mode == Setup, made: at.blamed().position()})))
	case Global:
		s.add(dst, s.pointer(s.global(at)))
	case Closure:
		s.add(dst, s.single(value{closure: &closure{s.funcs[op.Func.ID], f.resolve(op.Func), s.regs(f, op.Args), f}}))
	case Box:
		s.box(dst, a, s.types[f.typeKey(op.Type)])
	case Unbox:
		s.unbox(dst, a, s.types[f.typeKey(op.Type)])
	case Call:
		s.watch(a, func(values *set) { s.callEach(at, values) })
	case Invoke:
		s.watch(a, func(values *set) { s.invokeEach(at, values) })
	case World:
		s.watch(a, func(games *set) {
			for _, game := range s.targets(games) {
				s.copy(dst, s.world(game))
			}
		})
	case Seen:
		s.add(dst, s.seen.address)
	case Scratch:
		s.scratches = append(s.scratches, at)
	case Commit:
		s.commit(occurrence{at: at, kind: op.Kind}, dst)
	}
}

func (s *solver) store(at site, pointers *set) {
	to := s.sink(pointers)
	s.copy(to.cell, s.reg(at.frame, at.op().B))
	if pointers.hasSeen() {
		s.commit(occurrence{at: at, kind: SeenWrite}, nil)
	}
	if to.shared != nil {
		s.commit(occurrence{at: at, kind: SharedWrite, object: to.shared}, nil)
	}
}

func (s *solver) global(at site) *cell {
	op := at.op()
	key := op.Type.Key + " " + op.Name
	if s.globals[key] == nil {
		s.globals[key] = s.newCell(&object{shared: true, name: op.Name})
		s.globalNames = append(s.globalNames, key)
		s.initialise(op.Type.Key)
	}
	if owner := s.accounts[op.Type.Key]; owner != nil && owner.skipped {
		s.commit(occurrence{at: at, kind: Unfollowed, used: op.Name}, s.globals[key])
	}
	return s.globals[key]
}

// world returns a cell that points to a game's world. It is a field of the game,
// so that a copy of the game with one hook replaced has the same world.
func (s *solver) world(game *cell) *cell {
	if s.worlds[game] == nil {
		s.worlds[game] = s.field(game, "(world)")
		s.add(s.worlds[game], s.pointer(s.newCell(&object{})))
	}
	return s.worlds[game]
}

func (s *solver) box(dst, content *cell, t *Type) {
	switch {
	case t == nil:
	case t.Interface:
		s.copy(dst, content)
	default:
		s.add(dst, s.single(value{box: &box{t, content}}))
	}
}

func (s *solver) unbox(dst, src *cell, t *Type) {
	if t != nil && t.Interface {
		s.copy(dst, src)
		return
	}
	s.watch(src, func(values *set) {
		for _, b := range s.boxes(values) {
			if t == nil || t == b.typ {
				s.copy(dst, b.content)
			}
		}
	})
}
