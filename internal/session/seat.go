package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/input"
	"github.com/entrain/entrain/internal/wire"
)

// A Seat is a player's place in a match. It outlasts connections.
type Seat struct {
	Player core.Player
	// Joined is set once the rules have been told of the player.
	Joined       bool
	bot, leaving bool
	arriving     bool     // its client was there when the match moved, and is on its way
	standing     standing // as last counted
	Peer         *Peer    // nil for a bot, and while the seat is held
	Inputs       *input.Queue
	input        Bot // nil for a restored bot that no one has taken up
	commands     commandQueue
	Counters     Counters
	viewClamped  bool // the view time of this tick is later than the one claimed

	// Desync is the client's report of its last desync.
	Desync string

	identity          core.Identity
	secret            wire.Secret
	stay              *Stay  // nil unless the match has the account's profile
	instance, attempt uint32 // of the last hello
	joinedAt          uint64
	droppedAt         time.Duration
	finished          bool   // its client has had the last state
	discarded         uint64 // as in announcements, for those that listed this seat
}

// A Bot returns a bot's input.
type Bot func(w *schema.World, p core.Player) schema.Ref

// Applied returns how many of the seat's commands have been dealt with.
func (s *Seat) Applied() uint64 { return s.commands.applied() }

func (s *Seat) playing() bool {
	return !s.leaving && (s.input != nil || s.Peer != nil && s.Peer.Loaded && !s.Peer.Preparing)
}

func (m *Match) findSeat(p core.Player) (int, bool) { return searchSeats(m.seats, p) }

func searchSeats(seats []*Seat, p core.Player) (int, bool) {
	return slices.BinarySearchFunc(seats, p, func(s *Seat, p core.Player) int { return cmp.Compare(s.Player, p) })
}

func (m *Match) newSeat(p core.Player, id core.Identity) *Seat {
	s := &Seat{Player: p, Inputs: input.NewQueue(m.inputs), identity: id, droppedAt: m.Now}
	i, _ := m.findSeat(p)
	m.seats = slices.Insert(m.seats, i, s)
	return s
}

// setSecret makes a secret the only one that resumes a seat. The zero secret is none.
func (m *Match) setSecret(s *Seat, secret wire.Secret) {
	if m.bySecret[s.secret] == s { // or else it has been given to an invitee who came back
		delete(m.bySecret, s.secret)
	}
	s.secret = secret
	if secret != (wire.Secret{}) {
		m.bySecret[secret] = s
	}
}

// dismiss marks a seat as leaving. It is vacated once the rules have been told.
func (m *Match) dismiss(s *Seat) {
	if !s.leaving {
		delete(m.invited, s.secret)
	}
	s.leaving = true
	m.recount(s)
	m.endStay(s)
}

// vacate frees a seat that is being removed from the list, and returns true.
func (m *Match) vacate(s *Seat) bool {
	m.totals.Total.add(&s.Counters)
	m.endStay(s)
	m.setSecret(s, wire.Secret{})
	m.Mailbox.free(s.Player)
	return true
}

// expulsions remembers why seats were taken away, for clients that missed the
// farewell and come back.
type expulsions struct {
	endings map[wire.Secret]*wire.Ending
	secrets []wire.Secret // oldest first
}

const maxExpelled = 1024

func (x *expulsions) add(secret wire.Secret, e *wire.Ending) {
	if len(x.secrets) == maxExpelled {
		delete(x.endings, x.secrets[0])
		x.secrets = x.secrets[1:]
	}
	x.endings[secret], x.secrets = e, append(x.secrets, secret)
}

// expel takes a seat away.
func (m *Match) expel(s *Seat, e *wire.Ending) {
	if s.Peer != nil {
		s.Peer.drop(e)
	}
	m.dismiss(s)
	if !s.bot {
		m.expelled.add(s.secret, e)
	}
}
