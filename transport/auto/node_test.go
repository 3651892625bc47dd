//go:build e2e && !js

package auto_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/transport/transporttest"
)

func TestE2EConformanceInNode(t *testing.T) { conform(t, openNode(t), "ws", anyPort) }

func TestE2EJoiningInNode(t *testing.T) { client{openNode(t).dialerWith, "webrtc", "ws"}.join(t) }

func TestE2ENodeNeedsNoSchemeAndHasNoWebRTC(t *testing.T) {
	node := openNode(t)
	g, s := serve(t, offerAll())
	connect(t, node.dialer(t, strings.TrimPrefix(s.URL, "http://")), g, "ws")
	conntest.WantRefusal(t, conntest.Dial(t, node.dialer(t, s.URL+"?transport=webrtc"), ""), "no WebRTC")
}

func TestE2EConnectionsThatNodeAbandonsLeaveNothing(t *testing.T) {
	node := openNode(t)
	transporttest.Abandon(t, func(t *testing.T) transporttest.Pair {
		g, s := serve(t, gateway.Config{})
		s.Config.SetKeepAlivesEnabled(false) // an idle HTTP connection would count as a leak
		return transporttest.Pair{Listener: g, Dialer: node.dialer(t, s.URL)}
	}, 100)
}

func TestE2ENodeExitsThoughTheServerNeverAnswersAClose(t *testing.T) {
	url := serveSockets(t, func(socket *websocket.Conn, r *http.Request) {
		_ = socket.Write(r.Context(), websocket.MessageBinary, []byte{0, 1, 'x'})
	})
	conn := conntest.Dial(t, openNode(t).dialer(t, url), "") // the end of the test closes it, and then waits for Node
	conntest.Await(t, "a packet", func() bool {
		packets, _ := conntest.Receive(conn)
		return len(packets) > 0
	})
}
