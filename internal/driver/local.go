package driver

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/net/packetq"
	"github.com/entrain/entrain/transport"
)

// Local returns a dialer for clients in this process.
func (s *Server) Local() transport.Dialer { return localDialer{s} }

type localDialer struct{ s *Server }

func (d localDialer) Dial(hello []byte) transport.Conn {
	up, down := new(packetq.Queue), new(packetq.Queue)
	d.s.AddConn(&localConn{in: up, out: down, hello: slices.Clone(hello)})
	return &localConn{in: down, out: up}
}

// A localConn is one end of a connection in memory. A packet arrives when it is sent.
type localConn struct {
	in, out *packetq.Queue
	hello   []byte
}

func (c *localConn) Send(now time.Time, packets [][]byte) error {
	for _, p := range packets {
		c.out.Push(p, now)
	}
	return c.out.Err()
}

func (c *localConn) Flush() error { return nil }

func (c *localConn) Receive(_ time.Time, into []transport.Packet) (int, error) {
	return c.in.Receive(into)
}

func (c *localConn) Notify(wake chan<- struct{}) { c.in.Notify(wake) }

func (c *localConn) Info() transport.Info {
	return transport.Info{Name: "local", Hello: c.hello, Reliable: true}
}

func (c *localConn) Close() error {
	c.in.Fail(transport.ErrClosed)
	c.out.Fail(transport.ErrClosed)
	return nil
}
