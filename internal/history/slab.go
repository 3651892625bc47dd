package history

import "bytes"

// A slab holds the versions that began in one snapshot of one lane, end to end, so
// that a pass over the rows reads a few slabs straight through. Each version is a
// link, then in a lane with sequences where its tail lies, and then its words.
type slab struct {
	words []int64 // up to its capacity; used says how far it is filled
	used  int
	tails []byte
	slots []int32 // of the row that each version is of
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
	l.oldest, l.open = max(l.oldest, floor), nil
	if snapshot >= l.oldest {
		l.open = &l.slabs[snapshot%slabCount]
	}
}

// retire moves the versions of a slab that still hold at the floor to their rows.
func (l *Lane) retire(snapshot, floor uint64) {
	s := &l.slabs[snapshot%slabCount]
	for i, offset := 0, 0; i < len(s.slots); i, offset = i+1, offset+l.header+l.width {
		if after := uint64(s.words[offset]>>afterShift) & farthest; after == 0 || snapshot+after > floor {
			r, p := l.store.Slots[s.slots[i]], Place{snapshot, int32(offset)}
			r.rebase(p.Words(r), p.Tail(r))
		}
	}
	if s.words != nil {
		l.spareSlabs = append(l.spareSlabs, slab{words: s.words, tails: s.tails[:0], slots: s.slots[:0]})
		*s = slab{}
	}
}

func (r *Row) rebase(words []int64, tail []byte) {
	copy(r.base.Words, words)
	r.base.Tail = append(r.base.Tail[:0], tail...)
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

// Push makes v the row's version from the open snapshot on, which is after Last, unless
// it is the same as the newest.
func (r *Row) Push(snapshot uint64, v Version) {
	l, words := r.lane, v.Words
	gap := int64(min(snapshot-r.Last, farthest))
	switch {
	case r.Empty():
		gap = 0
	case r.Last < l.oldest:
		if same(r.base.Words, words) && bytes.Equal(r.base.Tail, v.Tail) {
			return
		}
	default:
		newest := l.slabs[r.Last%slabCount].words[r.offset:]
		if same(newest[l.header:], words) && (l.header == 1 || bytes.Equal(r.Newest().Tail(r), v.Tail)) {
			return
		}
		newest[0] |= gap << afterShift
	}
	link := int64(r.offset) | gap<<beforeShift
	r.changed, r.Last = r.changed<<(snapshot-r.Last)|1, snapshot
	s := l.open
	if s == nil {
		r.rebase(words, v.Tail)
		return
	}
	if s.used+l.header+len(words) > len(s.words) {
		l.grow()
	}
	version := s.words[s.used:]
	if version[0] = link; l.header > 1 {
		version[1], version[2] = int64(len(s.tails)), int64(len(s.tails)+len(v.Tail))
		s.tails = append(s.tails, v.Tail...)
	}
	version = version[l.header:][:len(words)]
	for i, w := range words { //nolint:staticcheck // faster than copy for the few that most rows have
		version[i] = w
	}
	r.offset, s.used = int32(s.used), s.used+l.header+len(words)
	s.slots = append(s.slots, r.Slot)
}

// same reports whether old begins with words. It has no early exit, which a processor
// would guess wrong.
func same(old, words []int64) bool {
	var differs int64
	for i, w := range old[:len(words)] {
		differs |= w ^ words[i]
	}
	return differs == 0
}
