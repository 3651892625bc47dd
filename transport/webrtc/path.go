//go:build !js

package webrtc

// The server takes records from any path that the client has checked, and sends on one.
// During the DTLS handshake that path follows the client. It then stays put while SCTP's
// handshake proves it, and after that moves only to a path that has returned a heartbeat.

import (
	"time"

	"github.com/entrain/entrain/internal/net/dtls"
	"github.com/entrain/entrain/internal/net/icelite"
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/internal/net/udpsock"
)

// takeCheck answers a verified check, and reports whether the client has been accepted.
func (c *serverConn) takeCheck(now time.Time, path udpsock.Path, check *icelite.Check) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return false
	}
	c.listener.conns.route(path, c)
	c.Loop.Out.AddBytes(path, check.Response(c.ice, path.Remote))
	c.heard(now)
	if c.cipher == nil && c.opening == nil {
		c.startHandshake()
	}
	switch nominated := check.Nominates(); {
	case c.opening != nil && (nominated || !c.opening.chosen):
		c.path, c.opening.chosen = path, nominated
	case nominated && path != c.path:
		c.probePath(now, path)
	}
	return c.accepted
}

// probePath asks for proof that the client receives on a new path.
func (c *serverConn) probePath(now time.Time, path udpsock.Path) {
	if c.err != nil || !c.sctp.Established() {
		return
	}
	if token, due := c.probe.Challenge(now, path); due {
		c.write(path, dtls.ApplicationData, func(buf []byte) []byte { return c.sctp.AppendHeartbeat(buf, token[:]) })
	}
}

// OnHeartbeatAck implements sctp.Handler.
func (c *serverConn) OnHeartbeatAck(data []byte) {
	if len(data) == len(udploop.Token{}) && c.probe.Proves(c.arrival.Path, udploop.Token(data)) {
		c.path = c.arrival.Path
	}
}

// pathHold is how long after its last record a client keeps its path from another's check.
const pathHold = 5 * time.Second

// isUsing reports whether path is c's, with a client that is still there.
func (c *serverConn) isUsing(now time.Time, path udpsock.Path) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.accepted && path == c.path && now.Sub(c.used) < pathHold
}
