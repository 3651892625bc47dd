package udp

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/maphash"
	"net/netip"
	"time"

	"github.com/entrain/entrain/internal/net/subscriber"
)

// A cookie is good in the period that it was made in, and the next.
const cookiePeriod = 10 * time.Second

// A key exchange costs as much as a hundred packets, so their rate is limited. A
// source may take any part of the first half of the burst, but only its own share
// of the rest: one flooding source leaves room for the others.
const (
	exchangeCost = time.Second / 500
	exchangeDebt = 1000 * exchangeCost
	sourceCost   = time.Second / 20
	sourceDebt   = 20 * sourceCost
)

// A gate decides, in constant memory, who is worth a key exchange. It belongs to
// one goroutine.
type gate struct {
	start   time.Time
	mac     hash.Hash
	scratch [64]byte

	seed     maphash.Seed
	everyone budget
	sources  [1024]budget
}

func newGate(now time.Time) *gate {
	secret := make([]byte, sha256.Size)
	rand.Read(secret)
	return &gate{start: now, mac: hmac.New(sha256.New, secret), seed: maphash.MakeSeed()}
}

// issue returns the cookie that only a receiver at from will learn.
func (g *gate) issue(now time.Time, from netip.AddrPort, n nonce) cookie {
	b := binary.BigEndian.AppendUint64(g.scratch[:0], uint64(now.Sub(g.start)/cookiePeriod))
	addr := from.Addr().As16()
	b = binary.BigEndian.AppendUint16(append(b, addr[:]...), from.Port())
	g.mac.Reset()
	g.mac.Write(append(b, n[:]...))
	return cookie(g.mac.Sum(g.scratch[:0]))
}

// proves reports whether init holds a recent cookie that was sent to from.
func (g *gate) proves(now time.Time, from netip.AddrPort, init message) bool {
	got := init.cookie()
	for _, when := range [...]time.Time{now, now.Add(-cookiePeriod)} {
		if want := g.issue(when, from, init.nonce()); hmac.Equal(got[:], want[:]) {
			return true
		}
	}
	return false
}

// afford reports whether a key exchange with from is within the limit, and
// counts it if so. A source is an IPv4 address or an IPv6 /64.
func (g *gate) afford(now time.Time, from netip.Addr) bool {
	key := subscriber.Of(from).As16()
	source := &g.sources[maphash.Comparable(g.seed, key)%uint64(len(g.sources))]
	t := now.Sub(g.start)
	debt, withinShare := g.everyone.debt(t), source.debt(t) < sourceDebt
	if debt >= exchangeDebt || debt >= exchangeDebt/2 && !withinShare {
		return false
	}
	g.everyone.spend(t, exchangeCost)
	if withinShare {
		source.spend(t, sourceCost)
	}
	return true
}

// took charges more for an exchange that was slow, so that they take at most a
// quarter of a core on any machine. The cap keeps one stall from shutting the gate.
func (g *gate) took(now time.Time, elapsed time.Duration) {
	if extra := min(4*elapsed, 25*exchangeCost) - exchangeCost; extra > 0 {
		g.everyone.spend(now.Sub(g.start), extra)
	}
}

// A budget is a token bucket, kept as the time at which it will be full again.
type budget time.Duration

func (b *budget) debt(now time.Duration) time.Duration { return max(time.Duration(*b)-now, 0) }

func (b *budget) spend(now, cost time.Duration) { *b = budget(now + b.debt(now) + cost) }
