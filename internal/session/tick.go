package session

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/format/record"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
)

// runTicks starts the match if it can, and runs the ticks that are due.
func (m *Match) runTicks() error {
	if m.ending != nil || m.paused || !m.Started && !m.start() {
		return nil
	}
	m.Loading = m.Loading && !m.levelLoaded()
	due, most := m.Rate.Ticks(m.Time()), m.Rate.Ticks(MaxCatchUp)+1
	if m.governor.Strained { // inputs are to be read, and snapshots sent, between ticks that take so long
		most = 1
	}
	for ; m.ran < most && m.Turn.Tick < due && !m.Loading; m.ran++ {
		if m.Ended {
			m.Turn.Next()
			m.engine.Ticked(nil)
			continue
		}
		m.holding = m.engine.Hold(m.Turn.Tick + 1)
		if m.holding {
			m.held = true
			return nil
		}
		if m.Turn.Tick+1 < due && !m.held {
			m.totals.LateTicks++
		}
		if m.governor.Speed < 1 {
			m.totals.SlowTicks++
		}
		if err := m.step(); err != nil {
			return err
		}
	}
	m.held = m.held && m.Turn.Tick < due
	return nil
}

// mayStart reports whether those are here that the first tick waits for.
func (m *Match) mayStart() bool {
	switch {
	case m.moved:
		return m.gathered()
	case m.Lineup != nil:
		return m.linedUp()
	}
	loaded := 0
	for _, s := range m.seats {
		if s.playing() {
			loaded++
		}
	}
	return loaded >= m.MinPlayers
}

func (m *Match) start() bool {
	if !m.mayStart() {
		return false
	}
	m.Started, m.epoch = true, m.Time()-m.Now
	if m.Served {
		period := m.Rate.Time(1)
		m.epoch -= period - time.Duration(m.wall.Nanosecond())%period
	}
	for _, s := range m.seats {
		s.droppedAt = m.Now
	}
	return true
}

func (m *Match) step() error {
	m.Turn.Next()
	m.seatPlayers()
	m.Turn.Commands = m.Mailbox.takeCommands(m.Turn.Commands)
	i := 0
	for _, s := range m.seats {
		if s.Joined {
			m.gather(s, i)
			i++
		}
	}
	m.rewound = m.rewound[:0]
	if err := m.runner.Step(m.World, &m.Turn); err != nil {
		return err
	}
	var err error
	m.Loading, err = m.load()
	if err != nil {
		return err
	}
	m.stepped, m.totals.Ticks = m.Turn.Tick, m.totals.Ticks+1
	if m.runner.Ended() || m.stepped == core.MaxTick-uint64(m.Rate)*60 {
		m.Ended, m.endedAt = true, m.Now
	}
	events := m.runner.Events
	if m.initEvents != nil {
		events, m.initEvents = append(m.initEvents, events...), nil
	}
	m.announce(events)
	m.engine.Ticked(events)
	if m.recorder != nil {
		m.recorder.Tick(m.World, &m.Turn, record.Step{Rewound: m.rewound, Loads: m.Loading, Setup: m.Setup})
	}
	for _, f := range m.Mailbox.observers() {
		f(m.World, m.stepped, events)
	}
	m.transfer(m.runner.Transfers())
	for i := 0; m.Ended && i < len(m.seats); i++ {
		m.endStay(m.seats[i])
	}
	if m.Loading {
		m.sendLevel()
	}
	return nil
}

// seatPlayers puts the joins and leaves into the turn.
func (m *Match) seatPlayers() {
	var left []core.Player
	var joined []core.Member
	m.seats = slices.DeleteFunc(m.seats, func(s *Seat) bool {
		switch {
		case s.leaving && s.Joined:
			left = append(left, s.Player)
			return m.vacate(s)
		case !s.Joined && s.playing():
			s.Joined, s.joinedAt = true, m.Turn.Tick
			joined = append(joined, core.Member{Player: s.Player, Identity: s.identity})
			m.noteJoined(s)
		}
		return false
	})
	m.Turn.LeaveAll(left)
	m.Turn.JoinAll(joined, m.Plan.Input.Neutral)
}

// noteJoined gives the turn a joiner's profile. An invitee has only its seat to come back with, so that is to be saved.
func (m *Match) noteJoined(s *Seat) {
	if s.stay != nil && s.stay.Profile != nil {
		m.Turn.Profiles = append(m.Turn.Profiles, core.Profile{Player: s.Player, Data: s.stay.Profile})
		s.stay.Profile = nil
	}
	if _, invitee := m.invited[s.secret]; invitee {
		delete(m.invited, s.secret)
		m.Host.Changed()
	}
}

// gather puts a seat's input and commands into the turn, as its ith member's.
func (m *Match) gather(s *Seat, i int) {
	tick, member, words := m.Turn.Tick, &m.Turn.Members[i], m.Turn.Input(i)
	member.Connected, member.ViewTime = s.playing() || s.arriving, core.ViewTime{}
	if s.bot {
		if s.input != nil && s.joinedAt != tick {
			m.Plan.Input.Pack(words, s.input(m.World, s.Player))
		}
		return
	}
	viewTime, onTime := s.Inputs.Take(tick, words)
	if p := s.Peer; p != nil && p.firstInput != 0 && tick >= p.firstInput {
		member.ViewTime = m.engine.ViewTime(p, tick, viewTime)
		s.viewClamped = member.ViewTime.At > viewTime.At
		s.Counters.Inputs++
		if !onTime && !s.Inputs.Idle {
			s.Counters.LateInputs++
			p.counts.lateInputs++
		}
	}
	m.Turn.Commands = s.commands.take(m.Turn.Commands, s.Player, tick)
}

func (m *Match) rewind(w *schema.World, p core.Player, viewTime core.ViewTime) *schema.World {
	if i, ok := slices.BinarySearch(m.rewound, p); !ok {
		m.rewound = slices.Insert(m.rewound, i, p)
		m.countRewind(p)
	}
	return m.engine.Rewind(w, p, viewTime)
}

// countRewind counts this tick for a player who has a view time, and so a seat and a peer.
func (m *Match) countRewind(p core.Player) {
	i, _ := m.findSeat(p)
	s := m.seats[i]
	s.Counters.Rewinds++
	if s.viewClamped {
		s.Counters.ClampedRewinds++
		s.Peer.counts.clampedRewinds++
	}
}

// An Observer is called after each tick.
type Observer func(w *schema.World, tick uint64, events []rules.Event)
