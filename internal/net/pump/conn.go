// Package pump makes a transport.Conn, which never blocks, out of a socket that
// does. Two bounded queues stand between the engine and the socket's goroutines.
package pump

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/net/packetq"
	"github.com/entrain/entrain/transport"
)

const (
	// MaxBatch is the most packets that Drain hands over at once.
	MaxBatch = 16
	// bufferPoll is how often Drain looks at a full buffer.
	bufferPoll = 5 * time.Millisecond
	// staleAfter is how long an unreliable packet waits for a full buffer.
	staleAfter = 250 * time.Millisecond
)

var errSilent = errors.New("transport: the other end has gone silent")

// A Conn is a transport.Conn to the engine. The socket's side calls Deliver for
// each packet that arrives, runs Drain, and calls Fail when the socket breaks.
type Conn struct {
	in, out packetq.Queue
	flush   chan struct{}
	ctx     context.Context
	cancel  context.CancelFunc
	closed  atomic.Bool
	rouse   chan struct{}

	poller        Poller
	fresh         bool // Idle has polled for the next Receive
	polled, heard atomic.Bool

	writing atomic.Int64 // bytes taken from out and not yet written

	mu   sync.Mutex
	info transport.Info
	wake chan<- struct{}

	writeMu     sync.Mutex // held from taking packets out of the queue until they are written
	offer       func(packets [][]byte) (finish func())
	spoke       bool // since the last heartbeat
	buffered    func() int
	bufferLimit int
	batch       [MaxBatch][]byte
}

// New returns an open Conn.
func New(info transport.Info) *Conn {
	c := &Conn{info: info, flush: make(chan struct{}, 1), rouse: make(chan struct{}, 1)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Send implements [transport.Conn].
func (c *Conn) Send(_ time.Time, packets [][]byte) error {
	if err := c.in.Err(); err != nil {
		return err
	}
	now := time.Now() // the caller's clock need not be the socket's
	for _, p := range packets {
		c.out.Push(p, now)
	}
	return nil
}

// Flush implements [transport.Conn].
func (c *Conn) Flush() error {
	if c.offer != nil && c.writeMu.TryLock() {
		c.offerBatch()
	}
	if c.out.Len() > 0 {
		signal(c.flush)
	}
	return nil
}

// OnFlush saves waking Drain, for a socket that can often write without waiting. Flush
// then calls offer, which must not block. If that could not write all of the packets, it
// returns a function that does. Neither overlaps the other, or Drain's write. Call OnFlush
// before the engine has the connection.
func (c *Conn) OnFlush(offer func(packets [][]byte) (finish func())) { c.offer = offer }

// offerBatch has writeMu, and sees that it is released.
func (c *Conn) offerBatch() {
	if batch := c.nextBatch(time.Time{}); len(batch) > 0 {
		if finish := c.offer(batch); finish != nil {
			go func() {
				defer c.written()
				finish()
			}()
			return
		}
	}
	c.written()
}

func (c *Conn) written() {
	c.writing.Store(0)
	c.writeMu.Unlock()
}

// Receive implements [transport.Conn].
func (c *Conn) Receive(_ time.Time, into []transport.Packet) (int, error) {
	if !c.fresh {
		c.poll()
	}
	c.fresh = false
	return c.in.Receive(into)
}

// Notify implements [transport.Conn].
func (c *Conn) Notify(wake chan<- struct{}) {
	c.mu.Lock()
	c.wake = wake
	c.mu.Unlock()
	c.in.Notify(wake)
	c.Rouse()
}

// Info implements [transport.Conn].
func (c *Conn) Info() transport.Info {
	c.mu.Lock()
	info := c.info
	c.mu.Unlock()
	info.Queued = c.out.Bytes() + int(c.writing.Load())
	return info
}

// Close implements [transport.Conn].
func (c *Conn) Close() error {
	if c.in.Err() == nil {
		c.closed.Store(true)
	}
	c.Fail(transport.ErrClosed)
	return nil
}

// Describe changes what Info returns.
func (c *Conn) Describe(change func(*transport.Info)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.info)
}

// Deliver queues a copy of a packet that has just arrived.
func (c *Conn) Deliver(packet []byte) { c.in.Push(packet, time.Now()) }

// DeliverAt is Deliver for a packet that arrived earlier.
func (c *Conn) DeliverAt(packet []byte, at time.Time) { c.in.Push(packet, at) }

// Wake signals the channel given to Notify, though no packet has arrived.
func (c *Conn) Wake() { c.in.Wake() }

func signal(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

// Fail ends the connection with err, unless err is nil or it has already ended.
func (c *Conn) Fail(err error) {
	if err != nil {
		c.in.Fail(err)
		c.cancel()
	}
}

// Context ends when the connection fails or is closed.
func (c *Conn) Context() context.Context { return c.ctx }

// Closed reports whether the connection was ended by Close, so that the other
// end is owed a goodbye.
func (c *Conn) Closed() bool { return c.closed.Load() }

// Heard tells Watch that the other end is alive.
func (c *Conn) Heard() { c.heard.Store(true) }

// Watch fails the connection when limit passes without a call of Heard. Before
// that it calls nudge, if not nil, in a new goroutine for each quiet second. It
// counts its own wake-ups, so a process that was suspended blames nobody.
func (c *Conn) Watch(limit time.Duration, nudge func(quiet time.Duration)) {
	var (
		mu    sync.Mutex
		quiet time.Duration
		timer *time.Timer
	)
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(time.Second, func() {
		mu.Lock()
		defer mu.Unlock()
		quiet += time.Second
		switch {
		case c.ctx.Err() != nil:
			return
		case c.heard.Swap(false):
			quiet = 0
		case quiet >= limit:
			c.Fail(errSilent)
			return
		default:
			c.Rouse()
			if nudge != nil {
				go nudge(quiet)
			}
		}
		timer.Reset(time.Second)
	})
}

// LimitBuffer is for a socket whose writes never block. Drain then waits while
// more than limit bytes are buffered, so that the backlog stays where its
// oldest packets can be dropped. Unless the connection is reliable, packets that
// go stale meanwhile are dropped too. Call it before Drain.
func (c *Conn) LimitBuffer(limit int, buffered func() int) {
	c.bufferLimit, c.buffered = limit, buffered
}

// Drain calls write with flushed packets until write fails or the connection
// ends. After Close it first writes what is left. If heartbeat is not 0, it
// calls write with no packets after that long, or up to twice that, without any.
func (c *Conn) Drain(heartbeat time.Duration, write func(packets [][]byte) error) error {
	var beat <-chan time.Time
	if heartbeat > 0 {
		ticker := time.NewTicker(heartbeat)
		defer ticker.Stop()
		beat = ticker.C
	}
	var err error
	for err == nil {
		select {
		case <-c.flush:
			err = c.writeQueued(write)
		case <-beat:
			if c.writeMu.TryLock() {
				if !c.spoke {
					err = write(nil)
				}
				c.spoke = false
				c.written()
			}
		case <-c.ctx.Done():
			if c.Closed() {
				err = c.writeQueued(write)
			}
			c.out.Clear()
			return err
		}
	}
	return err
}

func (c *Conn) writeQueued(write func(packets [][]byte) error) error {
	c.writeMu.Lock()
	defer c.written()
	for c.out.Len() > 0 {
		var oldest time.Time
		if c.awaitBuffer() && !c.Info().Reliable {
			oldest = time.Now().Add(-staleAfter)
		}
		if batch := c.nextBatch(oldest); len(batch) > 0 {
			if err := write(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// nextBatch takes packets from the queue, and drops those sent before oldest.
func (c *Conn) nextBatch(oldest time.Time) [][]byte {
	n, size := 0, 0
	for n < MaxBatch && (c.buffered == nil || size < c.bufferLimit) {
		p := [1]transport.Packet{{Data: c.batch[n]}}
		if got, _ := c.out.Receive(p[:]); got == 0 {
			break
		}
		c.batch[n] = p[0].Data
		if !p[0].At.Before(oldest) {
			n, size = n+1, size+len(p[0].Data)
		}
	}
	c.writing.Store(int64(size))
	c.spoke = c.spoke || n > 0
	return c.batch[:n]
}

// awaitBuffer waits for room in the socket's buffer, and reports whether it had to.
func (c *Conn) awaitBuffer() (waited bool) {
	for c.buffered != nil && c.ctx.Err() == nil {
		n := c.buffered()
		if n <= c.bufferLimit {
			break
		}
		c.writing.Store(int64(n))
		time.Sleep(bufferPoll)
		waited = true
	}
	return waited
}
