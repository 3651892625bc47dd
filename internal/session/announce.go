package session

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// A match keeps its announcements, up to these limits, for peers that are away.
	maxAnnouncements     = 16384
	maxAnnouncementBytes = 4 << 20
	// announceBacklog is how much of a peer's stream they may fill at a time.
	announceBacklog = 64 << 10
)

// announcements is the log of announced events. Each peer has its place in it, so
// one that stalls or reconnects costs no memory and misses nothing.
type announcements struct {
	entries []announcement
	bytes   int
	last    uint64 // the position of the newest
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
		if !a.everyone && audience.Includes(m.World, 0) {
			a.audience = append(a.audience, 0)
		}
		for _, s := range m.seats {
			if !a.everyone && !s.bot && s.Joined && audience.Includes(m.World, s.Player) {
				a.audience = append(a.audience, s.Player)
			}
		}
		log.entries, log.bytes, log.last = append(log.entries, a), log.bytes+a.size(), e.Position()
	}
	for len(log.entries) > maxAnnouncements || log.bytes > maxAnnouncementBytes {
		log.bytes -= log.entries[0].size()
		log.entries[0], log.entries = announcement{}, log.entries[1:]
	}
}

func (a *announcement) size() int { return len(a.Data) + 4*len(a.audience) }

// Recall has the announcements after a position sent again.
func (p *Peer) Recall(position uint64) { p.announced = position }

// Announce posts the announcements that the peer lacks, until its stream's backlog
// reaches a limit. It reports whether it has them all.
func (p *Peer) Announce(limit int) bool {
	log := &p.m.log
	if p.announced >= log.last {
		return true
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
