//go:build e2e

package udp_test

import (
	"errors"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
)

// A relay is a NAT for one client: the server sees only its outer socket.
type relay struct {
	t      *testing.T
	server *net.UDPAddr
	inner  *net.UDPConn
	outer  atomic.Pointer[net.UDPConn]
	client atomic.Pointer[netip.AddrPort]
}

func newRelay(t *testing.T, server, outerHost string) *relay {
	inner, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = inner.Close() })
	r := &relay{t: t, server: net.UDPAddrFromAddrPort(netip.MustParseAddrPort(server)), inner: inner}
	r.rebind(outerHost)
	go forward(inner, func(datagram []byte, from netip.AddrPort) {
		r.client.Store(&from)
		_, _ = r.outer.Load().Write(datagram)
	})
	return r
}

func (r *relay) addr() string { return r.inner.LocalAddr().String() }

// rebind moves to a new outer socket. What is sent to the old one is lost.
func (r *relay) rebind(host string) {
	outer, err := net.DialUDP("udp", &net.UDPAddr{IP: net.ParseIP(host)}, r.server)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = outer.Close() })
	if old := r.outer.Swap(outer); old != nil {
		_ = old.Close()
	}
	go forward(outer, func(datagram []byte, _ netip.AddrPort) {
		_, _ = r.inner.WriteToUDPAddrPort(datagram, *r.client.Load())
	})
}

func forward(from *net.UDPConn, to func([]byte, netip.AddrPort)) {
	buf := make([]byte, 1500)
	for {
		n, source, err := from.ReadFromUDPAddrPort(buf)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			to(buf[:n], source)
		}
	}
}
