package stored

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// A row starts with a number that holds its owner, its teleport count and a flag.
const (
	sameBit    = 1 // its value is left out, being that of the base
	warpsShift = 1
	ownerShift = 9
)

// AppendWorld appends the state of w, whose shape is s. If base is not nil, rows
// that have the same value there take next to no room.
func (s *Shape) AppendWorld(b []byte, w, base *schema.World) []byte {
	return (&encoder{w, base}).value(b, s, w.Tables[0].Row(0))
}

// AppendValue appends the value at r, whose shape is s and holds no table.
func (s *Shape) AppendValue(b []byte, r schema.Ref) []byte { return new(encoder).value(b, s, r) }

func headOf(m core.Meta) uint64 { return uint64(m.Owner)<<ownerShift | uint64(m.Warps)<<warpsShift }

type encoder struct{ world, base *schema.World }

func (e *encoder) value(b []byte, s *Shape, r schema.Ref) []byte {
	switch s.kind {
	case structKind:
		if len(s.parts) == 0 {
			return append(b, 0) // so that a file's size bounds the number of its values
		}
		for _, p := range s.parts {
			b = e.value(b, p, r)
		}
		return b
	case stringKind:
		return AppendBlob(b, *s.seq.Text(r))
	case arrayKind, sliceKind:
		n := s.len(r)
		if s.kind == sliceKind {
			b = AppendUint(b, n)
		}
		for i := range n {
			elem, at := s.index(r, i)
			b = e.value(b, elem, at)
		}
		return b
	case tableKind:
		return e.table(b, s)
	}
	return binary.AppendUvarint(b, s.word(s.scalar.Load(r)))
}

// word returns the number that a file holds for a scalar's raw form. A float's
// bytes are reversed, which makes round numbers short.
func (s *Shape) word(raw int64) uint64 {
	switch s.kind {
	case intKind, fixedKind:
		return uint64(raw<<1) ^ uint64(raw>>63)
	case float32Kind:
		return uint64(bits.ReverseBytes32(math.Float32bits(float32(s.scalar.Float(raw)))))
	case float64Kind:
		return bits.ReverseBytes64(math.Float64bits(s.scalar.Float(raw)))
	}
	return uint64(raw)
}

func (e *encoder) table(b []byte, s *Shape) []byte {
	t := &e.world.Tables[s.table]
	b = AppendUint(b, len(t.IDs))
	var last core.ID
	stale := core.RowSet{All: e.base == nil}
	if e.base != nil {
		t.Differences(&stale, e.base.Tables[s.table].Index)
		stale.Sort()
	}
	for i, id := range t.IDs {
		b, last = AppendUint(b, id-last), id
		head := headOf(t.Metas[i])
		if was := baseRow(e.base, s.table, id); !stale.Has(id) || !was.Nil() && t.Equal(was, t.Row(i)) {
			b = AppendUint(b, head|sameBit)
		} else {
			b = e.value(AppendUint(b, head), s.parts[0], t.Row(i))
		}
	}
	return b
}

// baseRow returns a row of base, which may be nil, if it is there.
func baseRow(base *schema.World, table int, id core.ID) schema.Ref {
	if base != nil {
		if i := base.Tables[table].Find(id); i >= 0 {
			return base.Tables[table].Row(i)
		}
	}
	return schema.Ref{}
}
