package udploop

import (
	"crypto/rand"
	"time"

	"github.com/entrain/entrain/internal/net/udpsock"
)

// probeGap is the least time between two challenges.
const probeGap = 50 * time.Millisecond

// A Token is a secret that a peer returns, to prove that it received it.
type Token [8]byte

// A PathProbe tests a path that a peer seems to have moved to. Anyone can forge a source
// address, so nothing but challenges may be sent there until one has come back.
// The zero value tests no path.
type PathProbe struct {
	path  udpsock.Path
	token Token
	sent  time.Time
}

// Challenge makes path the one under test and returns the token to send on it, unless
// the last challenge is too recent.
func (p *PathProbe) Challenge(now time.Time, path udpsock.Path) (t Token, due bool) {
	if now.Sub(p.sent) < probeGap {
		return Token{}, false
	}
	if p.path != path {
		p.path = path
		rand.Read(p.token[:])
	}
	p.sent = now
	return p.token, true
}

// Proves reports whether a token that came by path answers the challenge, which ends the test.
func (p *PathProbe) Proves(path udpsock.Path, t Token) bool {
	proven := path == p.path && t == p.token
	if proven {
		*p = PathProbe{}
	}
	return proven
}
