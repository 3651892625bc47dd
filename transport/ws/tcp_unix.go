//go:build linux || darwin

package ws

import (
	"net"

	"golang.org/x/sys/unix"
)

// limitUnsent keeps a backlog out of the kernel, where stale packets could not
// be dropped. It does not limit bytes in flight. Failure costs only freshness.
func limitUnsent(c *net.TCPConn) {
	if raw, err := c.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, 4<<10)
		})
	}
}

// tryWriter returns a function that writes as much as c takes at once, or nil.
func tryWriter(c *net.TCPConn) func([]byte) int {
	raw, err := c.SyscallConn()
	if err != nil {
		return nil
	}
	var data []byte
	var written int
	write := func(fd uintptr) { written, _ = unix.Write(int(fd), data) } // a write that waits will meet the error again
	return func(p []byte) int {
		data, written = p, 0
		_ = raw.Control(write)
		return max(written, 0)
	}
}
