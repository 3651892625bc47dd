package channel

// A Log remembers something about each packet until its fate is settled. It grows with
// the packets in flight. The zero value is empty.
type Log[T any] struct {
	entries []logged[T] // a ring; its length is a power of two
}

type logged[T any] struct {
	seq  uint64
	item T
}

// Put remembers v for the packet that c began last.
func (l *Log[T]) Put(c *Channel, v T) {
	for len(l.entries) == 0 || l.slot(c.last).seq > c.oldest && l.slot(c.last).seq < c.last {
		l.grow()
	}
	*l.slot(c.last) = logged[T]{c.last, v}
}

// Get returns what was remembered for a packet, or nil. It holds until the next Put.
func (l *Log[T]) Get(seq uint64) *T {
	if len(l.entries) == 0 || l.slot(seq).seq != seq {
		return nil
	}
	return &l.slot(seq).item
}

func (l *Log[T]) slot(seq uint64) *logged[T] { return &l.entries[seq&uint64(len(l.entries)-1)] }

func (l *Log[T]) grow() {
	old := l.entries
	l.entries = make([]logged[T], max(2*len(old), 4))
	for _, e := range old {
		if e.seq != 0 {
			*l.slot(e.seq) = e
		}
	}
}
