package channel

// A Log remembers something about recent packets until they are acknowledged. The
// zero value is empty.
type Log[T any] struct {
	entries [Window]struct {
		seq  uint64
		item T
	}
}

// Put remembers v for a packet.
func (l *Log[T]) Put(seq uint64, v T) {
	e := &l.entries[seq%Window]
	e.seq, e.item = seq, v
}

// Get returns what was remembered for a packet, or nil.
func (l *Log[T]) Get(seq uint64) *T {
	if e := &l.entries[seq%Window]; e.seq == seq {
		return &e.item
	}
	return nil
}
