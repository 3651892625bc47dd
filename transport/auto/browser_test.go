//go:build e2e && !js

package auto_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/internal/test/netns"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/transporttest"
)

// onCard is any port of a private network's card.
const onCard = netns.Addr + ":0"

func TestE2EConformanceInChromium(t *testing.T) {
	tab, origin := openBridge(t)
	tab.AllowErrors("WebSocket") // Chromium logs one that is closed while it opens
	conform(t, tab, origin, anyPort)
}

func TestE2EConformanceInFirefox(t *testing.T) {
	if netns.Enter(t) {
		page, origin := openBridgeInFirefox(t)
		conform(t, page, origin, onCard)
	}
}

func conform(t *testing.T, page browsertest.Scripted, origin, address string) {
	for _, name := range []string{"ws", "webrtc"} {
		t.Run(name, func(t *testing.T) {
			transporttest.Run(t, func(t *testing.T) transporttest.Pair {
				g, s := serve(t, gateway.Config{WebRTCAddr: address, Origins: []string{origin}, Join: byName})
				return transporttest.Pair{Listener: g, Dialer: newPageDialer(t, page, s.URL+"?room=r&transport="+name), Route: "r"}
			})
		})
	}
}

func TestE2EConnectionsThatAPageAbandonsLeaveNothing(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, page browsertest.Scripted, origin string) {
		transporttest.Abandon(t, func(t *testing.T) transporttest.Pair {
			g, s := serve(t, gateway.Config{WebRTCAddr: onCard, Origins: []string{origin}})
			s.Config.SetKeepAlivesEnabled(false) // an idle HTTP connection would count as a leak
			return transporttest.Pair{Listener: g, Dialer: newPageDialer(t, page, s.URL+"?transport=webrtc")}
		}, 100)
	})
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

func TestE2EAnIdleHiddenPageStaysConnected(t *testing.T) { inEachBrowser(t, stayHidden) }

func stayHidden(t *testing.T, page browsertest.Scripted, origin string) {
	g, s := serve(t, gateway.Config{WebRTCAddr: onCard, Origins: []string{origin}})
	var servers []transport.Conn
	for _, name := range []string{"ws", "webrtc"} {
		echoFrom(page, s.URL+"?transport="+name)
		servers = append(servers, conntest.Accept(t, g))
	}
	page.Hide()
	time.Sleep(45 * time.Second) // beyond every timeout of either end
	for _, server := range servers {
		if trips, _ := echoes(t, server, 60); len(trips) == 0 {
			var failure string
			page.Evaluate("window.failure", &failure)
			t.Errorf("%s: nothing came back: %s", server.Info().Name, failure)
		}
	}
}
