package session

import (
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/net/poll"
	"github.com/entrain/entrain/internal/session/channel"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const (
	// A peer that has been silent for so long, or has so many packets unanswered, is
	// sent nothing but keep-alives.
	quietAfter  = 2500 * time.Millisecond
	maxInFlight = channel.Window - 48
	// LoadTimeout is how long a peer may take to prepare.
	LoadTimeout = 2 * time.Minute
	// pingPatience is how long a round trip may stay above MaxPing.
	pingPatience = 5 * time.Second
	// Piggyback is the most stream data that waits for one of the engine's packets,
	// which it does for up to streamWait.
	Piggyback  = 320
	streamWait = 60 * time.Millisecond
	// ackWait is how long an acknowledgement waits for one.
	ackWait = 2 * streamWait
)

// A Peer is one connection to a match.
type Peer struct {
	Link
	Info     transport.Info // as it was at the start
	Seat     *Seat          // nil for a spectator
	Player   core.Player    // 0 for a spectator
	Counters *Counters
	Throttle pace.Throttle
	// Loaded is set by the engine when the peer can play. Gone is set when it has left.
	Loaded, Gone bool
	// Preparing is set from a change of level until the client has the new one.
	Preparing bool
	// Lag is as long as a round trip may well take.
	Lag time.Duration

	m        *Match
	feed     Feed      // nil until it has prepared
	polled   poll.Conn // Conn's optional methods
	onPacket func(transport.Packet) bool

	spectator Invitee // who it is, if it has no seat

	since     time.Duration // when it connected, or was sent a level
	heardAt   time.Duration
	pingSince time.Duration // when the round trip was last within MaxPing
	restUntil time.Duration // pump has nothing else to do before then
	unflushed bool
	announced uint64 // the position of the last announcement that it has or is being sent

	firstInput  uint64
	report      report
	counts      counts
	countsSent  channel.Log[uint64] // their sum, for each packet that has them
	lostBefore  time.Duration       // by the match's clock, when the peer connected
	countsAcked uint64              // the greatest of those that has arrived
}

// Post is the stream's, and has the peer looked at in the next Update.
func (p *Peer) Post(kind wire.Kind, body []byte) uint64 {
	p.restUntil = 0
	return p.Stream.Post(kind, body)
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

// streamBudget returns the bytes of the stream that may go in a packet of their own. Only a
// probe may use the budget that is reserved for the engine.
func (p *Peer) streamBudget() int {
	budget, room := p.Budget(), p.StreamRoom(0)
	if p.feed != nil && p.m.Policy.ReserveBudget && !p.Preparing {
		rested := p.Throttle
		budget = min(budget, p.Throttle.Budget(p.m.Now, p.burst())-rested.Budget(p.m.Now+time.Hour, p.burst())/2)
		budget = max(budget, min(p.Budget(), p.Throttle.Probe()))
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
	if p.Backlog() == 0 {
		p.restUntil = p.m.Now + ackWait
	}
}

// pump sends what the engine's packets have not carried.
func (p *Peer) pump() {
	m := p.m
	if p.Gone || m.Now < p.restUntil && (p.announced >= m.log.last || m.Policy.ClientsSimulate) {
		return
	}
	p.Expire(m.Now)
	if p.feed != nil && !m.Policy.ClientsSimulate {
		p.Announce(announceBacklog)
	}
	if p.Gone {
		return
	}
	idle := m.Now - p.sentAt
	bare := func(room int) {
		p.Channel.Begin(&p.W, m.Now, room)
		p.W.Flag(false)
		p.Send()
	}
	for p.Due() && !p.Quiet() && (p.feed == nil || p.Preparing || !p.Fits(Piggyback) || m.Now-p.sentAt >= streamWait) {
		room := p.streamBudget()
		if room == 0 {
			p.Throttle.Want()
			break
		}
		bare(room)
	}
	if p.sentAt != m.Now && (idle >= keepAlive || p.Owed() && idle >= ackWait) {
		bare(min(p.Eager, eagerBytes))
	}
}

func (p *Peer) flush() {
	if p.unflushed && !p.Gone {
		p.unflushed = false
		_ = p.Conn.Flush() // Receive reports a failure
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
	case (!p.Loaded || p.Preparing) && m.Now-p.since > LoadTimeout:
		p.drop(wire.Endingf(wire.Connection, "loading took too long"))
	case m.Ended && p.feed != nil && p.feed.Drained() && p.Backlog() == 0:
		p.drop(&wire.Ending{Code: wire.Ended})
		if p.Seat != nil {
			p.Seat.finished = true
		}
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
	p.m.closeConn(p.Conn, e)
	p.detach()
}

// detach takes the peer out of the match, and leaves its connection open.
func (p *Peer) detach() {
	p.Gone = true
	if s := p.Seat; s != nil {
		s.Peer, s.droppedAt, s.leaving = nil, p.m.Now, s.leaving || !s.Joined
		p.m.recount(s)
	} else {
		p.m.spectators--
		p.m.totals.Total.add(p.Counters)
	}
}
