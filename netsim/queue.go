package netsim

import (
	"math"
	"time"

	"github.com/entrain/entrain/transport"
)

const (
	// maxQueued packets are ten seconds of full packets at 7.7 Mbit/s.
	maxQueued = 8192
	// never is a time later than any other.
	never time.Duration = math.MaxInt64
)

// An inTransit is a packet on its way. Its time counts from the path's first use.
type inTransit struct {
	at   time.Duration
	data []byte
}

// A queue holds packets in order of arrival, and recycles their buffers.
type queue struct {
	ring      []inTransit // its length is a power of two
	head, len int
	spare     [][]byte
}

func (q *queue) index(i int) *inTransit { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

// due reports whether the first packet has arrived by now.
func (q *queue) due(now time.Duration) bool { return q.len > 0 && q.index(0).at <= now }

// push copies data into the queue, which must not be full, and reports whether
// it overtook another packet.
func (q *queue) push(at time.Duration, data []byte) (overtook bool) {
	if q.len == len(q.ring) {
		ring := make([]inTransit, max(16, 2*q.len))
		for i := range q.len {
			ring[i] = *q.index(i)
		}
		q.ring, q.head = ring, 0
	}
	i := q.len
	for ; i > 0 && q.index(i-1).at > at; i-- {
		*q.index(i) = *q.index(i - 1)
	}
	*q.index(i) = inTransit{at, append(q.buffer(), data...)}
	q.len++
	return i < q.len-1
}

func (q *queue) buffer() []byte {
	last := len(q.spare) - 1
	if last < 0 {
		return make([]byte, 0, transport.MaxPacket)
	}
	b := q.spare[last]
	q.spare = q.spare[:last]
	return b
}

// pop removes the first packet, whose data is valid until the next push.
func (q *queue) pop() inTransit {
	p := *q.index(0)
	q.head++
	q.head &= len(q.ring) - 1
	q.len--
	q.spare = append(q.spare, p.data[:0])
	return p
}
