package webrtc

import (
	"errors"
	"syscall/js"
	"time"

	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

// maxBuffered is small because on a lossy link the browser's congestion control
// holds packets back, and those it has been given cannot be taken back.
const maxBuffered = 2 << 10

// run carries c over the browser's RTCPeerConnection until either ends.
func (c *clientConn) run() error {
	class := js.Global().Get("RTCPeerConnection")
	if !class.Truthy() {
		return web.Refusal("this browser has no WebRTC")
	}
	var peer js.Value
	if err := web.Try(func() { peer = class.New() }); err != nil {
		return err
	}
	defer peer.Call("close")
	channel := peer.Call("createDataChannel", "", map[string]any{
		"negotiated": true, "id": 0, "ordered": false, "maxRetransmits": 0,
	})
	channel.Set("binaryType", "arraybuffer")

	defer web.On(peer, "iceconnectionstatechange", func(js.Value) { c.pathChanged(peer.Get("iceConnectionState").String()) })()
	defer web.On(channel, "close", func(js.Value) { c.Fail(transport.ErrClosed) })()
	in := make([]byte, transport.MaxPacket+1)
	defer web.On(channel, "message", func(e js.Value) {
		data := e.Get("data")
		text := data.Type() == js.TypeString
		if c.received(text) {
			send(channel, js.ValueOf(pong))
		}
		if !text {
			c.Deliver(web.FromJS(in, data))
		}
	})()

	if err := c.negotiate(peer); err != nil || !c.awaitOpen() {
		return err
	}
	buffered := func() int { return channel.Get("bufferedAmount").Int() }
	c.LimitBuffer(maxBuffered, buffered)
	err := c.Drain(0, func(packets [][]byte) error {
		for _, p := range packets {
			send(channel, web.ToJS(p))
		}
		return nil
	})
	if c.Closed() && buffered() > 0 {
		awaitSent(c.Conn, buffered)
		time.Sleep(linger / 6) // SCTP may hold more than the browser counts
	}
	return err
}

// send drops a message that the channel throws back: it is full, or closing.
func send(channel, message js.Value) {
	_ = web.Try(func() { channel.Call("send", message) })
}

func (c *clientConn) pathChanged(state string) {
	switch state {
	case "connected", "completed":
		c.reached.Store(true)
	case "failed":
		c.Fail(errNoPath)
	}
}

// negotiate does not wait for candidates: the server learns the client's
// address from its first check.
func (c *clientConn) negotiate(peer js.Value) error {
	if _, err := web.Await(c.Context(), peer.Call("setLocalDescription")); err != nil {
		return errors.New("webrtc: making the offer: " + err.Error())
	}
	answer, err := c.signal(peer.Get("localDescription").Get("sdp").String())
	if err != nil {
		return err
	}
	if _, err := web.Await(c.Context(), peer.Call("setRemoteDescription", map[string]any{"type": "answer", "sdp": answer})); err != nil {
		return errors.New("webrtc: taking the answer: " + err.Error())
	}
	return nil
}
