// Package icelite answers connectivity and consent checks, which is all that a lite ICE agent
// does (RFC 8445, RFC 7675).
//
// A check is a STUN binding request. Its USERNAME is the server's username fragment, a colon
// and the client's, and the server's password keys its MESSAGE-INTEGRITY. The response holds
// XOR-MAPPED-ADDRESS, MESSAGE-INTEGRITY and FINGERPRINT, and is never longer than the check.
package icelite

import (
	"bytes"
	"crypto/rand"
	"crypto/sha1"
	"net/netip"
	"slices"

	"github.com/pion/stun/v4"
)

// Credentials are the server's for one client, which learns them from the answer.
type Credentials struct {
	Ufrag    string
	Password stun.MessageIntegrity
}

// NewCredentials draws credentials of at least 128 bits each.
func NewCredentials() Credentials {
	return Credentials{rand.Text(), stun.NewShortTermIntegrity(rand.Text())}
}

// IsSTUN tells STUN from DTLS on a shared port (RFC 7983).
func IsSTUN(datagram []byte) bool { return stun.IsMessage(datagram) && datagram[0] < 4 }

// A Check is a client's request. The zero value is ready for Parse, and can be used again.
type Check struct {
	request, response stun.Message
}

// Parse reads a datagram, and returns the server's username fragment if it has the form
// of a check. Until Verify accepts the check, anyone may have written it.
func (c *Check) Parse(datagram []byte) (ufrag []byte, ok bool) {
	c.request.Raw = slices.Grow(c.request.Raw[:0], len(datagram)+sha1.Size) // Verify puts its sum there
	if stun.Decode(datagram, &c.request) != nil || c.request.Type != stun.BindingRequest {
		return nil, false
	}
	username, _ := c.request.Get(stun.AttrUsername)
	ufrag, _, ok = bytes.Cut(username, []byte(":"))
	return ufrag, ok
}

// Verify reports whether the check's sender knows the password.
func (c *Check) Verify(with Credentials) bool { return with.Password.Check(&c.request) == nil }

// Nominates reports whether the client has chosen the check's path for its data.
func (c *Check) Nominates() bool { return c.request.Contains(stun.AttrUseCandidate) }

// Response returns the answer to a verified check, which holds until the next call.
func (c *Check) Response(with Credentials, from netip.AddrPort) []byte {
	m, ip := &c.response, from.Addr().As16()
	m.Reset()
	m.Type, m.TransactionID = stun.BindingSuccess, c.request.TransactionID
	m.WriteHeader()
	// These fail only for an address of another size, or in another order.
	_ = stun.XORMappedAddress{IP: ip[:], Port: int(from.Port())}.AddTo(m)
	_ = with.Password.AddTo(m)
	_ = stun.Fingerprint.AddTo(m)
	return m.Raw
}
