//go:build !js

package webrtc

import (
	"fmt"
	"time"

	pion "github.com/pion/webrtc/v4"

	"github.com/entrain/entrain/internal/net/pump"
)

// run carries c over a new Pion connection until either ends.
func (c *clientConn) run() (err error) {
	p, err := newPeer(c.Conn, func() { c.reached.Store(true) })
	if err != nil {
		return err
	}
	defer func() { p.close(err) }()
	if err := c.negotiate(p.pc); err != nil {
		return err
	}
	timeout := time.AfterFunc(pump.OpenTimeout, func() { c.Fail(errNoPath) })
	err = p.start(c.received)
	timeout.Stop()
	if err == nil && c.awaitOpen() {
		p.drain()
	}
	return err
}

func (c *clientConn) negotiate(pc *pion.PeerConnection) error {
	offer, err := pc.CreateOffer(nil)
	if err == nil {
		err = pc.SetLocalDescription(offer)
	}
	if err != nil {
		return fmt.Errorf("webrtc: making the offer: %w", err)
	}
	answer, err := c.signal(offer.SDP)
	if err != nil {
		return err
	}
	if err := pc.SetRemoteDescription(pion.SessionDescription{Type: pion.SDPTypeAnswer, SDP: answer}); err != nil {
		return fmt.Errorf("webrtc: taking the answer: %w", err)
	}
	return nil
}
