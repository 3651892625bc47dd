//go:build !js

package webrtc

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
)

// localAddrs returns the addresses that reach a socket bound to host, with loopback last.
func localAddrs(host netip.Addr) ([]netip.Addr, error) {
	if !host.IsUnspecified() {
		return []netip.Addr{host}, nil
	}
	all, err := net.InterfaceAddrs()
	if err != nil {
		return nil, err
	}
	var addrs, loopback []netip.Addr
	for _, a := range all {
		prefix, err := netip.ParsePrefix(a.String())
		switch addr := prefix.Addr(); {
		case err != nil, addr.Is6() && (addr.IsLinkLocalUnicast() || host.Is4()):
		case addr.IsLoopback():
			loopback = append(loopback, addr)
		default:
			addrs = append(addrs, addr)
		}
	}
	if len(addrs)+len(loopback) == 0 {
		return nil, errors.New("the machine has no network address")
	}
	return append(addrs, loopback...), nil
}

// candidates returns the addresses at which r's sender may reach the port, the likeliest
// first. The one that it dialled covers a container's published port.
func candidates(r *http.Request, known []netip.Addr) (addrs []netip.Addr) {
	dialled, _ := netip.ParseAddr((&url.URL{Host: r.Host}).Hostname())
	for _, a := range append([]netip.Addr{dialled}, known...) {
		a = a.Unmap().WithZone("")
		if a.IsValid() && !a.IsUnspecified() && !slices.Contains(addrs, a) {
			addrs = append(addrs, a)
		}
	}
	return addrs
}
