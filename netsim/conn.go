package netsim

import (
	"bytes"
	"fmt"
	"time"

	"github.com/entrain/entrain/transport"
)

// A Conn is one end of a simulated link, and a [transport.Conn]. All its methods
// are safe from any goroutine. Each direction holds up to 8,192 packets, in flight
// or unread, and drops the oldest beyond that.
//
// An end that merely stops calling stays connected. Close and SetLink take
// effect at the latest time that either end has passed as now.
type Conn struct {
	path    *path
	in, out *lane
	hello   []byte
	relay   *relay // nil for a pipe
}

var _ transport.Conn = (*Conn)(nil)

// Pipe returns the two ends of a connection in memory. They must be called with
// times from one clock, real or virtual. The server's Info has a copy of hello.
// If l is invalid, both ends fail with a [transport.RefusedError] that says why.
func Pipe(l Link, seed uint64, hello []byte) (client, server *Conn) {
	p := newPath(l, seed)
	return &Conn{path: p, in: &p.down, out: &p.up}, &Conn{path: p, in: &p.up, out: &p.down, hello: bytes.Clone(hello)}
}

// SetLink changes the link in both directions, except for [Link.Reliable]. Packets
// in flight keep their arrival times. An invalid link is an error, and changes nothing.
func (c *Conn) SetLink(l Link) error {
	c.path.mu.Lock()
	defer c.path.mu.Unlock()
	return c.path.setLink(l)
}

// Send decides the fate of each packet. A packet that is empty or longer than
// [transport.MaxPacket] ends the connection with an error.
func (c *Conn) Send(now time.Time, packets [][]byte) error {
	c.path.mu.Lock()
	defer c.path.mu.Unlock()
	t := c.path.advance(now)
	c.relay.follow()
	for _, p := range packets {
		if len(p) == 0 || len(p) > transport.MaxPacket {
			c.path.stop(c.in, c.out, fmt.Errorf("netsim: a packet of %d bytes was sent; the sizes allowed are 1 to %d", len(p), transport.MaxPacket))
		}
		if c.in.failure(t) != nil {
			break
		}
		if c.out.failure(t) == nil {
			c.out.send(t, p)
		}
	}
	c.relay.forward(now, t)
	c.out.signal(t)
	return c.in.failure(t)
}

// Flush flushes a wrapped connection. A pipe needs no flushing.
func (c *Conn) Flush() error {
	if c.relay != nil {
		c.path.mu.Lock()
		defer c.path.mu.Unlock()
		c.relay.flush()
	}
	return nil
}

// Receive returns the packets that have arrived by now, with their exact arrival times.
func (c *Conn) Receive(now time.Time, into []transport.Packet) (int, error) {
	c.path.mu.Lock()
	defer c.path.mu.Unlock()
	t := c.path.advance(now)
	c.relay.exchange(now, t)
	c.out.signal(t)
	for n := range into {
		p, ok := c.in.take(t)
		switch {
		case !ok && n == 0:
			return 0, c.in.failure(t)
		case !ok:
			return n, nil
		}
		into[n] = transport.Packet{Data: append(into[n].Data[:0], p.data...), At: c.path.epoch.Add(p.at)}
	}
	return len(into), nil
}

// Notify asks for a send on wake when there is something to receive. A Conn has
// no timer, so a pipe signals a delayed packet only when the other end next
// calls, and a wrapped connection signals before the delay instead of after it.
func (c *Conn) Notify(wake chan<- struct{}) {
	c.path.mu.Lock()
	defer c.path.mu.Unlock()
	c.in.wake = wake
	c.in.signal(c.path.latest)
	if c.relay != nil {
		c.relay.conn.Notify(wake)
	}
}

// Info describes a wrapped connection as it describes itself. A pipe is named "sim".
func (c *Conn) Info() transport.Info {
	c.path.mu.Lock()
	defer c.path.mu.Unlock()
	info := transport.Info{Name: "sim", Hello: c.hello, Reliable: c.out.reliable}
	if c.relay != nil {
		info = c.relay.conn.Info()
	}
	if c.out.reliable { // a sender of datagrams cannot see the bottleneck's queue
		info.Queued += c.out.backlog(c.path.latest)
	}
	return info
}

// Stats returns totals for the packets that this end has sent.
func (c *Conn) Stats() Stats {
	c.path.mu.Lock()
	defer c.path.mu.Unlock()
	return c.out.stats
}

// Close ends the connection. The other end of a pipe gets [transport.ErrClosed]
// after the packets in flight; during an outage it gets that when the link is
// back, or else [ErrTimeout]. A wrapped connection sends the packets in flight
// at once, and closes.
func (c *Conn) Close() error {
	c.path.mu.Lock()
	defer c.path.mu.Unlock()
	c.path.stop(c.in, c.out, transport.ErrClosed)
	c.path.signal()
	return c.relay.close()
}
