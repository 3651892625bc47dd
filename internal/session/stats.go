package session

import (
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/wire"
)

// Stats is what a match publishes. The public types say what each field means.
type Stats struct {
	Mode                   wire.Mode
	Tick, Ticks            uint64
	LateTicks, SlowTicks   uint64
	Speed                  float64
	Started                bool
	Busy                   time.Duration // filled in by the driver
	MaxPlayers, Spectators int
	Players                []PlayerStats
	Total                  Counters
}

// PlayerStats describes one seat.
type PlayerStats struct {
	Player            core.Player
	Identity          core.Identity
	Bot, Connected    bool
	Transport, Desync string
	RTT               time.Duration
	Loss              float64
	Counters          Counters
}

// Counters are one player's totals.
type Counters struct {
	BytesIn, BytesOut                          uint64
	Inputs, LateInputs, Corrections, Desyncs   uint64
	Rewinds, ClampedRewinds                    uint64
	ClampedInputs, RefusedCommands, BadPackets uint64
}

func (c *Counters) add(o *Counters) {
	c.BytesIn += o.BytesIn
	c.BytesOut += o.BytesOut
	c.Inputs += o.Inputs
	c.LateInputs += o.LateInputs
	c.Corrections += o.Corrections
	c.Desyncs += o.Desyncs
	c.Rewinds += o.Rewinds
	c.ClampedRewinds += o.ClampedRewinds
	c.ClampedInputs += o.ClampedInputs
	c.RefusedCommands += o.RefusedCommands
	c.BadPackets += o.BadPackets
}

// publishInterval is how stale the mailbox's stats get if no one asks for better.
const publishInterval = 250 * time.Millisecond

// Publish brings the mailbox's stats up to date.
func (m *Match) Publish() {
	m.published = m.Now
	m.publishHeadcount()
	m.Mailbox.mu.Lock()
	defer m.Mailbox.mu.Unlock()
	s := m.totals
	s.Mode, s.Tick, s.Started, s.MaxPlayers, s.Players = m.Mode, m.stepped, m.Started, m.MaxPlayers, m.Mailbox.stats.Players[:0]
	s.Speed = m.governor.Speed
	for _, seat := range m.seats {
		s.Total.add(&seat.Counters)
		if seat.leaving {
			continue
		}
		ps := PlayerStats{
			Player: seat.Player, Identity: seat.identity, Bot: seat.bot, Connected: seat.input != nil || seat.Peer != nil,
			Desync: seat.Desync, Counters: seat.Counters,
		}
		if p := seat.Peer; p != nil {
			ps.Transport, ps.RTT, ps.Loss = p.Info.Name, p.RTT, p.LossOut
		}
		s.Players = append(s.Players, ps)
	}
	for _, p := range m.peers {
		if p.Seat == nil && !p.Gone {
			s.Spectators++
			s.Total.add(p.Counters)
		}
	}
	m.Mailbox.stats = s
}

// ClientStats describes a client. The public type says what each field means.
type ClientStats struct {
	Transport, Desync                        string
	RTT, Jitter, ViewDelay, InputDelay       time.Duration
	Loss, Speed                              float64
	BytesIn, BytesOut, PacketsIn, PacketsOut uint64
	Snapshots, Frames, DryFrames, LateInputs uint64
	Corrections, Rollbacks, Replayed         uint64
	Desyncs, ClampedRewinds                  uint64
}

// Stats describes the client as it is now.
func (c *Client) Stats() ClientStats {
	s := c.Totals
	s.Speed = c.Tempo.Speed()
	s.InputDelay = time.Duration(float64(s.InputDelay) / s.Speed)
	if l := c.Link; l != nil {
		s.Transport, s.RTT, s.Jitter, s.Loss = l.Conn.Info().Name, l.RTT, l.Jitter, l.LossIn
	}
	return s
}
