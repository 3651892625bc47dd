//go:build !js

package webrtc

import (
	"errors"
	"net"
	"net/netip"

	"github.com/pion/ice/v4"
)

// socketBuffer asks for room for a burst from every client.
const socketBuffer = 4 << 20

// A port is one UDP port, with a socket on each address so that replies leave
// from the address that was dialled.
type port struct {
	addr netip.AddrPort
	mux  *ice.MultiUDPMuxDefault
}

func openPort(address string) (*port, error) {
	asked, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	host := asked.AddrPort().Addr().Unmap()
	if !host.IsValid() {
		host = netip.IPv6Unspecified()
	}
	addrs := []netip.Addr{host}
	if host.IsUnspecified() {
		addrs, err = localAddrs()
		if err != nil {
			return nil, err
		}
	}
	sockets, err := bindAll(addrs, uint16(asked.Port))
	// A port picked for one address may be taken on another.
	for tries := 1; err != nil && asked.Port == 0 && tries < 5; tries++ {
		sockets, err = bindAll(addrs, 0)
	}
	if err != nil {
		return nil, err
	}
	var muxes []ice.UDPMux
	for _, s := range sockets {
		_ = s.SetReadBuffer(socketBuffer) // the system's limit is good enough
		muxes = append(muxes, ice.NewUDPMuxDefault(ice.UDPMuxParams{UDPConn: s, Logger: silent.NewLogger("ice")}))
	}
	return &port{netip.AddrPortFrom(host, portOf(sockets[0])), ice.NewMultiUDPMuxDefault(muxes...)}, nil
}

func portOf(s *net.UDPConn) uint16 { return s.LocalAddr().(*net.UDPAddr).AddrPort().Port() }

// localAddrs returns the machine's addresses that can be bound: a new IPv6
// address, for one, cannot be yet.
func localAddrs() ([]netip.Addr, error) {
	all, err := net.InterfaceAddrs()
	if err != nil {
		return nil, err
	}
	var addrs []netip.Addr
	for _, a := range all {
		prefix, err := netip.ParsePrefix(a.String())
		if err != nil || prefix.Addr().Is6() && prefix.Addr().IsLinkLocalUnicast() {
			continue
		}
		if probe, err := bind(prefix.Addr(), 0); err == nil {
			_ = probe.Close()
			addrs = append(addrs, prefix.Addr())
		}
	}
	if len(addrs) == 0 {
		return nil, errors.New("the machine has no network address")
	}
	return addrs, nil
}

func bind(a netip.Addr, port uint16) (*net.UDPConn, error) {
	return net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(a, port)))
}

func bindAll(addrs []netip.Addr, port uint16) (sockets []*net.UDPConn, err error) {
	for _, a := range addrs {
		s, err := bind(a, port)
		if err != nil {
			for _, s := range sockets {
				_ = s.Close()
			}
			return nil, err
		}
		sockets, port = append(sockets, s), portOf(s)
	}
	return sockets, nil
}
