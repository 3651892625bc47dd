package library

import (
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/sim"
)

type (
	heap   struct{ Stones sim.Table[stone] }
	stone  struct{ Weight uint32 }
	nudge  struct{ Go bool }
	copied struct {
		id     sim.ID
		owner  sim.Player
		weight uint32
	}
)

// churn changes rows at random. While its player says Go, it replaces some too, and hands some over.
var churn = sim.Game[heap, nudge]{Name: "churn", Step: func(w *heap, t *sim.Tick[heap, nudge]) {
	if t.Partial() {
		return
	}
	for w.Stones.Len() < 20 {
		w.Stones.Add(stone{})
	}
	turnover := false
	for _, in := range t.Inputs() {
		turnover = in.Go
	}
	for id, s := range w.Stones.All() {
		switch n := t.Rand().IntN(60); {
		case n < 6:
			s.Weight++
		case n == 6 && turnover:
			w.Stones.Remove(id)
		case n == 7 && turnover:
			w.Stones.SetOwner(id, 1-w.Stones.Owner(id))
		}
	}
}}

// applyTable follows the words of abi.SectionTable, for rows of 4 bytes.
func applyTable(t *testing.T, rows []copied, b []byte) []copied {
	word := func(at int) int { return int(le.Uint32(b[at:])) }
	removed, added, changed := word(0), word(4), word(8)
	ids := 16
	positions := ids + 8*(removed+added+changed)
	owners := positions + 4*(removed+added+changed)
	values := (owners + 4*(added+changed) + 7) / 8 * 8
	for k := range removed + added + changed {
		id, at := sim.ID(le.Uint64(b[ids+8*k:])), word(positions+4*k)
		if k < removed {
			at -= k
		} else if k < removed+added {
			rows = slices.Insert(rows, at, copied{id: id})
		}
		if rows[at].id != id {
			t.Fatalf("row %d is not at %d of %v", id, at, rows)
		}
		if k < removed {
			rows = slices.Delete(rows, at, at+1)
		} else {
			rows[at] = copied{id, sim.Player(word(owners + 4*(k-removed))), uint32(word(values + 4*(k-removed)))}
		}
	}
	if len(rows) != word(12) {
		t.Fatalf("there are %d rows, and the section says %d", len(rows), word(12))
	}
	return rows
}

func TestTableSectionsKeepACopyOfTheView(t *testing.T) {
	for _, mode := range modes {
		c := newCaller(t, churn)
		c.handle = c.library.Call(abi.CallOpen, 0, c.opening(record(abi.SectionLocal, 0, abi.Local{Mode: mode, Seed: 1})), c.out)
		c.must(abi.CallSetInput, record(abi.SectionInput, 0, nudge{Go: true}))
		var rows []copied
		sent := 0
		for frame := range 600 {
			for _, b := range bodies(c.frame(), abi.SectionTable) {
				rows, sent = applyTable(t, rows, b), sent+int(le.Uint32(b[8:]))
			}
			var want []copied
			view := schema.As[heap](c.library.clients[c.handle].View())
			for id, s := range view.Stones.All() {
				want = append(want, copied{id, view.Stones.Owner(id), s.Weight})
			}
			if !slices.Equal(rows, want) {
				t.Fatalf("mode %d, frame %d: the copy has\n%v, and the view\n%v", mode, frame, rows, want)
			}
		}
		// In a tick, 7 in 60 of 20 rows change.
		if len(rows) == 0 || rows[len(rows)-1].id < 100 || sent > 600*20*8/60 {
			t.Errorf("mode %d: %d rows were sent as changed, and the last are %v", mode, sent, rows)
		}
	}
}
