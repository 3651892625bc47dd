package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/statesync/interest"
	"github.com/entrain/entrain/internal/view/history"
)

// A selector captures a snapshot and decides which rows each client gets, and in
// which lanes. It is the only part of a snapshot that calls the game's hooks.
type selector struct {
	store *history.Store
	// rows are, for each lane, the captured rows by their place in the table.
	rows   []delta.Captured
	ids    [][]core.ID // by lane, for copyIDs
	tables []tableLanes
	inputs int // the lane, or -1

	bySeat   []*feed
	grid     interest.Grid
	wanted   []int32         // places in a table, to capture
	carriers schema.Carriers // of one client's rows
	all      []delta.Pick    // every place, at full weight
	radii    []float64

	// The table in hand.
	world *schema.World
	table *schema.Rows
	lanes tableLanes
}

// tableLanes are the lanes of one table, or -1.
type tableLanes struct{ owner, predictors, everyone int }

func newSelector(store *history.Store) selector {
	s := selector{store: store, rows: make([]delta.Captured, len(store.Lanes)), ids: make([][]core.ID, len(store.Lanes)), inputs: -1, carriers: schema.Carriers{}}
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
	s.radii = s.radii[:0]
	for _, f := range feeds {
		f.owners = f.owners[:0]
		if n := f.Player.Seat() + 1; n > len(s.bySeat) {
			s.bySeat = append(s.bySeat, make([]*feed, n-len(s.bySeat))...)
		}
		s.bySeat[f.Player.Seat()] = f
		if w.Plan.Sight != nil {
			f.sight = w.Plan.Sight(w, f.Player)
			s.radii = append(s.radii, f.sight.Radius)
		}
	}
	s.radii = slices.DeleteFunc(s.radii, func(r float64) bool { return !(r > 0) })
	slices.Sort(s.radii)
	for k := range w.Tables {
		s.table, s.lanes = &w.Tables[k], s.tables[k]
		s.selectTable(feeds, snapshot, floor)
	}
	for i := 0; w.Plan.Riding && i < len(feeds); i++ {
		s.pickCarriers(feeds[i])
	}
	for lane, l := range s.store.Lanes {
		if l.Audience == history.Owner || l.Audience == history.Predictors {
			s.capturePicked(feeds, lane, snapshot, floor)
		}
	}
	if s.inputs >= 0 {
		s.selectInputs(turn, feeds, snapshot, floor)
	}
	for _, f := range feeds {
		for _, picks := range f.picks {
			picked += len(picks)
		}
	}
	return picked
}

// copyIDs lets the captured rows outlast the next change to the world's tables.
func (s *selector) copyIDs() {
	for lane := range s.rows {
		s.ids[lane] = append(s.ids[lane][:0], s.rows[lane].IDs...)
		s.rows[lane].IDs = s.ids[lane]
	}
}

func (s *selector) selectTable(feeds []*feed, snapshot, floor uint64) {
	t, lanes := s.table, s.lanes
	if lanes.everyone >= 0 {
		s.rows[lanes.everyone].Capture(s.store, lanes.everyone, s.world, snapshot, floor)
	}
	if lanes.owner >= 0 {
		s.pickOwned(feeds)
	}
	if lanes.everyone < 0 && lanes.predictors < 0 {
		return
	}
	sighted := s.world.Plan.Sight != nil && t.Dimensions() > 0
	if sighted && len(s.radii) > 0 {
		s.grid.Points = s.grid.Points[:0]
		for i := range t.IDs {
			s.grid.Points = append(s.grid.Points, t.Place(t.Row(i)))
		}
		s.grid.Build(t.Dimensions(), s.radii[len(s.radii)/2])
	}
	for _, f := range feeds {
		s.pickSeen(f, sighted)
	}
}

// pickOwned gives each player its own rows.
func (s *selector) pickOwned(feeds []*feed) {
	lane := s.lanes.owner
	for _, f := range feeds {
		f.picks[lane] = f.picks[lane][:0]
	}
	for i, m := range s.table.Metas {
		if seat := m.Owner.Seat(); seat != 0 && seat < len(s.bySeat) {
			if f := s.bySeat[seat]; f != nil && f.Player == m.Owner {
				f.picks[lane] = append(f.picks[lane], delta.Pick{Index: int32(i), Weight: delta.FullWeight})
			}
		}
	}
}

// pickSeen gives a client the rows of others that it may see.
func (s *selector) pickSeen(f *feed, sighted bool) {
	t, lanes := s.table, s.lanes
	for _, lane := range [...]int{lanes.everyone, lanes.predictors} {
		if lane >= 0 {
			f.picks[lane] = f.picks[lane][:0]
		}
	}
	var hits []interest.Hit
	if sighted {
		hits = s.grid.Query(interest.Point{f.sight.X, f.sight.Y, f.sight.Z}, f.sight.Radius)
	}
	switch hooked := t.VisibleTo != nil || lanes.predictors >= 0 && (t.Tag.Has(schema.Predict) || t.PredictedBy != nil); {
	case sighted && hooked:
		for _, h := range hits {
			s.see(f, h.Row, h.Nearness)
		}
	case sighted:
		f.picks[lanes.everyone] = pickOthers(f.picks[lanes.everyone], hits, t.Metas, f.Player)
	case hooked:
		for i := range t.IDs {
			s.see(f, int32(i), delta.FullWeight)
		}
	default:
		f.picks[lanes.everyone], f.leads[lanes.everyone] = s.allButOwn(f)
	}
}

// allButOwn returns the picks of a client that sees the whole table, and how many come before
// its first own row. Those who own none of it share one list.
func (s *selector) allButOwn(f *feed) (picks []delta.Pick, lead int) {
	n, lanes := len(s.table.IDs), s.lanes
	for len(s.all) < n {
		s.all = append(s.all, delta.Pick{Index: int32(len(s.all)), Weight: delta.FullWeight})
	}
	if lanes.owner < 0 || len(f.picks[lanes.owner]) == 0 {
		return s.all[:n], n
	}
	picks, next := f.others[lanes.everyone][:0], int32(0)
	for _, own := range f.picks[lanes.owner] {
		picks, next = append(picks, s.all[next:own.Index]...), own.Index+1
	}
	f.others[lanes.everyone] = append(picks, s.all[next:n]...)
	return f.others[lanes.everyone], int(f.picks[lanes.owner][0].Index)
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
	lane := s.lanes.predictors
	byAll := lane >= 0 && t.Tag.Has(schema.Predict)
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

// capturePicked captures the rows that have been picked in a lane.
func (s *selector) capturePicked(feeds []*feed, lane int, snapshot, floor uint64) {
	l, rows := s.store.Lanes[lane], &s.rows[lane]
	c, t := s.store.Capture(l, snapshot, floor), &s.world.Tables[l.Table]
	rows.IDs, rows.Slots = t.IDs, slices.Grow(rows.Slots[:0], len(t.IDs))[:len(t.IDs)]
	s.wanted = s.wanted[:0]
	for _, f := range feeds {
		for _, pick := range f.picks[lane] {
			s.wanted = append(s.wanted, pick.Index)
		}
	}
	slices.Sort(s.wanted)
	for _, i := range slices.Compact(s.wanted) {
		rows.Slots[i] = c.Row(t, int(i))
	}
	c.Done()
}

// selectInputs gives each client the inputs of those whose rows it predicts.
func (s *selector) selectInputs(turn *core.Turn, feeds []*feed, snapshot, floor uint64) {
	c, rows := s.store.Capture(s.store.Lanes[s.inputs], snapshot, floor), &s.rows[s.inputs]
	rows.IDs, rows.Slots = rows.IDs[:0], rows.Slots[:0]
	for i, m := range turn.Members {
		rows.IDs, rows.Slots = append(rows.IDs, core.ID(m.Player)), append(rows.Slots, c.Input(m.Player, turn.Input(i)))
	}
	c.Done()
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
