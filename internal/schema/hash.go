package schema

import (
	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/core"
)

// A state's hash is the sum of its rows' hashes, each of which covers the row's table and ID.
// So a change to one row changes one term.

// A RowHash returns the term of the ith row of table k.
type RowHash func(w *World, k, i int) uint64

// A Hasher hashes one world after another. It hashes only the rows in which each may differ from the last.
type Hasher struct {
	row    RowHash
	tables []hashedTable
	stale  core.RowSet
	sum    uint64
}

type hashedTable struct {
	terms  core.Column[uint64]
	cursor core.Cursor
}

// NewHasher returns a hasher of a plan's worlds.
func NewHasher(p *Plan, row RowHash) *Hasher {
	return &Hasher{row: row, tables: make([]hashedTable, len(p.Tables))}
}

// Sum returns the hash of w.
func (h *Hasher) Sum(w *World) uint64 {
	for k := range h.tables {
		t, terms := &w.Tables[k], &h.tables[k].terms
		h.stale.Reset()
		h.tables[k].cursor.Advance(&h.stale, t.Index)
		h.stale.Sort()
		for i := range h.stale.In(terms.IDs) {
			h.sum -= terms.Values[i]
		}
		terms.Align(&h.stale, t.IDs)
		for i := range h.stale.In(t.IDs) {
			terms.Values[i] = h.row(w, k, i)
			h.sum += terms.Values[i]
		}
	}
	return h.sum
}

// Mix returns a hash with one more number in it. Mix in a 0 to finish one. Replays hold its results.
func Mix(hash, n uint64) uint64 {
	hash = (hash ^ n) * 0x9E3779B97F4A7C15
	return hash ^ hash>>32
}

// ExactRowHash returns a RowHash of all that a row holds, which is the same on every platform.
func ExactRowHash() RowHash {
	var buf []byte
	return func(w *World, k, i int) uint64 {
		t := &w.Tables[k]
		var fields []byte
		if runs := t.All.runs; len(runs) == 1 && len(t.Seqs) == 0 {
			fields = t.Row(i).add(runs[0].offset).bytes(runs[0].size)
		} else {
			buf = t.All.Append(buf[:0], t.Row(i))
			fields = buf
		}
		return Mix(Mix(Mix(xxh3.Hash(fields), uint64(t.IDs[i])), uint64(t.Metas[i].Word())<<8|uint64(k)), 0)
	}
}

// Hash returns what a Hasher gives with ExactRowHash, but reads every row to do so.
func (w *World) Hash() (sum uint64) {
	row := ExactRowHash()
	for k := range w.Tables {
		for i := range w.Tables[k].IDs {
			sum += row(w, k, i)
		}
	}
	return sum
}
