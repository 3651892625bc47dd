//go:build !js

package ws

import (
	"cmp"
	"errors"
	"time"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/tcpsock"
)

var errDry = errors.New("ws: nothing is waiting")

// A poller lets Receive read a shortcut's usual frames, while the library's goroutine rests.
type poller struct {
	short *shortcut
	conn  *pump.Conn
	tcp   tcpsock.Conn

	// Guarded by the shortcut's readMu.
	resting  bool // the library has dealt with all that it was given, so a poll cannot overtake it
	polling  bool
	spent    bool      // this poll has made its one read
	size     int       // what that brought
	from, to time.Time // between which it arrived
}

// Read is the shortcut's source. It waits, except in a poll.
func (p *poller) Read(b []byte) (int, error) {
	if !p.polling {
		return p.tcp.Read(b)
	}
	if p.spent {
		return 0, errDry
	}
	n, age, err := p.tcp.TryRead(b)
	p.spent, p.size = true, n
	if n == 0 && err == nil {
		return 0, errDry
	}
	p.to = p.to.Add(-min(max(age, 0), p.to.Sub(p.from))) // even if the wall clock has been set
	if n == len(b) {                                     // a flood is not for the tick to read
		p.conn.Rouse()
	}
	return n, err
}

// Poll implements pump.Poller.
func (p *poller) Poll() {
	s := p.short
	if !s.readMu.TryLock() {
		return
	}
	defer s.readMu.Unlock()
	if !p.resting {
		return
	}
	now := time.Now()
	p.polling, p.spent, p.size, p.to = true, false, 0, now
	var err error
	for err == nil && s.atFrame() {
		err = s.nextFrame()
	}
	p.polling, p.from = false, now
	if err != errDry { //nolint:errorlint // nothing wraps it
		s.failure = cmp.Or(s.failure, err)
		p.conn.Rouse()
	}
}

// arrival returns when the frame that has just been read arrived. TCP tells that only of
// a read's last byte, so those before it are spread evenly since the previous poll.
func (p *poller) arrival() time.Time {
	if !p.polling || p.size == 0 {
		return time.Now()
	}
	return p.to.Add(-p.to.Sub(p.from) * time.Duration(p.short.in.Buffered()) / time.Duration(p.size))
}

// rest has readMu, and lends it to polls for as long as they can do without the goroutine.
func (p *poller) rest() {
	s := p.short
	for s.atFrame() && s.in.Buffered() == 0 && p.conn.Polled() {
		p.tcp.Unwatch()
		p.resting, p.from = true, time.Now()
		s.readMu.Unlock()
		p.conn.Rest()
		s.readMu.Lock()
		p.resting = false
	}
}
