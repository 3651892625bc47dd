package simulator

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/transport"
)

// dialTimeout is how long a handshake goes on through an outage.
const dialTimeout = 5 * time.Second

// A line is one connection between an actor and the server.
type line struct {
	client, server end
	actor          *actor
	dialled        time.Duration
	opensAt        time.Duration // when the handshake reaches the server
	snapshot       uint64        // the last that was taken before it was dialled
}

// An end puts calls on the run's clock, which both ends of a link share, and counts them.
type end struct {
	*netsim.Conn
	run      *run
	cheat    *actor // that tampers with its packets, or nil
	received uint64
	owed     uint64 // the packets that were on their way to it when the link healed
	failed   bool
	closed   bool
}

// Dial implements transport.Dialer.
func (a *actor) Dial(hello []byte) transport.Conn {
	r, link := a.run, a.link
	link.Reliable = a.chance(a.reliability) && !r.lossy // loss would stall it, which is not calm
	if link.Reliable {
		r.counts[reliableLinks]++
		a.logf("dials a link like TCP")
	}
	client, server := netsim.Pipe(link, a.Uint64(), hello)
	a.line = &line{end{Conn: client, run: r}, end{Conn: server, run: r}, a, r.now, r.now + a.between(0, link.RTT), r.cadence.Snapshot(r.match.Tick())}
	if a.cheat != honest {
		a.line.client.cheat = a
	}
	r.dialling = append(r.dialling, a.line)
	return &a.line.client
}

// peer returns the server's end of the actor's last connection, or nil.
func (a *actor) peer() *session.Peer {
	for p := range a.run.match.Peers() {
		if p.Conn == &a.line.server {
			return p
		}
	}
	return nil
}

// connectLines hands the server the connections whose handshakes get through. One may
// arrive after its client has given up on it.
func (r *run) connectLines() {
	if len(r.dialling) == 0 {
		return
	}
	r.dialling = slices.DeleteFunc(r.dialling, func(l *line) bool {
		switch link := l.actor.link; {
		case r.now-l.dialled > dialTimeout || l.actor.gone:
			_ = l.client.Close()
		case r.now < l.opensAt || max(link.Loss, link.LossUp, link.LossDown) == 1:
			return false
		default:
			_ = l.server.SetLink(link)
			r.lines = append(r.lines, l)
			r.server.AddConnAt(r.wall(), &l.server)
		}
		return true
	})
}

func (e *end) Send(_ time.Time, packets [][]byte) error {
	r := e.run
	for _, p := range packets {
		r.mix(uint64(r.now)<<11 | uint64(len(p)))
		if len(p) == 0 || len(p) > transport.MaxPacket {
			r.failf("a packet of %d bytes was sent", len(p))
		}
	}
	if e.cheat != nil {
		packets = e.cheat.tamper(packets)
	}
	return e.Conn.Send(r.wall(), packets)
}

func (e *end) Receive(now time.Time, into []transport.Packet) (int, error) {
	wall := e.run.wall()
	n, err := e.Conn.Receive(wall, into)
	for i := range into[:n] {
		into[i].At = into[i].At.Add(now.Sub(wall))
		if e.cheat != nil {
			e.cheat.deceive(into[i].Data)
		}
	}
	e.received, e.failed = e.received+uint64(n), err != nil
	return n, err
}

func (e *end) Close() error {
	e.closed = true
	return e.Conn.Close()
}

// heal notes what a link like TCP has still to deliver before anything new gets through.
func (l *line) heal() {
	if l.client.Info().Reliable {
		up, down := l.client.Stats(), l.server.Stats()
		l.server.owed, l.client.owed = up.Sent-up.Dropped, down.Sent-down.Dropped
	}
}

// clear reports whether both ends are open, and have had all that the link owed them.
func (l *line) clear() bool {
	ok := func(e *end) bool { return !e.closed && !e.failed && e.received >= e.owed }
	return ok(&l.client) && ok(&l.server)
}

func (l *line) count(c *Counts) {
	for _, s := range [...]netsim.Stats{l.client.Stats(), l.server.Stats()} {
		c[lostPackets] += s.Lost
		c[droppedPackets] += s.Dropped
		c[repeatedPackets] += s.Duplicated
		c[reorderedPackets] += s.Reordered
	}
}
