//go:build !linux && !darwin && !js

package ws

import "net"

// limitUnsent keeps a backlog out of the kernel, where stale packets could not
// be dropped. This buffer also holds bytes in flight, so it cannot be tiny.
// Failure costs only freshness.
func limitUnsent(c *net.TCPConn) { _ = c.SetWriteBuffer(64 << 10) }
