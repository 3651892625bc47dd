package statesync

import (
	"bytes"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// A prediction is what a client expects a snapshot to say of its group: the hash of all its rows,
// and the images of those that the client did not simply leave as an earlier snapshot had them.
type prediction struct {
	snapshot, hash uint64

	rows  []predictedRow
	words []int64
	tails []byte
}

type predictedRow struct {
	lane *history.Lane
	id   core.ID
	tail int // its length
}

func (g *prediction) reset(snapshot, hash uint64) {
	*g = prediction{snapshot, hash, g.rows[:0], g.words[:0], g.tails[:0]}
}

func (g *prediction) add(l *history.Lane, id core.ID, v history.Version) {
	g.rows = append(g.rows, predictedRow{l, id, len(v.Tail)})
	g.words, g.tails = append(g.words, v.Words...), append(g.tails, v.Tail...)
}

// holds reports whether the store's snapshot has the same group. Unless it has to be
// exact, numbers in the images may be off by less than half a step.
func (g *prediction) holds(store *history.Store, exact bool) bool {
	rest := g.hash
	for _, l := range store.Lanes[:store.Group] {
		if l.Audience != history.Inputs {
			rest -= l.Hash(g.snapshot)
		}
	}
	if rest == 0 || exact {
		return rest == 0
	}
	words, tails := g.words, g.tails
	for _, row := range g.rows {
		l, r := row.lane, row.lane.Find(row.id)
		if r == nil || !r.Has(g.snapshot) {
			return false
		}
		want, got := history.Version{Words: words[:l.Width()], Tail: tails[:row.tail]}, r.Version(g.snapshot)
		if want.Meta() != got.Meta() || !bytes.Equal(want.Tail, got.Tail) || !l.Form.Near(want.Words, got.Words) {
			return false
		}
		rest += r.Hash(g.snapshot) - l.HashOf(row.id, want)
		words, tails = words[l.Width():], tails[row.tail:]
	}
	return rest == 0
}
