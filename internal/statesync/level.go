package statesync

import (
	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/session/channel"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/view/history"
)

// No tick runs while clients load a level, and so no snapshot is taken. The state that the level
// begins with goes in the message that tells of it, after 1 bit that says whether it does. It
// takes the place of the first snapshot from that tick on, and both sides start their history with it.

// Load implements session.Engine.
func (s *Server) Load() {
	s.resume(noDeadline)
	s.reset()
	s.snapshot = s.store.Cadence.Next(s.m.Turn.Tick)
	s.first = s.snapshot + 3 // Seen may go on from the two before, and a replay has another in the place of this one
	var due []*feed
	for _, f := range s.feeds {
		f.reset()
		if !f.Gone && f.joined() {
			due = append(due, f)
		}
	}
	s.selector.run(s.m.World, &s.m.Turn, due, s.snapshot, s.snapshot)
}

// WriteLevel implements session.Feed.
func (f *feed) WriteLevel(w *bits.Writer) {
	if !w.Flag(f.joined()) {
		return
	}
	e := f.s.encoder(0)
	f.selectRows(e)
	f.loaded, f.acked, f.last, f.level = f.sender.WriteWhole(e, w), f.s.snapshot, f.s.snapshot, f.s.snapshot
}

// lacksLevel reports whether this snapshot is the first, and the client has to be sent all that is in sight.
// That is so for a joiner, and for one who has loaded so slowly that the level's snapshot will soon be too old to build on.
func (f *feed) lacksLevel() bool {
	return f.last == f.level && (!f.loaded || f.s.snapshot-f.level > history.Window/2)
}

func (f *feed) reset() {
	f.sender, f.last, f.acked, f.level, f.doubted, f.loaded = delta.NewSender(f.s.trainer, f.Peer), 0, 0, 0, 0, false
	f.sent, f.hashes, f.attachedAt = channel.Log[sentPacket]{}, nil, f.s.m.Turn.Tick
	n := len(f.s.store.Lanes)
	f.picks, f.others, f.leads = make([][]delta.Pick, n), make([][]delta.Pick, n), make([]int, n)
}

// Load implements session.Viewer.
func (v *Viewer) Load(tick uint64, r *bits.Reader) error {
	v.reset()
	v.level, v.c.Known, v.c.Unstarted = v.cadence.Next(tick), 0, false
	if r == nil || !r.Flag() {
		return nil
	}
	v.receiver.ReadWhole(r, v.level)
	if v.receiver.Latest != 0 {
		v.first, v.c.Known, v.c.Progress, v.c.Unstarted = v.level, v.cadence.Tick(v.level), 1, true
	}
	return nil
}
