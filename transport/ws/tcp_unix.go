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
