package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

// partingTime is how long a player who is being transferred may take to receive the last announcements.
const partingTime = time.Second

// A parting is a player who has left for another room. Its connection only delivers what is
// still in its stream, until that room expects it.
type parting struct {
	answer[string]
	secret wire.Secret
	peer   *Peer // or nil
	since  time.Duration
}

// ending returns what to tell the player, or nil until the host has answered.
func (p *parting) ending() *wire.Ending {
	switch got := p.Load(); {
	case got == nil:
		return nil
	case got.err != nil:
		return endingOf(got.err)
	default:
		return &wire.Ending{Code: wire.Moved, Text: got.value}
	}
}

// transfer dismisses the players that the last step sent away.
func (m *Match) transfer(transfers []core.Transfer) {
	for _, t := range transfers {
		i, ok := m.findSeat(t.Player)
		if !ok || m.seats[i].leaving || !m.seats[i].Joined {
			continue
		}
		s := m.seats[i]
		if s.bot || m.Host == nil {
			m.expel(s, wire.Endingf(wire.Kicked, "the game sent the player to the room %.64q, but this server has no other rooms", t.Room))
			continue
		}
		if p := s.Peer; p != nil && p.feed != nil && !m.Policy.ClientsSimulate {
			p.Announce(maxLevelBacklog) // which may drop it
		}
		part := &parting{secret: s.secret, peer: s.Peer, since: m.Now}
		if s.Peer != nil {
			s.Peer.detach()
		}
		m.dismiss(s)
		m.partings = append(m.partings, part)
		who := Invitee{Secret: s.secret, Identity: s.identity}
		who.Identity.Team = 0
		m.Host.Direct(t.Room, who, part.give)
	}
}

// part sends a player on, if it is time to, and reports whether it has.
func (m *Match) part(part *parting) bool {
	p := part.peer
	if p != nil && !p.deliver() {
		m.closeConn(p.Conn, nil)
		part.peer, p = nil, nil
	}
	e := part.ending()
	if m.ending == nil && (e == nil || p != nil && p.Backlog() > 0 && m.Now-part.since < partingTime) {
		return false
	}
	e = cmp.Or(e, m.Mailbox.Ending())
	m.expelled.add(part.secret, e)
	if p != nil {
		m.closeConn(p.Conn, e)
	}
	return true
}

// isParting reports whether a secret is that of a player who is waiting to be sent on.
func (m *Match) isParting(secret wire.Secret) bool {
	return slices.ContainsFunc(m.partings, func(p *parting) bool { return p.secret == secret })
}

// deliver reads a detached peer's acknowledgements and repeats its stream. It reports
// whether the connection is still there.
func (p *Peer) deliver() bool {
	m := p.m
	err := m.inbox.drain(p.Conn, m.wall, maxPacketsPerUpdate, func(packet transport.Packet) bool {
		m.reader = bits.NewReader(packet.Data)
		p.Open(&m.reader, m.arrival(packet))
		return true
	})
	p.Expire(m.Now)
	if idle := m.Now - p.sentAt; idle >= keepAlive || p.Due() && idle > 0 {
		p.Channel.Begin(&p.W, m.Now, p.StreamRoom(0))
		p.W.Flag(false)
		p.send(&m.clock)
		_ = p.Conn.Flush() // Receive reports a failure
	}
	return err == nil
}

// movePatience is how long a client whose match has moved goes on as Playing without it.
const movePatience = time.Second

// move leaves a connection whose server has said to dial again: for the same match, or
// for another room if one is named.
func (c *Client) move(room string) {
	if len(room) > wire.MaxRoom {
		c.stop(wire.Endingf(wire.Protocol, "the server named a room that cannot be"))
		return
	}
	was, connected := c.status, c.viewer != nil
	if room != "" {
		if connected {
			_ = c.viewer.Finish() // whatever went wrong in the old room is left there
		}
		c.Events.Reveal(^uint64(0), 0)
		h := &c.config.Hello
		h.Room, h.Returning, h.Run, c.Outbox.open = room, false, 0, false
		c.Terms.Match, c.lostAt, c.Progress, c.moving, was = 0, c.Now, 0, false, Loading
	}
	c.moving = c.moving || connected && room == ""
	c.lose(wire.Moved)
	if c.ending == nil {
		c.status = was
	}
}
