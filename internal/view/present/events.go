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
func (l *EventQueue) Overflowed() bool { return l.overflowed }

// BeginFrame empties Shown and Retracted.
func (l *EventQueue) BeginFrame() { l.shown, l.retracted = l.shown[:0], l.retracted[:0] }

// Shown returns the events that are new in this frame.
func (l *EventQueue) Shown() []rules.Event { return l.shown }

// Retracted returns the guesses that this frame found to be wrong.
func (l *EventQueue) Retracted() []rules.Event { return l.retracted }

// learn reports whether an emitted event is new. flag is unconfirmed for a guess, or else 0.
func (l *EventQueue) learn(e rules.Event, flag uint64) bool {
	if len(l.known) >= maxKnown {
		l.forgetOlderHalf()
	}
	id := e.ID()
	_, known := l.known[id]
	if e.Tick < l.forgotten || known && flag == unconfirmed {
		return false
	}
	if l.known == nil {
		l.known = map[uint64]uint64{}
	}
	l.known[id] = e.Tick | flag
	return !known
}

// Guess shows an event from a tick that is not yet certain, unless it is one that
// must wait until it is.
func (l *EventQueue) Guess(e rules.Event) {
	if !e.Final && l.learn(e, unconfirmed) {
		l.guesses, l.shown = append(l.guesses, e), append(l.shown, e)
	}
}

// Confirm takes an event that is certain. Announced ones must come in order.
func (l *EventQueue) Confirm(e rules.Event) {
	if e.Final && e.Position() <= l.Announced || !e.Final && !l.learn(e, 0) {
		return
	}
	if l.overflowed || len(l.waiting) == maxWaiting || l.waitingBytes+len(e.Data) > maxWaitingBytes {
		l.overflowed = l.overflowed || e.Final
		return
	}
	if e.Final {
		l.Announced = e.Position()
	}
	l.waiting, l.waitingBytes = append(l.waiting, e), l.waitingBytes+len(e.Data)
}

// Settle retracts the guesses up to a tick whose events have all been confirmed.
func (l *EventQueue) Settle(tick uint64) {
	for _, e := range l.guesses {
		if e.Tick <= tick && l.known[e.ID()]&unconfirmed != 0 {
			l.retracted = append(l.retracted, e)
		}
	}
	l.Lapse(tick)
}

// Lapse lets the guesses up to a tick stand, since their fate will never be known.
func (l *EventQueue) Lapse(tick uint64) {
	l.guesses = slices.DeleteFunc(l.guesses, func(e rules.Event) bool { return e.Tick <= tick })
}

// Reveal shows the confirmed events up to a tick, and any emitted ones that were
// caused by a player whose own view is ahead, if there is one.
func (l *EventQueue) Reveal(tick uint64, ahead core.Player) {
	n := len(l.shown)
	l.waiting = slices.DeleteFunc(l.waiting, func(e rules.Event) bool {
		due := e.Tick <= tick || ahead != 0 && e.Cause == ahead && !e.Final
		if due {
			l.shown, l.waitingBytes = append(l.shown, e), l.waitingBytes-len(e.Data)
		}
		return due
	})
	sortEvents(l.shown[n:])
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
func (l *EventQueue) Forget(before, step uint64) {
	if before >= l.forgotten+step {
		l.forgotten = before
		maps.DeleteFunc(l.known, func(_, tick uint64) bool { return tick&^unconfirmed < before })
	}
}

// forgetOlderHalf forgets the older half of the ticks that have known events.
func (l *EventQueue) forgetOlderHalf() {
	oldest, newest := ^uint64(0), uint64(0)
	for _, tick := range l.known {
		oldest, newest = min(oldest, tick&^unconfirmed), max(newest, tick&^unconfirmed)
	}
	l.Forget(oldest+(newest-oldest)/2+1, 0)
}
