package flow

// findFused searches the finished graph, from each unrounded product, for a sum that
// it may be fused with. A place in the source is reported once, so its other frames
// need no search after that.
func (s *solver) findFused(r readers) {
	search := sumSearch{solver: s, readers: r, sums: map[*cell][]site{}, visitor: make([]*cell, len(s.cells))}
	for at := range s.sites(Sum) {
		if _, operand := at.cells(); at.mode() == Stepping || at.mode() == Setup {
			search.sums[operand] = append(search.sums[operand], at)
		}
	}
	for at := range s.sites(Product) {
		product, _ := at.cells()
		matters := at.mode() == Stepping || at.mode() == Setup && r.stepping[product.id].frame != nil
		if t := s.types[at.frame.typeKey(at.op().Type)]; matters && t != nil && t.Float {
			search.from(at)
		}
	}
}

type sumSearch struct {
	*solver
	readers readers
	sums    map[*cell][]site // by operand
	visitor []*cell          // by id, the last product whose search reached the cell
}

// from searches breadth first, so the sum that is reported is the nearest.
func (s *sumSearch) from(product site) {
	o := occurrence{at: product, kind: Fused}
	if s.reported[o.place()] {
		return
	}
	s.payer = product.frame.payer
	start, _ := product.cells()
	calls := s.callsAbove(product)
	for queue := []*cell{start}; len(queue) > 0 && !s.exhausted(); queue = queue[1:] {
		for _, sum := range s.sums[queue[0]] {
			if s.fusible(calls, sum) && s.report(product, sum) {
				return
			}
		}
		s.charge(1 + len(queue[0].copies))
		for _, next := range queue[0].copies {
			if s.visitor[next.id] != start {
				s.visitor[next.id], queue = start, append(queue, next)
			}
		}
	}
}

// report records a fused product, and returns false if it turns out not to count.
func (s *sumSearch) report(product, sum site) bool {
	o := occurrence{at: product, kind: Fused, sum: sum}
	if product.mode() == Stepping {
		s.record(o, Stepping)
	} else if outcome, _ := sum.cells(); !product.allowed() {
		s.recordIfRead(taint{o, outcome}, s.readers)
	}
	return s.reported[o.place()]
}

// callsAbove returns a product's site and the calls that lead to it, by frame, up to
// the innermost loop or function that is never inlined, or else the hook.
func (s *solver) callsAbove(product site) map[*frame]site {
	calls := map[*frame]site{}
	for at := product; at.frame != nil && !at.entersRules(); at = at.frame.caller {
		s.charge(1)
		calls[at.frame] = at
		if at.op().LoopEnd != 0 || at.frame.fn.NoInline {
			break
		}
	}
	return calls
}

// fusible reports whether a compiler that inlined every call that it may could carry a
// product to a sum: the product comes first, in the same call of a hook, and in
// no loop that ends before the sum. Otherwise it has been stored, which rounds it.
func (s *solver) fusible(product map[*frame]site, sum site) bool {
	for at := sum; at.frame != nil && !at.entersRules(); at = at.frame.caller {
		s.charge(1)
		if earlier, ok := product[at.frame]; ok {
			loopEnd := earlier.op().LoopEnd
			return earlier.index < at.index && (loopEnd == 0 || at.op().Pos.Line <= loopEnd)
		}
		if at.frame.fn.NoInline {
			break
		}
	}
	return false
}
