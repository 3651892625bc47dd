package warm

import "github.com/entrain/entrain/transport"

// A Conn is a connection that can add the memory that its Receive and its Send use to a set.
type Conn interface {
	ReceiveFootprint(s *Set)
	SendFootprint(s *Set)
}

// ConnOf returns c as a Conn, or one that adds nothing if c is none.
func ConnOf(c transport.Conn) Conn {
	if c, ok := c.(Conn); ok {
		return c
	}
	return opaque{}
}

type opaque struct{}

func (opaque) ReceiveFootprint(*Set) {}
func (opaque) SendFootprint(*Set)    {}
