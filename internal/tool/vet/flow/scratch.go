package flow

// scratchField is the field of a sim.Scratch that stands for its memory.
const scratchField = "(scratch)"

// applyScratches adds the Scratch operations that have been put off until the rest of the graph was finished.
//
// A pointer into a world from Tick.Seen also points into the real one, whose static fields it shares. But
// their Scratches are apart: else the rows that a query lists in the one would seem to be written
// by a step that uses the other. So it must first be known which pointers come from Seen.
func (s *solver) applyScratches() {
	for _, at := range s.scratches {
		dst, scratch := at.cells()
		s.watch(scratch, func(pointers *set) {
			switch {
			case !scratch.held.hasSeen():
				s.add(dst, s.address(pointers, scratchField))
			case at.frame.mode != Setup: // no engine makes such a call, and what it allocates would count as shared
				s.add(dst, s.pointer(s.seenScratch))
			}
		})
	}
	s.scratches = nil
}
