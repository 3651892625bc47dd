//go:build !js

package webrtc

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/entrain/entrain/internal/net/web"
)

const (
	candidatePrefix = "a=candidate:"
	endOfCandidates = "a=end-of-candidates"
	// outsidePriority is just below that of Pion's own candidates.
	outsidePriority = 2113937151
)

var errBadOffer = web.Refusal("the offer is not one for a data channel")

// cleanOffer checks that an offer is for data alone, and removes its
// candidates. The server then sends only to addresses that have sent to it.
func cleanOffer(offer string) (string, error) {
	var clean strings.Builder
	sections := 0
	for line := range strings.FieldsFuncSeq(offer, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if strings.Contains(line, "a=candidate") || strings.Contains(line, "a=ice-lite") {
			continue
		}
		if strings.HasPrefix(line, "m=") {
			sections++
			if !strings.HasPrefix(line, "m=application ") {
				return "", errBadOffer
			}
		}
		clean.WriteString(line + "\r\n")
	}
	if sections != 1 {
		return "", errBadOffer
	}
	return clean.String(), nil
}

// addCandidates adds to an answer each of addrs that it does not offer yet.
func addCandidates(answer string, addrs []netip.Addr, port uint16) string {
	for i, a := range addrs {
		where := fmt.Sprintf(" %s %d typ host", a.Unmap().WithZone(""), port)
		if !strings.Contains(answer, where) {
			line := fmt.Sprintf("%s%d 1 udp %d%s\r\n", candidatePrefix, i+1, outsidePriority-i, where)
			answer = strings.Replace(answer, endOfCandidates, line+endOfCandidates, 1)
		}
	}
	return answer
}
