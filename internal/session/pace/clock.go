package pace

import "time"

const (
	// maxSlew is how much faster or slower than real time a clock may run.
	maxSlew = 0.05
	// maxError is how far from its target a clock may be before it jumps instead.
	maxError = 150 * time.Millisecond
	// maxStandstill is the longest that it waits for a target that has jumped back.
	maxStandstill = 600 * time.Millisecond
)

// A Clock is local time plus an offset that is steered gently toward a target.
// After a short jump back it stands still until it is reached. Only after a long one,
// as when the server has been paused, does it go back too.
// The zero value jumps to its first target.
type Clock struct {
	Offset time.Duration
	Time   time.Duration // what it showed last
	// Slack is how much further than usual the target may be ahead before the clock jumps to it.
	Slack time.Duration

	steered time.Duration
	running bool
}

// Steer moves the offset toward target, and returns the clock's time at now.
func (c *Clock) Steer(now, target time.Duration) time.Duration {
	if miss := target - c.Offset; !c.running || miss < -maxError || miss > maxError+c.Slack {
		c.Offset = target
	} else {
		limit := time.Duration(float64(now-c.steered) * maxSlew)
		c.Offset += min(max(miss, -limit), limit)
	}
	if c.Time > now+c.Offset+maxStandstill {
		c.Time = now + c.Offset
	}
	c.steered, c.running, c.Time = now, true, max(c.Time, now+c.Offset)
	return c.Time
}
