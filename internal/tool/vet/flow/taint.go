package flow

// A taint is a fault outside the rules, and the cell that holds its outcome: a table
// of sines, say, or a seed from the clock. It counts only if the rules read that.
type taint struct {
	occurrence
	outcome *cell
}

// readers gives, for each cell by its id, the first place where the rules read a number
// that comes from the cell. The site is zero if there is none.
type readers struct{ anyHook, stepping []site }

// findReaders walks the finished graph backwards from what the rules read, which
// takes one pass however many taints there are.
func (s *solver) findReaders() readers {
	sources := make([][]*cell, len(s.cells))
	for _, c := range s.cells {
		for _, dst := range c.copies {
			sources[dst.id] = append(sources[dst.id], c)
		}
	}
	for at := range s.sites(Derive) {
		if dst, src := at.cells(); at.frame.mode == Setup && dst != nil {
			sources[dst.id] = append(sources[dst.id], src)
		}
	}
	from := func(least Mode) []site {
		first := make([]site, len(s.cells))
		for at := range s.sites(Load, Field) {
			if at.mode() < least {
				continue
			}
			read, _ := at.cells()
			for stack := []*cell{read}; len(stack) > 0; {
				c := stack[len(stack)-1]
				stack = stack[:len(stack)-1]
				if first[c.id].frame == nil {
					first[c.id], stack = at, append(stack, sources[c.id]...)
				}
			}
		}
		return first
	}
	return readers{from(Viewing), from(Stepping)}
}

// recordIfRead records a taint that the rules read.
func (s *solver) recordIfRead(t taint, r readers) {
	t.reader = r.anyHook[t.outcome.id]
	if t.kind.ofFloats() {
		t.reader = r.stepping[t.outcome.id]
	}
	if t.reader.frame != nil {
		s.record(t.occurrence, t.reader.mode())
	}
}
