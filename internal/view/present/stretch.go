package present

import (
	"math"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// stretch is the fast path of a pass. It draws rows from the start of a list, and returns how many, for as
// long as they are like most: shown already, in the last lane and nowhere else, and known in the snapshots
// on both sides of the moment. It draws what their brackets would.
func (p *pass) stretch(ids []core.ID) (n int) {
	if len(p.lanes) == 0 || p.frame.keep != nil {
		return 0
	}
	l, t, m := &p.lanes[len(p.lanes)-1], p.table, p.moment
	end, blends := p.elsewhere(ids[0]), t.Blends() && !m.still
	l.at, _ = core.Seek(l.IDs(), l.at, ids[0])
	p.shown, _ = core.Seek(t.IDs, p.shown, ids[0])
	ids = ids[:min(len(ids), len(l.Rows)-l.at, len(t.IDs)-p.shown)]
	rows, shown, marks := l.Rows[l.at:][:len(ids)], t.IDs[p.shown:][:len(ids)], t.Marks[p.shown:][:len(ids)]
	audience, drawn, last := uint64(l.Audience)<<audienceShift, m.from, m.from
	if blends || m.next {
		last = m.to
	}
	if m.next {
		drawn = m.to
	}
	for ; n < len(ids); n++ {
		r, mark, id := rows[n], &marks[n], ids[n]
		if r.ID != id || shown[n] != id || id >= end {
			break
		}
		if mark.Source == atRest|audience|r.Last<<snapshotShift && settled(r, m) {
			continue
		}
		how := mark.Source & howMask
		if !steady(r, m.from, last) || how != atRest && (how != between || !t.BlendsNumbersOnly()) || mark.Source&audienceMask != audience {
			break
		}
		if blends && r.Place(m.from) != r.Place(m.to) {
			if !p.between(l.Lane, r, p.shown+n) {
				break
			}
			mark.Source = between | audience
		} else if source := atRest | audience | r.Since(drawn)<<snapshotShift; source != mark.Source || source>>snapshotShift == 0 {
			v := r.Version(drawn)
			p.noteDrawn(p.shown+n, v, l.Form.Redraw(t.Row(p.shown+n), v.Words, v.Tail, &p.bytes))
			mark.Source = source
		}
	}
	l.at, p.shown = l.at+n, p.shown+n
	return n
}

// elsewhere returns the first ID, from a given one on, that is in Over or in a lane but the last.
func (p *pass) elsewhere(from core.ID) core.ID {
	first := core.ID(math.MaxUint64)
	look := func(ids []core.ID, at *int) {
		*at, _ = core.Seek(ids, *at, from)
		if *at < len(ids) {
			first = min(first, ids[*at])
		}
	}
	if p.over != nil {
		look(p.over.IDs, &p.ahead)
	}
	for n := range p.lanes[:len(p.lanes)-1] {
		look(p.lanes[n].IDs(), &p.lanes[n].at)
	}
	return first
}

// steady reports whether a row is known in two snapshots, and has not been absent since the first.
func steady(r *history.Row, from, to uint64) bool {
	return to <= r.At && r.At-from < history.Window && r.Known>>(r.At-from)&(r.Known>>(r.At-to))&1 != 0 && r.Absent<<(63-(r.At-from)) == 0
}

// between draws a row that moves from one snapshot to the next as the ith of the table, or reports false.
func (p *pass) between(l *history.Lane, r *history.Row, i int) bool {
	t, m, cadence := p.table, p.moment, p.store.Cadence
	a, b := r.Version(m.from), r.Version(m.to)
	if !t.BlendsNumbersOnly() || a.Meta().Warps != b.Meta().Warps {
		return false
	}
	base := a
	if m.next {
		base = b
	}
	ta, tb := cadence.Tick(m.from)*core.Subticks, cadence.Tick(m.to)*core.Subticks
	changed := l.Form.Reblend(t.Row(i), base.Words, base.Tail, &p.bytes, a.Words, b.Words, float64(m.at-min(m.at, ta))/float64(tb-ta))
	p.noteDrawn(i, base, changed)
	return true
}

// noteDrawn gives the ith row of the table a version's meta, and a new revision if that or its fields have changed.
func (p *pass) noteDrawn(i int, v history.Version, changed bool) {
	if t, meta := p.table, v.Meta(); changed || t.Metas[i] != meta {
		t.Metas[i] = meta
		p.touch(t, i)
	}
}
