package pump

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/subscriber"
	"github.com/entrain/entrain/transport"
)

const (
	// OpenTimeout is how long a connection may take over its handshake.
	OpenTimeout = 10 * time.Second
	// maxReady is how many open connections may be waiting for Accept.
	maxReady = 1024
	// closeWait bounds Close's wait for the last packets of closed connections.
	closeWait = time.Second
)

var (
	errBusy        = errors.New("transport: too many connections are opening")
	errOpenTimeout = errors.New("transport: the handshake took too long")
)

// A Backlog is the accepting half of a listener. A connection goes through
// Open, then Offer if its handshake succeeds, and always Release.
type Backlog struct {
	ready chan *Conn
	done  chan struct{}

	mu      sync.Mutex
	closed  bool
	live    map[*Conn]chan struct{} // each channel is closed by Release
	opening map[*Conn]opening
	quota   subscriber.Quota
}

type opening struct {
	source  netip.Addr
	timeout *time.Timer
}

// NewBacklog returns a Backlog in which limit connections may be opening at
// once, shared out as by a [subscriber.Quota].
func NewBacklog(limit int) *Backlog {
	return &Backlog{
		ready:   make(chan *Conn, maxReady),
		done:    make(chan struct{}),
		live:    map[*Conn]chan struct{}{},
		opening: map[*Conn]opening{},
		quota:   subscriber.Quota{Limit: limit},
	}
}

// Open returns a new connection, which fails unless it is offered in time.
func (b *Backlog) Open(info transport.Info) (*Conn, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, transport.ErrClosed
	}
	from := info.Remote.Addr()
	if !b.quota.Take(from) {
		return nil, errBusy
	}
	c := New(info)
	b.live[c] = make(chan struct{})
	b.opening[c] = opening{from, time.AfterFunc(OpenTimeout, func() { c.Fail(errOpenTimeout) })}
	return c, nil
}

// settle reports whether c was opening, which it no longer is.
func (b *Backlog) settle(c *Conn) bool {
	o, ok := b.opening[c]
	if ok {
		o.timeout.Stop()
		delete(b.opening, c)
		b.quota.Release(o.source)
	}
	return ok
}

// Offer passes c to Accept, the first time it is called.
func (b *Backlog) Offer(c *Conn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.settle(c) || b.closed {
		return
	}
	select {
	case b.ready <- c:
	default:
		c.Fail(errBusy)
	}
}

// Release says that c's socket is gone, and fails c with err if it has not ended.
func (b *Backlog) Release(c *Conn, err error) {
	c.Fail(err)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.settle(c)
	close(b.live[c])
	delete(b.live, c)
}

// Accept implements [transport.Listener].
func (b *Backlog) Accept(ctx context.Context) (transport.Conn, error) {
	select {
	case c := <-b.ready:
		return c, nil
	case <-b.done:
		return nil, transport.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close closes the connections that were not accepted, and waits briefly until
// every connection that has ended is released.
func (b *Backlog) Close() {
	timeout := time.After(closeWait)
	for _, released := range b.shut() {
		select {
		case <-released:
		case <-timeout:
			return
		}
	}
}

func (b *Backlog) shut() (ending []chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.closed = true
		close(b.done)
	}
	for len(b.ready) > 0 {
		select {
		case c := <-b.ready:
			_ = c.Close()
		default: // Accept took it
		}
	}
	for c, released := range b.live {
		if _, opening := b.opening[c]; opening {
			_ = c.Close()
		}
		if c.Context().Err() != nil {
			ending = append(ending, released)
		}
	}
	return ending
}
