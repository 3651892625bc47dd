// Package packetq is the bounded packet queue behind every transport's
// connections.
package packetq

import (
	"math/bits"
	"sync"
	"time"

	"github.com/entrain/entrain/transport"
)

const (
	defaultLimit = 256
	minSlots     = 2
	minSlotBytes = 64
)

// A Queue holds copies of packets, oldest first, and drops the oldest when it
// is full. It also holds its connection's final error and wake channel.
//
// The zero value is an empty queue. It takes memory only for the longest
// backlog it has had, and then allocates nothing. Its methods are safe from any
// goroutine.
type Queue struct {
	// Limit is the most packets held; 0 means 256. Set it before any other use.
	Limit int

	mu    sync.Mutex
	slots []transport.Packet // a ring; a free slot keeps its buffer
	head  int
	count int
	bytes int
	err   error
	wake  chan<- struct{}
}

// Push adds a copy of data, which arrived at the given time. It ignores a
// packet that is empty, larger than transport.MaxPacket, or comes after Fail.
func (q *Queue) Push(data []byte, at time.Time) {
	if len(data) == 0 || len(data) > transport.MaxPacket {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err != nil {
		return
	}
	if q.count == len(q.slots) {
		q.makeRoom()
	}
	slot := &q.slots[q.wrap(q.head+q.count)]
	if cap(slot.Data) < len(data) {
		size := max(minSlotBytes, 1<<bits.Len(uint(len(data)-1)))
		slot.Data = make([]byte, 0, min(size, transport.MaxPacket))
	}
	slot.Data, slot.At = append(slot.Data[:0], data...), at
	q.count++
	q.bytes += len(data)
	q.signal()
}

// Receive moves packets to a prefix of into, as transport.Conn's Receive does,
// and returns its length. It returns the final error once the queue is empty.
func (q *Queue) Receive(into []transport.Packet) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.count == 0 {
		return 0, q.err
	}
	n := min(q.count, len(into))
	for i := range n {
		p := q.pop()
		into[i] = transport.Packet{Data: append(into[i].Data[:0], p.Data...), At: p.At}
	}
	return n, nil
}

// Idle reports whether Receive would have neither a packet nor an error.
func (q *Queue) Idle() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.count == 0 && q.err == nil
}

// Pop removes the oldest packet and appends it to buf. It reports false if the
// queue is empty. Like Receive, it still delivers after Fail.
func (q *Queue) Pop(buf []byte) ([]byte, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.count == 0 {
		return buf, false
	}
	return append(buf, q.pop().Data...), true
}

// Fail makes err the final error, and reports whether it was the first.
func (q *Queue) Fail(err error) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err != nil {
		return false
	}
	q.err = err
	q.signal()
	return true
}

// Err returns the final error, if any, even while packets are waiting.
func (q *Queue) Err() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.err
}

// Notify asks for a send on wake, which never blocks, after each Push and on
// Fail, and at once if either has left something to receive. Nil turns it off.
func (q *Queue) Notify(wake chan<- struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.wake = wake
	if q.count > 0 || q.err != nil {
		q.signal()
	}
}

// Wake signals the Notify channel, for news other than a packet or a failure.
func (q *Queue) Wake() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.signal()
}

// Len returns the number of packets waiting.
func (q *Queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.count
}

// Bytes returns the total size of the packets waiting.
func (q *Queue) Bytes() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.bytes
}

// Clear drops the waiting packets and releases their memory.
func (q *Queue) Clear() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.slots, q.head, q.count, q.bytes = nil, 0, 0, 0
}

// makeRoom frees a slot in a full ring, by growing it or dropping a packet.
func (q *Queue) makeRoom() {
	limit := q.Limit
	if limit <= 0 {
		limit = defaultLimit
	}
	if q.count >= limit {
		q.pop()
		return
	}
	grown := make([]transport.Packet, min(max(minSlots, 2*q.count), limit))
	n := copy(grown, q.slots[q.head:])
	copy(grown[n:], q.slots[:q.head])
	q.slots, q.head = grown, 0
}

// pop frees the oldest slot, whose contents hold until the next Push.
func (q *Queue) pop() *transport.Packet {
	p := &q.slots[q.head]
	q.head = q.wrap(q.head + 1)
	q.count--
	q.bytes -= len(p.Data)
	if q.count == 0 {
		q.head = 0 // keep to the few buffers that are in the cache
	}
	return p
}

func (q *Queue) wrap(i int) int {
	if i >= len(q.slots) {
		return i - len(q.slots)
	}
	return i
}

func (q *Queue) signal() {
	if q.wake == nil {
		return
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
}
