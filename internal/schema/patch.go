package schema

import "github.com/entrain/entrain/internal/core"

// A Patch turns one state into another. It holds only the rows in which they may differ.
type Patch struct {
	tables []tablePatch
	data   []byte // the rows, as Form.Append writes them
}

type tablePatch struct {
	within core.RowSet
	ids    []core.ID // those of them that are to be there
	metas  []core.Meta
}

// Make makes p the patch that gives the state of to, from that of from.
func (p *Patch) Make(from, to *World) {
	if p.tables == nil {
		p.tables = make([]tablePatch, len(to.Tables))
	}
	p.data = p.data[:0]
	for k := range p.tables {
		t, patch := &to.Tables[k], &p.tables[k]
		patch.within.Reset()
		t.Differences(&patch.within, from.Tables[k].Index)
		patch.within.Sort()
		if patch.within.All {
			patch.ids, patch.metas = append(patch.ids[:0], t.IDs...), append(patch.metas[:0], t.Metas...)
			p.data = t.All.appendAll(p.data, t.Row(0), len(t.IDs), t.size)
			continue
		}
		patch.ids, patch.metas = patch.ids[:0], patch.metas[:0]
		for i := range patch.within.In(t.IDs) {
			patch.ids, patch.metas = append(patch.ids, t.IDs[i]), append(patch.metas, t.Metas[i])
			p.data = t.All.Append(p.data, t.Row(i))
		}
	}
}

// Size returns about how many bytes p holds.
func (p *Patch) Size() int {
	size := len(p.data)
	for k := range p.tables {
		size += 8 * (len(p.tables[k].within.IDs) + 2*len(p.tables[k].ids))
	}
	return size
}

// Apply changes a world that is written row by row.
func (p *Patch) Apply(w *World) {
	data := p.data
	for k := range p.tables {
		t, patch := &w.Tables[k], &p.tables[k]
		t.NoteAll()
		t.Store.Align(&patch.within, patch.ids)
		for n, id := range patch.ids {
			i := t.Find(id)
			t.SetMeta(i, patch.metas[n])
			data, _ = t.All.Read(data, t.Row(i)) // as Make wrote it
		}
	}
}
