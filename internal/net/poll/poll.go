// Package poll is an optional interface of connections. It lets a match read a shared
// socket once in each tick, and skip the connections that have received nothing.
package poll

import "github.com/entrain/entrain/transport"

// A Conn is a connection that can be asked whether Receive is worth calling.
type Conn interface {
	// Socket returns the socket that the connection may share with others, or nil.
	Socket() Socket
	// Idle reports whether Receive would have neither a packet nor an error, as of the
	// socket's last Poll. A connection without a Socket may read its own, without blocking.
	// If it reports false, the caller must go on to Receive.
	Idle() bool
}

// A Socket brings the packets of many connections. Sockets can be compared.
type Socket interface {
	// Poll reads the socket and hands the packets to their connections. If another
	// goroutine is doing so, it may wait for that one.
	Poll()
}

// Of returns c as a Conn. If c lacks the methods, the result is never idle.
func Of(c transport.Conn) Conn {
	if c, ok := c.(Conn); ok {
		return c
	}
	return unpolled{}
}

type unpolled struct{}

func (unpolled) Socket() Socket { return nil }
func (unpolled) Idle() bool     { return false }
