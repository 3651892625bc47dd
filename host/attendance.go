package host

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/session"
)

const (
	// arriveWithin is how long a room expects a client that was sent to it. That
	// covers a handshake that times out, and the fall back to a WebSocket.
	arriveWithin = 10 * time.Second
	maxExpected  = 8192
)

// An attendance counts who is in a room or on the way. The match knows only of those it
// has seated, and players who are sent one after another must not all be
// promised its last seat.
type attendance struct {
	players, spectators headcount
}

// A headcount is the players or the spectators.
type headcount struct {
	expected  []time.Time // when each stops being expected, earliest first
	connected int
}

func (a *attendance) headcount(spectator bool) *headcount {
	if spectator {
		return &a.spectators
	}
	return &a.players
}

func (a *attendance) expect(spectator bool, now time.Time) {
	if p := a.headcount(spectator); p.awaited(now) < maxExpected {
		p.expected = append(p.expected, now.Add(arriveWithin))
	}
}

func (a *attendance) arrive(spectator bool) {
	p := a.headcount(spectator)
	p.connected++
	if p.awaited(time.Now()) > 0 {
		p.expected = p.expected[1:]
	}
}

func (a *attendance) depart(spectator bool) { a.headcount(spectator).connected-- }

func (p *headcount) awaited(now time.Time) int {
	overdue, _ := slices.BinarySearchFunc(p.expected, now, time.Time.Compare)
	p.expected = p.expected[overdue:]
	return len(p.expected)
}

// A census is a room's population, with those on the way.
type census struct {
	players    int // people; a dropped player counts while the seat is held
	bots       int
	spectators int
	seats      int
}

func (a *attendance) census(seated session.Headcount, now time.Time) census {
	return census{
		players:    max(seated.Connected, a.players.connected) + seated.Held + a.players.awaited(now),
		bots:       seated.Bots,
		spectators: a.spectators.connected + a.spectators.awaited(now),
		seats:      seated.MaxPlayers,
	}
}

func (c census) hasSeat() bool { return c.players+c.bots < c.seats }
