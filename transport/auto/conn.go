package auto

import (
	"context"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/transport"
)

const (
	waitStep = 250 * time.Millisecond
	// replyTimeout is how long UDP may stay silent. On a short link, it leaves
	// time to open a WebSocket within two seconds of dialling.
	replyTimeout = 1250 * time.Millisecond
	// openTimeout is how long a handshake may take once UDP is known to pass:
	// on a lossy link it is slow, and that is where TCP is at its worst.
	// Signalling may take as long before that.
	openTimeout = 6 * time.Second
	// nodeTimeout is how long a resume, or a client in a queue, waits for one node of several.
	// It leaves time to reach the next before a place in a queue lapses.
	nodeTimeout = 3 * time.Second
)

// A handshaker is a dialled connection of package udp or webrtc.
type handshaker interface {
	// Progress reports whether anything has come back over UDP, and whether the
	// handshake is complete. Opening wakes the channel given to Notify.
	Progress() (heard, open bool)
}

// A signaller is a handshaker that can send nothing over UDP until an HTTP request is answered.
type signaller interface {
	// Signalling reports whether it is still waiting. The answer wakes the channel given to Notify.
	Signalling() bool
}

// opens waits for c's handshake, and closes c if it is not worth more waiting.
// Only one transport is tried at a time, so that the hello takes one seat.
// It counts ticks, not time, so that a page busy loading does not blame UDP.
func opens(ctx context.Context, c transport.Conn) bool {
	wake := make(chan struct{}, 1)
	c.Notify(wake)
	ticker := time.NewTicker(waitStep)
	defer ticker.Stop()
	s, signalling := c.(signaller)
	for waited := time.Duration(0); ; {
		if signalling && !s.Signalling() {
			signalling, waited = false, 0
			ticker.Reset(waitStep)
		}
		heard, open := c.(handshaker).Progress()
		if open {
			return true
		}
		failed := ctx.Err() != nil || c.Send(time.Now(), nil) != nil
		if failed || waited >= openTimeout || waited >= replyTimeout && !heard && !signalling {
			_ = c.Close()
			return false
		}
		select {
		case <-wake:
		case <-ctx.Done():
		case <-ticker.C:
			waited += waitStep
		}
	}
}

// A conn stands in for a connection until one is chosen, and then forwards to it.
type conn struct {
	opening *pump.Conn

	mu      sync.Mutex
	current transport.Conn
	wake    chan<- struct{}
}

func newConn() *conn {
	opening := pump.New(transport.Info{})
	return &conn{opening: opening, current: opening}
}

// settle ends the choosing, with a connection or an error.
func (c *conn) settle(chosen transport.Conn, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err != nil:
		c.opening.Fail(err)
	case c.opening.Closed():
		_ = chosen.Close()
	default:
		c.current = chosen
		chosen.Notify(c.wake)
	}
}

func (c *conn) get() transport.Conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

func (c *conn) Send(now time.Time, packets [][]byte) error {
	current := c.get()
	if current == c.opening {
		packets = nil // they would be stale by the time they could leave
	}
	return current.Send(now, packets)
}

func (c *conn) Flush() error { return c.get().Flush() }

func (c *conn) Receive(now time.Time, into []transport.Packet) (int, error) {
	return c.get().Receive(now, into)
}

func (c *conn) Info() transport.Info { return c.get().Info() }

func (c *conn) Notify(wake chan<- struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wake = wake
	c.current.Notify(wake)
}

func (c *conn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.Close()
}
