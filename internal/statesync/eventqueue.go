package statesync

import (
	"cmp"
	mathbits "math/bits"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/rules"
)

// keptEvents is the capacity above which an empty queue lets go of its memory.
const keptEvents = 4096

// An eventQueue holds emitted events, oldest first, until they are acknowledged or expire.
// The zero value is empty.
type eventQueue struct {
	events []pendingEvent
	bytes  int    // of those that are not acknowledged
	serial uint64 // of the newest

	// For the snapshot being sent.
	tick      uint64
	now       time.Duration
	patience  time.Duration // for an acknowledgement
	next, end int           // the first event to send, and the first that is after the snapshot
	repeating bool          // those that are on their way are sent too
}

type pendingEvent struct {
	rules.Event
	serial      uint64
	sentAt      time.Duration
	sent, acked bool
}

// An eventRun is the serials from one up to another. A packet holds all of a run's
// events that were still in the queue, so its acknowledgement is of them all.
type eventRun struct{ from, to uint64 }

// bits returns the most that the event takes in a packet.
func (e *pendingEvent) bits() int {
	return 8*len(e.Data) + 64 + 4*mathbits.Len32(e.Order|e.Place) + mathbits.Len32(uint32(e.Cause))
}

// size returns the least bytes that it takes.
func (e *pendingEvent) size() int { return len(e.Data) + 1 }

// add takes an event, unless the queue has limit bytes.
func (q *eventQueue) add(e rules.Event, limit int) {
	if q.bytes < limit {
		q.serial++
		pending := pendingEvent{Event: e, serial: q.serial}
		q.events, q.bytes = append(q.events, pending), q.bytes+pending.size()
	}
}

// expire removes the events that are acknowledged, and those from before a tick.
func (q *eventQueue) expire(oldest uint64) {
	for i := 0; i < len(q.events) && q.events[i].Tick < oldest; i++ {
		q.release(&q.events[i])
	}
	q.events = slices.DeleteFunc(q.events, func(e pendingEvent) bool { return e.acked })
	if len(q.events) == 0 && cap(q.events) > keptEvents {
		q.events = nil
	}
}

func (q *eventQueue) release(e *pendingEvent) {
	if !e.acked {
		e.acked, q.bytes = true, q.bytes-e.size()
	}
}

func (q *eventQueue) ack(run eventRun) {
	if run.to == run.from {
		return
	}
	i, _ := slices.BinarySearchFunc(q.events, run.from, func(e pendingEvent, serial uint64) int { return cmp.Compare(e.serial, serial) })
	for ; i < len(q.events) && q.events[i].serial < run.to; i++ {
		q.release(&q.events[i])
	}
}

// begin starts on the snapshot of a tick.
func (q *eventQueue) begin(tick uint64, now, patience time.Duration) {
	q.tick, q.now, q.patience, q.next, q.end, q.repeating = tick, now, patience, 0, len(q.events), false
	for q.end > 0 && q.events[q.end-1].Tick > tick {
		q.end--
	}
	q.skip()
}

// repeatAll has the snapshot send all its events, even those that are on their way.
func (q *eventQueue) repeatAll() { q.next, q.repeating = 0, true }

func (q *eventQueue) wanted(e *pendingEvent) bool {
	return q.repeating || !e.sent || q.now-e.sentAt > q.patience
}

// skip moves on to the next event that is to be sent.
func (q *eventQueue) skip() {
	for q.next < q.end && !q.wanted(&q.events[q.next]) {
		q.next++
	}
}

// dueBits returns the most that all the snapshot's events take. It stops counting above limit.
func (q *eventQueue) dueBits(limit int) (total int) {
	for i := 0; i < q.end && total <= limit; i++ {
		total += q.events[i].bits()
	}
	return total
}

// unsentBits returns the most that those still to be sent take. It stops counting at limit.
func (q *eventQueue) unsentBits(limit int) (total int) {
	for i := q.next; i < q.end && total < limit; i++ {
		if e := &q.events[i]; q.wanted(e) {
			total += e.bits()
		}
	}
	return total
}

// write writes the next run of events, each after a 1 bit, until w would be longer than end.
func (q *eventQueue) write(w *bits.Writer, end int) (run eventRun) {
	for ; q.next < q.end; q.next++ {
		e := &q.events[q.next]
		if !q.wanted(e) || w.Len()+e.bits() > end {
			break
		}
		w.Flag(true)
		e.Write(w, q.tick)
		e.sent, e.sentAt = true, q.now
		run = eventRun{cmp.Or(run.from, e.serial), e.serial + 1}
	}
	q.skip()
	return run
}
