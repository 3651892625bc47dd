package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/view/interest"
)

// A selector captures a snapshot and decides which rows each client gets, and in
// which lanes. It is the only part of a snapshot that calls the game's hooks.
type selector struct {
	store  *history.Store
	survey *interest.Survey
	tables []tableLanes
	inputs int // the lane, or -1

	bySeat   []*feed
	wanted   []int32         // places in a table, to capture
	carriers schema.Carriers // of one client's rows
	all      []delta.Pick    // every place, at full weight

	// The table in hand.
	world  *schema.World
	table  *schema.Rows
	lanes  tableLanes
	owners []core.Player // of its rows, if all predict them
}

// tableLanes are the lanes of one table, or -1.
type tableLanes struct{ owner, predictors, everyone int }

func newSelector(store *history.Store, survey *interest.Survey) selector {
	s := selector{store: store, survey: survey, inputs: -1, carriers: schema.Carriers{}}
	for range store.Plan.Tables {
		s.tables = append(s.tables, tableLanes{-1, -1, -1})
	}
	for i, l := range store.Lanes {
		switch l.Audience {
		case history.Owner:
			s.tables[l.Table].owner = i
		case history.Predictors:
			s.tables[l.Table].predictors = i
		case history.Everyone:
			s.tables[l.Table].everyone = i
		case history.Inputs:
			s.inputs = i
		}
	}
	return s
}

// run captures a snapshot, fills the picks of the feeds, and returns how many there are.
func (s *selector) run(w *schema.World, turn *core.Turn, feeds []*feed, snapshot, floor uint64) (picked int) {
	s.world = w
	clear(s.bySeat)
	for _, f := range feeds {
		f.owners = f.owners[:0]
		if n := f.Player.Seat() + 1; n > len(s.bySeat) {
			s.bySeat = append(s.bySeat, make([]*feed, n-len(s.bySeat))...)
		}
		s.bySeat[f.Player.Seat()] = f
	}
	s.survey.Take(w, turn.Members, len(s.bySeat) > 0 && s.bySeat[0] != nil, snapshot)
	for k := range w.Tables {
		s.table, s.lanes = &w.Tables[k], s.tables[k]
		s.selectTable(k, feeds)
	}
	for i := 0; w.Plan.Riding && i < len(feeds); i++ {
		s.pickCarriers(feeds[i])
	}
	for lane, l := range s.store.Lanes {
		switch {
		case l.Audience == history.Inputs:
			s.store.CaptureInputs(l, turn, snapshot, floor)
			s.pickInputs(turn, feeds)
		case l.Audience == history.Everyone || l.Audience == history.Predictors && w.Tables[l.Table].Tag.Has(schema.Predict):
			s.store.CaptureTable(l, w, snapshot, floor)
		default:
			s.store.CaptureRows(l, w, s.picked(feeds, lane), snapshot, floor)
		}
	}
	for _, f := range feeds {
		for _, picks := range f.picks {
			picked += len(picks)
		}
	}
	return picked
}

func (s *selector) selectTable(k int, feeds []*feed) {
	s.owners = s.owners[:0]
	if s.lanes.owner >= 0 {
		s.pickOwned(feeds)
	}
	for i := 0; (s.lanes.everyone >= 0 || s.lanes.predictors >= 0) && i < len(feeds); i++ {
		s.pickSeen(k, feeds[i])
	}
}

// byAll reports whether every client predicts the table in hand.
func (s *selector) byAll() bool { return s.lanes.predictors >= 0 && s.table.Tag.Has(schema.Predict) }

// pickOwned gives each player its own rows.
func (s *selector) pickOwned(feeds []*feed) {
	lane, byAll := s.lanes.owner, s.byAll()
	for _, f := range feeds {
		f.picks[lane] = f.picks[lane][:0]
	}
	for i := range s.table.Players {
		owner := s.table.Metas[i].Owner
		if seat := owner.Seat(); seat < len(s.bySeat) {
			if f := s.bySeat[seat]; f != nil && f.Player == owner {
				f.picks[lane] = append(f.picks[lane], delta.Pick{Index: int32(i), Weight: delta.FullWeight})
			}
		}
		if byAll && (len(s.owners) == 0 || s.owners[len(s.owners)-1] != owner) {
			s.owners = append(s.owners, owner)
		}
	}
}

// pickSeen gives a client the rows of others that it may see.
func (s *selector) pickSeen(k int, f *feed) {
	t, lanes, sighted := s.table, s.lanes, s.survey.Limits(k)
	for _, lane := range [...]int{lanes.everyone, lanes.predictors} {
		if lane >= 0 {
			f.picks[lane] = f.picks[lane][:0]
		}
	}
	switch hooked := t.VisibleTo != nil || lanes.predictors >= 0 && t.PredictedBy != nil; {
	case sighted && (hooked || s.byAll()):
		for _, h := range s.survey.Hits(s.world, k, f.Player) {
			s.see(f, h.Row, h.Nearness)
		}
	case sighted:
		f.picks[lanes.everyone] = pickOthers(f.picks[lanes.everyone], s.survey.Hits(s.world, k, f.Player), t.Metas, f.Player)
	case hooked:
		for i := range t.IDs {
			s.see(f, int32(i), delta.FullWeight)
		}
	case s.byAll():
		s.pickAllButOwn(f, lanes.predictors)
		for _, p := range s.owners {
			if p != f.Player && f.Player != 0 {
				f.owners = append(f.owners, p)
			}
		}
	default:
		s.pickAllButOwn(f, lanes.everyone)
	}
}

// pickAllButOwn gives a client the whole table in a lane, and notes how many rows come before
// its first own one. Those who own none of it share one list.
func (s *selector) pickAllButOwn(f *feed, lane int) {
	n := len(s.table.IDs)
	for len(s.all) < n {
		s.all = append(s.all, delta.Pick{Index: int32(len(s.all)), Weight: delta.FullWeight})
	}
	if s.lanes.owner < 0 || len(f.picks[s.lanes.owner]) == 0 {
		f.picks[lane], f.leads[lane] = s.all[:n], n
		return
	}
	picks, owned := f.others[lane], f.picks[s.lanes.owner]
	next := min(int32(len(picks)), owned[0].Index) // the last snapshot's lead, if it is as long, need not be written again
	if next > 0 && picks[next-1].Index != next-1 {
		next = 0
	}
	picks = picks[:next]
	for _, own := range owned {
		picks, next = append(picks, s.all[next:own.Index]...), own.Index+1
	}
	f.others[lane] = append(picks, s.all[next:n]...)
	f.picks[lane], f.leads[lane] = f.others[lane], int(owned[0].Index)
}

// pickOthers appends the hits that are not a player's own.
func pickOthers(picks []delta.Pick, hits []interest.Hit, metas []core.Meta, p core.Player) []delta.Pick {
	for _, h := range hits {
		if p == 0 || metas[h.Row].Owner != p {
			picks = append(picks, delta.Pick{Index: h.Row, Weight: h.Nearness})
		}
	}
	return picks
}

// see picks a row that is within the client's sight, if the hooks allow.
func (s *selector) see(f *feed, row int32, weight uint8) {
	t := s.table
	owner := t.Metas[row].Owner
	if owner == f.Player && owner != 0 || t.VisibleTo != nil && !t.VisibleTo(t.Store.At(int(row)), s.world, f.Player) {
		return
	}
	lane, byAll := s.lanes.predictors, s.byAll()
	if !byAll {
		f.picks[s.lanes.everyone] = append(f.picks[s.lanes.everyone], delta.Pick{Index: row, Weight: weight})
	}
	if byAll || lane >= 0 && f.Player != 0 && t.PredictedBy != nil && t.PredictedBy(t.Store.At(int(row)), s.world, f.Player) {
		f.picks[lane] = append(f.picks[lane], delta.Pick{Index: row, Weight: weight})
		if owner != 0 && f.Player != 0 && weight > 0 {
			f.owners = append(f.owners, owner)
		}
	}
}

// picked returns the places that anyone has picked in a lane, in order, until its next call.
func (s *selector) picked(feeds []*feed, lane int) []int32 {
	s.wanted = s.wanted[:0]
	for _, f := range feeds {
		for _, pick := range f.picks[lane] {
			s.wanted = append(s.wanted, pick.Index)
		}
	}
	slices.Sort(s.wanted)
	return slices.Compact(s.wanted)
}

// pickInputs gives each client the inputs of those whose rows it predicts.
func (s *selector) pickInputs(turn *core.Turn, feeds []*feed) {
	for _, f := range feeds {
		picks := f.picks[s.inputs][:0]
		slices.Sort(f.owners)
		for _, p := range slices.Compact(f.owners) {
			if i, ok := turn.Find(p); ok {
				picks = append(picks, delta.Pick{Index: int32(i), Weight: delta.FullWeight})
			}
		}
		f.picks[s.inputs] = picks
	}
}
