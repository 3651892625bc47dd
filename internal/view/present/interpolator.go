package present

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
)

// A Frame says what an Interpolator is to show.
type Frame struct {
	// ViewTime is the moment at which to interpolate the rows of the history.
	ViewTime core.ViewTime
	// Over, if its To is set, holds rows to show in place of the history's. A row
	// that has left the predicted group is still drawn from its past there, but
	// one that is in it and not in Over has been removed by prediction.
	Over Tween
	// Known is the snapshot that Over was predicted from.
	Known uint64
	// Steered, if set, picks rows of Over that are to be drawn from the history all the same.
	Steered core.Filter
	// Keep, if set, chooses among the rows of the history.
	Keep func(table int, id core.ID, m core.Meta) bool
	// Still turns blending and extrapolation off.
	Still bool
	// Fader, if set, hides the jump when an extrapolation turns out to be wrong.
	Fader *Fader
	// Bridge, if set, is told of the rows that change between Over and the history.
	Bridge *Bridge
}

// An Interpolator is a canvas that draws state sync's history.
type Interpolator struct {
	*Canvas

	store   *history.Store
	lanes   [][]*history.Lane // for each table, with any for Everyone last
	ids     []core.ID
	parts   []part
	cursors []int
	// bySnapshots has rows come and go at snapshots, and hold still before they go.
	bySnapshots bool
}

// A part is where one row comes from: a bracket, or else a position in Over.
type part struct {
	bracket
	over int
}

// A row's Mark.Source says how it was drawn, in its low bits, and from what.
const (
	fromOver = iota
	atRest   // above: the lane's audience, then the snapshot that its version began at
	between
	beyond // above: likewise, the gap to the earlier sample, and the later one

	howMask       = 3
	shifted       = 1 << 2 // a Fader has moved it since
	audienceShift = 4
	gapShift      = 8
	snapshotShift = 16
)

// predicted reports whether a row was drawn from a Tween.
func predicted(m core.Mark) bool { return m.Source&howMask == fromOver }

// NewInterpolator returns an interpolator for a store, with the static data of like.
func NewInterpolator(store *history.Store, like *schema.World) *Interpolator {
	s := &Interpolator{Canvas: NewCanvas(like), store: store, lanes: make([][]*history.Lane, len(like.Tables))}
	for _, l := range store.Lanes {
		if l.Table >= 0 {
			s.lanes[l.Table] = append(s.lanes[l.Table], l)
		}
	}
	return s
}

// PublicOnly makes s draw from the lanes for Everyone and no others.
func (s *Interpolator) PublicOnly() {
	for k, lanes := range s.lanes {
		if n := len(lanes); n > 0 && lanes[n-1].Audience == history.Everyone {
			s.lanes[k] = lanes[n-1:]
		} else {
			s.lanes[k] = nil
		}
	}
}

// Show draws a frame.
func (s *Interpolator) Show(f Frame) {
	s.uncover()
	m := s.momentOf(f.ViewTime, f.Still)
	for k := range s.Tables {
		if s.update(k, &f, m) {
			continue
		}
		s.listRows(k, &f, m)
		t, cursor := &s.Tables[k], 0
		t.Store.Align(s.ids)
		for i := range s.parts {
			if p := &s.parts[i]; p.a.row != nil {
				s.showPast(k, i, &p.bracket, &f)
			} else {
				s.showOver(k, i, f.Over.row(k, p.over, &cursor, s.scratch[k][0]), f.Over.To.Tables[k].Metas[p.over], f.Bridge)
			}
		}
	}
}

// update draws table k in one pass if, as in most frames, it has the same rows as in
// the last and they are all in one lane. If it finds otherwise it reports false.
func (s *Interpolator) update(k int, f *Frame, m moment) bool {
	t, lanes := &s.Tables[k], s.lanes[k]
	if len(lanes) == 0 || f.Keep != nil || f.Over.To != nil && len(f.Over.To.Tables[k].IDs) > 0 {
		return false
	}
	l := lanes[len(lanes)-1]
	if l.Audience != history.Everyone || len(l.Rows) != len(t.Marks) || len(t.IDs) != len(t.Marks) ||
		slices.ContainsFunc(lanes[:len(lanes)-1], func(l *history.Lane) bool { return len(l.Rows) > 0 }) {
		return false
	}
	for i, r := range l.Rows {
		if r.ID != t.IDs[i] {
			return false
		}
		if t.Marks[i].Source == atRest|uint64(history.Everyone)<<audienceShift|r.Last<<snapshotShift && settled(r, m) {
			continue
		}
		var br bracket
		br.include(l, r, m)
		if !s.complete(&br, m) {
			return false
		}
		s.showPast(k, i, &br, f)
	}
	return true
}

// listRows lists the rows of table k that are in a frame, in ids and parts.
func (s *Interpolator) listRows(k int, f *Frame, m moment) {
	s.ids, s.parts = s.ids[:0], s.parts[:0]
	lanes := s.lanes[k]
	s.cursors = append(s.cursors[:0], make([]int, len(lanes))...)
	var over []core.ID
	if f.Over.To != nil {
		over = f.Over.To.Tables[k].IDs
	}
	for o := 0; ; {
		id, more := core.ID(0), o < len(over)
		if more {
			id = over[o]
		}
		for j, l := range lanes {
			if c := s.cursors[j]; c < len(l.Rows) && (!more || l.Rows[c].ID < id) {
				id, more = l.Rows[c].ID, true
			}
		}
		if !more {
			return
		}
		br, there, grouped := s.gather(lanes, id, f, m)
		if o < len(over) && over[o] == id {
			t := &f.Over.To.Tables[k]
			o++
			if !there || f.Steered == nil || !t.Carries || !f.Steered(k, id, t.Metas[o-1], t.Store.At(o-1)) {
				s.ids, s.parts = append(s.ids, id), append(s.parts, part{over: o - 1})
				continue
			}
			grouped = false
		}
		if there && !grouped && (f.Keep == nil || f.Keep(k, id, br.meta())) {
			s.ids, s.parts = append(s.ids, id), append(s.parts, part{bracket: br})
		}
	}
}

// gather passes the row with an ID in each lane, and returns its bracket and whether it is there
// at the moment. It also reports whether its fate is for Over to say, since it was last known in the group.
func (s *Interpolator) gather(lanes []*history.Lane, id core.ID, f *Frame, m moment) (br bracket, there, grouped bool) {
	var lastGrouped, lastPublic uint64
	for j, l := range lanes {
		c := s.cursors[j]
		if c == len(l.Rows) || l.Rows[c].ID != id {
			continue
		}
		s.cursors[j]++
		r := l.Rows[c]
		br.include(l, r, m)
		if l.Audience == history.Everyone {
			lastPublic = r.LastPresent(f.Known)
		} else {
			lastGrouped = max(lastGrouped, r.LastPresent(f.Known))
		}
	}
	there = s.complete(&br, m)
	return br, there, f.Over.To != nil && lastGrouped != 0 && lastGrouped >= lastPublic
}

func (s *Interpolator) showOver(k, i int, row schema.Ref, meta core.Meta, bridge *Bridge) {
	t := &s.Tables[k]
	mark := &t.Marks[i]
	if bridge != nil && mark.Revision != 0 && !predicted(*mark) && t.Metas[i].Warps == meta.Warps {
		bridge.handOver(k, i)
	}
	s.put(t, i, row, meta)
	mark.Source = fromOver
}

func (s *Interpolator) showPast(k, i int, br *bracket, f *Frame) {
	t := &s.Tables[k]
	mark, moving := &t.Marks[i], t.Blends() && br.moving()
	source := uint64(br.a.lane.Audience) << audienceShift
	switch r := br.a.row; {
	case !moving:
		source |= atRest | r.Since(br.a.snapshot)<<snapshotShift
		if mark.Revision != 0 && mark.Source == source && source>>snapshotShift != 0 {
			return
		}
	case br.newborn || br.b.snapshot > br.a.snapshot:
		source |= between
	default:
		source |= beyond | (br.a.snapshot-br.b.snapshot)<<gapShift | br.a.snapshot<<snapshotShift
	}
	row, meta := s.scratch[k][0], br.meta()
	if moving {
		s.paint(k, row, br, f.ViewTime.At)
	} else {
		br.a.unpack(row)
	}
	switch {
	case mark.Revision == 0 || mark.Source&^shifted == source || t.Metas[i].Warps != meta.Warps:
	case predicted(*mark) && f.Bridge != nil:
		f.Bridge.handOver(k, i)
	case mark.Source&howMask == beyond && f.Fader != nil:
		s.smooth(k, i, br.a, row, f)
	}
	s.put(t, i, row, meta)
	mark.Source = source
}

// smooth hides the jump of a row that was extrapolated in the last frame, and is now to be
// drawn as row, from a.
func (s *Interpolator) smooth(k, i int, a sample, row schema.Ref, f *Frame) {
	t := &s.Tables[k]
	was, old := t.Marks[i].Source, bracket{a: a, b: a}
	old.a.snapshot = was >> snapshotShift
	old.b.snapshot = old.a.snapshot - was>>gapShift&0xFF
	if history.Audience(was>>audienceShift&3) != a.lane.Audience || !old.moving() {
		return
	}
	before := s.scratch[k][1]
	s.paint(k, before, &old, f.ViewTime.At)
	f.Fader.shift(schema.RowKey{Table: k, ID: t.IDs[i]}, t, before)
	// A row that is sent seldom has longer to hide its error in, and more of it.
	gap := s.store.Cadence.Interval() * time.Duration(old.a.snapshot-old.b.snapshot)
	f.Fader.absorb(k, t, i, before, row, min(max(fadeTime, gap/2), maxFadeTime))
}
