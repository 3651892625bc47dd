// Package mempipe is a datagram socket in memory, for a library that wants to own its socket.
package mempipe

import (
	"net"
	"time"

	"github.com/pion/transport/v5/packetio"
)

// A Conn is a net.Conn and a net.PacketConn with one peer.
type Conn struct {
	in   *packetio.Buffer
	send func(datagram []byte)
}

// New returns a socket whose writes call send, which must not keep its argument.
func New(send func(datagram []byte)) *Conn { return &Conn{packetio.NewBuffer(), send} }

// Deliver queues a copy of a datagram to be read, unless the socket is closed.
func (c *Conn) Deliver(datagram []byte) { _, _ = c.in.Write(datagram, nil) }

// Read implements net.Conn.
func (c *Conn) Read(b []byte) (int, error) {
	n, _, err := c.in.Read(b, nil)
	return n, err
}

// Write implements net.Conn.
func (c *Conn) Write(b []byte) (int, error) {
	c.send(b)
	return len(b), nil
}

// ReadFrom implements net.PacketConn.
func (c *Conn) ReadFrom(b []byte) (int, net.Addr, error) {
	n, err := c.Read(b)
	return n, c.RemoteAddr(), err
}

// WriteTo implements net.PacketConn.
func (c *Conn) WriteTo(b []byte, _ net.Addr) (int, error) { return c.Write(b) }

// Close implements net.Conn.
func (c *Conn) Close() error { return c.in.Close() }

// LocalAddr implements net.Conn.
func (c *Conn) LocalAddr() net.Addr { return &net.UDPAddr{} }

// RemoteAddr implements net.Conn.
func (c *Conn) RemoteAddr() net.Addr { return &net.UDPAddr{} }

// SetDeadline implements net.Conn.
func (c *Conn) SetDeadline(t time.Time) error { return c.in.SetReadDeadline(t) }

// SetReadDeadline implements net.Conn.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.in.SetReadDeadline(t) }

// SetWriteDeadline implements net.Conn. A write never waits.
func (c *Conn) SetWriteDeadline(time.Time) error { return nil }
