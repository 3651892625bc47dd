package history

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// Repeats is in how many snapshots, from the first after it, a birth or a removal is told.
const Repeats = 2

// An interval holds what snapshots cannot show of the ticks up to one: how the rows that were
// added began, and when the others were removed.
type interval struct {
	snapshot uint64
	births   map[core.ID]int // the place of each row's first words
	words    []int64
	removals map[core.ID]uint64
}

// interval returns the one that holds a tick, which it starts if need be, or nil if that is long past.
func (s *Store) interval(l *Lane, tick uint64) *interval {
	if l.intervals == nil {
		l.intervals = new([Window + 2]interval)
	}
	snapshot := s.Cadence.Next(tick)
	in := &l.intervals[snapshot%uint64(len(l.intervals))]
	switch {
	case in.snapshot > snapshot:
		return nil
	case in.births == nil:
		in.births, in.removals = map[core.ID]int{}, map[core.ID]uint64{}
	case in.snapshot < snapshot:
		clear(in.births)
		clear(in.removals)
		in.words = in.words[:0]
	}
	in.snapshot = snapshot
	return in
}

var noInterval interval

func (l *Lane) intervalOf(snapshot uint64) *interval {
	if l.intervals != nil {
		if in := &l.intervals[snapshot%uint64(len(l.intervals))]; in.snapshot == snapshot {
			return in
		}
	}
	return &noInterval
}

// NoteBirth keeps the words that a row had after the tick that added it, unless they are known.
func (s *Store) NoteBirth(l *Lane, id core.ID, words []int64) {
	if in := s.interval(l, id.Birth()); in != nil {
		if _, known := in.births[id]; !known {
			in.births[id], in.words = len(in.words), append(in.words, words...)
		}
	}
}

// NoteRemoval keeps the tick that removed a row.
func (s *Store) NoteRemoval(l *Lane, id core.ID, tick uint64) {
	if in := s.interval(l, tick); in != nil {
		in.removals[id] = tick
	}
}

// Birth returns the words of NoteBirth, if a snapshot after the row's first tick tells of them.
func (s *Store) Birth(l *Lane, id core.ID, snapshot uint64) []int64 {
	first := s.Cadence.Next(id.Birth())
	in := l.intervalOf(first)
	if at, known := in.births[id]; known && snapshot < first+Repeats && id.Birth() < s.Cadence.Tick(snapshot) {
		return in.words[at:][:l.width]
	}
	return nil
}

// Removal returns the tick of NoteRemoval, if a snapshot tells of it, and otherwise 0.
func (l *Lane) Removal(id core.ID, snapshot uint64) uint64 {
	for age := range min(Repeats, snapshot) {
		if tick, known := l.intervalOf(snapshot - age).removals[id]; known {
			return tick
		}
	}
	return 0
}

// NoteTick notes, on a server, the births and removals of the tick that has just made w.
func (s *Store) NoteTick(w *schema.World, tick uint64) {
	for _, l := range s.Lanes {
		if !l.Interpolated {
			continue
		}
		t := &w.Tables[l.Table]
		for _, id := range t.Removed {
			s.NoteRemoval(l, id, tick)
		}
		for i := t.BornSince(tick); t.Blends() && i < len(t.IDs); i++ {
			s.image.Pack(l, t, i)
			s.NoteBirth(l, t.IDs[i], s.image.Words)
		}
	}
}
