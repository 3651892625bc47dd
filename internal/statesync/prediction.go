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

func (pr *prediction) reset(snapshot, hash uint64) {
	*pr = prediction{snapshot, hash, pr.rows[:0], pr.words[:0], pr.tails[:0]}
}

func (pr *prediction) add(l *history.Lane, id core.ID, v history.Version) {
	pr.rows = append(pr.rows, predictedRow{l, id, len(v.Tail)})
	pr.words, pr.tails = append(pr.words, v.Words...), append(pr.tails, v.Tail...)
}

// holds reports whether the store's snapshot has the same group. Unless it has to be
// exact, numbers in the images may be off by less than half a step.
func (pr *prediction) holds(store *history.Store, exact bool) bool {
	rest := pr.hash
	for _, l := range store.Lanes[:store.Group] {
		if l.Audience != history.Inputs {
			rest -= l.Hash(pr.snapshot)
		}
	}
	if rest == 0 || exact {
		return rest == 0
	}
	words, tails := pr.words, pr.tails
	for _, row := range pr.rows {
		l, r := row.lane, row.lane.Find(row.id)
		if r == nil || !r.Has(pr.snapshot) {
			return false
		}
		want, got := history.Version{Words: words[:l.Width()], Tail: tails[:row.tail]}, r.Version(pr.snapshot)
		if want.Meta() != got.Meta() || !bytes.Equal(want.Tail, got.Tail) || !l.Form.Near(want.Words, got.Words) {
			return false
		}
		rest += r.Hash(pr.snapshot) - l.HashOf(row.id, want)
		words, tails = words[l.Width():], tails[row.tail:]
	}
	return rest == 0
}
