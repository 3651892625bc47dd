// Package tcpsock lets a TCP connection be read and written without waiting, and
// without a thread being woken for each segment that arrives.
package tcpsock

import (
	"net"
	"time"
)

// A Conn is a net.Conn, but for one reader and one writer at a time.
type Conn interface {
	net.Conn

	// Unwatch stops the Go runtime from watching the socket, which costs a wake-up for
	// each segment even if no goroutine is waiting. It does nothing while a Read or Write
	// is waiting, or once a deadline has been set. The next one that has to wait undoes it.
	Unwatch()
	// TryRead is Read, but returns 0 and no error if nothing is waiting. It also returns
	// how long ago the last of the bytes arrived, by the wall clock, or 0 if that is unknown.
	TryRead(p []byte) (n int, age time.Duration, err error)
	// TryWrite writes as much as the system takes at once. It leaves a failure for the
	// next Read or Write to meet.
	TryWrite(p []byte) int
}
