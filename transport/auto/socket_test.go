//go:build e2e && !js

package auto_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/transport"
)

// serveSockets runs a server that gives a room and then leaves each WebSocket to act. Nothing
// else reads the socket, which stays open until the test ends.
func serveSockets(t *testing.T, act func(*websocket.Conn, *http.Request)) (url string) {
	ended := make(chan struct{})
	t.Cleanup(func() { close(ended) })
	return serveJoinAnd(t, func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"entrain.1"}, OriginPatterns: anyOrigin})
		if err != nil {
			t.Error(err)
			return
		}
		act(socket, r)
		<-ended
		_ = socket.CloseNow()
	})
}

// serveJoinAnd runs a server that gives a room, and has its own handler for WebSocket.
func serveJoinAnd(t *testing.T, sockets http.HandlerFunc) (url string) {
	_, s := serve(t, offerAll())
	s.Config.Handler.(*http.ServeMux).Handle("/entrain/ws", sockets)
	return s.URL + "?transport=ws"
}

func TestE2EEachEndOfAWebSocketIsToldApart(t *testing.T) {
	openChromium(t, "WebSocket").eachClient(t, endSockets)
	t.Run("Node", func(t *testing.T) { endSockets(t, openNode(t)) })
}

func endSockets(t *testing.T, b bridge) {
	message := func(kind websocket.MessageType, data string) string {
		return serveSockets(t, func(socket *websocket.Conn, r *http.Request) { _ = socket.Write(r.Context(), kind, []byte(data)) })
	}
	status := func(code websocket.StatusCode) string {
		return serveSockets(t, func(socket *websocket.Conn, _ *http.Request) { _ = socket.Close(code, "") })
	}
	for name, k := range map[string]struct{ url, want string }{
		"a text":            {message(websocket.MessageText, "\x00\x01x"), "malformed"},
		"half a length":     {message(websocket.MessageBinary, "\x00"), "malformed"},
		"an empty packet":   {message(websocket.MessageBinary, "\x00\x00"), "malformed"},
		"a short packet":    {message(websocket.MessageBinary, "\x00\x02x"), "malformed"},
		"a long packet":     {message(websocket.MessageBinary, "\x04\x99"+strings.Repeat("x", transport.MaxPacket+1)), "malformed"},
		"an internal error": {status(websocket.StatusInternalError), "status 1011"},
		"no upgrade":        {serveJoinAnd(t, http.NotFound), "status 1006"},
	} {
		if got := wantRetry(t, conntest.Dial(t, b.dialer(t, k.url), "")); !strings.Contains(got, k.want) {
			t.Errorf("%s: got %q, want %q", name, got, k.want)
		}
	}
	for _, code := range []websocket.StatusCode{websocket.StatusNormalClosure, websocket.StatusGoingAway} {
		if err := conntest.Failure(t, conntest.Dial(t, b.dialer(t, status(code)), "")); !errors.Is(err, transport.ErrClosed) {
			t.Errorf("%v: got %v, want ErrClosed", code, err)
		}
	}
}
