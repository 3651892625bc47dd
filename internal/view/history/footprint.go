package history

import "github.com/entrain/entrain/internal/warm"

// Footprint adds what a capture uses, or in a large world what it starts with.
func (s *Store) Footprint(set *warm.Set) {
	set.Add(warm.Value(s), warm.Slice(s.Lanes), warm.Slice(s.words), warm.Slice(s.slots), warm.Slice(s.Slots))
	for _, l := range s.Lanes {
		set.Add(warm.Fields(&l.Audience, &l.sets), warm.Value(l.Form), warm.Slice(l.Form.Fields),
			warm.Slice(l.Rows), warm.Slice(l.free), warm.Slice(l.sets))
		for _, r := range l.Rows[:min(len(l.Rows), batchRows)] {
			set.Add(warm.Value(r))
		}
	}
}

// WarmCapture loads the versions that the next snapshot is likely to use: the last few snapshots'
// lie before the next place, and its own will follow.
func (s *Store) WarmCapture() {
	const snapshots = 2
	for _, l := range s.Lanes {
		if n := min(len(l.Rows), batchRows); n > 0 {
			from, to := max(int(l.next)-snapshots*n, 0), min(int(l.next)+n, len(l.before))
			warm.Now(warm.Slice(l.words[from*l.width:to*l.width]), warm.Slice(l.before[l.next:to]),
				warm.Value(&l.ended[l.floor%uint64(len(l.ended))]))
		}
	}
}
