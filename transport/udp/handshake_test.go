package udp

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/transport"
)

func expectRefusal(t testing.TB, c transport.Conn, reason string) {
	t.Helper()
	_, err := receive(c)
	if refused, ok := errors.AsType[*transport.RefusedError](err); !ok || !strings.Contains(refused.Reason, reason) {
		t.Errorf("got %v, want a refusal with %q", err, reason)
	}
}

func TestTheHelloNeverGoesToAServerWithAnotherKey(t *testing.T) {
	for _, insecure := range []bool{false, true} {
		simulate(t, func(n *network) {
			l := n.listen(serverAddr, ListenConfig{})
			client := n.dial(DialConfig{Key: GenerateKey().Public(), Insecure: insecure}, "ticket", serverAddr.Addr())
			send(n, client, "early")
			n.pass(time.Second)
			expectRefusal(n, client, l.Key().String())
			if encrypted := n.sent(func(f flight) bool { _, ok := packetcipher.Peek(f.data); return ok }); encrypted != nil {
				n.Errorf("the client sent %d encrypted datagrams", len(encrypted))
			}
		})
	}
}

func TestInsecureDialsAnUnknownServer(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		n.checkAlive(n.dial(DialConfig{Insecure: true}, "", serverAddr.Addr()), n.accept(l, time.Second))
	})
}

func TestProgressAndWakeFollowTheHandshake(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		client := n.dial(DialConfig{Key: l.Key()}, "", serverAddr.Addr())
		wake := make(chan struct{}, 1)
		client.Notify(wake)
		n.pass(time.Millisecond)
		for trips := range 4 {
			if heard, open := client.Progress(); heard != (trips >= 1) || open != (trips == 3) || open != (len(wake) == 1) {
				n.Errorf("after %d round trips: heard %v, open %v, %d wakes", trips, heard, open, len(wake))
			}
			n.pass(2 * oneWay)
		}
	})
}

func TestAnyHandshakeDatagramMayBeLostDamagedOrRepeated(t *testing.T) {
	faults := map[string]func(*network, *flight){
		"lost":     func(_ *network, f *flight) { f.delay = -1 },
		"repeated": func(n *network, f *flight) { again := *f; time.AfterFunc(oneWay, func() { n.inject(again) }) },
		"damaged":  func(_ *network, f *flight) { f.data[len(f.data)-1] ^= 1 },
	}
	for fault, apply := range faults {
		for victim := range 6 {
			simulate(t, func(n *network) {
				l := n.listen(serverAddr, ListenConfig{})
				n.setMeddler(func(f *flight) {
					if len(n.log) == victim {
						apply(n, f)
					}
				})
				client := n.dial(DialConfig{Key: l.Key()}, "", serverAddr.Addr())
				server := n.accept(l, 2*time.Second)
				if server == nil || n.accept(l, time.Second) != nil {
					n.Fatalf("datagram %d %s: want exactly one connection", victim, fault)
				}
				n.checkAlive(client, server)
			})
		}
	}
}

func TestAnAddressChangeDuringTheHandshakeIsSurvived(t *testing.T) {
	for trips := range 3 {
		simulate(t, func(n *network) {
			l := n.listen(serverAddr, ListenConfig{})
			client := n.dial(DialConfig{Key: l.Key()}, "", serverAddr.Addr())
			n.pass(time.Duration(2*trips+1) * oneWay)
			n.move(client.Loop.Addr(), movedAddr)
			server := n.accept(l, 2*time.Second)
			if server == nil {
				n.Fatalf("no connection after a move in round trip %d", trips)
			}
			n.pass(2 * time.Second)
			n.checkAlive(client, server)
		})
	}
}

func TestOnlyOneOfAHostsAddressesNeedsToBeTheServer(t *testing.T) {
	v4, v6 := netip.MustParseAddr("127.0.0.1"), netip.IPv6Loopback()
	for _, addrs := range [][]netip.Addr{{v6, v4}, {v4, v6}} {
		for _, impostor := range []bool{false, true} {
			simulate(t, func(n *network) {
				if impostor {
					n.listen(netip.AddrPortFrom(addrs[0], 7777), ListenConfig{})
				}
				l := n.listen(netip.AddrPortFrom(addrs[1], 7777), ListenConfig{})
				client := n.dial(DialConfig{Key: l.Key()}, "", addrs...)
				server := n.accept(l, 500*time.Millisecond)
				if server == nil {
					n.Fatalf("no connection to %v", addrs)
				}
				n.checkAlive(client, server)
			})
		}
	}
}

func TestAWrongKeyIsReportedEvenIfAnotherAddressIsSilent(t *testing.T) {
	simulate(t, func(n *network) {
		n.listen(serverAddr, ListenConfig{})
		client := n.dial(DialConfig{Key: GenerateKey().Public()}, "", movedAddr.Addr(), serverAddr.Addr())
		n.pass(2 * time.Second)
		expectRefusal(n, client, "has the key")
	})
}

func TestDiallingNobodyTimesOutAndIsWorthRetrying(t *testing.T) {
	simulate(t, func(n *network) {
		client := n.dial(DialConfig{Insecure: true, Timeout: 3 * time.Second}, "", serverAddr.Addr())
		n.pass(3*time.Second + udploop.Beat)
		if _, err := receive(client); !errors.Is(err, os.ErrDeadlineExceeded) {
			n.Errorf("got %v, want a timeout", err)
		}
	})
}

func TestAnotherVersionIsRefusedWithAReason(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		n.setMeddler(func(f *flight) { f.data[3]++ }) // each end sees a later version
		client := n.dial(DialConfig{Key: l.Key()}, "", serverAddr.Addr())
		n.pass(time.Second)
		expectRefusal(n, client, "version 2")
	})
}

func TestUnprovenAddressesGetNoMoreThanTheySentAndCostNoState(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		r := rand.NewChaCha8([32]byte{})
		sizes := map[netip.AddrPort]int{}
		for size := range 130 {
			for kind := range byte(6) {
				data := append(appendHeader(nil, kind, nonce{}), make([]byte, size)...)
				_, _ = r.Read(data[4:])
				from := netip.AddrPortFrom(strangerAddr.Addr(), uint16(len(sizes)+1))
				sizes[from] = size
				n.inject(flight{from: from, to: serverAddr, data: data[:size]})
			}
			n.pass(time.Millisecond)
		}
		replies := n.sent(sentFrom(serverAddr))
		if len(replies) != 2 || slices.ContainsFunc(replies, func(f flight) bool { return len(f.data) > sizes[f.to] }) {
			n.Errorf("replies: %v; want cookies for one probe and one init", replies)
		}
		if _, timers := (endpoint{l}).Load(); timers {
			n.Error("the listener holds state")
		}
	})
}

func TestCookiesAreBoundToAddressNonceAndTime(t *testing.T) {
	now := time.Unix(1e9, 0)
	g := newGate(now)
	now = now.Add(cookiePeriod - 1)
	c := g.issue(now, strangerAddr, nonce{1})
	init := message(appendShort(nil, kindInit, nonce{1}, c))
	if !g.proves(now, strangerAddr, init) || !g.proves(now.Add(cookiePeriod), strangerAddr, init) {
		t.Error("a cookie must last for a period")
	}
	for what, proved := range map[string]bool{
		"too late":           g.proves(now.Add(2*cookiePeriod), strangerAddr, init),
		"from another host":  g.proves(now, netip.AddrPortFrom(movedAddr.Addr(), strangerAddr.Port()), init),
		"from another port":  g.proves(now, netip.AddrPortFrom(strangerAddr.Addr(), 1), init),
		"with another nonce": g.proves(now, strangerAddr, appendShort(nil, kindInit, nonce{2}, c)),
		"at another server":  newGate(g.start).proves(now, strangerAddr, init),
	} {
		if proved {
			t.Errorf("a cookie is good %s", what)
		}
	}
}

func TestAFloodOfKeyExchangesIsRationedAndLeavesRoomForOthers(t *testing.T) {
	now := time.Unix(1e9, 0)
	g := newGate(now)
	flood, others := 0, 0
	for i := range 100_000 { // for 10 s, from all over one /64
		now = now.Add(100 * time.Microsecond)
		addr := movedAddr.Addr().As16()
		binary.BigEndian.PutUint32(addr[12:], uint32(i))
		if g.afford(now, netip.AddrFrom16(addr)) {
			flood++
		}
		if i%1000 == 0 && g.afford(now, netip.AddrFrom4([4]byte{192, 0, 2, byte(i / 1000)})) {
			others++
		}
	}
	if flood > 6000 || others < 97 { // a source shares its budget with the flood one time in 1,024
		t.Errorf("the flood got %d key exchanges, and %d of 100 other sources got one", flood, others)
	}
}

func TestKeyExchangesTakeAQuarterOfASlowCore(t *testing.T) {
	const each = 5 * time.Millisecond
	now := time.Unix(1e9, 0)
	g := newGate(now)
	var busy time.Duration
	for end := now.Add(time.Minute); now.Before(end); now = now.Add(each) {
		if g.afford(now, strangerAddr.Addr()) {
			g.took(now, each)
			busy += each
		}
	}
	if busy < 14*time.Second || busy > 16*time.Second {
		t.Errorf("key exchanges took %v of a minute", busy)
	}
}

func TestHalfOpenHandshakesAreBoundedAndExpire(t *testing.T) {
	var table halfOpens
	now := time.Unix(1e9, 0)
	for i := range uint32(100_000) {
		h := &halfOpen{session: session{id: i}, born: now}
		binary.BigEndian.PutUint32(h.init[:], i)
		table.add(h)
		if i%3 == 0 {
			table.promote(h)
		}
	}
	table.expire(now.Add(halfOpenLife))
	if len(table.byAge) != maxHalfOpen || len(table.byInit) != maxHalfOpen || len(table.byID) >= maxHalfOpen || table.byID[99_998] == nil {
		t.Errorf("%d entries, %d inits, %d IDs", len(table.byAge), len(table.byInit), len(table.byID))
	}
	table.expire(now.Add(halfOpenLife + 1))
	if table.byAge != nil || table.byInit != nil {
		t.Error("expired entries hold memory")
	}
}

func TestBadAddressesAreRefusedWithTheirCause(t *testing.T) {
	key := GenerateKey().Public()
	for _, c := range []struct {
		url    string
		config DialConfig
		reason string
	}{
		{"udp://127.0.0.1:1", DialConfig{}, "key is unknown"},
		{"", DialConfig{Key: key}, "want udp://host:port"},
		{"127.0.0.1", DialConfig{Key: key}, "want udp://host:port"},
		{"127.0.0.1:0", DialConfig{Key: key}, "want udp://host:port"},
		{"127.0.0.1:70000", DialConfig{Key: key}, "want udp://host:port"},
		{"https://127.0.0.1:1", DialConfig{Key: key}, "want udp://host:port"},
		{"127.0.0.1:port", DialConfig{Key: key}, "invalid port"},
		{"127.0.0.1:1?key=short", DialConfig{Insecure: true}, "43 characters"},
		{"127.0.0.1:1?key=", DialConfig{Insecure: true}, "43 characters"},
		{"127.0.0.1:1?key=%zz", DialConfig{Insecure: true}, "invalid URL escape"},
		{"127.0.0.1:1?key=" + GenerateKey().Public().String(), DialConfig{Key: key}, "different keys"},
		{"127.0.0.1:1/" + strings.Repeat("r", 129), DialConfig{Key: key}, "129 bytes"},
		{"127.0.0.1:1", DialConfig{Key: key, Timeout: time.Second}, "Timeout"},
	} {
		expectRefusal(t, c.config.Dialer(c.url).Dial(nil), c.reason)
	}
}

func TestURLsAreUnderstood(t *testing.T) {
	for url, want := range map[string][2]string{
		"udp://server.test:7/a%2Fb c": {"server.test", "a/b c"},
		"server.test:7/":              {"server.test", ""},
		"[::1]:7/room":                {"::1", "room"},
		"[fe80::1%eth0]:7":            {"fe80::1%eth0", ""},
	} {
		d := DialConfig{Insecure: true}.Dialer(url).(*dialer)
		if d.err != nil || d.port != 7 || [2]string{d.host, d.route} != want {
			t.Errorf("%s: host %q, port %d, route %q, %v", url, d.host, d.port, d.route, d.err)
		}
	}
}
