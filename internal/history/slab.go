package history

import "bytes"

// A slab holds the versions that began in one snapshot of one lane, end to end, so
// that a pass over the rows reads a few slabs straight through. Each version is a
// link, then in a lane with sequences where its tail lies, and then its words.
type slab struct {
	words []int64 // up to its capacity; used says how far it is filled
	used  int
	tails []byte
	rows  []*Row // whose each version is
}

// A link joins a version to its neighbours. From the bottom it holds the offset of
// the one before (32 bits), and how many snapshots away that one and the one after
// began (8 bits each), or 0 if there is none.
const (
	beforeShift = 32
	afterShift  = 40
	farthest    = 0xFF
)

// A Place is where one of a row's versions is kept.
type Place struct {
	since  uint64
	offset int32
}

// Newest returns the place of the newest version of a row that is not Empty.
func (r *Row) Newest() Place { return Place{r.Last, r.offset} }

// Back goes back from p to the version that held at a snapshot, or the oldest kept.
func (p Place) Back(r *Row, snapshot uint64) Place {
	l := r.lane
	for snapshot = max(snapshot, l.oldest); p.since > snapshot; {
		link := l.slabs[p.since%slabCount].words[p.offset]
		gap := uint64(link>>beforeShift) & farthest
		if gap == 0 {
			break
		}
		p = Place{p.since - gap, int32(link)}
	}
	return p
}

// Words returns the words of the version at p.
func (p Place) Words(r *Row) []int64 {
	l := r.lane
	if p.since < l.oldest {
		return r.base.Words
	}
	return l.slabs[p.since%slabCount].words[int(p.offset)+l.header:][:l.width]
}

// Tail returns the tail of the version at p, which is nil in a lane without sequences.
func (p Place) Tail(r *Row) []byte {
	l := r.lane
	switch {
	case l.header == 1:
		return nil
	case p.since < l.oldest:
		return r.base.Tail
	}
	s := &l.slabs[p.since%slabCount]
	return s.tails[s.words[p.offset+1]:s.words[p.offset+2]]
}

const slabCount = Window + 2

// Open readies the lane for versions from a snapshot, and lets go of those that had
// ended by the snapshot floor.
func (l *Lane) Open(snapshot, floor uint64) {
	floor = max(floor, snapshot-min(snapshot, Window))
	for t := l.oldest; t < min(floor, l.oldest+slabCount); t++ {
		l.retire(t, floor)
	}
	l.oldest, l.open = max(l.oldest, floor), &l.late
	if snapshot >= l.oldest {
		l.open = &l.slabs[snapshot%slabCount]
	}
}

// retire moves the versions of a slab that still hold at the floor to their rows.
func (l *Lane) retire(snapshot, floor uint64) {
	s := &l.slabs[snapshot%slabCount]
	for i, offset := 0, 0; i < len(s.rows); i, offset = i+1, offset+l.header+l.width {
		if after := uint64(s.words[offset]>>afterShift) & farthest; after == 0 || snapshot+after > floor {
			r, p := s.rows[i], Place{snapshot, int32(offset)}
			r.rebase(p.Words(r), p.Tail(r))
		}
	}
	if s.words != nil {
		l.spareSlabs = append(l.spareSlabs, slab{words: s.words, tails: s.tails[:0], rows: s.rows[:0]})
		*s = slab{}
	}
}

func (r *Row) rebase(words []int64, tail []byte) {
	copy(r.base.Words, words)
	r.base.Tail = append(r.base.Tail[:0], tail...)
}

// Draft returns where to write the words of a version of the open snapshot.
func (l *Lane) Draft() []int64 {
	s := l.open
	if s.used+l.header+l.width > len(s.words) {
		l.grow()
	}
	return s.words[s.used+l.header:][:l.width]
}

func (l *Lane) grow() {
	s := l.open
	if n := len(l.spareSlabs); s.words == nil && n > 0 {
		*s, l.spareSlabs = l.spareSlabs[n-1], l.spareSlabs[:n-1]
		return
	}
	// With room to spare, a slab seldom has to grow again.
	s.words = append(s.words, make([]int64, len(s.words)+4*(l.header+l.width))...)
}

// Commit makes the draft, with a tail, the row's version from the open snapshot on,
// unless it is the same as the newest. The snapshot must be after Last.
func (r *Row) Commit(snapshot uint64, tail []byte) {
	l := r.lane
	s, link := l.open, int64(0)
	draft := s.words[s.used+l.header:][:l.width]
	if !r.Empty() {
		newest, differs := r.Newest(), int64(0)
		for i, w := range newest.Words(r)[:len(draft)] {
			differs |= w ^ draft[i]
		}
		if differs == 0 && (l.header == 1 || bytes.Equal(newest.Tail(r), tail)) {
			return
		}
		gap := int64(min(snapshot-r.Last, farthest))
		if link = int64(r.offset) | gap<<beforeShift; r.Last >= l.oldest {
			l.slabs[r.Last%slabCount].words[r.offset] |= gap << afterShift
		}
	}
	r.changed = r.changed<<(snapshot-r.Last) | 1
	if r.Last, r.offset = snapshot, int32(s.used); s == &l.late {
		r.rebase(draft, tail)
		return
	}
	if s.words[s.used] = link; l.header > 1 {
		s.words[s.used+1], s.words[s.used+2] = int64(len(s.tails)), int64(len(s.tails)+len(tail))
		s.tails = append(s.tails, tail...)
	}
	s.rows, s.used = append(s.rows, r), s.used+l.header+l.width
}
