//go:build e2e && !js

package auto_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/internal/test/netns"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
	"github.com/entrain/entrain/transport/transporttest"
	"github.com/entrain/entrain/transport/webrtc"
	"github.com/entrain/entrain/transport/ws"
)

// drop makes the private network lose the packets that match an nftables rule.
func drop(t *testing.T, match string) {
	netns.Run(t, "nft", "flush ruleset; add table inet t; add chain inet t in { type filter hook input priority 0; }; add rule inet t in "+match+" drop")
}

// serveOn runs a gateway with all three transports on a host, and returns its HTTP port.
func serveOn(t *testing.T, host string, c gateway.Config) (*gateway.Gateway, int) {
	address := net.JoinHostPort(host, "0")
	c.UDPAddr, c.WebRTCAddr = address, address
	g, _ := serve(t, c)
	return g, serveHTTP(t, g, address)
}

// serveHTTP serves g on one more address, and returns the port.
func serveHTTP(t *testing.T, g *gateway.Gateway, address string) int {
	l, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	s := &http.Server{Handler: g}
	go s.Serve(l) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { s.Close() })
	return l.Addr().(*net.TCPAddr).Port
}

// connectWithin passes if any of three tries is quick enough, since a loaded
// machine can only make them slower.
func connectWithin(t *testing.T, limit time.Duration, d transport.Dialer, l transport.Listener, want string) {
	t.Helper()
	for range 3 {
		start := time.Now()
		connect(t, d, l, want)
		took := time.Since(start)
		t.Logf("%s opened in %v", want, took)
		if took <= limit {
			return
		}
	}
	t.Errorf("%s never opened within %v", want, limit)
}

func TestE2EAbandonedConnectionsLeaveNothing(t *testing.T) {
	transporttest.Abandon(t, pairOver(anyPort), 1000)
}

func TestE2EBlockedUDPFallsBackWithinTwoSeconds(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	p := openChromium(t)
	g, s := serve(t, gateway.Config{UDPAddr: anyPort, WebRTCAddr: anyPort, Origins: []string{p.origin}})
	p.eachClient(t, func(t *testing.T, b bridge) { connect(t, b.dialer(t, s.URL), g, "webrtc") })
	drop(t, "meta l4proto udp")
	p.eachClient(t, func(t *testing.T, b bridge) { connectWithin(t, 2*time.Second, b.dialer(t, s.URL), g, "ws") })
	connectWithin(t, 2*time.Second, auto.Dialer(s.URL), g, "ws")
}

// resolveToLoopback makes every name both ::1 and 127.0.0.1 for this process,
// as localhost is on most machines.
func resolveToLoopback(t *testing.T) {
	dns, err := net.ListenPacket("udp", anyPort)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dns.Close() })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", dns.LocalAddr().String())
	}}
	records := map[dnsmessage.Type]dnsmessage.ResourceBody{
		dnsmessage.TypeA:    &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
		dnsmessage.TypeAAAA: &dnsmessage.AAAAResource{AAAA: netip.IPv6Loopback().As16()},
	}
	go func() {
		for buf := make([]byte, 1500); ; {
			var m dnsmessage.Message
			n, from, err := dns.ReadFrom(buf)
			if err != nil || m.Unpack(buf[:n]) != nil {
				return
			}
			q := m.Questions[0]
			m.Response = true
			m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: records[q.Type]}}
			reply, _ := m.Pack()
			_, _ = dns.WriteTo(reply, from)
		}
	}()
}

func TestE2EANameOfBothFamiliesReachesAServerOfEither(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	resolveToLoopback(t)
	p := openChromium(t)
	for _, host := range []string{"127.0.0.1", "::1"} {
		g, port := serveOn(t, host, gateway.Config{Origins: []string{p.origin}})
		for _, name := range []string{"udp", "ws"} {
			connectWithin(t, time.Second, auto.Dialer(fmt.Sprintf("both.test:%d?transport=%s", port, name)), g, name)
		}
		// To Chromium, localhost is always both.
		p.eachClient(t, func(t *testing.T, b bridge) {
			connectWithin(t, time.Second, b.dialer(t, fmt.Sprintf("http://localhost:%d", port)), g, "webrtc")
		})
	}
}

func TestE2EAServerWithTwoAddressesIsReachedAtEach(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	const second = "10.77.0.2"
	netns.Run(t, "ip", "addr", "add", second+"/24", "dev", "eth0")
	p := openChromium(t)
	g, port := serveOn(t, "", gateway.Config{Origins: []string{p.origin}})
	for _, host := range []string{second, netns.Addr} {
		drop(t, fmt.Sprintf("meta l4proto udp ip daddr != %s ip saddr != %[1]s", host))
		url := fmt.Sprintf("http://%s:%d/", host, port)
		connect(t, auto.Dialer(url), g, "udp")
		p.eachClient(t, func(t *testing.T, b bridge) {
			connect(t, b.dialer(t, url+"?transport=webrtc"), g, "webrtc")
		})
	}
}

func TestE2EATicketCrossesTheInternetInTheClearOnlyIfInsecure(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	const public = "198.51.100.1"
	netns.Run(t, "ip", "addr", "add", public+"/24", "dev", "eth0")
	g, port := serveOn(t, public, gateway.Config{Origins: anyOrigin})
	url := fmt.Sprintf("http://%s:%d/", public, port)
	_, entry := serve(t, gateway.Config{Origins: anyOrigin, Join: sendTo(&gateway.Node{URL: url, WebRTC: true})})
	for _, d := range []transport.Dialer{
		auto.Dialer(url), auto.Dialer(entry.URL), ws.Dialer(url + "entrain/ws"), webrtc.Dialer(url + "entrain/webrtc"),
	} {
		conntest.WantRefusal(t, conntest.Dial(t, d, "ticket"), "plain HTTP")
	}
	connect(t, auto.DialConfig{Insecure: true}.Dialer(url), g, "udp")
	connect(t, auto.DialConfig{Insecure: true, Transport: "ws"}.Dialer(url), g, "ws")

	refuse := func(t *testing.T, b bridge) {
		for _, url := range []string{url, entry.URL, entry.URL + "?transport=ws"} {
			conntest.WantRefusal(t, conntest.Dial(t, b.dialer(t, url), "ticket"), "plain HTTP")
		}
	}
	openChromium(t).eachClient(t, func(t *testing.T, b bridge) {
		refuse(t, b)
		conntest.WantRefusal(t, conntest.Dial(t, b.dialer(t, entry.URL+"?transport=webrtc"), "ticket"), "plain HTTP")
	})
	t.Run("Node", func(t *testing.T) {
		node := openNode(t)
		refuse(t, node)
		connect(t, node.dialerWith(t, auto.DialConfig{Insecure: true}, url), g, "ws")
	})
}

func TestE2EAServerBehindNATIsReachedAtItsPublicAddress(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	const public = "10.77.0.9"
	netns.Run(t, "nft", "add table ip nat; add chain ip nat out { type nat hook output priority -100; }; add rule ip nat out ip daddr "+public+" dnat to "+netns.Addr)
	netns.Run(t, "nft", "add chain ip nat direct { type filter hook output priority -150; }; add rule ip nat direct meta l4proto udp ct state new ip daddr "+netns.Addr+" drop")
	p := openChromium(t)
	g, s := serve(t, gateway.Config{UDPAddr: onCard, WebRTCAddr: onCard, Public: []netip.Addr{netip.MustParseAddr(public)}, Origins: []string{p.origin}})
	connect(t, auto.Dialer(s.URL), g, "udp")
	p.eachClient(t, func(t *testing.T, b bridge) {
		connect(t, b.dialer(t, s.URL+"?transport=webrtc"), g, "webrtc")
	})
}
