package udp

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

// maxAttempts is how many of a host's addresses are tried.
const maxAttempts = 16

// A client is a dialled connection, with a socket of its own. The socket is tied
// to no local address, so it follows the system from one network to the next.
type client struct {
	conn
	key      PublicKey
	greeting []byte // the hello frame
	answered atomic.Bool
	open     atomic.Bool

	// Guarded by conn.mu, and nil once the keys exist.
	attempts []*attempt
	refusal  error // from an address that is out of the race
}

// An attempt is a handshake with one of the server's addresses.
type attempt struct {
	initiator
	path udpsock.Path
	last message // the probe, and then the init
}

func newClient(d *dialer, sock udpsock.Socket, hello []byte) *client {
	c := &client{key: d.key, greeting: helloFrame(d.route, hello)}
	ctx, cancel := context.WithTimeout(context.Background(), d.timeout)
	c.Loop, c.timeout, c.early.Limit = udploop.New(sock, c), d.timeout, maxEarly
	c.Loop.Watch(1) // until open
	c.release = func() {
		cancel()
		_ = c.Loop.Stop() // nobody is left to tell
	}
	go func() {
		addrs, err := d.lookUp(ctx, d.host)
		cancel()
		if err != nil {
			_ = c.end(fmt.Errorf("udp: %w", err))
			return
		}
		c.begin(addrs, d.port)
		c.Loop.Run()
	}()
	return c
}

func (c *client) begin(addrs []netip.Addr, port uint16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heard = time.Now()
	for _, addr := range addrs[:min(len(addrs), maxAttempts)] {
		a := &attempt{path: udpsock.Path{Remote: netip.AddrPortFrom(addr.Unmap(), port)}}
		rand.Read(a.nonce[:])
		a.ephemeral, a.last = GenerateKey(), a.probe()
		c.attempts = append(c.attempts, a)
	}
}

// Progress tells package auto whether the server has answered, and whether it has the hello.
func (c *client) Progress() (heard, open bool) { return c.answered.Load(), c.open.Load() }

func (c *client) Handle(now time.Time, d *udpsock.Datagram) bool {
	if h, ok := packetcipher.Peek(d.Data); ok {
		genuine := c.handle(now, h, d)
		if genuine && !c.open.Swap(true) {
			c.Loop.Watch(-1)
			c.In.Wake()
		}
		return genuine
	}
	m, ok := parseMessage(d.Data)
	if !ok {
		return false
	}
	c.mu.Lock()
	err := c.advance(now, m)
	c.mu.Unlock()
	if err != nil {
		_ = c.end(err)
	}
	return true
}

// advance takes a reply to an attempt. It returns an error when no attempt is left.
func (c *client) advance(now time.Time, m message) error {
	i := slices.IndexFunc(c.attempts, func(a *attempt) bool { return a.nonce == m.nonce() })
	var reason string
	switch {
	case i < 0 || c.err != nil:
	case m.kind() == kindCookie:
		reason = c.takeCookie(now, c.attempts[i], m)
	case m.kind() == kindAccept && c.attempts[i].last.kind() == kindInit:
		reason = c.takeAccept(now, c.attempts[i], m)
	}
	if reason != "" {
		c.refusal = &transport.RefusedError{Reason: reason}
		c.attempts = slices.Delete(c.attempts, i, i+1)
		if len(c.attempts) == 0 {
			return c.refusal
		}
	}
	return nil
}

func (c *client) takeCookie(now time.Time, a *attempt, m message) (refusal string) {
	first := !c.answered.Swap(true)
	if m.version() != version {
		return fmt.Sprintf("the server speaks version %d of the UDP protocol and this program version %d: update the older one", m.version(), version)
	}
	init, _, err := a.start(m.cookie())
	if err != nil {
		return err.Error()
	}
	a.last = init
	// Later cookies wait for the next beat. They come from other addresses of
	// what is likely the same server, or replace one that is no longer good.
	if first {
		c.heard = now
		c.Loop.Out.AddBytes(a.path, init)
	}
	return ""
}

func (c *client) takeAccept(now time.Time, a *attempt, m message) (refusal string) {
	s, key, err := a.finish(a.last, m)
	if err != nil {
		return "" // forged or damaged; the true one may follow
	}
	if c.key != (PublicKey{}) && key != c.key {
		return fmt.Sprintf("the server at %v has the key %v, not %v: it is another server, or has restarted with a new key", a.path.Remote, key, c.key)
	}
	c.id, c.encrypter, c.decrypter = s.id, packetcipher.NewEncrypter(s.send), packetcipher.NewDecrypter(s.receive)
	c.path, c.heard, c.attempts, c.refusal = a.path, now, nil, nil
	c.write(c.path, true, c.greeting)
	for p, ok := c.early.Pop(nil); ok; p, ok = c.early.Pop(p[:0]) {
		c.write(c.path, false, p)
	}
	c.early.Clear()
	return ""
}

// OnBeat repeats whatever the handshake sent last.
func (c *client) OnBeat(now time.Time) {
	c.mu.Lock()
	for _, a := range c.attempts {
		c.Loop.Out.AddBytes(a.path, a.last)
	}
	if c.encrypter != nil && c.err == nil && !c.open.Load() {
		c.write(c.path, true, c.greeting)
	}
	refusal, silence := c.refusal, now.Sub(c.heard)
	c.mu.Unlock()
	if refusal != nil && silence >= idleTime { // the other addresses have had their chance
		_ = c.end(refusal)
	}
	c.onBeat(now)
}

func (c *client) Work(time.Time) bool { return false }

func (c *client) Load() (peers int, timers bool) { return 1, true }
