//go:build e2e && !js

package auto_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/browsertest"
	"github.com/entrain/entrain/internal/conntest"
	"github.com/entrain/entrain/internal/gateway"
	"github.com/entrain/entrain/internal/netns"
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

// drop makes the private network lose the packets that match an nftables rule.
func drop(t *testing.T, match string) {
	netns.Run(t, "nft", "flush ruleset; add table inet t; add chain inet t in { type filter hook input priority 0; }; add rule inet t in "+match+" drop")
}

func lose(t *testing.T, percent int) {
	drop(t, fmt.Sprintf("meta l4proto udp numgen random mod 100 < %d", percent))
}

// echoes sends 60 packets a second to a page that returns them, and gives the
// sorted round trips and the longest time without one.
func echoes(t *testing.T, server transport.Conn, count int) (trips []time.Duration, gap time.Duration) {
	start := time.Now()
	last := start
	ticker := time.NewTicker(time.Second / 60)
	defer ticker.Stop()
	for range count {
		conntest.Send(server, binary.BigEndian.AppendUint64(make([]byte, 300), uint64(time.Since(start))))
		<-ticker.C
		packets, err := conntest.Receive(server)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range packets {
			trips = append(trips, p.At.Sub(start)-time.Duration(binary.BigEndian.Uint64(p.Data[300:])))
			gap, last = max(gap, p.At.Sub(last)), p.At
		}
	}
	slices.Sort(trips)
	return trips, max(gap, time.Since(last))
}

func TestE2EWebRTCLosesPacketsRatherThanWaitForThem(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	tab, origin := openBridge(t)
	g, s := serve(t, gateway.Config{WebRTCAddr: anyPort, Origins: []string{origin}})
	tab.Run(fmt.Sprintf("echo(%q)", s.URL+"?transport=webrtc"))
	server := conntest.Accept(t, g)
	for _, c := range []struct{ percent, count int }{{20, 600}, {6, 3600}} {
		lose(t, c.percent)
		trips, gap := echoes(t, server, c.count)
		pass := 1 - float64(c.percent)/100
		got, want := float64(len(trips))/float64(c.count), pass*pass
		if got < want-0.1 || got > want+0.1 {
			t.Fatalf("%d%% loss each way: %.2f of the packets came back, want %.2f", c.percent, got, want)
		}
		p50, p90, p99 := trips[len(trips)/2], trips[len(trips)*9/10], trips[len(trips)*99/100]
		t.Logf("%d%% loss: %.2f came back; round trip p50 %v, p90 %v, p99 %v; longest gap %v", c.percent, got, p50, p90, p99, gap)
		if p90 > 100*time.Millisecond || gap > 2*time.Second {
			t.Error("packets waited for lost ones")
		}
	}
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
