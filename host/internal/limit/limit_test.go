package limit

import (
	"net"
	"net/http"
	"net/netip"
	"testing"
	"time"
)

var (
	addr  = netip.MustParseAddr
	proxy = Policy{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}
)

func TestACountIsSharedByOneSubscriberAndFreedOnce(t *testing.T) {
	c := Policy{}.NewCount(2)
	release, _ := c.Take(addr("2001:db8::1"))
	c.Take(addr("2001:db8::2"))
	if _, ok := c.Take(addr("2001:db8::3")); ok {
		t.Error("a third address of one /64 got in")
	}
	if _, ok := c.Take(addr("2001:db8:0:1::1")); !ok {
		t.Error("another /64 was refused")
	}
	release()
	release()
	_, first := c.Take(addr("2001:db8::4"))
	_, second := c.Take(addr("2001:db8::5"))
	if !first || second {
		t.Errorf("after one release: %v, %v", first, second)
	}
}

func TestLoopbackIsExemptUnlessConfiguredOrBehindAProxy(t *testing.T) {
	for _, c := range []struct {
		policy Policy
		exempt bool
	}{{Policy{}, true}, {Policy{Loopback: true}, false}, {proxy, false}} {
		for _, a := range []string{"127.0.0.1", "::1", "::ffff:127.0.0.1"} {
			count := c.policy.NewCount(1)
			count.Take(addr(a))
			if _, ok := count.Take(addr(a)); ok != c.exempt {
				t.Errorf("%+v, %s: second allowed = %v", c.policy, a, ok)
			}
		}
	}
}

func TestARateRefillsEvenlyAcrossGenerations(t *testing.T) {
	r, start, allowed := Policy{}.NewRate(6), time.Unix(0, 0), 0
	for second := range 301 {
		if r.Allow(addr("192.0.2.1"), start.Add(time.Duration(second)*time.Second+time.Millisecond*time.Duration(second))) {
			allowed++
		}
	}
	if want := 6 + 5*6; allowed != want {
		t.Errorf("allowed %d in five minutes, want %d", allowed, want)
	}
}

func TestARateRemembersABoundedNumberOfAddresses(t *testing.T) {
	r, a := Policy{}.NewRate(1), addr("198.18.0.0")
	for range 3 * maxTracked {
		a = a.Next()
		r.Allow(a, time.Unix(0, 0))
	}
	if n := len(r.new) + len(r.old); n > 2*maxTracked {
		t.Errorf("%d addresses are remembered", n)
	}
}

func TestForwardedAddressesCountOnlyFromANamedProxy(t *testing.T) {
	for _, c := range []struct {
		policy     Policy
		peer, want string
		header     []string
	}{
		{Policy{}, "127.0.0.1", "127.0.0.1", []string{"192.0.2.1"}},
		{proxy, "192.0.2.9", "192.0.2.9", []string{"192.0.2.1"}},
		{proxy, "10.0.0.1", "192.0.2.1", []string{"192.0.2.1"}},
		{proxy, "10.0.0.1", "192.0.2.1", []string{"127.0.0.1, 192.0.2.1, 10.0.0.2"}},
		{proxy, "10.0.0.1", "2001:db8::1", []string{"192.0.2.7", "[2001:db8::1]:443"}},
		{proxy, "10.0.0.1", "10.0.0.1", []string{"192.0.2.1, nonsense"}},
		{proxy, "10.0.0.1", "10.0.0.1", nil},
	} {
		r := &http.Request{RemoteAddr: c.peer + ":1234", Header: http.Header{"X-Forwarded-For": c.header}}
		if got := c.policy.Remote(r).Addr(); got != addr(c.want) {
			t.Errorf("%q from %s: got %s, want %s", c.header, c.peer, got, c.want)
		}
	}
}

type socket struct {
	net.Conn
	from   string
	closed bool
}

func (s *socket) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(s.from), Port: 1} }
func (s *socket) Close() error         { s.closed = true; return nil }

func TestSocketsBeyondTheLimitAreClosedButNotAProxys(t *testing.T) {
	track := proxy.Sockets(1)
	open := func(from string) *socket {
		s := &socket{from: from}
		track(s, http.StateNew)
		return s
	}
	first, second := open("192.0.2.1"), open("192.0.2.1")
	track(second, http.StateClosed)
	if first.closed || !second.closed || !open("192.0.2.1").closed {
		t.Error("only the first socket should be open")
	}
	track(first, http.StateHijacked)
	if open("192.0.2.1").closed || open("10.0.0.1").closed || open("10.0.0.1").closed {
		t.Error("a socket within the limit was closed")
	}
}

func FuzzForwardedFor(f *testing.F) {
	f.Add("203.0.113.9, [2001:db8::1]:80,10.0.0.2")
	f.Add("unknown,::ffff:10.1.1.1,fe80::1%e")
	f.Fuzz(func(t *testing.T, claim string) {
		remote := func(peer string, headers ...string) netip.Addr {
			return proxy.Remote(&http.Request{RemoteAddr: peer + ":1", Header: http.Header{"X-Forwarded-For": headers}}).Addr()
		}
		for _, got := range []netip.Addr{remote("192.0.2.1", claim), remote("10.0.0.1", claim+", 192.0.2.1"), remote("10.0.0.1", claim, "192.0.2.1")} {
			if got != addr("192.0.2.1") {
				t.Fatalf("a client passes for %v", got)
			}
		}
		if got := remote("10.0.0.1", claim); !got.IsValid() || got.Is4In6() {
			t.Fatalf("a proxy's word gives %v", got)
		}
	})
}
