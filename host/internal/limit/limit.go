// Package limit bounds what one client address may do, and finds that address
// behind a proxy. An IPv6 address counts as its /64, which one subscriber holds.
package limit

import (
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/entrain/entrain/internal/net/subscriber"
)

// maxTracked bounds the addresses that a Rate remembers in each generation.
const maxTracked = 1 << 16

// A Policy says which addresses are limited and which are believed.
type Policy struct {
	Proxies  []netip.Prefix
	Loopback bool // limit loopback even when no proxy is named
}

// exempt is false behind a proxy, where everyone may seem to be on loopback.
func (p Policy) exempt(a netip.Addr) bool {
	return a.Unmap().IsLoopback() && !p.Loopback && len(p.Proxies) == 0
}

// A Count bounds how many of something each address holds at once.
type Count struct {
	policy Policy
	most   int

	mu   sync.Mutex
	held map[netip.Addr]int
}

// NewCount returns a Count, which allows everything if most is negative.
func (p Policy) NewCount(most int) *Count {
	return &Count{policy: p, most: most, held: map[netip.Addr]int{}}
}

// Take takes one for a, if it may. Calling release twice is harmless.
func (c *Count) Take(a netip.Addr) (release func(), ok bool) {
	if c.most < 0 || c.policy.exempt(a) {
		return func() {}, true
	}
	a = subscriber.Of(a)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held[a] >= c.most {
		return nil, false
	}
	c.held[a]++
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.held[a]--
		if c.held[a] == 0 {
			delete(c.held, a)
		}
	}), true
}

// A Rate bounds how often each address does something. A minute's allowance
// may be spent at once.
type Rate struct {
	policy    Policy
	perMinute int

	// A bucket left alone for a minute is full and can be forgotten, so buckets
	// are kept in two generations that turn over each minute, or when too large.
	mu       sync.Mutex
	turned   time.Time
	new, old map[netip.Addr]*rate.Limiter
}

// NewRate returns a Rate, which allows everything if perMinute is negative.
func (p Policy) NewRate(perMinute int) *Rate { return &Rate{policy: p, perMinute: perMinute} }

// Allow spends one of a's allowance, if there is any left.
func (r *Rate) Allow(a netip.Addr, now time.Time) bool {
	if r.perMinute < 0 || r.policy.exempt(a) {
		return true
	}
	a = subscriber.Of(a)
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.turned) >= time.Minute || len(r.new) >= maxTracked {
		r.turned, r.old, r.new = now, r.new, map[netip.Addr]*rate.Limiter{}
	}
	bucket := r.new[a]
	if bucket == nil {
		bucket = r.old[a]
		if bucket == nil {
			bucket = rate.NewLimiter(rate.Limit(r.perMinute)/60, r.perMinute)
		}
		r.new[a] = bucket
	}
	return bucket.AllowN(now, 1)
}
