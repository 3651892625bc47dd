package statesync

import (
	"maps"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/view/history"
)

// noteLifetimes notes the rows that the last tick added and removed, and from whom the new ones are hidden.
func (s *Server) noteLifetimes() {
	w, tick := s.m.World, s.m.Turn.Tick
	if tick != s.m.Tick() { // the match has ended
		return
	}
	s.store.NoteTick(w, tick)
	for k := range w.Tables {
		t := &w.Tables[k]
		for i := t.BornSince(tick); t.VisibleTo != nil && t.Blends() && i < len(t.IDs); i++ {
			for _, f := range s.feeds {
				if !f.Gone && (!f.joined() || !t.Shows(t.Store.At(i), t.Metas[i], w, f.Player)) {
					f.hideBirth(schema.RowKey{Table: k, ID: t.IDs[i]})
				}
			}
		}
	}
}

// hideBirth keeps a row's first values from a peer, though it may see the row by the next snapshot.
func (f *feed) hideBirth(key schema.RowKey) {
	if f.bornHidden == nil {
		f.bornHidden = map[schema.RowKey]bool{}
	}
	f.bornHidden[key] = true
}

// forgetBirths lets go of the hidden births that no snapshot from this one on tells of.
func (f *feed) forgetBirths(snapshot uint64) {
	if len(f.bornHidden) > 0 {
		told := f.s.store.Cadence.Tick(snapshot - min(snapshot, history.Repeats))
		maps.DeleteFunc(f.bornHidden, func(key schema.RowKey, _ bool) bool { return key.ID.Birth() <= told })
	}
}

// writeNotes adds the snapshot's births and removals to the packet r, whose list of events has
// been ended, and goes on in others. They take up to a third of the budget. It returns the open packet.
func (f *feed) writeNotes(e *delta.Encoder, r sentPacket) sentPacket {
	store, firstLane := f.s.store, 0
	if f.Seat != nil && f.s.predicting {
		firstLane = store.Group
	}
	hidden := func(lane int, id core.ID) bool {
		return id.Birth() <= f.attachedAt && store.Plan.Tables[store.Lanes[lane].Table].VisibleTo != nil ||
			f.bornHidden[schema.RowKey{Table: store.Lanes[lane].Table, ID: id}]
	}
	share := 8 * f.budget / 3
	for note := range f.sender.Notes(e, firstLane, hidden) {
		share -= note.Len() + 2
		if share < 0 {
			break
		}
		if note.Len()+2 > f.Room()-firstPieceBits {
			f.finish(r, nil)
			r = f.begin(false)
			f.W.Flag(false)
		}
		f.W.Flag(false)
		f.W.Flag(true)
		f.W.Append(note)
	}
	return r
}
