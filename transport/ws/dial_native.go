//go:build !js

package ws

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/net/noserver"
	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

// run carries c over a new WebSocket until either ends.
func (d dialer) run(c *pump.Conn, u web.URL, hello []byte) error {
	s, err := d.open(c, u, hello)
	if err != nil {
		return err
	}
	c.Watch(serverSilence, nil)
	s.carry(0)
	return nil
}

func (d dialer) open(c *pump.Conn, u web.URL, hello []byte) (*socket, error) {
	client, err := d.client.HTTP(u)
	if err != nil {
		return nil, err
	}
	var tcp net.Conn
	ctx, cancel := context.WithTimeout(c.Context(), web.Timeout)
	defer cancel()
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { tcp = got.Conn },
	})
	ws, resp, err := websocket.Dial(traced, u.String(), &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
		HTTPClient: client, Subprotocols: []string{subprotocol},
	})
	if err != nil {
		if resp != nil && resp.StatusCode != http.StatusSwitchingProtocols {
			body, _ := io.ReadAll(resp.Body) // already in memory
			return nil, web.StatusError(u, resp.StatusCode, string(body))
		}
		return nil, web.RequestError(err)
	}
	if ws.Subprotocol() != subprotocol {
		_ = ws.CloseNow()
		return nil, noserver.Refusal(u.Host + u.Path + " is another kind of WebSocket")
	}
	if err := ws.Write(ctx, websocket.MessageBinary, hello); err != nil {
		_ = ws.CloseNow()
		return nil, err
	}
	remote, _ := netip.ParseAddrPort(tcp.RemoteAddr().String())
	c.Describe(func(info *transport.Info) { info.Remote = remote })
	return newSocket(c, ws, tcp), nil
}
