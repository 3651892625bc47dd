//go:build !linux

package tcpsock

import "net"

// Adopt returns nil, since this system does not say when a segment arrived.
func Adopt(*net.TCPConn) Conn { return nil }
