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

// maxWaiting bounds the events that wait for the view to reach them.
const maxWaiting = 1 << 16

// An EventQueue shows each event exactly once, however often it is guessed, replayed
// or resent. The zero value is empty.
type EventQueue struct {
	// Announced is the position of the last announced event that it has had.
	Announced uint64

	known     map[uint64]uint64 // the ticks of emitted events, by ID
	forgotten uint64            // the tick before which they are no longer known
	guesses   []rules.Event     // shown, and not yet confirmed
	waiting   []rules.Event     // confirmed, and not yet shown
	shown     []rules.Event
	retracted []rules.Event
}

// BeginFrame empties Shown and Retracted.
func (l *EventQueue) BeginFrame() { l.shown, l.retracted = l.shown[:0], l.retracted[:0] }

// Shown returns the events that are new in this frame.
func (l *EventQueue) Shown() []rules.Event { return l.shown }

// Retracted returns the guesses that this frame found to be wrong.
func (l *EventQueue) Retracted() []rules.Event { return l.retracted }

// learn reports whether an emitted event is new.
func (l *EventQueue) learn(e rules.Event) bool {
	if _, ok := l.known[e.ID()]; ok || e.Tick < l.forgotten || len(l.known) >= 4*maxWaiting {
		return false
	}
	if l.known == nil {
		l.known = map[uint64]uint64{}
	}
	l.known[e.ID()] = e.Tick
	return true
}

// Guess shows an event from a tick that is not yet certain, unless it is one that
// must wait until it is.
func (l *EventQueue) Guess(e rules.Event) {
	if !e.Final && l.learn(e) {
		l.guesses, l.shown = append(l.guesses, e), append(l.shown, e)
	}
}

// Confirm takes an event that is certain. Announced ones must come in order.
func (l *EventQueue) Confirm(e rules.Event) {
	switch {
	case e.Final && e.Position() <= l.Announced:
		return
	case e.Final:
		l.Announced = e.Position()
	case !l.learn(e):
		l.guesses = slices.DeleteFunc(l.guesses, func(g rules.Event) bool {
			return g.Tick == e.Tick && g.Cause == e.Cause && g.Place == e.Place && g.Data[0] == e.Data[0]
		})
		return
	}
	if len(l.waiting) < maxWaiting {
		l.waiting = append(l.waiting, e)
	}
}

// Settle retracts the guesses up to a tick whose events have all been confirmed.
func (l *EventQueue) Settle(tick uint64) {
	l.guesses = move(&l.retracted, l.guesses, func(e rules.Event) bool { return e.Tick <= tick })
}

// Lapse lets the guesses up to a tick stand, since their fate will never be known.
func (l *EventQueue) Lapse(tick uint64) {
	l.guesses = slices.DeleteFunc(l.guesses, func(e rules.Event) bool { return e.Tick <= tick })
}

// Reveal shows the confirmed events up to a tick, and any emitted ones that were
// caused by a player whose own view is ahead, if there is one.
func (l *EventQueue) Reveal(tick uint64, ahead core.Player) {
	n := len(l.shown)
	l.waiting = move(&l.shown, l.waiting, func(e rules.Event) bool {
		return e.Tick <= tick || ahead != 0 && e.Cause == ahead && !e.Final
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
		maps.DeleteFunc(l.known, func(_, tick uint64) bool { return tick < before })
	}
}

// move moves the events that are due from one list to another, in order.
func move(to *[]rules.Event, from []rules.Event, due func(rules.Event) bool) []rules.Event {
	return slices.DeleteFunc(from, func(e rules.Event) bool {
		if due(e) {
			*to = append(*to, e)
			return true
		}
		return false
	})
}
