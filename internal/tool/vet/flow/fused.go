package flow

// arithmetic follows an unrounded product to the sums that it may be fused with.
func (s *solver) arithmetic(at site) {
	f, op := at.frame, at.op()
	if mode := at.mode(); mode != Stepping && mode != Setup {
		return
	}
	if op.Code == Product {
		if t := s.types[f.typeKey(op.Type)]; t != nil && t.Float {
			s.add(f.reg(op.Dst), &value{product: &at})
		}
		return
	}
	s.watch(f.reg(op.A), func(v *value) {
		if v.product != nil && fusible(*v.product, at) {
			s.commit(occurrence{at: *v.product, kind: Fused, sum: at}, f.reg(op.Dst))
		}
	})
}

// fusible reports whether a compiler that inlined every call could carry a
// product to a sum: the product comes first, in the same call of a hook, and in
// no loop that ends before the sum. Otherwise it has been stored, which rounds it.
func fusible(product, sum site) bool {
	above := map[*frame]site{}
	for at := sum; at.frame != nil && !at.entersRules(); at = at.frame.caller {
		above[at.frame] = at
	}
	for at := product; at.frame != nil && !at.entersRules(); at = at.frame.caller {
		loopEnd := at.op().LoopEnd
		if later, ok := above[at.frame]; ok {
			return at.index < later.index && (loopEnd == 0 || later.op().Pos.Line <= loopEnd)
		}
		if loopEnd != 0 {
			return false
		}
	}
	return false
}
