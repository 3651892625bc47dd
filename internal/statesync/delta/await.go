package delta

import (
	"math/bits"

	"github.com/entrain/entrain/internal/view/history"
)

// Await starts to count the rows now selected, until the client has acknowledged
// each as it is in this snapshot or a later one. Call it before Write.
func (s *Sender) Await() {
	s.awaited.since, s.awaited.total = s.snapshot, 1 // one for the list of rows itself
	for _, entries := range s.lanes {
		for i := range entries {
			entries[i].awaited = entries[i].state != unwanted
			if entries[i].awaited {
				s.awaited.total++
			}
		}
	}
	s.awaited.left = s.awaited.total
}

// Progress returns the share of the awaited rows that the client has, as of the
// last Write. It is 1 only when it has them all.
func (s *Sender) Progress() float64 {
	return 1 - float64(s.awaited.left)/float64(max(1, s.awaited.total))
}

func (s *Sender) countAwaited() {
	recent := history.Within(min(s.snapshot-s.awaited.since, history.Window))
	s.awaited.left = 0
	for from := (Key{}); from != endKey && s.awaited.left == 0; {
		var mask uint64
		mask, from = s.acked.newest(s.snapshot, s.depth(), from, false)
		if mask&recent == 0 {
			s.awaited.left = 1
		}
	}
	s.spans(func(sp span) {
		for i := range sp.entries {
			x, k := &sp.entries[i], Key{sp.lane, sp.entries[i].id}
			x.awaited = x.awaited && x.state != unwanted && !s.arrived(k, x, recent)
			if x.awaited {
				s.awaited.left++
			}
		}
	})
}

// arrived reports whether the client has a row as of some recent snapshots. A large row
// that keeps changing comes only by the stream, and then a piece must have listed it too.
func (s *Sender) arrived(k Key, x *entry, recent uint64) bool {
	if s.ackedAny(k, x.known&recent) {
		return true
	}
	p, posted := s.oversize[k]
	return posted && p.snapshot >= s.awaited.since && s.stream.Delivered(p.mark) && s.ackedAny(k, x.present&recent)
}

// ackedAny reports whether the client has acknowledged a key in any of some snapshots.
func (s *Sender) ackedAny(k Key, snapshots uint64) bool {
	for ; snapshots != 0; snapshots &= snapshots - 1 {
		if covered, _ := s.acked.at(s.snapshot-uint64(bits.TrailingZeros64(snapshots)), k); covered {
			return true
		}
	}
	return false
}
