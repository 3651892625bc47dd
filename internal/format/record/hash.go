package record

import (
	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/schema"
)

// A stateHash hashes one world after another, as a format has it. Format 1 hashes the world's
// whole value. Later ones add up the hashes of its own fields and of each row.
type stateHash struct {
	shape *stored.Shape
	rows  *schema.Hasher // nil for format 1
	buf   []byte
	bytes int // that the last sum had to hash
}

func newStateHash(plan *schema.Plan, shape *stored.Shape, format uint32) *stateHash {
	h := &stateHash{shape: shape}
	if format > 1 {
		h.rows = schema.NewHasher(plan, h.row)
	}
	return h
}

func (h *stateHash) sum(w *schema.World) uint64 {
	h.bytes = 0
	if h.rows == nil {
		return h.of(h.shape.AppendWorld(h.buf[:0], w, nil))
	}
	return h.of(h.shape.AppendValue(h.buf[:0], w.Tables[0].Row(0))) + h.rows.Sum(w)
}

func (h *stateHash) row(w *schema.World, k, i int) uint64 {
	if w.Tables[k].Single {
		return 0
	}
	return h.of(h.shape.AppendRow(h.buf[:0], w, k, i))
}

func (h *stateHash) of(b []byte) uint64 {
	h.buf, h.bytes = b, h.bytes+len(b)
	return xxh3.Hash(b)
}
