package warm

import "github.com/entrain/entrain/transport"

// A Conn is a connection that helps its user to load only the memory that it needs.
type Conn interface {
	// Socket returns the socket that the connection may share with others, or nil.
	Socket() Socket
	// Idle reports whether Receive would have neither a packet nor an error, as of the socket's
	// last Poll. If not, the caller goes on to Receive.
	Idle() bool
	// ReceiveFootprint adds what Idle uses.
	ReceiveFootprint(s *Set)
	// SendFootprint adds what Send uses.
	SendFootprint(s *Set)
}

// A Socket brings the packets of many connections. Sockets can be compared.
type Socket interface {
	// Poll hands waiting packets to their connections, or waits for whoever is doing so. A
	// goroutine that has waited may be on another core, so it should load nothing before.
	Poll()
}

// ConnOf returns c as a Conn, or one that adds nothing and is never idle if c is none.
func ConnOf(c transport.Conn) Conn {
	if c, ok := c.(Conn); ok {
		return c
	}
	return opaque{}
}

type opaque struct{}

func (opaque) Socket() Socket        { return nil }
func (opaque) Idle() bool            { return false }
func (opaque) ReceiveFootprint(*Set) {}
func (opaque) SendFootprint(*Set)    {}
