package session

import (
	"cmp"
	"errors"
	"slices"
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

// A joiner is a client that is waiting for Admit, or for its account's seat or profile.
type joiner struct {
	conn    transport.Conn
	hello   wire.Hello
	since   time.Duration
	verdict answer[core.Identity]
	invitee bool // it keeps the secret that it came with
}

// handleRequests deals with what has been left in the mailbox.
func (m *Match) handleRequests() {
	if m.paused && m.Mailbox.Ending() == nil {
		return
	}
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
	for _, who := range r.invitees {
		m.invite(who)
	}
	for _, stay := range r.releases {
		m.release(stay)
	}
	for _, c := range r.conns {
		if refusal := m.handleHello(c); refusal != nil {
			m.closeConn(c, refusal)
		}
	}
	m.admitting = slices.DeleteFunc(m.admitting, m.decide)
	m.dropFetches()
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
	who, invited := m.inviteeOf(h)
	a := &joiner{conn: c, hello: h, since: m.Now, invitee: invited}
	switch {
	case m.Ended:
		return &wire.Ending{Code: wire.Ended}
	case m.Admit == nil && !invited:
		_, refusal := m.welcome(a, core.Identity{Data: h.Data})
		return refusal
	case len(m.admitting) == maxAdmitting:
		return wire.Endingf(wire.Full, "too many are joining at once: try again")
	case invited:
		a.verdict.give(who.Identity, nil)
	default:
		m.Admit(h, a.verdict.give)
	}
	m.admitting = append(m.admitting, a)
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
		m.connect(c, h, s, Invitee{Secret: s.secret})
		return true, nil
	}
	if !h.Returning {
		return false, nil
	}
	ending, expelled := m.expelled.endings[h.Resume]
	switch {
	case expelled:
		return true, ending
	case m.isParting(h.Resume):
		return true, &wire.Ending{Code: wire.Moved} // it will be told where once that is known
	case m.Ended:
		return true, EndedUnseen()
	case m.Restore != nil && h.Run != uint32(m.id): // it joined after the save that the match came back from
		return false, nil
	}
	return true, wire.Endingf(wire.Connection, "the seat is no longer held")
}

// decide lets a joiner in or turns it away, and reports whether it could yet.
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
		var decided bool
		decided, refusal = m.welcome(a, v.value)
		if !decided {
			return false
		}
	}
	if refusal != nil {
		m.closeConn(a.conn, refusal)
	}
	return true
}

// welcome finds a place for a joiner who has been admitted, and reports whether that is decided.
func (m *Match) welcome(a *joiner, id core.Identity) (decided bool, refusal *wire.Ending) {
	if err := checkIdentity(id); err != nil {
		return true, &wire.Ending{Code: wire.Refused, Text: err.Error()}
	}
	var s *Seat
	if !a.hello.Spectator {
		s, refusal = m.seatFor(a, id)
		if s == nil {
			return refusal != nil, refusal
		}
	} else if limit := max(m.MaxPlayers, minSpectators); m.spectators >= limit {
		return true, wire.Endingf(wire.Full, "%d spectators are watching already", limit)
	}
	secret := a.hello.Resume
	if !a.invitee {
		m.Entropy(secret[:])
	}
	m.connect(a.conn, a.hello, s, Invitee{Secret: secret, Identity: id, Spectator: s == nil})
	return true, nil
}

// seatFor returns the account's own seat, or else a new one. With no refusal either, the joiner has to wait.
func (m *Match) seatFor(a *joiner, id core.Identity) (*Seat, *wire.Ending) {
	if seats := m.byAccount[accountStanding{id.Account, held}]; len(seats) > 0 {
		return seats[0], nil
	}
	unsure := false
	for _, s := range m.byAccount[accountStanding{id.Account, connected}] {
		silent, own := m.Now-s.Peer.heardAt > quietAfter, s.instance == a.hello.Instance
		switch {
		case own && s.attempt >= a.hello.Attempt, !own && !silent && m.keeps(id) && a.hello.Returning:
			return nil, SignedInElsewhere()
		case own || silent || m.keeps(id):
			return s, nil
		}
		unsure = unsure || m.Now-s.Peer.heardAt > 2*keepAlive
	}
	if unsure { // whether that device is still there
		return nil, nil
	}
	if m.Lineup != nil && !a.invitee {
		return m.reservedSeat(a, id)
	}
	return m.addSeat(a, id)
}

// addSeat returns a new seat, once the account's profile is here if the match is to have it.
func (m *Match) addSeat(a *joiner, id core.Identity) (*Seat, *wire.Ending) {
	leaving := 0
	if m.keeps(id) && !m.Mailbox.hasRoom(0) { // one may be the account's own old seat, in a match that cannot start without it
		leaving = len(m.seats) - m.counts[connected] - m.counts[held] - m.counts[automated]
	}
	if !m.Mailbox.hasRoom(leaving) {
		return nil, m.Mailbox.full()
	}
	var stay *Stay
	if m.keeps(id) {
		var refusal *wire.Ending
		stay, refusal = m.stayFor(a, id.Account)
		if stay == nil {
			return nil, refusal
		}
	}
	p := m.Mailbox.reserve(leaving)
	if p == 0 {
		if stay != nil {
			m.noteOver(Stay{Account: stay.Account, ID: stay.ID})
		}
		return nil, m.Mailbox.full()
	}
	id.Data = slices.Clone(id.Data)
	s := m.newSeat(p, id)
	if stay != nil {
		s.stay, stay.Player = stay, p
	}
	return s, nil
}

// connect makes a peer, for a seat or for a spectator, and sends it the terms.
// Joining, resuming and spectating are the same from here on.
func (m *Match) connect(c transport.Conn, h wire.Hello, s *Seat, who Invitee) {
	p := &Peer{m: m, Seat: s, Throttle: pace.NewThrottle(m.Now, m.Bandwidth), Counters: new(Counters), heardAt: m.Now, since: m.Now}
	p.lostBefore = m.governor.Lost
	p.open(c)
	p.Info, p.polled, p.onPacket = c.Info(), poll.Of(c), p.packet
	terms := wire.Terms{Timing: m.Timing, Match: m.id, Secret: who.Secret, Announced: m.log.last, Level: m.level, Setup: m.Setup}
	if s != nil {
		if s.secret != who.Secret && s.secret != (wire.Secret{}) && s.instance != h.Instance {
			m.expelled.add(s.secret, SignedInElsewhere())
		}
		m.setSecret(s, who.Secret)
		if s.Peer != nil {
			s.Peer.drop(&wire.Ending{Code: wire.Replaced})
		}
		s.Peer, s.leaving, s.instance, s.attempt = p, false, h.Instance, h.Attempt
		s.finished = false
		m.recount(s)
		s.Inputs.Restart()
		p.Player, p.Counters = s.Player, &s.Counters
		terms.Player, terms.Identity, terms.Commands = s.Player, s.identity, s.commands.received
		terms.Key = core.KeyOf(m.Seed).For(s.Player)
	} else {
		p.spectator = who
		m.spectators++
	}
	if m.Issue != nil {
		terms.Ticket = m.Issue(h.Ticket, cmp.Or(terms.Identity.Account, who.Identity.Account))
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
