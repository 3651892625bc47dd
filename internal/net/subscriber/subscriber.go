// Package subscriber groups the addresses that one household is likely to hold, so
// that a limit for each address cannot be dodged by changing it.
package subscriber

import "net/netip"

// Of returns an IPv4 address as it is, even one that is mapped, and the first of an IPv6
// address's /64.
func Of(a netip.Addr) netip.Addr {
	a = a.Unmap().WithZone("")
	if a.Is6() {
		return netip.PrefixFrom(a, 64).Masked().Addr()
	}
	return a
}
