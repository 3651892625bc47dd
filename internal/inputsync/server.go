// Package inputsync is the engine of the Lockstep and Rollback modes: the server
// seals each tick's turn, and every client runs the rules on it. A Rollback client
// also runs ahead of the seals, on guesses.
//
// All that matters goes by the reliable stream, which repeats what is
// unacknowledged in every packet:
//
//	State      commands applied (Wide), the start of package turns, the packed state
//	Seal       the next turn, and 16 bits of the hash of the state after it
//	Preview    a player (Wide), a tick's distance past the last seal (Uint), and the
//	           input as a change from neutral; sent only when it changes
//	Stale      nothing: seals have stopped until the client asks again
//	Evidence   the packed state of the tick that was asked for, or nothing
//
// and from a client:
//
//	Sync       its last announcement (Wide), and the tick at which it differed, or 0 (Wide)
//	Synced     nothing
//	Diagnosis  a blob of text
//
// A packet's own body is the server's clock in ticks (1 bit and, if set, all of it;
// or else its low 16 bits), a report, and the players that a tick is being held for
// (each after a 1 bit, and then a 0 bit).
package inputsync

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/inputsync/turns"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/input"
	"github.com/entrain/entrain/internal/wire"
)

const (
	hashBits  = 16
	clockBits = 16
	// probation is how long a player who was given up on must be on time again to be
	// waited for.
	probation = 500 * time.Millisecond
	// Clients are told whom a tick is held for once it has been for so long.
	noticeableHold = 100 * time.Millisecond
	maxAwaited     = 8
)

// Policy is the engine's. A tick may be held for an input, so a client sends every one,
// however old, and the server reads each at once.
var Policy = session.Policy{ClientsSimulate: true, UpdateOnPacket: true, AckDelay: session.AckInterval}

// Server is the engine's side of a match.
type Server struct {
	m     *session.Match
	wait  time.Duration // for an input, after its tick is due
	feeds []*feed

	sealed  core.Turn
	hasher  *schema.Hasher
	past    evidence
	awaited []core.Player

	w            bits.Writer
	input, guess []int64
}

// NewServer returns the engine for a match.
func NewServer(m *session.Match) session.Engine {
	s := &Server{m: m, wait: m.MaxWait, input: slices.Clone(m.Plan.Input.Neutral), guess: slices.Clone(m.Plan.Input.Neutral)}
	if m.Mode == wire.Rollback {
		s.wait = m.MaxRollback
	}
	s.sealed.Set(&m.Turn)
	s.hasher, s.past = schema.NewHasher(m.Plan, schema.ExactRowHash()), newEvidence(m.World, m.Rate)
	return s
}

// Attach implements session.Engine.
func (s *Server) Attach(p *session.Peer) session.Feed {
	p.Eager = p.StreamRoom(bodyBits)
	f := &feed{Peer: p, s: s, servedAt: s.m.Now - syncInterval}
	s.feeds = append(s.feeds, f)
	return f
}

// ViewTime implements session.Engine. Everyone sees the present.
func (s *Server) ViewTime(*session.Peer, uint64, core.ViewTime) core.ViewTime { return core.ViewTime{} }

// Rewind implements session.Engine.
func (s *Server) Rewind(w *schema.World, _ core.Player, _ core.ViewTime) *schema.World { return w }

// Load implements session.Engine. Clients make the state themselves.
func (s *Server) Load() {}

// Hold implements session.Engine.
func (s *Server) Hold(tick uint64) (hold bool) {
	s.awaited = s.awaited[:0]
	overdue := s.m.Time() - s.m.Rate.Time(tick)
	for _, f := range s.feeds {
		switch {
		case f.Gone || f.Preparing || !f.trusted || f.Seat.Inputs.Newest >= tick:
		case overdue >= s.wait:
			f.trusted, f.lateAt = false, s.m.Now
		default:
			hold = true
			if overdue >= noticeableHold && len(s.awaited) < maxAwaited {
				s.awaited = append(s.awaited, f.Player)
			}
		}
	}
	return hold
}

// Lag implements session.Engine. Under Rollback an input is made when its tick is due, and so comes after.
func (s *Server) Lag() time.Duration {
	if s.m.Mode == wire.Rollback {
		return min(s.wait, session.MaxCatchUp)
	}
	return 0
}

// Ticked implements session.Engine.
func (s *Server) Ticked(events []rules.Event) {
	if s.sealed.Tick == s.m.Tick() {
		return
	}
	for i := 0; i < len(events) && events[i].Tick == 0; i++ {
		s.relay(events[i])
	}
	s.w.Reset()
	turns.Write(&s.w, s.m.Plan, &s.sealed, &s.m.Turn)
	s.past.add(s.m.World)
	s.w.Write(uint64(shortHash(s.hasher.Sum(s.m.World), s.sealed.Tick)), hashBits)
	for _, f := range s.feeds {
		f.post(wire.Seal, s.w.Bytes())
	}
}

// shortHash returns the part of a hash that a tick's seal carries. Every eight ticks it is another
// part, so that a world at rest cannot go on differing unnoticed.
func shortHash(hash, tick uint64) uint16 { return uint16(hash >> (tick / 8 % 4 * hashBits)) }

// relay sends an event of Init, which no client runs, to those who have the first state.
func (s *Server) relay(e rules.Event) {
	audience := rules.AudienceOf(s.m.Plan, e, false)
	for _, f := range s.feeds {
		if f.streaming && audience.Includes(s.m.World, f.Player) {
			f.PostEvent(e)
		}
	}
}

// Send implements session.Engine.
func (s *Server) Send() {
	s.feeds = slices.DeleteFunc(s.feeds, func(f *feed) bool { return f.Gone })
	for _, f := range s.feeds {
		if f.Seat != nil && f.Seat.Joined {
			f.reviewTrust()
			if s.m.Mode == wire.Rollback && !s.m.Ended {
				s.preview(f)
			}
		}
	}
	for _, f := range s.feeds {
		f.serve()
		f.send()
	}
}

// preview forwards the changes in a player's inputs that are not sealed yet.
func (s *Server) preview(from *feed) {
	plan, queue := s.m.Plan.Input, from.Seat.Inputs
	member, seated := s.sealed.Find(from.Player)
	for tick := max(from.previewed, s.sealed.Tick) + 1; seated && tick <= queue.Newest; tick++ {
		if _, ok := queue.Peek(tick, s.input); !ok {
			continue
		}
		expected := tick == s.sealed.Tick+1
		copy(s.guess, s.sealed.Input(member))
		if !expected {
			_, expected = queue.Peek(tick-1, s.guess)
		}
		plan.Release(s.guess)
		if expected && slices.Equal(s.guess, s.input) {
			continue
		}
		s.w.Reset()
		s.w.Wide(uint64(from.Player))
		s.w.Uint(tick - s.sealed.Tick)
		input.WriteChange(&s.w, plan.Neutral, s.input)
		for _, f := range s.feeds {
			if f != from && f.Seat != nil {
				f.post(wire.Preview, s.w.Bytes())
			}
		}
	}
	from.previewed = queue.Newest
}
