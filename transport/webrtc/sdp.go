//go:build !js

package webrtc

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/pion/sdp/v3"

	"github.com/entrain/entrain/internal/net/dtls"
	"github.com/entrain/entrain/internal/net/icelite"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

// topPriority is the highest that a host candidate can have. Each step down is 256.
const topPriority = 126<<24 | 0xffff<<8 | 255

var (
	errBadOffer = web.Refusal("the offer is not one for a data channel")
	validMid    = regexp.MustCompile(`^[\w.+-]{1,32}$`)
)

// An offer is what the server needs of a client's session description (RFC 8841). That leaves
// out its candidates: the server sends only to addresses that have sent to it.
type offer struct {
	mid         string
	bundled     bool
	fingerprint dtls.Fingerprint
}

// parseOffer accepts one data section, from a full ICE agent that can be the DTLS server.
func parseOffer(text string) (offer, error) {
	var session sdp.SessionDescription
	if session.UnmarshalString(text) != nil || len(session.MediaDescriptions) != 1 {
		return offer{}, errBadOffer
	}
	section := session.MediaDescriptions[0]
	if m := section.MediaName; m.Media != "application" || strings.Join(m.Protos, "/") != "UDP/DTLS/SCTP" {
		return offer{}, errBadOffer
	}
	var o offer
	var hasPassword, hasFingerprint bool
	for _, a := range slices.Concat(session.Attributes, section.Attributes) {
		switch a.Key {
		case "mid":
			o.mid = a.Value
		case "group":
			o.bundled = o.bundled || strings.HasPrefix(a.Value, "BUNDLE ")
		case "ice-pwd":
			hasPassword = true
		case "ice-lite":
			return offer{}, errBadOffer
		case "setup":
			if a.Value != "actpass" && a.Value != "passive" {
				return offer{}, errBadOffer
			}
		case "fingerprint":
			if f, ok := parseFingerprint(a.Value); ok {
				o.fingerprint, hasFingerprint = f, true
			}
		}
	}
	if !hasPassword || !hasFingerprint || !validMid.MatchString(o.mid) {
		return offer{}, errBadOffer
	}
	return o, nil
}

func parseFingerprint(value string) (f dtls.Fingerprint, ok bool) {
	hash, digits, _ := strings.Cut(value, " ")
	sum, err := hex.DecodeString(strings.ReplaceAll(digits, ":", ""))
	if !strings.EqualFold(hash, "sha-256") || err != nil || len(sum) != len(f) {
		return f, false
	}
	return dtls.Fingerprint(sum), true
}

// answer returns the server's session description. Clients try the candidates in their order.
func (o offer) answer(ice icelite.Credentials, f dtls.Fingerprint, candidates []netip.Addr, port uint16) string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\r\n", args...) }
	line("v=0")
	line("o=- 1 1 IN IP4 0.0.0.0")
	line("s=-")
	line("t=0 0")
	line("a=ice-lite")
	if o.bundled {
		line("a=group:BUNDLE %s", o.mid)
	}
	line("m=application 9 UDP/DTLS/SCTP webrtc-datachannel")
	line("c=IN IP4 0.0.0.0")
	line("a=mid:%s", o.mid)
	line("a=ice-ufrag:%s", ice.Ufrag)
	line("a=ice-pwd:%s", []byte(ice.Password))
	line("a=fingerprint:sha-256 %s", strings.ReplaceAll(fmt.Sprintf("% X", f), " ", ":"))
	line("a=setup:active")
	line("a=sctp-port:5000")
	line("a=max-message-size:%d", transport.MaxPacket)
	for i, a := range candidates {
		line("a=candidate:%d 1 udp %d %s %d typ host", i+1, topPriority-i<<8, a, port)
	}
	line("a=end-of-candidates")
	return b.String()
}
