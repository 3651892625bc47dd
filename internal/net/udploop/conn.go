package udploop

import (
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/packetq"
	"github.com/entrain/entrain/internal/net/poll"
	"github.com/entrain/entrain/transport"
)

// A Conn is the part of a connection that does not depend on its protocol. A type that
// embeds it, and adds Send, Info and Close, is a [transport.Conn] and a [poll.Conn].
type Conn struct {
	// Loop is set before any other use.
	Loop *Loop
	// In takes the packets that arrive. Only Fail may fail it.
	In packetq.Queue

	mu      sync.Mutex
	watched bool
}

// Flush implements [transport.Conn], for every connection of the loop.
func (c *Conn) Flush() error {
	c.Loop.Out.Flush()
	return nil
}

// Receive implements [transport.Conn].
func (c *Conn) Receive(_ time.Time, into []transport.Packet) (int, error) {
	c.Loop.Poll()
	return c.In.Receive(into)
}

// Socket implements [poll.Conn].
func (c *Conn) Socket() poll.Socket { return c.Loop }

// Idle implements [poll.Conn].
func (c *Conn) Idle() bool { return c.In.Idle() }

// Notify implements [transport.Conn].
func (c *Conn) Notify(wake chan<- struct{}) {
	c.In.Notify(wake)
	c.watch(wake != nil)
}

// Fail makes err the final error of Receive, unless it has one.
func (c *Conn) Fail(err error) {
	c.In.Fail(err)
	c.watch(false)
}

func (c *Conn) watch(wanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted = wanted && c.In.Err() == nil
	switch {
	case wanted && !c.watched:
		c.Loop.Watch(1)
	case !wanted && c.watched:
		c.Loop.Watch(-1)
	}
	c.watched = wanted
}
