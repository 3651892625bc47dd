package ws

import (
	"errors"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

const (
	maxBuffered     = 16 << 10
	stateOpen       = 1 // a WebSocket's readyState
	statusNormal    = 1000
	statusGoingAway = 1001
)

// run carries c over the browser's WebSocket until either ends.
func (d dialer) run(c *pump.Conn, u web.URL, hello []byte) error {
	if err := d.client.Check(u); err != nil {
		return err
	}
	var socket js.Value
	address := "ws" + strings.TrimPrefix(u.String(), "http")
	if err := web.Try(func() { socket = js.Global().Get("WebSocket").New(address, subprotocol) }); err != nil {
		return web.Refusal(err.Error()) // such as ws:// from an https page
	}
	defer socket.Call("close", statusNormal)
	socket.Set("binaryType", "arraybuffer")

	opened := make(chan struct{})
	defer web.On(socket, "open", func(js.Value) { close(opened) })()
	defer web.On(socket, "close", func(e js.Value) { c.Fail(closeError(u, e.Get("code").Int())) })()
	in := make([]byte, maxMessage+1)
	defer web.On(socket, "message", func(e js.Value) {
		c.Heard()
		data := e.Get("data")
		if data.Type() == js.TypeString || splitMessage(web.FromJS(in, data), c.Deliver) != nil {
			c.Fail(errMalformed)
		}
	})()
	c.Watch(serverSilence, nil)

	select {
	case <-opened:
	case <-c.Context().Done():
		return nil
	}
	socket.Call("send", web.ToJS(hello))
	c.LimitBuffer(maxBuffered, func() int { return socket.Get("bufferedAmount").Int() })
	var out []byte
	return c.Drain(0, func(packets [][]byte) error {
		if socket.Get("readyState").Int() == stateOpen { // otherwise "close" is about to say why
			out = appendMessage(out[:0], packets)
			socket.Call("send", web.ToJS(out))
		}
		return nil
	})
}

func closeError(u web.URL, status int) error {
	if status == statusNormal || status == statusGoingAway {
		return transport.ErrClosed
	}
	return errors.New("ws: no connection to " + u.Host + " (status " + strconv.Itoa(status) + ")")
}
