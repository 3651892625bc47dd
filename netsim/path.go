package netsim

import (
	"errors"
	"sync"
	"time"

	"github.com/entrain/entrain/transport"
)

// ErrTimeout ends both ends of a connection whose link has lost everything, in
// both directions, for 15 seconds.
var ErrTimeout = errors.New("netsim: timed out: the link carried nothing for 15s")

const timeout = 15 * time.Second

// A path is what the two ends of a connection share.
type path struct {
	mu       sync.Mutex
	link     Link
	up, down lane

	started  bool
	epoch    time.Time     // the first use, from which all other times count
	latest   time.Duration // the latest now of either end, for calls that bring none
	deadline time.Duration // when the present outage becomes a timeout; else never
}

// newPath returns a path that has failed already if l is invalid.
func newPath(l Link, seed uint64) *path {
	p := &path{deadline: never}
	for i, ln := range []*lane{&p.up, &p.down} {
		ln.link, ln.reliable, ln.end = &p.link, l.Reliable, never
		ln.rand.Seed(seed, uint64(i)+1)
	}
	if err := p.setLink(l); err != nil {
		p.fail(-never, &transport.RefusedError{Reason: err.Error()})
	}
	return p
}

// advance converts a caller's time, and applies a timeout that has come by then.
func (p *path) advance(now time.Time) time.Duration {
	if !p.started {
		p.started, p.epoch = true, now
	}
	t := now.Sub(p.epoch)
	p.latest = max(p.latest, t)
	if t >= p.deadline {
		p.fail(p.deadline, ErrTimeout)
	}
	return t
}

func (p *path) fail(at time.Duration, err error) {
	p.up.fail(at, err)
	p.down.fail(at, err)
}

func (p *path) setLink(l Link) error {
	if err := l.Validate(); err != nil {
		return err
	}
	if l.Rate != p.link.Rate { // what is queued keeps its times, and delays nothing new
		p.up.busy, p.down.busy = 0, 0
	}
	p.link = l
	p.up.tune(l.LossUp)
	p.down.tune(l.LossDown)
	p.settle()
	return nil
}

// settle acts on a change of link, or on an end having stopped.
func (p *path) settle() {
	p.up.release(p.latest)
	p.down.release(p.latest)
	// An end that stopped unheard sends no keep-alives, so its peer times out too.
	if p.up.blocked() && p.down.blocked() || p.up.farewell != nil || p.down.farewell != nil {
		p.deadline = min(p.deadline, p.latest+timeout)
	} else {
		p.deadline = never
	}
}

// stop ends the connection for the end that reads from in, at once, and tells
// the other end as soon as out can carry the news.
func (p *path) stop(in, out *lane, err error) {
	if in.failure(p.latest) == nil {
		in.fail(-never, err)
		out.farewell = err
		p.settle()
	}
	in.fail(-never, in.err)
	in.flying = queue{}
}

func (p *path) signal() {
	p.up.signal(p.latest)
	p.down.signal(p.latest)
}
