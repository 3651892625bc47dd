package statesync

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/statesync/delta"
)

// A round is the sending of one snapshot to all who get it. With a great many clients that
// takes longer than a tick, so it gives way to the ticks that fall due, and goes on after
// them. What it sends must therefore not depend on the match as it is by then.
type round struct {
	feeds   []*feed
	waiting []*feed // the last of those
	rows    int     // about how many each has picked
	sampled *feed   // for the trainer, or nil
	ended   bool    // the snapshot is of the last state
}

// noDeadline has a round go on to its end.
var noDeadline time.Time

// begin starts the round for the snapshot being taken, which the feeds have picked so
// many rows of.
func (s *Server) begin(picked int) {
	r := &s.round
	r.waiting, r.rows, r.ended = r.feeds, picked/len(r.feeds), s.m.Ended
	if i := s.trainer.Choose(len(r.feeds)); i >= 0 {
		r.sampled = r.feeds[i]
	}
	for _, f := range r.feeds {
		if f.Seat != nil {
			f.commands = f.Seat.Applied() + 1
		}
	}
	s.proceed(s.m.Deadline())
}

// resume goes on with a round that gave way, for those who can still take the snapshot.
func (s *Server) resume(until time.Time) {
	if r := &s.round; len(r.waiting) > 0 {
		r.waiting = slices.DeleteFunc(r.waiting, func(f *feed) bool { return f.Gone || !f.ready() })
		s.proceed(until)
	}
}

// proceed sends until a time, or to everyone if that is zero.
func (s *Server) proceed(until time.Time) {
	r := &s.round
	done := s.m.Spread(len(r.waiting), len(r.waiting)*r.rows, until, s.job)
	r.waiting = r.waiting[done:]
	if len(r.waiting) > 0 {
		return
	}
	if r.sampled != nil && r.sampled.last == s.snapshot {
		s.trainer.Sample(r.sampled.sender)
	}
	r.sampled = nil
}

func (s *Server) encode(worker, i int) {
	s.round.waiting[i].send(s.encoder(worker))
}

func (s *Server) encoder(worker int) *delta.Encoder {
	if s.encoders[worker] == nil {
		s.encoders[worker] = delta.NewEncoder(s.store)
	}
	return s.encoders[worker]
}
