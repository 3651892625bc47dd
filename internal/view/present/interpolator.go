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
	// Still turns blending and extrapolation off.
	Still bool
	// Fader, if set, hides the jump when an extrapolation turns out to be wrong.
	Fader *Fader
	// Bridge, if set, is told of the rows that change between Over and the history.
	Bridge *Bridge

	// keep, if set, chooses among the rows of the history. scope then gets the rows of a
	// table that are to be looked at, and adds those that keep may have changed its mind on.
	keep  func(table int, id core.ID, m core.Meta) bool
	scope func(table int, rows *core.RowSet)
}

// An Interpolator is a canvas that draws state sync's history.
type Interpolator struct {
	*Canvas

	store     *history.Store
	sources   [][]source // for each table, with any for Everyone last
	pass      pass
	frame     Frame
	wasOver   []core.RowSet // by table: the rows of the last frame's Over, or All if those were many
	overless  bool          // the last frame had no Over
	alignment schema.Offset // scratch
	// bySnapshots has rows come and go at snapshots, and hold still before they go.
	bySnapshots bool
}

// A source is a lane, and how far it has been drawn.
type source struct {
	*history.Lane
	cursor core.Cursor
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
	audienceMask  = 3 << audienceShift
	gapShift      = 8
	snapshotShift = 16
)

// predicted reports whether a row was drawn from a Tween.
func predicted(m core.Mark) bool { return m.Source&howMask == fromOver }

// NewInterpolator returns an interpolator for a store, with the static data of like.
func NewInterpolator(store *history.Store, like *schema.World) *Interpolator {
	s := &Interpolator{Canvas: NewCanvas(like), store: store, sources: make([][]source, len(like.Tables))}
	for _, l := range store.Lanes {
		if l.Table >= 0 {
			s.sources[l.Table] = append(s.sources[l.Table], source{Lane: l})
		}
	}
	s.wasOver = make([]core.RowSet, len(like.Tables))
	s.pass.Interpolator, s.pass.frame = s, &s.frame
	return s
}

// publicOnly makes s draw from the lanes for Everyone and no others.
func (s *Interpolator) publicOnly() {
	for k := range s.sources {
		s.sources[k] = slices.DeleteFunc(s.sources[k], func(l source) bool { return l.Audience != history.Everyone })
	}
}

// Show draws a frame.
func (s *Interpolator) Show(f Frame) {
	s.uncover()
	s.frame, s.pass.moment = f, s.momentOf(f.ViewTime, f.Still)
	for k := range s.Tables {
		s.pass.draw(k)
	}
	s.overless = f.Over.To == nil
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
	if history.Audience(was&audienceMask>>audienceShift) != a.lane.Audience || !old.moving() {
		return
	}
	before, after, rides := s.guessOnCarrier(k, i, row, old.a.snapshot, f.ViewTime)
	if !rides {
		before, after = s.scratch[k][1], row
		s.paint(k, before, &old, f.ViewTime.At)
	}
	f.Fader.shift(schema.RowKey{Table: k, ID: t.IDs[i]}, t, before)
	// A row that is sent seldom has longer to hide its error in, and more of it.
	gap := s.store.Cadence.Interval() * time.Duration(old.a.snapshot-old.b.snapshot)
	f.Fader.absorb(k, t, i, before, after, min(max(fadeTime, gap/2), maxFadeTime))
}
