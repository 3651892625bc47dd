package history

import "github.com/entrain/entrain/internal/warm"

// Footprint adds what a capture uses, or in a large world what it starts with.
func (s *Store) Footprint(set *warm.Set) {
	set.Add(warm.Value(s), warm.Slice(s.Lanes), warm.Slice(s.words), warm.Slice(s.slots), warm.Slice(s.Slots))
	for _, l := range s.Lanes {
		set.Add(warm.Fields(&l.Audience, &l.sets), warm.Value(l.Form), warm.Slice(l.Form.Fields),
			warm.Slice(l.Rows), warm.Slice(l.words), warm.Slice(l.before), warm.Slice(l.free), warm.Slice(l.ending))
		for _, r := range l.Rows[:min(len(l.Rows), batchRows)] {
			set.Add(warm.Value(r))
		}
	}
}
