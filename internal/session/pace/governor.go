package pace

import "time"

const (
	// A match slows once its ticks have overrun by so many periods, not counting the worst of them:
	// one long tick is made up for.
	overrunTicks = 2
	// headroom is how much longer than it needs a slowed tick is given, so that ticks are even.
	headroom = 1.02
	// A slowed match judges its speed after so much of its own time, or three times that of real time.
	// It speeds up by at most speedUp each time, so that clients can follow.
	speedWindow = 100 * time.Millisecond
	speedUp     = 1.125
	// MinSpeed is the slowest that a match runs.
	MinSpeed = 1.0 / 1024
)

// A Governor slows a match's clock while its ticks take longer than they may.
type Governor struct {
	// Speed is the match's time that passes in a unit of real time, up to 1.
	Speed float64
	// Lost is how far that has left the match's clock behind.
	Lost time.Duration
	// Strained says that the last ticks took longer than they may at full speed.
	Strained bool

	rate  Rate
	slack time.Duration // how late a tick may begin: as much of the match's time as the longest takes
	// Since the match last kept up, or since its speed was last judged.
	ticks       uint64
	work, worst time.Duration
}

// NewGovernor returns a governor at full speed.
func NewGovernor(r Rate) Governor { return Governor{Speed: 1, rate: r} }

// Worked records the real time that it took to run so many ticks, which may be none.
func (g *Governor) Worked(ticks uint64, work time.Duration) {
	if ticks > 0 {
		g.Strained = work > g.rate.Time(ticks)
	}
	g.ticks, g.work, g.worst = g.ticks+ticks, g.work+work, max(g.worst, work-g.rate.Time(ticks))
	allowed := g.rate.Time(g.ticks)
	fitting := max(float64(allowed)/(headroom*float64(max(g.work, 1))), MinSpeed)
	switch {
	case ticks == 0:
		return
	case g.Speed < 1 && (allowed >= speedWindow || g.work >= 3*speedWindow):
		g.Speed = min(fitting, g.Speed*speedUp, 1)
	case g.Speed < 1:
		return
	case g.work-allowed-g.worst >= g.rate.Time(overrunTicks):
		g.Speed = fitting
	case g.work > allowed:
		return
	}
	g.slack = time.Duration(float64(g.worst+g.rate.Time(1)) * g.Speed)
	g.ticks, g.work, g.worst = 0, 0, 0
}

// Lose returns how much of some real time the match's clock is to miss. overdue is how late its
// next tick would otherwise be. A slowed match gives up on making good more than one long tick.
func (g *Governor) Lose(elapsed, overdue time.Duration) time.Duration {
	if g.Speed == 1 {
		return 0
	}
	lost := min(max(time.Duration(float64(elapsed)*(1-g.Speed)), overdue-g.slack), elapsed)
	g.Lost += lost
	return lost
}

// LostBefore returns what Lost was so much of the match's time ago, if the speed has held.
func (g *Governor) LostBefore(d time.Duration) time.Duration { return g.Lost - (g.Real(d) - d) }

// Real returns the real time that some of the match's takes.
func (g *Governor) Real(d time.Duration) time.Duration {
	if g.Speed == 1 {
		return d
	}
	return time.Duration(float64(d)/g.Speed) + 1
}
