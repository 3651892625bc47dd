package gametest

import (
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/transport"
)

// A Peer is a client in a match, with a link and a clock that a test can upset. The
// match calls its Update.
type Peer[W, I any] struct {
	*entrain.Client[W, I]

	m      *Match[W, I]
	link   netsim.Link
	conn   *netsim.Conn
	serial uint64
	dials  uint64
	err    error

	drift  float64
	local  time.Duration // what its clock showed
	ticked time.Duration // when the match's showed this
	thaw   time.Duration
}

// Err returns the client's final error, or nil while it has none.
func (p *Peer[W, I]) Err() error { return p.err }

// Room returns the name of the room that the peer last dialled, or "" if its match has no [Host].
func (p *Peer[W, I]) Room() string { return p.m.room }

// SetLink changes the link, for this connection and any later one.
func (p *Peer[W, I]) SetLink(l netsim.Link) {
	p.m.clock.t.Helper()
	if err := p.conn.SetLink(l); err != nil {
		p.m.clock.t.Fatalf("%v", err)
	}
	p.link = l
}

// Freeze gives the client no frames for d, as in a hidden tab. Its connection stays
// open, and packets queue up.
func (p *Peer[W, I]) Freeze(d time.Duration) { p.thaw = p.m.clock.now + d }

// SetDrift makes the client's clock run fast by a share of real time, such as 0.01,
// or slow if that is negative.
func (p *Peer[W, I]) SetDrift(share float64) { p.drift = share }

// JumpClock moves the client's clock by d at once, either way.
func (p *Peer[W, I]) JumpClock(d time.Duration) { p.local += d }

// Disconnect breaks the connection. The client dials again by itself.
func (p *Peer[W, I]) Disconnect() { _ = p.conn.Close() }

func (p *Peer[W, I]) update() {
	elapsed := p.m.clock.now - p.ticked
	p.local, p.ticked = p.local+elapsed+time.Duration(float64(elapsed)*p.drift), p.m.clock.now
	if p.m.clock.now < p.thaw {
		(*driver.Client)(p.Client).Session().Events.BeginFrame() // or a test would see the same events again
		return
	}
	p.err = p.Update(epoch.Add(p.local))
	p.m.check("a client", p.err)
}

type dialer[W, I any] struct{ p *Peer[W, I] }

// Dial returns a connection that opens in the first frame in which the link is up.
func (d dialer[W, I]) Dial(hello []byte) transport.Conn {
	p := d.p
	if h, _ := wire.ParseHello(hello); h.Room != "" && !h.Returning {
		p.m = p.m.host.Room(h.Room)
	}
	m := p.m
	p.dials++
	client, server := netsim.Pipe(p.link, m.clock.seed<<32^p.serial<<16^p.dials, hello)
	p.conn = client
	return &peerConn[W, I]{Conn: client, p: p, server: server}
}

// A peerConn puts a peer's calls on the match's clock, which both ends of a link share.
type peerConn[W, I any] struct {
	*netsim.Conn
	p      *Peer[W, I]
	server transport.Conn // until the handshake gets through
}

func (c *peerConn[W, I]) Send(_ time.Time, packets [][]byte) error {
	return c.Conn.Send(c.p.m.Now(), packets)
}

func (c *peerConn[W, I]) Receive(now time.Time, into []transport.Packet) (int, error) {
	m := c.p.m
	if l := c.p.link; c.server != nil && max(l.Loss, l.LossUp, l.LossDown) < 1 {
		m.driver().AddConnAt(m.Now(), c.server)
		c.server = nil
	}
	n, err := c.Conn.Receive(m.Now(), into)
	for i := range into[:n] {
		into[i].At = now.Add(into[i].At.Sub(m.Now()))
	}
	return n, err
}
