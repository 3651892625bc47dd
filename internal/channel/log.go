package channel

// A Log remembers something about recent packets until they are acknowledged. The
// zero value is empty.
type Log[T any] struct {
	seqs  [Window]uint64
	items [Window]T
}

// Put remembers v for a packet.
func (l *Log[T]) Put(seq uint64, v T) { l.seqs[seq%Window], l.items[seq%Window] = seq, v }

// Get returns what was remembered for a packet, or nil.
func (l *Log[T]) Get(seq uint64) *T {
	if l.seqs[seq%Window] != seq {
		return nil
	}
	return &l.items[seq%Window]
}
