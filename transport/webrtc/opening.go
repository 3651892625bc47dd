//go:build !js

package webrtc

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/net/dtls"
	"github.com/entrain/entrain/internal/net/udpsock"
)

// An opening is a connection's state during the DTLS handshake.
type opening struct {
	handshake *dtls.Handshake
	// chosen is true once the client has nominated a path, or answered on one.
	chosen bool
	// early is the latest record that needs the keys. SCTP's INIT is right behind the
	// client's last flight, and would not be sent again for a second.
	early dtls.Record
}

// startHandshake runs the handshake in the background, so that no tick pays for it.
func (c *serverConn) startHandshake() {
	handshake := dtls.NewHandshake(c.sendFlight)
	c.opening = &opening{handshake: handshake}
	c.listener.running.Go(func() {
		cipher, err := handshake.Run(c.listener.identity, c.fingerprint)
		c.finishHandshake(time.Now(), cipher, err)
		c.Loop.Out.Flush()
	})
}

func (c *serverConn) sendFlight(datagram []byte) {
	c.mu.Lock()
	if c.err == nil {
		c.Loop.Out.AddBytes(c.path, datagram)
	}
	c.mu.Unlock()
	c.Loop.Out.Flush()
}

func (c *serverConn) takeOpeningRecord(path udpsock.Path, r dtls.Record) {
	c.path, c.opening.chosen = path, true
	if r.Type() == dtls.ApplicationData {
		c.opening.early = slices.Clone(r)
	} else {
		c.opening.handshake.Deliver(r)
	}
}

func (c *serverConn) finishHandshake(now time.Time, cipher *dtls.Cipher, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.end(fmt.Errorf("webrtc: %w", err))
	}
	early := c.opening.early
	c.opening, c.cipher = nil, cipher
	if c.err == nil && early != nil {
		c.takeRecord(now, &udpsock.Datagram{Path: c.path, At: now}, early)
	}
}
