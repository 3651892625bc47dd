package library

import (
	"bytes"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/internal/tool/bind/shape"
)

// A mirror knows what the caller's copy of a world holds, and writes the sections that bring that up to date.
type mirror struct {
	slots    []shape.Slot
	trackers []core.Tracker // by table of the plan
	values   [][]byte       // by slot: as last written, unless it is static
	level    *schema.Level
	scratch  []byte
}

func newMirror(g *shape.Game) *mirror {
	return &mirror{slots: g.Slots, values: make([][]byte, len(g.Slots))}
}

func (m *mirror) write(r *reply, w *schema.World) {
	newLevel := m.trackers == nil || w.Level != m.level
	if m.trackers == nil {
		m.trackers = make([]core.Tracker, len(w.Tables))
	}
	m.level = w.Level
	if newLevel && w.Level != nil {
		r.bytes(abi.SectionSetup, 0, w.Level.Setup)
	}
	newValues := false
	for k := 0; k < len(w.Tables) && w.Tables[k].Single; k++ {
		newValues = m.trackers[k].Follow(w.Tables[k].Index) || newValues
	}
	for i := range m.slots {
		switch s := &m.slots[i]; {
		case s.Table:
			writeTable(r, i, s.Type, &w.Tables[s.Rows], &m.trackers[s.Rows])
		case s.Static && newLevel:
			r.value(abi.SectionField, i, s.Type, s.Value(w))
		case !s.Static && newValues:
			m.writeValue(r, i, s.Value(w))
		}
	}
}

func (m *mirror) writeValue(r *reply, slot int, value schema.Ref) {
	m.scratch = m.slots[slot].Type.Append(m.scratch[:0], value)
	if !bytes.Equal(m.scratch, m.values[slot]) {
		m.values[slot] = append(m.values[slot][:0], m.scratch...)
		r.bytes(abi.SectionField, slot, m.scratch)
	}
}

// writeTable writes a SectionTable, if the tracker finds anything.
func writeTable(r *reply, slot int, row *flat.Type, rows *schema.Rows, t *core.Tracker) {
	if !t.Follow(rows.Index) {
		return
	}
	start := r.begin(abi.SectionTable, slot)
	for _, n := range [...]int{len(t.Removed), len(t.Added()), len(t.Changed), len(rows.IDs)} {
		*r = le.AppendUint32(*r, uint32(n))
	}
	*r = flat.Pad(appendLists(*r, rows.Index, t))
	*r = appendRows(appendRows(*r, row, rows, t.Added()), row, rows, t.Changed)
	r.end(start)
}

// appendLists appends the IDs, positions and owners.
func appendLists(b []byte, x *core.Index, t *core.Tracker) []byte {
	written := len(t.Added()) + len(t.Changed)
	listed := len(t.Removed) + written
	b = slices.Grow(b, 12*listed+4*written)
	lists := b[len(b):cap(b)]
	ids, positions, owners := lists, lists[8*listed:], lists[12*listed:]
	for k, i := range t.Gone() {
		le.PutUint64(ids[8*k:], uint64(t.Removed[k]))
		le.PutUint32(positions[4*k:], uint32(i))
	}
	ids, positions = ids[8*len(t.Removed):], positions[4*len(t.Removed):]
	for _, some := range [...][]int{t.Added(), t.Changed} {
		for k, i := range some {
			le.PutUint64(ids[8*k:8*k+8], uint64(x.IDs[i]))
			le.PutUint32(positions[4*k:4*k+4], uint32(i))
			le.PutUint32(owners[4*k:4*k+4], uint32(x.Metas[i].Owner))
		}
		ids, positions, owners = ids[8*len(some):], positions[4*len(some):], owners[4*len(some):]
	}
	return b[:len(b)+12*listed+4*written]
}

func appendRows(b []byte, row *flat.Type, rows *schema.Rows, positions []int) []byte {
	if !row.Tail {
		return row.AppendRows(b, rows.Row(0), positions)
	}
	for _, i := range positions {
		start := len(b) + 8
		b = flat.Pad(row.Append(flat.Extend(b, 8), rows.Row(i)))
		le.PutUint64(b[start-8:], uint64(len(b)-start))
	}
	return b
}
