package stored

import (
	"fmt"
	"strconv"

	"github.com/entrain/entrain/internal/schema"
)

// JSON returns all of a world's state, unexported fields too, with each struct's
// fields sorted by name. A table is written as sim.Table.MarshalJSON writes it.
func JSON(w *schema.World) []byte { return WorldShape(w.Plan).json(nil, w, w.Tables[0].Row(0)) }

func (s *Shape) json(b []byte, w *schema.World, r schema.Ref) []byte {
	switch s.kind {
	case structKind:
		return appendItems(b, "{}", len(s.parts), func(b []byte, i int) []byte {
			return s.parts[i].json(append(appendQuoted(b, s.parts[i].name), ':'), w, r)
		})
	case stringKind:
		return appendQuoted(b, *s.seq.Text(r))
	case arrayKind, sliceKind:
		return appendItems(b, "[]", s.len(r), func(b []byte, i int) []byte {
			elem, at := s.index(r, i)
			return elem.json(b, w, at)
		})
	case tableKind:
		t := &w.Tables[s.table]
		return appendItems(b, "[]", len(t.IDs), func(b []byte, i int) []byte {
			b = strconv.AppendUint(append(b, `{"id":"`...), uint64(t.IDs[i]), 10)
			b = strconv.AppendUint(append(b, `","owner":`...), uint64(t.Metas[i].Owner), 10)
			return append(s.parts[0].json(append(b, `,"row":`...), w, t.Row(i)), '}')
		})
	}
	return append(b, s.scalar.Format(s.scalar.Load(r))...)
}

func appendItems(b []byte, brackets string, n int, item func(b []byte, i int) []byte) []byte {
	b = append(b, brackets[0])
	for i := range n {
		if i > 0 {
			b = append(b, ',')
		}
		b = item(b, i)
	}
	return append(b, brackets[1])
}

// appendQuoted appends a JSON string, with U+FFFD for bytes that are not UTF-8.
func appendQuoted(b []byte, text string) []byte {
	b = append(b, '"')
	for _, c := range text {
		if c < ' ' || c == '"' || c == '\\' {
			b = fmt.Appendf(b, `\u%04x`, c)
		} else {
			b = append(b, string(c)...)
		}
	}
	return append(b, '"')
}
