package pump

import "github.com/entrain/entrain/internal/net/poll"

// A Poller is a socket that Receive can read. Waking a goroutine costs far more than
// reading a packet, so the socket's own reader should Rest whenever the Conn is Polled.
type Poller interface {
	// Poll delivers what is waiting, without blocking. It calls Rouse for what it cannot.
	Poll()
}

// OnReceive has Receive poll p first. Call it before the engine has the connection.
func (c *Conn) OnReceive(p Poller) { c.poller = p }

// Polled reports whether Receive has polled since this was last asked, and nobody wants
// to be told of a packet as it arrives.
func (c *Conn) Polled() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.polled.Swap(false) && c.wake == nil
}

// Rest blocks until Rouse or Notify is called, Watch counts a quiet second, or the
// connection ends.
func (c *Conn) Rest() {
	select {
	case <-c.rouse:
	case <-c.ctx.Done():
	}
}

// Rouse ends the current or the next Rest.
func (c *Conn) Rouse() { signal(c.rouse) }

func (c *Conn) poll() {
	if c.poller != nil {
		c.polled.Store(true)
		c.poller.Poll()
	}
}

// Socket implements poll.Conn. It is not shared.
func (*Conn) Socket() poll.Socket { return nil }

// Idle implements poll.Conn.
func (c *Conn) Idle() bool {
	c.poll()
	c.fresh = !c.in.Idle()
	return !c.fresh
}
