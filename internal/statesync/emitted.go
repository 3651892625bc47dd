package statesync

import (
	"cmp"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// An emitted event is resent until it is acknowledged or this old.
	eventLife = time.Second
	// One above this size goes by the stream, if that is not backed up: it may hold what
	// Bandwidth carries in eventLife, and at least minEventBacklog.
	maxPacketEventBytes = 400
	minEventBacklog     = 256 << 10
	// ackSlack is how long a client may take to acknowledge, beyond the round trip.
	ackSlack = session.AckInterval + 20*time.Millisecond
)

// emitted delivers emitted events to one peer. While they all fit a snapshot's first
// packet, each snapshot repeats them. Otherwise each is sent once, and again when overdue.
//
// For each snapshot call expire, begin and writeFirst, and then write while unsent is true.
type emitted struct {
	peer    *session.Peer
	guesser core.Player // the cause of the events that the client guesses, or 0
	limit   int         // of each queue, in bytes

	// The events that the client may have guessed go first, because one that it is not
	// sent is retracted.
	queues   [2]eventQueue
	streamed []streamedEvent // such events that are on their way by the stream
}

// The queues.
const (
	guessable = iota
	unguessable
)

type streamedEvent struct{ tick, mark uint64 }

// eventRuns says which events of each queue a packet held.
type eventRuns [2]eventRun

func newEmitted(p *session.Peer, mode wire.Mode, bandwidth int) emitted {
	q := emitted{peer: p, limit: bandwidth * int(eventLife/time.Second)}
	if mode == wire.Predicted {
		q.guesser = p.Player
	}
	return q
}

// add takes an event, unless more are waiting than Bandwidth can carry in their life.
func (q *emitted) add(e rules.Event) {
	kind := unguessable
	if q.guesser != 0 && e.Cause == q.guesser {
		kind = guessable
	}
	switch p := q.peer; {
	case len(e.Data) <= maxPacketEventBytes:
		q.queues[kind].add(e, q.limit)
	case p.Backlog() < max(q.limit, minEventBacklog) && !p.Quiet():
		if mark := p.PostEvent(e); kind == guessable {
			q.streamed = append(q.streamed, streamedEvent{e.Tick, mark})
		}
	}
}

// expire lets go of the events that have arrived, and of those from before a tick.
func (q *emitted) expire(oldest uint64) {
	for i := range q.queues {
		q.queues[i].expire(oldest)
	}
	q.streamed = slices.DeleteFunc(q.streamed, func(e streamedEvent) bool { return q.peer.Delivered(e.mark) })
}

// begin starts on the snapshot of a tick. lag is as long as a round trip may well take.
func (q *emitted) begin(tick uint64, now, lag time.Duration) {
	for i := range q.queues {
		q.queues[i].begin(tick, now, cmp.Or(lag, 150*time.Millisecond)+ackSlack)
	}
}

// share returns the bits that events may have in the first packet, given their fair share.
// That is enough for one, so that a large event is not held up for ever.
func (q *emitted) share(fair int) int { return max(fair, q.nextBits()) }

// writeFirst writes the header's settled field, and then up to room bits of events.
func (q *emitted) writeFirst(w *bits.Writer, room int) eventRuns {
	own := &q.queues[guessable]
	outstanding := own.tick + 1 // the tick of the oldest guessable event that may not arrive with this packet
	if own.dueBits(room)+q.queues[unguessable].dueBits(room) <= room {
		for i := range q.queues {
			q.queues[i].repeatAll()
		}
	} else if len(own.events) > 0 {
		outstanding = own.events[0].Tick
	}
	if len(q.streamed) > 0 {
		outstanding = min(outstanding, q.streamed[0].tick)
	}
	if !w.Flag(outstanding > own.tick) {
		w.Wide(own.tick - outstanding)
	}
	return q.write(w, room)
}

// write writes up to room bits of the events that are to be sent, each after a 1 bit.
func (q *emitted) write(w *bits.Writer, room int) (runs eventRuns) {
	end := w.Len() + room
	for i := range q.queues {
		runs[i] = q.queues[i].write(w, end)
	}
	return runs
}

// unsent reports whether this snapshot has more events to send.
func (q *emitted) unsent() bool { return q.nextBits() > 0 }

// nextBits returns the most that the next of them takes, or 0 if there is none.
func (q *emitted) nextBits() int {
	return cmp.Or(q.queues[guessable].unsentBits(1), q.queues[unguessable].unsentBits(1))
}

// unsentBits returns the most that they all take, up to a limit.
func (q *emitted) unsentBits(limit int) int {
	return min(q.queues[guessable].unsentBits(limit)+q.queues[unguessable].unsentBits(limit), max(limit, 0))
}

// ack notes that a packet arrived.
func (q *emitted) ack(runs eventRuns) {
	for i := range q.queues {
		q.queues[i].ack(runs[i])
	}
}

// empty reports whether no event waits for a packet or its acknowledgement.
func (q *emitted) empty() bool { return q.queues[guessable].bytes+q.queues[unguessable].bytes == 0 }
