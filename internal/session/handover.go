package session

import (
	"errors"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// A match that has moved holds its next tick for gatherTime at most, for the players who were there.
	gatherTime = 500 * time.Millisecond
	// arrivalTime is how long the rules take those players to be connected, though they are not yet.
	arrivalTime = 5 * time.Second
)

// A handover is what a match has beyond its save, so that clients take the restored match for
// the same one. It lasts as long as a move, so it is no stored format. In the terms of package stored:
//
//	handoverVersion
//	started; a list of invitees; a list of expulsions; a list of the players who are connected
//	the build, as a blob. Another build reads no further.
//	the match's number and level; the server's commands; the events of Init
//	the log of announcements
//	a list of seats, each with its last input and its commands
const handoverVersion = 1

// Pause stops the match's clock, or starts it again. Meanwhile the match takes no requests
// and keeps its connections, so that a save of it stays the last word until the host has decided.
func (m *Match) Pause(paused bool) {
	m.Mailbox.mu.Lock()
	m.Mailbox.paused = paused
	m.Mailbox.mu.Unlock()
	if paused {
		m.guard(m.handleRequests) // for the last time
	}
	m.paused = paused
}

// Parting reports whether a player is waiting for another room to expect it.
func (m *Match) Parting() bool {
	return slices.ContainsFunc(m.partings, func(p *parting) bool { return p.ending() == nil })
}

func appendList[T any](b []byte, items []T, item func([]byte, T) []byte) []byte {
	b = stored.AppendUint(b, len(items))
	for _, v := range items {
		b = item(b, v)
	}
	return b
}

func readList[T any](r *stored.Reader, item func() T) (items []T) {
	for n := r.Count(r.Left()); n > 0 && !r.Failed(); n-- {
		items = append(items, item())
	}
	return items
}

// Handover returns the handover of a match that is paused and not Parting, to go with its Save.
func (m *Match) Handover() []byte {
	for _, p := range m.partings {
		m.expelled.add(p.secret, p.ending()) // in case it misses its farewell
	}
	b := stored.AppendBool(stored.AppendUint(nil, handoverVersion), m.Started || m.moved)
	b = appendList(b, m.invitees(), func(b []byte, who Invitee) []byte {
		return stored.AppendBool(stored.AppendIdentity(append(b, who.Secret[:]...), who.Identity), who.Spectator)
	})
	expelled := slices.DeleteFunc(slices.Clone(m.expelled.secrets), func(s wire.Secret) bool { return m.expelled.endings[s] == nil })
	b = appendList(b, expelled, func(b []byte, s wire.Secret) []byte {
		return stored.AppendBlob(append(b, s[:]...), m.expelled.endings[s].Farewell())
	})
	seats := slices.DeleteFunc(slices.Clone(m.seats), func(s *Seat) bool { return !s.Joined || s.leaving || s.bot })
	present := slices.DeleteFunc(slices.Clone(seats), func(s *Seat) bool { return !s.arriving && (!s.playing() || s.Peer.Quiet()) })
	b = appendList(b, present, func(b []byte, s *Seat) []byte { return stored.AppendUint(b, s.Player) })

	b = stored.AppendUint(stored.AppendUint(stored.AppendBlob(b, wire.Build(m.Plan.Print)), m.id), m.level)
	b = appendList(b, m.Mailbox.waitingCommands(), func(b []byte, c core.Command) []byte { return stored.AppendBlob(b, c.Data) })
	b = m.appendLog(appendList(b, m.initEvents, appendEvent))
	return appendList(b, seats, m.appendSeat)
}

// invitees returns all who have been admitted, and would have no seat in a save.
func (m *Match) invitees() (invitees []Invitee) {
	for _, i := range m.invited {
		if m.Now <= i.until {
			invitees = append(invitees, i.Invitee)
		}
	}
	for _, p := range m.peers {
		if s := p.Seat; !p.Gone && s == nil {
			invitees = append(invitees, p.spectator)
		} else if !p.Gone && !s.Joined {
			invitees = append(invitees, Invitee{Secret: s.secret, Identity: s.identity})
		}
	}
	return invitees
}

func appendEvent(b []byte, e rules.Event) []byte {
	b = stored.AppendUint(stored.AppendUint(stored.AppendUint(stored.AppendUint(b, e.Tick), e.Cause), e.Place), e.Order)
	return stored.AppendBlob(stored.AppendBool(b, e.Final), e.Data)
}

func (m *Match) appendLog(b []byte) []byte {
	m.trimAnnouncements(0, 0)
	log := &m.log
	b = stored.AppendUint(stored.AppendUint(stored.AppendUint(b, log.last), log.discarded.everyone), log.discarded.spectators)
	return appendList(b, log.entries, func(b []byte, a announcement) []byte {
		return appendList(stored.AppendBool(appendEvent(b, a.Event), a.everyone), a.audience, stored.AppendUint)
	})
}

func (m *Match) appendSeat(b []byte, s *Seat) []byte {
	i, _ := m.Turn.Find(s.Player)
	b = stored.AppendUint(stored.AppendUint(stored.AppendUint(b, s.Player), s.discarded), s.commands.received)
	for _, word := range m.Turn.Input(i) {
		b = stored.AppendUint(b, uint64(word))
	}
	return appendList(b, s.commands.waiting, func(b []byte, c command) []byte {
		return stored.AppendBlob(stored.AppendUint(stored.AppendUint(b, c.serial), c.tick), c.data)
	})
}

// TakeOver gives a restored match the handover that goes with its save, before the first
// Update. After an error the match is of no use.
func (m *Match) TakeOver(handover []byte) error {
	r := stored.NewReader(handover)
	if r.Uint() != handoverVersion {
		return nil // its clients have to update in any case, and the save has their seats
	}
	m.moved = r.UpTo(1) == 1
	for _, who := range readList(r, func() Invitee { return Invitee{readSecret(r), r.Identity(true), r.UpTo(1) == 1} }) {
		m.invite(who)
	}
	for n := r.Count(maxExpelled); n > 0; n-- {
		if secret, e := readSecret(r), wire.ParseFarewell(r.Blob(r.Left())); e != nil {
			m.expelled.add(secret, e)
		}
	}
	for _, s := range readList(r, func() *Seat { return m.readSeat(r) }) {
		s.arriving = true
	}
	if r.Text() == wire.Build(m.Plan.Print) {
		m.id, m.level = r.Uint(), r.UpTo(m.stepped)
		m.Mailbox.requeue(readList(r, func() core.Command { return core.Command{Data: m.readMessage(r, schema.Command|schema.AdminCommand)} }))
		m.initEvents = readList(r, func() rules.Event { return m.readEvent(r) })
		m.readLog(r)
		readList(r, func() *Seat { return m.readSeatState(r) })
	}
	if r.Failed() {
		return errors.New("the handover is malformed")
	}
	return nil
}

func readSecret(r *stored.Reader) (s wire.Secret) {
	copy(s[:], r.Bytes(len(s)))
	return s
}

// readSeat reads a player and returns its seat, or fails r and returns a seat of no match.
func (m *Match) readSeat(r *stored.Reader) *Seat {
	if i, ok := m.findSeat(r.Player()); ok {
		return m.seats[i]
	}
	r.Fail()
	return new(Seat)
}

func (m *Match) readMessage(r *stored.Reader, use schema.Use) []byte {
	data := r.Blob(schema.MaxEventBytes)
	if known, _ := m.Plan.Decode(data, use); known == nil {
		r.Fail()
	}
	return data
}

func (m *Match) readEvent(r *stored.Reader) rules.Event {
	return rules.Event{
		Tick: r.UpTo(m.stepped), Cause: r.Player(), Place: uint32(r.Uint()), Order: uint32(r.Uint()),
		Final: r.UpTo(1) == 1, Data: m.readMessage(r, schema.Event),
	}
}

func (m *Match) readLog(r *stored.Reader) {
	log := &m.log
	log.last, log.discarded.everyone, log.discarded.spectators = r.Uint(), r.Uint(), r.Uint()
	log.entries = readList(r, func() announcement {
		a := announcement{Event: m.readEvent(r), everyone: r.UpTo(1) == 1, audience: readList(r, r.Player)}
		log.bytes += a.size()
		return a
	})
}

func (m *Match) readSeatState(r *stored.Reader) *Seat {
	s := m.readSeat(r)
	s.discarded, s.commands.received = r.Uint(), r.Uint()
	words := slices.Clone(m.Plan.Input.Neutral)
	for i := range words {
		words[i] = int64(r.Uint())
	}
	m.Plan.Input.Clamp(words)
	s.commands.waiting = readList(r, func() command {
		return command{serial: r.Uint(), tick: r.Uint(), data: m.readMessage(r, schema.Command)}
	})
	if !r.Failed() {
		s.Inputs.Assume(words)
	}
	return s
}

// gathered reports whether a match that has moved may go on.
func (m *Match) gathered() bool {
	return m.Now >= gatherTime || !slices.ContainsFunc(m.seats, func(s *Seat) bool { return s.arriving && !s.leaving && !s.playing() })
}
