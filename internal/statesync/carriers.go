package statesync

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/statesync/delta"
)

// pickCarriers gives a player what its own and predicted rows ride, also to predict if it does. Sight does not
// count for those: the middle of a large ship may lie beyond that of its crew.
func (s *selector) pickCarriers(f *feed) {
	if f.Player == 0 {
		return
	}
	w := s.world
	visible := func(k int, _ core.ID, m core.Meta, row any) bool { return w.Tables[k].Shows(row, m, w, f.Player) }
	clear(s.carriers)
	for lane, l := range s.store.Lanes[:s.store.Group] {
		for i := 0; l.Table >= 0 && len(w.Tables[l.Table].Rides) > 0 && i < len(f.picks[lane]); i++ {
			s.carriers.Add(w, l.Table, w.Tables[l.Table].Row(int(f.picks[lane][i].Index)), visible)
		}
	}
	for key := range s.carriers {
		t, lanes := &w.Tables[key.Table], s.tables[key.Table]
		i := t.Find(key.ID)
		owner := t.Metas[i].Owner
		if owner == f.Player {
			continue
		}
		if lanes.predictors >= 0 {
			f.picks[lanes.predictors] = withPick(f.picks[lanes.predictors], i)
		}
		if lanes.predictors < 0 || !t.Tag.Has(schema.Predict) {
			f.picks[lanes.everyone] = withPick(f.picks[lanes.everyone], i)
		}
		if owner != 0 {
			f.owners = append(f.owners, owner)
		}
	}
}

// withPick returns picks with a row at full weight. It writes nothing to a list that has it so, as a shared one does.
func withPick(picks []delta.Pick, row int) []delta.Pick {
	pick := delta.Pick{Index: int32(row), Weight: delta.FullWeight}
	switch i, found := slices.BinarySearchFunc(picks, pick, func(a, b delta.Pick) int { return cmp.Compare(a.Index, b.Index) }); {
	case !found:
		return slices.Insert(picks, i, pick)
	case picks[i] != pick:
		picks[i] = pick
	}
	return picks
}
