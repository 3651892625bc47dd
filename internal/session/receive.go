package session

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const maxPacketsPerUpdate = 64

// receive takes in the peers' packets.
func (m *Match) receive() {
	for _, p := range m.peers {
		if p.Gone || p.polled.Idle() {
			continue
		}
		if err := m.inbox.drain(p.Conn, m.wall, maxPacketsPerUpdate, p.onPacket); err != nil {
			p.drop(nil)
		}
	}
}

func (m *Match) noteSocket(p *Peer) {
	if s := p.polled.Socket(); s != nil && !slices.Contains(m.sockets, s) {
		m.sockets = append(m.sockets, s)
	}
}

// packet takes in one packet, and reports whether the peer is still there.
func (p *Peer) packet(packet transport.Packet) bool {
	m, r := p.m, &p.m.reader
	p.Counters.BytesIn += uint64(len(packet.Data))
	if wire.ParseFarewell(packet.Data) != nil {
		p.drop(nil)
		if p.Seat != nil {
			m.dismiss(p.Seat)
		}
		return false
	}
	at := m.arrival(packet)
	*r = bits.NewReader(packet.Data)
	if p.Open(r, at) {
		if m.Now-p.heardAt > quietAfter { // the link may be another by now, as for a new connection
			p.Throttle = pace.NewThrottle(m.Now, m.Bandwidth)
		}
		p.heardAt = m.Now
		if !r.Flag() && !r.Failed() || p.readInputs(r, at) {
			p.Accept(at)
		}
	}
	if r.Failed() {
		p.Counters.BadPackets++
	}
	acked := 0
	for _, a := range p.Acks {
		acked += a.Bytes
		p.reportAcked(a.Seq)
		if p.feed != nil {
			p.feed.Acked(a.Seq)
		}
	}
	span := time.Duration(p.Burst.Millis) * time.Millisecond
	p.Throttle.Acked(m.Now, acked, pace.Sample{RTT: p.Sample, Burst: int(p.Burst.Bytes), Span: span})
	p.Lag = p.RTT + 4*p.Jitter
	p.readMessages(r)
	return !p.Gone
}

func (p *Peer) readInputs(r *bits.Reader, at time.Duration) bool {
	m := p.m
	if p.Seat == nil || p.feed == nil || !m.Started {
		r.Fail()
		return false
	}
	got, ok := p.Seat.Inputs.Read(&m.batch, r, m.Rate.Ticks(m.Time()))
	p.Counters.ClampedInputs += got.Clamped
	if got.First != 0 {
		p.report.note(got.First, m.Rate.Time(got.First)-(at+m.epoch), m.governor.Lost)
		if p.firstInput == 0 {
			p.firstInput = got.First
		}
	}
	if ok {
		p.feed.Trailer(r)
	}
	return ok && !r.Failed()
}

func (p *Peer) readMessages(r *bits.Reader) {
	for !p.Gone {
		kind, body, ok, sane := p.Next(schema.MaxCommandBytes + 16)
		if ok {
			*r = bits.NewReader(body)
			p.message(kind, r)
		}
		if !sane || ok && r.Failed() {
			p.Counters.BadPackets++
			p.expel(wire.Endingf(wire.Protocol, "the server could not read a message"))
		}
		if !ok {
			return
		}
	}
}

func (p *Peer) message(kind wire.Kind, r *bits.Reader) {
	switch {
	case kind == wire.Ready && (p.feed == nil || p.Preparing):
		p.ready(r)
	case p.feed == nil:
		r.Fail()
	case kind == wire.Command && p.Seat != nil:
		tick := min(r.Wide(), p.m.Rate.Ticks(p.m.Time())+p.m.inputs.Horizon)
		if !p.Seat.commands.add(p.m.Plan, tick, r.Blob(nil, schema.MaxCommandBytes)) {
			p.Counters.RefusedCommands++
		}
	default:
		p.feed.Message(kind, r)
	}
}
