package present

import (
	"math"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// stretch is the fast path of a pass. It draws rows from the start of a list, and returns how many, for as long as
// they are like most: in the last lane and nowhere else, and either long gone, or shown already and known in the
// snapshots on both sides of the moment. It draws what their brackets would.
func (p *pass) stretch(ids []core.ID) (n int) {
	if len(p.lanes) == 0 || p.frame.keep != nil {
		return 0
	}
	l, t, m := &p.lanes[len(p.lanes)-1], p.table, p.moment
	end, blends := p.elsewhere(ids[0]), t.Blends() && !m.still
	l.at, _ = core.Seek(l.IDs(), l.at, ids[0])
	i, _ := core.Seek(t.IDs, p.shown, ids[0])
	ids = ids[:min(len(ids), len(l.Rows)-l.at)]
	rows, shown, marks, metas := l.Rows[l.at:][:len(ids)], t.IDs, t.Marks[:len(t.IDs)], t.Metas[:len(t.IDs)]
	audience, drawn, last := uint64(l.Audience)<<audienceShift, m.from, m.from
	if blends || m.next {
		last = m.to
	}
	if m.next {
		drawn = m.to
	}
	for ; n < len(ids) && rows[n].ID == ids[n] && ids[n] < end; n++ {
		r := rows[n]
		if i >= len(shown) || shown[i] != r.ID {
			if !gone(r, m.from) || i < len(shown) && shown[i] < r.ID {
				break
			}
			continue
		}
		mark := &marks[i]
		was, source := mark.Source, between|audience
		if was == atRest|audience|r.Last<<snapshotShift && settled(r, m) {
			i++
			continue
		}
		if how := was & (howMask | audienceMask); !steady(r, m.from, last) || how != atRest|audience && (how != between|audience || !t.BlendsNumbersOnly()) {
			break
		}
		moves := blends && r.Place(m.from) != r.Place(m.to)
		if !moves {
			source = atRest | audience | r.Since(drawn)<<snapshotShift
		}
		if moves || source != was || source>>snapshotShift == 0 {
			at, changed := r.Place(drawn), false
			words := l.Words(at)
			if !moves {
				changed = l.Form.Redraw(t.Row(i), words, l.Tail(at), &p.bytes)
			} else if a, b := r.Version(m.from), r.Version(m.to); t.BlendsNumbersOnly() && a.Meta().Warps == b.Meta().Warps {
				changed = l.Form.Reblend(t.Row(i), words, l.Tail(at), &p.bytes, a.Words, b.Words, m.fraction)
			} else {
				break
			}
			if meta := words[len(words)-1]; changed || metas[i].Word() != meta {
				metas[i] = core.MetaOf(meta)
				p.touch(t, i)
			}
			mark.Source = source
		}
		i++
	}
	l.at, p.shown = l.at+n, i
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

// gone reports whether a row was absent from a snapshot, and has been since.
func gone(r *history.Row, from uint64) bool {
	age := r.At - from
	return age < history.Window && r.Absent>>age&1 != 0 && r.Present<<(63-age) == 0
}
