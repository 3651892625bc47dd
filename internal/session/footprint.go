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
		s.Add(warm.Fields(&seat.Player, &seat.commands))
		seat.Inputs.Footprint(s)
	}
	for _, p := range m.peers {
		s.Add(warm.Fields(&p.Throttle, &p.Link))
		p.Footprint(s)
		warm.ConnOf(p.Conn).ReceiveFootprint(s)
	}
}

// warmUp loads the footprint, and then the parts of rings, which move with each tick.
func (m *Match) warmUp() {
	if !m.Served {
		return
	}
	m.footprint.Load()
	for _, p := range m.peers {
		if p.Upcoming(&m.upcoming); p.feed != nil {
			p.feed.Upcoming(&m.upcoming)
		}
		if p.Seat != nil {
			p.Seat.Inputs.Upcoming(&m.upcoming)
		}
	}
	m.upcoming.Flush()
}
