package statesync

import "github.com/entrain/entrain/internal/warm"

// Footprint implements session.Engine.
func (s *Server) Footprint(set *warm.Set) {
	set.Add(warm.Value(&s.m), warm.Fields(&s.feeds, &s.footprint), warm.Value(&s.store.Cadence), warm.Slice(s.feeds))
	for _, f := range s.feeds {
		set.Add(warm.Fields(&f.Peer, &f.notes))
		f.sender.AckFootprint(set)
	}
}

// Upcoming implements session.Feed.
func (f *feed) Upcoming(set *warm.Set) {
	f.sent.Upcoming(set, &f.Channel)
	f.sender.Upcoming(set, f.acked+1)
}

// listFootprint notes what the next snapshot will use, beyond what every tick does.
func (s *Server) listFootprint() {
	set := &s.footprint
	if set.Reset(); !s.m.Served {
		return
	}
	s.store.Footprint(set)
	s.trainer.Footprint(set)
	if e := s.encoders[0]; e != nil {
		e.Footprint(set)
	}
	x := &s.selector
	set.Add(warm.Value(x), warm.Slice(x.rows), warm.Slice(x.tables), warm.Slice(x.bySeat), warm.Slice(x.all),
		warm.Slice(s.round.feeds))
	for _, r := range x.rows {
		set.Add(warm.Slice(r.Slots))
	}
	for _, f := range s.feeds {
		set.Add(warm.Fields(&f.serial, &f.commands), warm.Value(&f.Info.Reliable), warm.Slice(f.picks), warm.Slice(f.leads),
			warm.Slice(f.W.Bytes()))
		f.sender.Footprint(set)
		warm.ConnOf(f.Conn).SendFootprint(set)
	}
}
