package session

import (
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/channel"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/pace"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const (
	maxPacketsPerUpdate = 64
	// A peer that has been silent for so long, or has so many packets unanswered, is
	// sent nothing but keep-alives.
	quietAfter  = 2500 * time.Millisecond
	maxInFlight = channel.Window - 48
	// loadTimeout is how long a peer may take to prepare.
	loadTimeout = 2 * time.Minute
	// pingPatience is how long a round trip may stay above MaxPing.
	pingPatience = 5 * time.Second
	// Piggyback is the most stream data that waits for one of the engine's packets,
	// which it does for up to streamWait.
	Piggyback  = 320
	streamWait = 60 * time.Millisecond
)

// A Peer is one connection to a match.
type Peer struct {
	Info     transport.Info // as it was at the start
	Throttle pace.Throttle
	Seat     *Seat       // nil for a spectator
	Player   core.Player // 0 for a spectator
	Counters *Counters
	// Loaded is set by the engine when the peer can play. Gone is set when it has left.
	Loaded, Gone bool

	m          *Match
	feed       Feed // nil until it has prepared
	onPacket   func(transport.Packet) bool
	since      time.Duration
	heardAt    time.Duration
	pingSince  time.Duration // when the round trip was last within MaxPing
	announced  uint64        // the position of the last announcement that it has or is being sent
	firstInput uint64
	report     report
	late       uint64 // inputs
	lateTold   uint64
	unflushed  bool

	Link
}

// Quiet reports whether the peer has stopped answering.
func (p *Peer) Quiet() bool {
	inFlight, _ := p.InFlight(p.m.Now)
	return p.m.Now-p.heardAt > quietAfter || inFlight >= maxInFlight
}

// Budget returns the bytes that the peer may be sent now.
func (p *Peer) Budget() int {
	inFlight, _ := p.InFlight(p.m.Now)
	budget := min(p.Throttle.Budget(p.m.Now, p.burst()), (maxInFlight-inFlight)*p.size)
	if p.Info.Reliable {
		budget -= p.Conn.Info().Queued
	}
	return budget
}

// burst returns for how long unspent budget is saved up.
func (p *Peer) burst() time.Duration {
	return max(time.Second/time.Duration(p.m.SendRate), 40*time.Millisecond) * 5 / 4
}

// streamBudget returns the bytes of the stream that may go in a packet of their own.
// Under state sync it leaves half a burst, or a backlog would starve the snapshots.
func (p *Peer) streamBudget() int {
	budget, room := p.Budget(), p.StreamRoom(0)
	if p.feed != nil && !p.m.Mode.SyncsInputs() {
		rested := p.Throttle
		budget = min(budget, p.Throttle.Budget(p.m.Now, p.burst())-rested.Budget(p.m.Now+time.Hour, p.burst())/2)
		room = min(room, max(budget, eagerBytes))
	}
	if budget <= 0 {
		return 0
	}
	return room
}

// Begin starts a packet in W, for a body, with up to streamRoom bytes of the stream.
func (p *Peer) Begin(streamRoom int) {
	p.Channel.Begin(&p.W, p.m.Now, streamRoom)
	p.W.Flag(true)
}

// Send sends W. Different peers' packets may be written and sent at the same time.
func (p *Peer) Send() {
	n := p.send(&p.m.clock)
	p.Throttle.Spend(n)
	p.Counters.BytesOut += uint64(n)
	p.unflushed = true
}

// pump sends what the engine's packets have not carried.
func (p *Peer) pump() {
	m := p.m
	if p.Gone {
		return
	}
	if p.Expire(m.Now); p.feed != nil && !m.Mode.SyncsInputs() {
		p.Announce(announceBacklog)
	}
	idle := m.Now - p.sentAt
	bare := func(room int) {
		p.Channel.Begin(&p.W, m.Now, room)
		p.W.Flag(false)
		p.Send()
	}
	for p.Due() && !p.Quiet() && (p.feed == nil || p.Wants() > Piggyback || m.Now-p.sentAt >= streamWait) {
		room := p.streamBudget()
		if room == 0 {
			p.Throttle.Want()
			break
		}
		bare(room)
	}
	if p.sentAt != m.Now && (idle >= keepAlive || p.Owed() && idle >= 2*streamWait) {
		bare(min(p.Eager, eagerBytes))
	}
}

func (p *Peer) flush() {
	if p.unflushed && !p.Gone {
		p.unflushed = false
		_ = p.Conn.Flush() // Receive reports a failure
	}
}

func (p *Peer) receive() {
	if p.Gone {
		return
	}
	if err := p.m.inbox.drain(p.Conn, p.m.wall, maxPacketsPerUpdate, p.onPacket); err != nil && !p.Gone {
		p.drop(nil)
	}
}

// packet takes in one packet, and reports whether the peer is still there.
func (p *Peer) packet(packet transport.Packet) bool {
	m, r := p.m, &p.m.reader
	p.Counters.BytesIn += uint64(len(packet.Data))
	if wire.ParseFarewell(packet.Data) != nil {
		if p.drop(nil); p.Seat != nil {
			p.Seat.leaving = true
		}
		return false
	}
	at := m.arrival(packet)
	if *r = bits.NewReader(packet.Data); p.Open(r, at) {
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
		if acked += a.Bytes; p.feed != nil {
			p.feed.Acked(a.Seq)
		}
	}
	span := time.Duration(p.Burst.Millis) * time.Millisecond
	p.Throttle.Acked(m.Now, acked, pace.Sample{RTT: p.Sample, Burst: int(p.Burst.Bytes), Span: span})
	p.readMessages(r)
	return !p.Gone
}

func (p *Peer) readInputs(r *bits.Reader, at time.Duration) bool {
	m := p.m
	if p.Seat == nil || p.feed == nil || !m.Started {
		r.Fail()
		return false
	}
	got, ok := p.Seat.Inputs.Read(r, m.Rate.Ticks(m.Time()))
	p.Counters.ClampedInputs += got.Clamped
	if got.First != 0 {
		p.report.note(got.First, m.Rate.Time(got.First)-(at+m.epoch))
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
	case kind == wire.Ready && p.feed == nil:
		p.announced = r.Wide()
		p.feed = p.m.engine.Attach(p)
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

// review ends the peer if its time has come.
func (p *Peer) review() {
	m := p.m
	if m.MaxPing == 0 || p.Seat == nil || p.RTT <= m.MaxPing || p.Quiet() {
		p.pingSince = m.Now
	}
	switch {
	case p.Gone:
	case m.Now-p.pingSince >= pingPatience:
		p.expel(wire.Endingf(wire.Ping, "it has stayed at about %d ms, and this match allows %d ms",
			p.RTT.Milliseconds(), m.MaxPing.Milliseconds()))
	case !p.Loaded && m.Now-p.since > loadTimeout:
		p.drop(wire.Endingf(wire.Connection, "loading took too long"))
	case m.Ended && p.feed != nil && p.feed.Drained() && p.Backlog() == 0:
		p.drop(&wire.Ending{Code: wire.Ended})
	}
}

// expel ends the peer and takes its seat away.
func (p *Peer) expel(e *wire.Ending) {
	if p.Seat != nil {
		p.m.expel(p.Seat, e)
	} else {
		p.drop(e)
	}
}

// drop ends the connection, with a farewell unless e is nil. A seat is held if
// the rules know of it.
func (p *Peer) drop(e *wire.Ending) {
	if p.Gone {
		return
	}
	p.Gone = true
	p.m.part(p.Conn, e)
	if s := p.Seat; s != nil {
		s.Peer, s.droppedAt, s.leaving = nil, p.m.Now, s.leaving || !s.Joined
	} else {
		p.m.totals.Total.add(p.Counters)
	}
}
