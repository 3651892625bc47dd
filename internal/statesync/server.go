// Package statesync is the engine of the Predicted and Delayed modes: the server
// sends snapshots of state, and a client interpolates between them and may predict
// its own rows ahead of them.
//
// A snapshot is one or more packets, each of which decodes alone:
//
//	number     1 bit and, if set, all of it (Wide); or else its low 12 bits
//	first      1 bit and, if set:
//	  report     on the client's inputs
//	  commands   1 bit and, if set, how many have been applied (Wide)
//	  missed     1 bit: the client's prediction was wrong, however slightly
//	  loading    1 bit and, if set, the progress (7 bits)
//	  settled    1 bit, set if no event that the client could have guessed is outstanding
//	             after this packet; or else the age in ticks of the oldest that is (Wide)
//	events     each after a 1 bit, and then a 0 bit
//	notes      of package delta, on births and removals: each after a 0 bit and a 1 bit
//	piece      a 1 bit and a piece of package delta; or else two 0 bits
//
// Emitted events that do not fit the first packet follow the pieces, in packets of their own.
//
// After a batch of inputs, a predicting client adds 1 bit and, if set, the low 6
// bits of a snapshot's number and a 16-bit hash of what it predicts for it.
package statesync

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/view/interest"
	"github.com/entrain/entrain/internal/view/present"
	"github.com/entrain/entrain/internal/wire"
)

const (
	numberBits         = 12
	progressBits       = 7
	hashedSnapshotBits = 6
	hashBits           = 16
)

// Policy is the engine's. Ticks wait for no one, so an old input is of no use, while a
// quick acknowledgement gives the next snapshot a newer baseline.
var Policy = session.Policy{ViewTimes: true, ReserveBudget: true, SkipIdleInputs: true, InputLife: 250 * time.Millisecond}

// Server is the engine's side of a match.
type Server struct {
	m          *session.Match
	predicting bool
	store      *history.Store
	rewinder   *present.Rewinder
	trainer    *delta.Trainer
	encoders   [session.MaxWorkers]*delta.Encoder
	selector   selector

	feeds    []*feed
	first    uint64 // the first snapshot that Seen may read
	snapshot uint64 // the last
	round    round
	job      func(worker, i int)
}

// NewServer returns the engine for a match.
func NewServer(m *session.Match) session.Engine {
	s := &Server{m: m, predicting: m.Mode == wire.Predicted}
	s.job = s.encode
	s.reset()
	return s
}

// reset starts with no history.
func (s *Server) reset() {
	s.store = history.NewStore(s.m.Plan, pace.Cadence{Rate: s.m.Rate, SendRate: s.m.SendRate}, s.predicting)
	survey := interest.NewSurvey(s.m.Plan, present.RewindDepth(s.store.Cadence, s.m.MaxRewind))
	s.rewinder, s.trainer = present.NewRewinder(s.store, survey, s.m.World, s.predicting), delta.NewTrainer(s.store)
	s.selector, s.round = newSelector(s.store, survey), round{}
	clear(s.encoders[:])
}

// Attach implements session.Engine.
func (s *Server) Attach(p *session.Peer) session.Feed {
	f := &feed{Peer: p, s: s, events: newEmitted(p, s.m.Mode, s.m.Bandwidth)}
	f.reset()
	p.Loaded, s.feeds = true, append(s.feeds, f)
	return f
}

// Hold implements session.Engine. State sync waits for no one.
func (s *Server) Hold(uint64) bool { return false }

// Lag implements session.Engine.
func (s *Server) Lag() time.Duration { return 0 }

// viewSlack is how much longer than two snapshots a client's view may be delayed,
// beyond what its jitter explains.
const viewSlack = 80 * time.Millisecond

// ViewTime implements session.Engine. A client is held to the lag that it is seen to
// have: its round trip, how early or late this input came, and a fair view delay.
func (s *Server) ViewTime(p *session.Peer, tick uint64, claimed core.ViewTime) core.ViewTime {
	cadence := s.store.Cadence
	// A press waits up to a tick for an input, and Early is rounded down by up to another.
	inputs := p.Seat.Inputs.Early + min(p.Seat.Inputs.Late, Policy.InputLife) + s.m.Rate.Time(2)
	lag := p.Lag + inputs + 2*cadence.Interval() + viewSlack
	vt := present.Bound(claimed, tick, cadence, min(s.m.MaxRewind, lag))
	if s.first == 0 || cadence.Snapshot(vt.At/core.Subticks) < s.first+uint64(vt.Behind) {
		return core.ViewTime{}
	}
	return vt
}

// Rewind implements session.Engine.
func (s *Server) Rewind(w *schema.World, p core.Player, viewTime core.ViewTime) *schema.World {
	return s.rewinder.Rewind(w, p, viewTime)
}

// Ticked implements session.Engine.
func (s *Server) Ticked(events []rules.Event) {
	s.noteLifetimes()
	for _, e := range events {
		if e.Final || len(s.feeds) == 0 {
			continue
		}
		audience := rules.AudienceOf(s.m.Plan, e, true)
		for _, f := range s.feeds {
			if !f.Gone && f.joined() && audience.Includes(s.m.World, f.Player) {
				f.events.add(e)
			}
		}
	}
	if snapshot, ok := s.store.Cadence.Due(s.m.Turn.Tick); ok && snapshot > s.snapshot && !s.m.Loading {
		s.take(snapshot)
	}
}

// Send implements session.Engine. Snapshots go as they are taken, unless time runs out.
func (s *Server) Send() { s.resume(s.m.Deadline()) }

// take captures a snapshot, and sends it to those who can take it.
func (s *Server) take(snapshot uint64) {
	s.resume(noDeadline)
	s.feeds = slices.DeleteFunc(s.feeds, func(f *feed) bool { return f.Gone })
	s.snapshot = snapshot
	if s.first == 0 {
		s.first = snapshot
	}
	floor := snapshot - min(snapshot, present.RewindDepth(s.store.Cadence, s.m.MaxRewind))
	// When catching up, only the last of several snapshots is worth sending.
	overtaken := s.m.Rate.Ticks(s.m.Time()) >= s.store.Cadence.Tick(snapshot+2)
	due := s.round.feeds[:0]
	for _, f := range s.feeds {
		floor = min(floor, f.sender.Floor(snapshot))
		if !overtaken && f.ready() {
			due = append(due, f)
		}
	}
	picked := s.selector.run(s.m.World, &s.m.Turn, due, snapshot, floor)
	s.round.feeds = due
	if len(due) > 0 {
		s.begin(picked)
	}
}
