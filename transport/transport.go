// Package transport is the contract between Entrain and whatever carries its
// packets. The packages below it implement the contract for UDP, WebSocket and
// WebRTC; package transporttest checks an implementation of your own.
//
// Packets may be lost, repeated or reordered: the engine owns reliability. A
// transport owns encryption, address validation and keep-alives, which it
// answers by itself, so that a program that stops calling Receive for a while
// stays connected.
//
// These interfaces never gain a method. A new ability is an optional interface.
package transport

import (
	"context"
	"errors"
	"net/netip"
	"time"
)

// Sizes that every transport carries and the engine never exceeds, in bytes.
const (
	// MaxPacket leaves 24 bytes of a 1,200-byte datagram to the transport.
	MaxPacket = 1176
	// MaxHello lets a hello travel in one handshake datagram.
	MaxHello = 900
	// MaxRoute is the greatest length of [Info.Route].
	MaxRoute = 128
)

// ErrClosed is matched by the errors of a Conn or Listener that was closed in
// an orderly way, by either end.
var ErrClosed = errors.New("transport: closed")

// A RefusedError says that dialling again is pointless: the server said no, or
// the address is malformed. A client reconnects after any other error.
type RefusedError struct {
	_ struct{}

	Reason string // fit to show to a player
}

// Error returns the reason with a prefix.
func (e *RefusedError) Error() string { return "connection refused: " + e.Reason }

// A Conn carries packets between one client and a server. No method blocks.
// Close and Info may be called from any goroutine; the others are called from
// one goroutine at a time.
//
// The first error from Send or Receive is final, and later calls repeat it.
// Receive delivers the packets that arrived before the failure first.
type Conn interface {
	// Send copies packets of 1 to MaxPacket bytes into the outgoing queue. When
	// the queue is full, or the connection is still opening, it may drop
	// packets, oldest first. That is not an error.
	Send(now time.Time, packets [][]byte) error

	// Flush starts what was queued on its way. It may flush a whole shared
	// socket, so a server sends to all its clients before it flushes any.
	Flush() error

	// Receive fills a prefix of into and returns its length, 0 if nothing is
	// waiting. It reslices each Data, whose capacity is at least MaxPacket.
	// The incoming queue is bounded and drops its oldest packets.
	Receive(now time.Time, into []Packet) (int, error)

	// Notify asks for a send on wake, which never blocks, whenever a packet
	// arrives or the connection fails. It replaces any earlier channel; nil
	// turns it off.
	Notify(wake chan<- struct{})

	// Info describes the connection as it is now. It is cheap.
	Info() Info

	// Close sends what is queued, as far as it can, tells the other end and
	// releases the connection. Closing twice is harmless.
	Close() error
}

// A Packet is one received packet.
type Packet struct {
	_ [0]func()

	Data []byte    // the caller's buffer, cut to the packet
	At   time.Time // when it arrived, which may be well before Receive
}

// Info describes a connection.
type Info struct {
	_ [0]func()

	// Name is the kind of transport, such as "udp", "ws" or "webrtc". It is
	// empty while a dialer is still choosing.
	Name string
	// Remote is the other end's address, if it has one.
	Remote netip.AddrPort
	// Route is, on the server, which of its matches was dialled: a room's name.
	Route string
	// Hello is, on the server, what the client gave to Dial. It is read only.
	Hello []byte
	// Reliable is true if packets arrive once and in order, unless a full queue
	// drops them.
	Reliable bool
	// Queued is the number of bytes accepted by Send and not yet on the wire.
	Queued int
	// MaxPacket, if not 0, is a size below the package's MaxPacket above which
	// packets would be split over several datagrams. It is at least 1,024.
	MaxPacket int
}

// A Dialer opens connections to one server.
type Dialer interface {
	// Dial returns at once, with a connection that opens in the background and
	// reports a failure through Receive. It copies hello, which has at most
	// MaxHello bytes and may hold secrets. A client dials again to resume.
	Dial(hello []byte) Conn
}

// A Listener accepts connections whose hello has arrived.
type Listener interface {
	// Accept waits for the next connection, for ctx to end, or for Close, after
	// which its error matches ErrClosed.
	Accept(ctx context.Context) (Conn, error)
	// Close stops accepting. It may end the accepted connections too, if they
	// share the listener's socket.
	Close() error
}
