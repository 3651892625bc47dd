package delta

import "github.com/entrain/entrain/internal/warm"

// AckMemory returns what Ack uses.
func (s *Sender) AckMemory() warm.Span { return warm.Fields(&s.acked, &s.hoped.part) }

// Footprint adds what writing a snapshot uses.
func (s *Sender) Footprint(set *warm.Set) {
	set.Add(warm.Value(s), warm.Slice(s.lanes), warm.Slice(s.steady), warm.Slice(s.segments))
	for lane, entries := range s.lanes {
		set.Add(warm.Slice(entries[:min(len(entries), 1)]), warm.Slice(entries[len(s.steady[lane]):]))
	}
}

// Footprint adds the encoder's scratch.
func (e *Encoder) Footprint(set *warm.Set) {
	set.Add(warm.Value(&e.planes[0]), warm.Slice(e.planes[0].codes), warm.Slice(e.planes[0].asked),
		warm.Slice(e.pieces), warm.Slice(e.ops.Bytes()), warm.Value(&e.ops), warm.Slice(e.batch[:siftSize]))
}

// Footprint adds the model that most clients use.
func (t *Trainer) Footprint(set *warm.Set) {
	set.Add(warm.Value(t), warm.Value(t.best), warm.Slice(t.best.lanes))
	for _, m := range t.best.lanes {
		set.Add(warm.Value(m), warm.Slice(m.gains), warm.Slice(m.fields))
		m.ops.Footprint(set, 1<<min(len(m.fields), groupSize))
		for i := range m.fields[:min(len(m.fields), groupSize)] {
			m.fields[i].pooled.Footprint(set, contexts)
		}
	}
}
