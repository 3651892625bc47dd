package session

import (
	"time"

	"github.com/entrain/entrain/internal/session/pace"
)

// timing is how a match's clock relates to real time.
type timing struct {
	epoch time.Duration // the match's time, less Now
	// The engine is holding a tick; or has held one, and the match has not caught up since.
	holding, held bool

	governor pace.Governor
	slowedAt time.Duration // when it last ran below full speed
	// What the last Update ran, and how long it took if that is known.
	ran  uint64
	work time.Duration
}

// Time returns the match's clock, on which tick n is due at Rate.Time(n).
func (m *Match) Time() time.Duration {
	if !m.Started {
		return m.Rate.Time(m.Turn.Tick)
	}
	return m.Now + m.epoch
}

// Worked says how much real time the last Update took. A match that is never told never slows.
func (m *Match) Worked(d time.Duration) { m.work = d }

// keepTime moves the clocks on to now. The match's own stands while it is Loading, and slows under overload.
func (m *Match) keepTime(now time.Time) {
	work := min(m.work, now.Sub(m.wall)) // on a virtual clock, it took no longer than that says
	elapsed := m.advance(now, max(MaxCatchUp, m.governor.Real(m.Rate.Time(2))))
	switch {
	case m.Loading || m.paused:
		m.epoch -= elapsed
	case m.Started:
		m.governor.Worked(m.ran, max(work, 0))
		m.epoch -= m.governor.Lose(elapsed, m.backlog())
	}
	if m.governor.Speed < 1 {
		m.slowedAt = m.Now
	}
	m.ran, m.work = 0, 0
}

// backlog returns how much further the ticks are behind the clock than the engine has them.
func (m *Match) backlog() time.Duration {
	if m.holding { // the wait is timed by the clock
		return 0
	}
	return -m.untilTick() - m.engine.Lag()
}

// untilTick returns how much of the match's time is left until its next tick is due.
func (m *Match) untilTick() time.Duration { return m.Rate.Time(m.Turn.Tick+1) - m.Time() }

// Sleep returns how long after the last Update the next one is needed.
func (m *Match) Sleep() time.Duration {
	const longest = 50 * time.Millisecond
	switch wait := m.untilTick(); {
	case !m.Started || m.Loading || m.paused || m.ending != nil:
		return longest / 5
	case wait <= 0 && m.held:
		return longest / 10
	default:
		return min(m.governor.Real(wait), longest)
	}
}

// Deadline returns when work that can wait should give way to the next tick, or the zero
// time if it need not.
func (m *Match) Deadline() time.Time {
	if !m.Served {
		return time.Time{}
	}
	return m.wall.Add(m.governor.Real(m.untilTick()))
}
