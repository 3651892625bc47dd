package session

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// A match always keeps so many of its newest announcements.
	minAnnouncements     = 16384
	minAnnouncementBytes = 4 << 20
	// It keeps those that a client may still need up to these limits, which hold the
	// most events that one tick may have if they are small.
	maxAnnouncements     = 1 << 20
	maxAnnouncementBytes = 64 << 20
	// graceMargin is how much longer than Grace a client may go without announcements:
	// a seat is held only from when the silence is noticed, and dialling takes time.
	graceMargin = 2 * silenceTime
	// announceBacklog is how much of a peer's stream they may fill at a time.
	announceBacklog = 64 << 10
)

// announcements is the log of announced events. Each peer has its place in it, so
// one that stalls or reconnects misses nothing, or else is told that it has.
type announcements struct {
	entries []announcement
	bytes   int
	last    uint64 // the position of the newest
	vacated int    // about how many discarded entries still take memory

	// discarded has the position of the newest entry that is no longer kept, by audience.
	// Each seat has its own too.
	discarded struct{ everyone, spectators uint64 }
}

type announcement struct {
	rules.Event
	everyone bool
	audience []core.Player // otherwise; in order, with 0 for spectators
}

func (m *Match) announce(events []rules.Event) {
	log := &m.log
	for _, e := range events {
		if !e.Final {
			continue
		}
		audience := rules.AudienceOf(m.Plan, e, !m.Policy.ClientsSimulate)
		a := announcement{Event: e, everyone: audience.Everyone()}
		if !a.everyone {
			a.audience = m.listAudience(audience)
		}
		log.entries, log.bytes, log.last = append(log.entries, a), log.bytes+a.size(), e.Position()
	}
	if log.exceeds(minAnnouncements, minAnnouncementBytes) {
		m.trimAnnouncements(minAnnouncements, minAnnouncementBytes)
	}
}

func (m *Match) listAudience(audience rules.Audience) (players []core.Player) {
	if audience.Includes(m.World, 0) {
		players = append(players, 0)
	}
	for _, s := range m.seats {
		if !s.bot && s.Joined && audience.Includes(m.World, s.Player) {
			players = append(players, s.Player)
		}
	}
	return players
}

func (l *announcements) exceeds(entries, bytes int) bool {
	return len(l.entries) > entries || l.bytes > bytes
}

// trimAnnouncements discards the oldest entries, as far as the limits demand, and those that no client needs down to a size.
func (m *Match) trimAnnouncements(entries, bytes int) {
	log, needed := &m.log, m.oldestNeeded()
	for log.exceeds(maxAnnouncements, maxAnnouncementBytes) ||
		log.exceeds(entries, bytes) && log.entries[0].Position() < needed {
		m.noteDiscarded(&log.entries[0])
		log.bytes, log.vacated = log.bytes-log.entries[0].size(), log.vacated+1
		log.entries[0], log.entries = announcement{}, log.entries[1:]
	}
	if log.vacated > 2*max(len(log.entries), minAnnouncements) {
		log.entries, log.vacated = slices.Clone(log.entries), 0
	}
}

// oldestNeeded returns the position from which a client may still ask for announcements.
func (m *Match) oldestNeeded() uint64 {
	needed, loading := uint64(math.MaxUint64), time.Duration(0)
	for _, p := range m.peers {
		switch {
		case p.Gone:
		case !p.Loaded:
			loading = max(loading, m.Now-p.since)
		case !m.Policy.ClientsSimulate && p.announced < m.log.last:
			needed = min(needed, p.announced+1)
		}
	}
	age := m.Rate.Ticks(m.Grace + graceMargin + loading)
	if age >= m.stepped {
		return 0
	}
	return min(needed, rules.EndOf(m.stepped-age))
}

func (m *Match) noteDiscarded(a *announcement) {
	if a.everyone {
		m.log.discarded.everyone = a.Position()
	}
	for _, p := range a.audience {
		if p == 0 {
			m.log.discarded.spectators = a.Position()
		} else if i, ok := m.findSeat(p); ok {
			m.seats[i].discarded = a.Position()
		}
	}
}

// lacksDiscarded reports whether the peer needs an announcement that is no longer kept.
func (p *Peer) lacksDiscarded() bool {
	own := p.m.log.discarded.spectators
	if p.Seat != nil {
		own = p.Seat.discarded
	}
	return p.announced < max(own, p.m.log.discarded.everyone)
}

func (a *announcement) size() int { return len(a.Data) + 4*len(a.audience) }

// Recall has the announcements after a position sent again.
func (p *Peer) Recall(position uint64) { p.announced = position }

// Announce posts the announcements that the peer lacks, until its stream's backlog
// reaches a limit. It reports whether it has them all. If one is no longer kept, it
// ends the peer.
func (p *Peer) Announce(limit int) bool {
	log := &p.m.log
	if p.announced >= log.last {
		return true
	}
	if p.lacksDiscarded() {
		p.drop(wire.Endingf(wire.Connection, "the client fell too far behind, and lacks announcements that the server no longer keeps"))
		return false
	}
	i, _ := slices.BinarySearchFunc(log.entries, p.announced+1, func(a announcement, position uint64) int {
		return cmp.Compare(a.Position(), position)
	})
	for ; i < len(log.entries) && p.Backlog() < limit; i++ {
		a := &log.entries[i]
		if _, listed := slices.BinarySearch(a.audience, p.Player); listed || a.everyone {
			p.PostEvent(a.Event)
		}
		p.announced = a.Position()
	}
	return i == len(log.entries)
}

// PostEvent sends an event by the stream, and returns its mark.
func (p *Peer) PostEvent(e rules.Event) uint64 {
	p.W.Reset()
	p.W.Wide(e.Tick)
	e.Write(&p.W, e.Tick)
	return p.Post(wire.Announcement, p.W.Bytes())
}
