package netsim

import (
	"slices"
	"sync"
	"time"

	"github.com/entrain/entrain/transport"
)

// Wrap returns c with the link l in front of it, in both directions: wrap one end
// only. c counts as the client's end, so what it sends goes up. The result owns c.
//
// Delayed packets move on only during Send and Receive, so call Receive often:
// the time between calls adds to the delay upward. While c is reliable the link
// is too, and loss shows as stalls, as it would on a real network.
// If l is invalid, the result fails with a [transport.RefusedError] that says why.
func Wrap(c transport.Conn, l Link, seed uint64) *Conn {
	client, _ := Pipe(l, seed, nil)
	r := &relay{path: client.path, conn: c, reliable: l.Reliable}
	for i := range r.inbox {
		r.inbox[i].Data = make([]byte, 0, transport.MaxPacket)
	}
	client.relay = r
	return client
}

const relayBatch = 8

// A relay stands at the server's end of a path, and passes packets to and from a
// real connection. Its caller holds the path's lock. A nil relay does nothing.
type relay struct {
	path     *path
	conn     transport.Conn
	reliable bool // even if conn is not
	unsent   bool // conn needs flushing
	done     bool // conn has failed or is closed
	inbox    [relayBatch]transport.Packet
	outbox   [relayBatch][]byte
}

// follow makes the link reliable if conn is, which a dialer may decide late.
func (r *relay) follow() {
	if r != nil {
		reliable := r.reliable || r.conn.Info().Reliable
		r.path.up.reliable, r.path.down.reliable = reliable, reliable
	}
}

// forward sends the packets that are through the link by t. Errors from conn are
// left to collect, since Receive repeats them after the last packet.
func (r *relay) forward(now time.Time, t time.Duration) {
	for r != nil && !r.done {
		batch := r.outbox[:0]
		for len(batch) < relayBatch {
			p, ok := r.path.up.take(t)
			if !ok {
				break
			}
			batch = append(batch, p.data)
		}
		if len(batch) == 0 {
			return
		}
		_ = r.conn.Send(now, batch)
		r.unsent = true
	}
}

func (r *relay) flush() {
	r.unsent = false
	_ = r.conn.Flush()
}

// collect puts what conn has received on the link, as of when it really arrived.
func (r *relay) collect(now time.Time, t time.Duration) {
	for range maxQueued / relayBatch {
		n, err := r.conn.Receive(now, r.inbox[:])
		for _, p := range r.inbox[:n] {
			at := t
			if !p.At.IsZero() {
				at = min(t, p.At.Sub(r.path.epoch))
			}
			r.path.down.send(at, p.Data)
		}
		if err != nil {
			r.done = true
			r.path.stop(&r.path.up, &r.path.down, err)
		}
		if err != nil || n == 0 {
			return
		}
	}
}

// exchange moves packets both ways, and closes conn if the link has failed.
func (r *relay) exchange(now time.Time, t time.Duration) {
	if r == nil || r.done {
		return
	}
	r.follow()
	r.forward(now, t)
	if r.unsent {
		r.flush()
	}
	if r.path.up.failure(t) != nil {
		_ = r.close() // the link's error is the one to report
		return
	}
	r.collect(now, t)
}

func (r *relay) close() error {
	if r == nil {
		return nil
	}
	if r.path.started {
		r.forward(r.path.epoch.Add(r.path.latest), never)
	}
	r.done = true
	return r.conn.Close()
}

// A Dialer is a [transport.Dialer] whose connections all have one link in front
// of them. Its methods are safe from any goroutine.
type Dialer struct {
	dialer transport.Dialer

	mu    sync.Mutex
	link  Link
	seed  uint64
	conns []*Conn
}

var _ transport.Dialer = (*Dialer)(nil)

// WrapDialer returns a dialer that applies [Wrap] to the connections of d. The
// link does not touch their handshakes and keep-alives.
func WrapDialer(d transport.Dialer, l Link, seed uint64) *Dialer {
	return &Dialer{dialer: d, link: l, seed: seed}
}

// Dial opens a connection, and returns it as a [*Conn].
func (d *Dialer) Dial(hello []byte) transport.Conn {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := Wrap(d.dialer.Dial(hello), d.link, d.seed)
	d.seed++
	d.conns = append(slices.DeleteFunc(d.conns, (*Conn).ended), c)
	return c
}

// SetLink changes the link of open connections, as [Conn.SetLink] does, and of later ones.
func (d *Dialer) SetLink(l Link) error {
	if err := l.Validate(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.link = l
	for _, c := range d.conns {
		_ = c.SetLink(l) // l is valid
	}
	return nil
}

func (c *Conn) ended() bool {
	c.path.mu.Lock()
	defer c.path.mu.Unlock()
	return c.in.failure(c.path.latest) != nil
}
