package stored

import (
	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/schema"
)

// A WorldHasher hashes one world after another, as replays do from format 2 on. The hash is a sum, with
// a term for the world's own fields and one for each row, so only rows that may have changed are read.
type WorldHasher struct {
	// Numbers is how many the last Sum had to read.
	Numbers int

	shape  *Shape
	tables []uint64 // the hashes of their paths
	rows   *schema.Hasher
}

// NewWorldHasher returns a hasher for a plan and its WorldShape.
func NewWorldHasher(plan *schema.Plan, world *Shape) *WorldHasher {
	h := &WorldHasher{shape: world}
	for _, t := range plan.Tables {
		h.tables = append(h.tables, xxh3.HashString(t.Name))
	}
	h.rows = schema.NewHasher(plan, h.row)
	return h
}

// Sum returns the hash of w.
func (h *WorldHasher) Sum(w *schema.World) uint64 {
	h.Numbers = 0
	return schema.Mix(h.value(0, h.shape, w.Tables[0].Row(0)), 0) + h.rows.Sum(w)
}

func (h *WorldHasher) row(w *schema.World, k, i int) uint64 {
	t := &w.Tables[k]
	if t.Single {
		return 0
	}
	sum := schema.Mix(schema.Mix(h.tables[k], uint64(t.IDs[i])), headOf(t.Metas[i]))
	return schema.Mix(h.value(sum, h.shape.rows[k], t.Row(i)), 0)
}

// value mixes in each number that a file would hold for the value at r. It leaves out tables.
func (h *WorldHasher) value(sum uint64, s *Shape, r schema.Ref) uint64 {
	switch s.kind {
	case structKind:
		h.Numbers += len(s.parts)
		for _, p := range s.parts {
			if p.scalar != nil {
				sum = schema.Mix(sum, p.word(p.scalar.Load(r)))
			} else {
				sum = h.value(sum, p, r)
			}
		}
	case stringKind:
		sum = schema.Mix(sum, xxh3.HashString(*s.seq.Text(r)))
	case arrayKind, sliceKind:
		n := s.len(r)
		sum, h.Numbers = schema.Mix(sum, uint64(n)), h.Numbers+n
		for i := range n {
			elem, at := s.index(r, i)
			sum = h.value(sum, elem, at)
		}
	case tableKind:
	default:
		sum = schema.Mix(sum, s.word(s.scalar.Load(r)))
	}
	return sum
}
