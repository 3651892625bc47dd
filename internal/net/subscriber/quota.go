package subscriber

import "net/netip"

// A Quota shares out places. One subscriber, unless it is loopback or has no address,
// gets at most a sixteenth of them. It is not safe for concurrent use.
type Quota struct {
	// Limit is the number of places.
	Limit int

	taken int
	held  map[netip.Addr]int
}

// Take reports whether a may have a place, and counts it if so.
func (q *Quota) Take(a netip.Addr) bool {
	if q.taken >= q.Limit || a.IsValid() && !a.IsLoopback() && q.held[Of(a)] >= q.Limit/16 {
		return false
	}
	if q.held == nil {
		q.held = map[netip.Addr]int{}
	}
	q.taken++
	q.held[Of(a)]++
	return true
}

// Release gives back a place that Take gave to a.
func (q *Quota) Release(a netip.Addr) {
	source := Of(a)
	q.taken--
	q.held[source]--
	if q.held[source] == 0 {
		delete(q.held, source)
	}
}

// Taken returns the number of places in use.
func (q *Quota) Taken() int { return q.taken }
