package session

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/wire"
)

// linger is how long a match that has ended waits for its clients to get the last state.
const linger = 10 * time.Second

// EndedUnseen returns the ending of a client that lacks the last state or events.
func EndedUnseen() *wire.Ending {
	return &wire.Ending{Code: wire.Ended, Text: "the match is over, but its last state and events did not arrive in time"}
}

// reviewEnd finishes a match that has ended, once there is no one left to wait for.
func (m *Match) reviewEnd() {
	waitForSeats := m.Mailbox.noteEnded()
	waiting := len(m.peers)+len(m.partings) > 0 || waitForSeats && slices.ContainsFunc(m.seats, (*Seat).awaited)
	if !waiting || m.Now-m.endedAt > linger {
		m.finish(&wire.Ending{Code: wire.Ended})
	}
}

// awaited reports whether the seat's player may yet come back for the last state.
func (s *Seat) awaited() bool { return !s.bot && !s.leaving && !s.finished }

// Ended reports whether the rules have ended the match, which may still be waiting
// for its clients.
func (mb *Mailbox) Ended() bool {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	return mb.ended
}

// ReleaseSeats has a match that has ended wait only for clients that are connected.
func (mb *Mailbox) ReleaseSeats() {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	mb.seatsReleased = true
}

// noteEnded makes Ended true, and reports whether held seats are to be waited for.
func (mb *Mailbox) noteEnded() bool {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	mb.ended = true
	return !mb.seatsReleased
}
