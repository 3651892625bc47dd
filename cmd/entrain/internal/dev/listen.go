package dev

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"

	"github.com/entrain/entrain/internal/net/web"
)

func listen(addr string) (net.Listener, error) {
	l, err := net.Listen("tcp", addr)
	if web.IsPortTaken(err) {
		_, port, _ := net.SplitHostPort(addr)
		return nil, fmt.Errorf("port %s is already in use: stop what has it, or choose another with --port (0 picks a free one)", port)
	}
	return l, err
}

// bindHost returns the host to listen on to be reached wherever addr is.
func bindHost(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		return ""
	}
	return addr.IP.String()
}

// announce says where to play.
func announce(w io.Writer, addr *net.TCPAddr) {
	if !addr.IP.IsUnspecified() {
		fmt.Fprintf(w, "Play at http://%s/\n", addr)
		return
	}
	fmt.Fprintf(w, "Play at http://127.0.0.1:%d/\n", addr.Port)
	others := lanAddrs()
	for _, a := range others {
		fmt.Fprintf(w, "Friends and phones: http://%s/\n", netip.AddrPortFrom(a, uint16(addr.Port)))
	}
	if len(others) == 0 {
		fmt.Fprintln(w, "This machine has no network address, so no one else can join.")
	}
}

// lanAddrs returns the addresses of this machine that another might dial: those
// of IPv4 if there are any, since a person has to type them.
func lanAddrs() []netip.Addr {
	var found []netip.Addr
	interfaces, _ := net.Interfaces() // without a list, there is nothing to offer
	for _, i := range interfaces {
		if i.Flags&net.FlagRunning == 0 {
			continue
		}
		addrs, _ := i.Addrs()
		for _, a := range addrs {
			if prefix, err := netip.ParsePrefix(a.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
				found = append(found, prefix.Addr())
			}
		}
	}
	if slices.ContainsFunc(found, netip.Addr.Is4) {
		return slices.DeleteFunc(found, netip.Addr.Is6)
	}
	return found
}
