package statesync

import "github.com/entrain/entrain/internal/warm"

// relistEvery is how many snapshots a list of their memory is used for. That seldom moves.
const relistEvery = 16

// Footprint implements session.Engine.
func (s *Server) Footprint(set *warm.Set) {
	set.Add(warm.Value(&s.m), warm.Fields(&s.feeds, &s.footprint), warm.Value(&s.store.Cadence))
}

// Memory implements session.Feed.
func (f *feed) Memory() warm.Span { return warm.Fields(&f.Peer, &f.notes) }

// WarmAcked implements session.Feed.
func (f *feed) WarmAcked() { warm.Now(f.sent.Awaited(&f.Channel), f.sender.AckMemory()) }

// warmUp loads the footprint of a snapshot, and then what moves with each.
func (s *Server) warmUp() {
	if !s.m.Served {
		return
	}
	s.footprint.Load()
	s.store.WarmCapture()
	for _, f := range s.feeds {
		warm.Now(f.NextRecord(), f.sent.Next(&f.Channel))
	}
}

// listFootprint notes what a snapshot uses, beyond what every tick does.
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
		warm.Slice(s.feeds), warm.Slice(s.round.feeds))
	for _, r := range x.rows {
		set.Add(warm.Slice(r.Slots))
	}
	for _, f := range s.feeds {
		set.Add(warm.Fields(&f.Peer, &f.commands), warm.Value(&f.Info.Reliable), warm.Slice(f.picks), warm.Slice(f.leads),
			f.Peer.Memory(), warm.Slice(f.W.Bytes()))
		f.sender.Footprint(set)
		warm.ConnOf(f.Conn).SendFootprint(set)
	}
}
