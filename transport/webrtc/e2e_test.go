//go:build e2e && !js

package webrtc

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/internal/test/netns"
	"github.com/entrain/entrain/transport/transporttest"
)

func TestE2EAbandonedConnectionsLeaveNothing(t *testing.T) { transporttest.Abandon(t, pair, 1000) }

// Pion leaks an association whose handshake it has given up on: see maxRetryWait.
func TestE2EAStalledSCTPHandshakeGoesOnWhileTheConnectionMayOpen(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	l, address := listen(t, ListenConfig{})
	const applicationData = "23" // the kind of DTLS record that carries SCTP
	netns.Run(t, "nft", "add table inet t; add chain inet t in { type filter hook input priority 0; }; "+
		"add rule inet t in meta l4proto udp @th,64,8 "+applicationData+" counter drop")
	client := conntest.Dial(t, Dialer(address), "")
	conntest.Await(t, "the handshake to begin", func() bool { return !strings.Contains(netns.Run(t, "nft", "list ruleset"), "packets 0 ") })
	time.Sleep(5 * time.Second)
	netns.Run(t, "nft", "flush ruleset")
	conntest.Exchange(t, client, conntest.Accept(t, l))
}

func heapBytes() uint64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.HeapAlloc
}

func TestE2EUnfinishedHandshakesLeaveMemoryFlatAndPlayersPlaying(t *testing.T) {
	l, address := listen(t, ListenConfig{})
	client := conntest.Dial(t, Dialer(address), "")
	server := conntest.Accept(t, l)
	bodies := []string{"entrain=1&sdp=" + url.QueryEscape(sampleOffer), "entrain=1&sdp=junk", "\xff%"}
	before, peak := heapBytes(), uint64(0)
	for i := range 100_000 {
		r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(bodies[i%len(bodies)]))
		r.RemoteAddr = "127.0.0.1:1"
		l.ServeHTTP(httptest.NewRecorder(), r)
		if i%10_000 == 9_999 {
			conntest.Exchange(t, client, server)
			peak = max(peak, heapBytes())
		}
	}
	t.Logf("the heap went from %d to at most %d bytes", before, peak)
	if peak > before+32<<20 {
		t.Error("the heap grew by more than 32 MiB")
	}
	conntest.Await(t, "the handshakes to expire", func() bool { return heapBytes() < before+2<<20 })
}
