// Package present turns what a client knows into what it shows: the view, blended
// between ticks or snapshots, with corrections fading out, and events, each once
// and at the right moment. A server rewinds with the same code that drew.
package present

import (
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
)

const (
	// These bound the events that wait for the view to reach them. Each is twice what
	// a server keeps of announcements.
	maxWaiting      = 1 << 21
	maxWaitingBytes = 128 << 20
	// With maxKnown emitted events, twice what a tick may have, the oldest are forgotten early.
	maxKnown = 1 << 21
)

// An EventQueue shows each event exactly once, however often it is guessed, replayed
// or resent. The zero value is empty.
type EventQueue struct {
	// Announced is the position of the last announced event that it has had.
	Announced uint64

	known        map[uint64]uint64 // the ticks of emitted events, by ID, with unconfirmed
	forgotten    uint64            // the tick before which they are no longer known
	guesses      []rules.Event     // shown, and not yet settled
	waiting      []rules.Event     // confirmed, and not yet shown
	waitingBytes int
	overflowed   bool
	shown        []rules.Event
	retracted    []rules.Event
}

// unconfirmed is added to the tick of a known event that has only been guessed.
const unconfirmed = 1 << 63

// Overflowed reports whether there was no room for an announced event. The queue then
// takes no later one, so its client must end.
func (q *EventQueue) Overflowed() bool { return q.overflowed }

// BeginFrame empties Shown and Retracted.
func (q *EventQueue) BeginFrame() { q.shown, q.retracted = q.shown[:0], q.retracted[:0] }

// Shown returns the events that are new in this frame.
func (q *EventQueue) Shown() []rules.Event { return q.shown }

// Retracted returns the guesses that this frame found to be wrong.
func (q *EventQueue) Retracted() []rules.Event { return q.retracted }

// learn reports whether an emitted event is new. flag is unconfirmed for a guess, or else 0.
func (q *EventQueue) learn(e rules.Event, flag uint64) bool {
	if len(q.known) >= maxKnown {
		q.forgetOlderHalf()
	}
	id := e.ID()
	_, known := q.known[id]
	if e.Tick < q.forgotten || known && flag == unconfirmed {
		return false
	}
	if q.known == nil {
		q.known = map[uint64]uint64{}
	}
	q.known[id] = e.Tick | flag
	return !known
}

// Guess shows an event from a tick that is not yet certain, unless it is one that
// must wait until it is.
func (q *EventQueue) Guess(e rules.Event) {
	if !e.Final && q.learn(e, unconfirmed) {
		q.guesses, q.shown = append(q.guesses, e), append(q.shown, e)
	}
}

// Confirm takes an event that is certain. Announced ones must come in order.
func (q *EventQueue) Confirm(e rules.Event) {
	if e.Final && e.Position() <= q.Announced || !e.Final && !q.learn(e, 0) {
		return
	}
	if q.overflowed || len(q.waiting) == maxWaiting || q.waitingBytes+len(e.Data) > maxWaitingBytes {
		q.overflowed = q.overflowed || e.Final
		return
	}
	if e.Final {
		q.Announced = e.Position()
	}
	q.waiting, q.waitingBytes = append(q.waiting, e), q.waitingBytes+len(e.Data)
}

// Settle retracts the guesses up to a tick whose events have all been confirmed.
func (q *EventQueue) Settle(tick uint64) {
	for _, e := range q.guesses {
		if e.Tick <= tick && q.known[e.ID()]&unconfirmed != 0 {
			q.retracted = append(q.retracted, e)
		}
	}
	q.Lapse(tick)
}

// Lapse lets the guesses up to a tick stand, since their fate will never be known.
func (q *EventQueue) Lapse(tick uint64) {
	q.guesses = slices.DeleteFunc(q.guesses, func(e rules.Event) bool { return e.Tick <= tick })
}

// Reveal shows the confirmed events up to a tick, and any emitted ones that were
// caused by a player whose own view is ahead, if there is one.
func (q *EventQueue) Reveal(tick uint64, ahead core.Player) {
	n := len(q.shown)
	q.waiting = slices.DeleteFunc(q.waiting, func(e rules.Event) bool {
		due := e.Tick <= tick || ahead != 0 && e.Cause == ahead && !e.Final
		if due {
			q.shown, q.waitingBytes = append(q.shown, e), q.waitingBytes-len(e.Data)
		}
		return due
	})
	sortEvents(q.shown[n:])
}

// sortEvents is a Shell sort: the library's would add 4 KB to a browser's download.
func sortEvents(events []rules.Event) {
	for gap := len(events); gap > 1; {
		gap = gap/3 + 1
		for i := gap; i < len(events); i++ {
			for j := i; j >= gap && events[j-gap].Position() > events[j].Position(); j -= gap {
				events[j-gap], events[j] = events[j], events[j-gap]
			}
		}
	}
}

// Forget lets go of the emitted events before a tick, and ignores any more of
// them. It does nothing until that tick has moved on by step.
func (q *EventQueue) Forget(before, step uint64) {
	if before >= q.forgotten+step {
		q.forgotten = before
		maps.DeleteFunc(q.known, func(_, tick uint64) bool { return tick&^unconfirmed < before })
	}
}

// forgetOlderHalf forgets the older half of the ticks that have known events.
func (q *EventQueue) forgetOlderHalf() {
	oldest, newest := ^uint64(0), uint64(0)
	for _, tick := range q.known {
		oldest, newest = min(oldest, tick&^unconfirmed), max(newest, tick&^unconfirmed)
	}
	q.Forget(oldest+(newest-oldest)/2+1, 0)
}
