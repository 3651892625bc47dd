package session

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/net/poll"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const (
	admitTimeout  = 10 * time.Second
	maxAdmitting  = 1024
	minSpectators = 64
)

// A joiner is a client that Admit is deciding on.
type joiner struct {
	conn    transport.Conn
	hello   wire.Hello
	since   time.Duration
	verdict atomic.Pointer[verdict]
}

type verdict struct {
	identity core.Identity
	err      error
}

// handleRequests deals with what has been left in the mailbox.
func (m *Match) handleRequests() {
	r, abandoned := m.Mailbox.take()
	if abandoned != nil {
		m.finish(abandoned)
	}
	for _, b := range r.bots {
		if i, restored := m.findSeat(b.player); restored {
			m.seats[i].input = b.input
		} else {
			s := m.newSeat(b.player, b.identity)
			s.bot, s.input = true, b.input
			m.recount(s)
		}
	}
	for _, k := range r.kicks {
		if i, ok := m.findSeat(k.player); ok && !m.seats[i].leaving {
			m.expel(m.seats[i], &wire.Ending{Code: wire.Kicked, Text: k.reason})
		}
	}
	for _, c := range r.conns {
		if refusal := m.handleHello(c); refusal != nil {
			m.closeConn(c, refusal)
		}
	}
	m.admitting = slices.DeleteFunc(m.admitting, m.decide)
}

// handleHello answers a hello, unless it returns why the joiner is turned away.
func (m *Match) handleHello(c transport.Conn) *wire.Ending {
	if m.ending != nil {
		return m.Mailbox.Ending()
	}
	h, refusal := wire.ParseHello(c.Info().Hello)
	if refusal == nil {
		refusal = h.Check(m.Plan)
	}
	if refusal != nil {
		return refusal
	}
	if h.Resume != (wire.Secret{}) && !h.Spectator {
		if found, refusal := m.resume(c, h); found {
			return refusal
		}
	}
	switch {
	case m.Ended:
		return &wire.Ending{Code: wire.Ended}
	case m.Admit == nil:
		return m.welcome(c, h, core.Identity{Data: h.Data})
	case len(m.admitting) == maxAdmitting:
		return wire.Endingf(wire.Full, "too many are joining at once: try again")
	}
	a := &joiner{conn: c, hello: h, since: m.Now}
	m.admitting = append(m.admitting, a)
	m.Admit(h, func(id core.Identity, err error) { a.verdict.Store(&verdict{id, err}) })
	return nil
}

// resume gives a joiner the seat that it has the secret of. It reports false if
// the joiner is to be treated as new.
func (m *Match) resume(c transport.Conn, h wire.Hello) (found bool, refusal *wire.Ending) {
	switch s := m.bySecret[h.Resume]; {
	case s == nil || s.leaving:
	case s.instance == h.Instance && s.attempt >= h.Attempt:
		return true, &wire.Ending{Code: wire.Replaced}
	case h.Returning && s.instance != h.Instance && s.Peer != nil: // it has been resumed meanwhile
		return true, &wire.Ending{Code: wire.Replaced}
	default:
		m.connect(c, h, s)
		return true, nil
	}
	if !h.Returning {
		return false, nil
	}
	if ending, ok := m.expelled.endings[h.Resume]; ok {
		return true, ending
	}
	if m.Ended {
		return true, EndedUnseen()
	}
	return true, wire.Endingf(wire.Connection, "the seat is no longer held")
}

// decide acts on Admit's verdict, and reports whether there was one.
func (m *Match) decide(a *joiner) bool {
	var refusal *wire.Ending
	switch v := a.verdict.Load(); {
	case v == nil && m.Now-a.since < admitTimeout:
		return false
	case v == nil:
		refusal = wire.Endingf(wire.Refused, "the server took too long to decide")
	case errors.Is(v.err, wire.Rules):
		refusal = wire.Endingf(wire.Refused, "the server failed while deciding")
	case v.err != nil:
		refusal = &wire.Ending{Code: wire.Refused, Text: v.err.Error()}
	case m.Ended:
		refusal = &wire.Ending{Code: wire.Ended}
	default:
		refusal = m.welcome(a.conn, a.hello, v.identity)
	}
	if refusal != nil {
		m.closeConn(a.conn, refusal)
	}
	return true
}

// welcome finds a place for a joiner who has been admitted.
func (m *Match) welcome(c transport.Conn, h wire.Hello, id core.Identity) *wire.Ending {
	if err := checkIdentity(id); err != nil {
		return &wire.Ending{Code: wire.Refused, Text: err.Error()}
	}
	if h.Spectator {
		if limit := max(m.MaxPlayers, minSpectators); m.spectators >= limit {
			return wire.Endingf(wire.Full, "%d spectators are watching already", limit)
		}
		m.connect(c, h, nil)
		return nil
	}
	s := m.seatFor(id)
	if s == nil {
		return m.Mailbox.full()
	}
	var secret wire.Secret
	m.Entropy(secret[:])
	m.setSecret(s, secret)
	m.connect(c, h, s)
	return nil
}

// seatFor returns the first seat that is held for an account, or else a new one, or nil.
func (m *Match) seatFor(id core.Identity) *Seat {
	if seats := m.heldByAccount[id.Account]; len(seats) > 0 {
		return seats[0]
	}
	p := m.Mailbox.reserve()
	if p == 0 {
		return nil
	}
	id.Data = slices.Clone(id.Data)
	return m.newSeat(p, id)
}

// connect makes a peer, for a seat or for a spectator, and sends it the terms.
// Joining, resuming and spectating are the same from here on.
func (m *Match) connect(c transport.Conn, h wire.Hello, s *Seat) {
	p := &Peer{m: m, Seat: s, Throttle: pace.NewThrottle(m.Now, m.Bandwidth), Counters: new(Counters), heardAt: m.Now, since: m.Now}
	p.lostBefore = m.governor.Lost
	p.open(c)
	p.Info, p.polled, p.onPacket = c.Info(), poll.Of(c), p.packet
	terms := wire.Terms{Timing: m.Timing, Match: m.id, Announced: m.log.last, Level: m.level, Setup: m.Setup}
	if s != nil {
		if s.Peer != nil {
			s.Peer.drop(&wire.Ending{Code: wire.Replaced})
		}
		s.Peer, s.leaving, s.instance, s.attempt = p, false, h.Instance, h.Attempt
		s.finished = false
		m.recount(s)
		s.Inputs.Restart()
		p.Player, p.Counters = s.Player, &s.Counters
		terms.Player, terms.Identity, terms.Secret, terms.Commands = s.Player, s.identity, s.secret, s.commands.received
		terms.Key = core.KeyOf(m.Seed).For(s.Player)
	} else {
		m.spectators++
	}
	if m.Policy.ClientsSimulate {
		terms.Key = core.KeyOf(m.Seed)
	}
	m.scratch.Reset()
	terms.Write(&m.scratch)
	p.Post(wire.Welcome, m.scratch.Bytes())
	m.peers = append(m.peers, p)
	m.noteSocket(p)
}
