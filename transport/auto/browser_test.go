//go:build e2e && !js

package auto_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/transporttest"
)

func TestE2EConformanceInChromium(t *testing.T) {
	tab, origin := openBridge(t)
	tab.AllowErrors("WebSocket") // Chromium logs one that is closed while it opens
	for _, name := range []string{"ws", "webrtc"} {
		t.Run(name, func(t *testing.T) {
			transporttest.Run(t, func(t *testing.T) transporttest.Pair {
				g, s := serve(t, gateway.Config{WebRTCAddr: anyPort, Origins: []string{origin}, Join: byName})
				return transporttest.Pair{Listener: g, Dialer: newPageDialer(t, tab, s.URL+"?room=r&transport="+name), Route: "r"}
			})
		})
	}
}

func TestE2EAPageReachesOnlyNodesThatTrustIt(t *testing.T) {
	tab, origin := openBridge(t)
	tab.AllowErrors("403")
	holder, holderHTTP := serve(t, gateway.Config{WebRTCAddr: anyPort, TrustOrigin: func(o string) bool { return o == origin }})
	node := holder.Node()
	node.URL = holderHTTP.URL
	_, entry := serve(t, gateway.Config{Origins: []string{origin}, Join: sendTo(&node)})
	connect(t, newPageDialer(t, tab, entry.URL), holder, "webrtc")
	connect(t, newPageDialer(t, tab, entry.URL+"?transport=ws"), holder, "ws")

	_, stranger := serve(t, gateway.Config{})
	conntest.WantRefusal(t, conntest.Dial(t, newPageDialer(t, tab, stranger.URL), ""), "allowed origins")
}

func TestE2EAPageWithoutWebRTCUsesWebSocket(t *testing.T) {
	tab, origin := openBridge(t)
	tab.Run("delete window.RTCPeerConnection")
	g, s := serve(t, gateway.Config{WebRTCAddr: anyPort, Origins: []string{origin}})
	connect(t, newPageDialer(t, tab, s.URL), g, "ws")
}

// echoes sends 60 large packets a second to a page that answers them, and gives the
// sorted round trips and the longest time without one.
func echoes(t *testing.T, server transport.Conn, count int) (trips []time.Duration, gap time.Duration) {
	start := time.Now()
	last := start
	ticker := time.NewTicker(time.Second / 60)
	defer ticker.Stop()
	for range count {
		conntest.Send(server, append(binary.BigEndian.AppendUint64(nil, uint64(time.Since(start))), make([]byte, 1000)...))
		<-ticker.C
		packets, err := conntest.Receive(server)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range packets {
			trips = append(trips, p.At.Sub(start)-time.Duration(binary.BigEndian.Uint64(p.Data)))
			gap, last = max(gap, p.At.Sub(last)), p.At
		}
	}
	slices.Sort(trips)
	return trips, max(gap, time.Since(last))
}

func TestE2EAnIdleHiddenPageStaysConnected(t *testing.T) {
	tab, origin := openBridge(t)
	g, s := serve(t, gateway.Config{WebRTCAddr: anyPort, Origins: []string{origin}})
	var servers []transport.Conn
	for _, name := range []string{"ws", "webrtc"} {
		tab.Run(fmt.Sprintf("echo(%q)", s.URL+"?transport="+name))
		servers = append(servers, conntest.Accept(t, g))
	}
	tab.Hide()
	time.Sleep(45 * time.Second) // beyond every timeout of either end
	for _, server := range servers {
		if trips, _ := echoes(t, server, 60); len(trips) == 0 {
			t.Errorf("%s: nothing came back: %s", server.Info().Name, browsertest.Eval[string](tab, "String(window.failure)"))
		}
	}
}
