package session

import (
	"time"

	"github.com/entrain/entrain/internal/warm"
)

// coldAfter is the pause after which a match's memory is taken to have left the cache.
const coldAfter = 4 * time.Millisecond

// listFootprint notes the memory that every tick uses. That seldom moves, so doing this
// a few times a second is enough. A match that is not served lists none, since its pauses
// may be on a virtual clock.
func (m *Match) listFootprint() {
	s := &m.footprint
	if s.Reset(); !m.Served {
		return
	}
	s.Add(warm.Fields(&m.clock, &m.inbox[0]), warm.Fields(&m.Desk.mu, &m.Desk.watchers), warm.Slice(m.inbox[0].Data),
		warm.Value(m.Plan), warm.Value(m.runner),
		warm.Slice(m.peers), warm.Slice(m.seats), warm.Slice(m.Turn.Members), warm.Slice(m.Turn.Inputs))
	m.World.Footprint(s)
	m.engine.Footprint(s)
	for _, seat := range m.seats {
		s.Add(warm.Fields(&seat.Player, &seat.Counters.ClampedInputs))
		seat.Inputs.Footprint(s)
	}
	for _, p := range m.peers {
		if s.Add(warm.Fields(&p.Seat, &p.pingSince)); m.Mode.SyncsInputs() || m.MaxPing != 0 {
			s.Add(p.Memory())
		}
		p.hints.ReceiveFootprint(s)
	}
}

// Memory returns what a packet uses of p itself, whichever way it goes.
func (p *Peer) Memory() warm.Span { return warm.Fields(&p.Counters, &p.Link) }

// warmUp loads the footprint, and then the inputs, whose places move with each tick.
func (m *Match) warmUp() {
	m.footprint.Load()
	for _, seat := range m.seats {
		seat.Inputs.WarmTake()
	}
}

// warmPeers loads what some peers' packets will use: first their own memory, and then what
// that points to.
func warmPeers(peers []*Peer) {
	for _, p := range peers {
		if warm.Now(p.Memory()); p.feed != nil {
			warm.Now(p.feed.Memory())
		}
	}
	for _, p := range peers {
		if p.WarmOpen(); p.feed != nil {
			p.feed.WarmAcked()
		}
		if p.Seat != nil {
			p.Seat.Inputs.WarmRead()
		}
	}
}
