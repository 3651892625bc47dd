package gametest

import "time"

// epoch is what the virtual clock shows when a test begins.
var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A clock is the virtual time of one match, or of all the rooms of a host, and runs them and their peers.
type clock[W, I any] struct {
	t       TB
	seed    uint64
	matches []*Match[W, I]
	peers   []*Peer[W, I]

	now       time.Duration
	frameRate int
	frameBase time.Duration
	frames    int64 // since then
}

func newClock[W, I any](t TB, seed uint64) *clock[W, I] {
	return &clock[W, I]{t: t, seed: seed, frameRate: 60}
}

func (c *clock[W, I]) time() time.Time { return epoch.Add(c.now) }

func (c *clock[W, I]) run(d time.Duration, frame func()) {
	c.t.Helper()
	for end := c.now + d; ; {
		frameAt := c.frameBase + time.Duration((c.frames+1)*int64(time.Second)/int64(c.frameRate))
		var due *Match[W, I]
		next := frameAt
		for _, m := range c.matches {
			if m.serverAt < next || m.serverAt == next && due == nil {
				due, next = m, m.serverAt
			}
		}
		switch {
		case next > end:
			c.now = max(c.now, end)
			return
		case due != nil:
			c.now = next
			due.updateServer()
		default:
			c.now, c.frames = next, c.frames+1
			for _, p := range c.peers {
				p.update()
			}
			if frame != nil {
				frame()
			}
		}
	}
}
