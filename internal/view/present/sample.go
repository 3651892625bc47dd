package present

import (
	"math/bits"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
)

// maxExtrapolation is how long a row goes on moving after its last sample, unless
// its samples usually lie further apart. Then it holds still.
const maxExtrapolation = 100 * time.Millisecond

// A moment is a view time in terms of snapshots.
type moment struct {
	at       uint64  // in subticks
	from, to uint64  // the last snapshot to use before it, and the first after
	still    bool    // nothing is blended
	next     bool    // as in the view time
	fraction float64 // of the way from one to the other
}

func (s *Interpolator) momentOf(vt core.ViewTime, still bool) moment {
	n := s.store.Cadence.Snapshot(vt.At / core.Subticks)
	m := moment{vt.At, n - min(n, uint64(vt.Behind)), n + 1 + uint64(vt.Ahead), still, vt.Next, 0}
	if vt.Dry || still {
		m.to = 1 << 62
		return m
	}
	from, to := s.store.Cadence.Tick(m.from)*core.Subticks, s.store.Cadence.Tick(m.to)*core.Subticks
	m.fraction = float64(m.at-min(m.at, from)) / float64(to-from)
	return m
}

// A sample is a row's value in some snapshot.
type sample struct {
	lane     *history.Lane
	row      *history.Row
	snapshot uint64
}

// A bracket is the samples that a row is drawn from. It is between a and b if b is
// the later; it goes on from b through a if b is the earlier. Without b it is a,
// or on its way from its birth through a.
type bracket struct {
	a, b    sample
	leaves  bool // its lane is known to lose it before any later sample
	newborn bool // the store has its birth, as of a
	next    bool // what does not blend is as in b
}

// settled reports whether a row is asleep, or has never been absent and was seen to stay as it
// is before a moment. It then needs no bracket.
func settled(r *history.Row, m moment) bool {
	return r.Asleep() || r.Absent == 0 && r.Last < min(m.from, r.At) && r.Known>>(r.At-min(r.At, m.from))&(1<<(min(m.from, r.At)-r.Last)-1) != 0
}

// include narrows the bracket with what one lane knows of the row.
func (br *bracket) include(l *history.Lane, r *history.Row, m moment) {
	past := ^uint64(0) << min(r.At-min(r.At, m.from), 63)
	var future uint64
	if r.At >= m.to {
		future = history.Within(r.At-m.to) &^ past
	}
	samples, told := r.Samples(), (r.Present|r.Absent)&past
	present := history.Newest(told)&r.Present != 0
	// Only samples from the same unbroken stay count.
	if gone := r.Absent & future; present && gone != 0 {
		future &= ^uint64(0) << bits.Len64(gone)
		br.leaves = true
	}
	if later := samples & future; later != 0 {
		s := sample{l, r, r.At - uint64(bits.Len64(later)-1)}
		if br.b.row == nil || s.snapshot < br.b.snapshot {
			br.b = s
		}
	}
	gone := r.Absent & past
	if earlier := samples & past & (history.Newest(gone) - 1); present && earlier != 0 {
		s := sample{l, r, r.At - min(r.At, uint64(bits.TrailingZeros64(earlier)))}
		if br.a.row == nil || s.snapshot > br.a.snapshot {
			br.a = s
		}
	}
}

// complete readies a bracket that has all its lanes for drawing, and reports whether the row is
// there at the moment. It is from the tick that added it, and until the one that removed it.
func (s *Interpolator) complete(br *bracket, m moment) bool {
	switch {
	case m.still:
	case br.a.row != nil && br.b.row != nil:
		br.next = m.next && br.b.snapshot == m.to
		if br.next && (!s.Plan.Tables[br.a.lane.Table].Blends() || !br.moving()) {
			*br = bracket{a: br.b}
		}
	case s.bySnapshots:
		if br.a.row != nil && !br.leaves {
			br.extend()
		}
	case br.a.row != nil:
		if br.leaves {
			if tick := br.a.lane.Removal(br.a.row.ID, m.to); tick != 0 && tick*core.Subticks <= m.at {
				return false
			}
		}
		br.extend()
		br.newborn = br.b.row == nil && s.birth(br.a) != nil
	case br.b.row != nil:
		if tick := br.b.row.ID.Birth(); tick > s.store.Cadence.Tick(m.from) && tick*core.Subticks <= m.at {
			*br = bracket{a: br.b, newborn: s.birth(br.b) != nil}
		}
	}
	return br.a.row != nil
}

// birth returns the words that a row began with, if they are known and lead to a sample without a teleport.
func (s *Interpolator) birth(a sample) []int64 {
	words := s.store.Birth(a.lane, a.row.ID, a.snapshot)
	if words == nil || (history.Version{Words: words}).Meta().Warps != a.version().Meta().Warps {
		return nil
	}
	return words
}

// extend gives a bracket with no later sample the one before a, to go on from.
func (br *bracket) extend() {
	r := br.a.row
	past := ^uint64(0) << (r.At - br.a.snapshot + 1)
	gone := r.Absent & past
	if earlier := r.Samples() & past & (history.Newest(gone) - 1); earlier != 0 {
		br.b = sample{br.a.lane, r, r.At - min(r.At, uint64(bits.TrailingZeros64(earlier)))}
	}
}

// moving reports whether the bracket's samples differ and may be blended.
func (br *bracket) moving() bool {
	if br.b.row == nil || br.a.row == br.b.row && br.a.row.Place(br.a.snapshot) == br.a.row.Place(br.b.snapshot) {
		return br.newborn
	}
	return br.a.version().Meta().Warps == br.b.version().Meta().Warps
}

// meta returns the owner and teleport count that the row is drawn with.
func (br *bracket) meta() core.Meta {
	if br.next {
		return br.b.version().Meta()
	}
	return br.a.version().Meta()
}

func (s sample) version() history.Version { return s.row.Version(s.snapshot) }

func (s sample) unpack(dst schema.Ref) {
	v := s.version()
	s.lane.Form.Unpack(dst, v.Words, v.Tail)
}

// paint draws a moving bracket at a time into dst.
func (s *Interpolator) paint(k int, dst schema.Ref, br *bracket, at uint64) {
	t, other, cadence := s.Plan.Tables[k], s.scratch[k][2], s.store.Cadence
	a, b := dst, other
	if br.next {
		a, b = other, dst
	}
	br.a.unpack(a)
	ta, tb := cadence.Tick(br.a.snapshot)*core.Subticks, br.a.row.ID.Birth()*core.Subticks
	if br.newborn {
		br.a.lane.Form.Unpack(b, s.birth(br.a), br.a.version().Tail)
	} else {
		br.b.unpack(b)
		tb = cadence.Tick(br.b.snapshot) * core.Subticks
	}
	elapsed, gap := at-min(at, ta), max(1, ta-min(ta, tb))
	switch {
	case tb > ta:
		t.Blend(dst, a, b, float64(elapsed)/float64(tb-ta))
	case br.newborn && at < ta:
		t.Blend(dst, b, a, float64(at-tb)/float64(gap))
	default:
		limit := min(max(cadence.Rate.Ticks(maxExtrapolation)*core.Subticks, gap*3/2), uint64(cadence.Rate)*core.Subticks)
		t.Blend(dst, b, a, 1+float64(min(elapsed, limit))/float64(gap))
	}
}

// bracketOf returns what all lanes know of a row around a moment.
func (s *Interpolator) bracketOf(key schema.RowKey, m moment) (br bracket) {
	for _, l := range s.sources[key.Table] {
		if r := l.Find(key.ID); r != nil {
			br.include(l.Lane, r, m)
		}
	}
	return br
}

// rowAt draws a row of table k from the history alone into dst, and reports whether it is there at a view time.
func (s *Interpolator) rowAt(k int, id core.ID, vt core.ViewTime, dst schema.Ref) bool {
	m := s.momentOf(vt, false)
	switch br := s.bracketOf(schema.RowKey{Table: k, ID: id}, m); {
	case !s.complete(&br, m):
		return false
	case br.moving():
		s.paint(k, dst, &br, m.at)
	default:
		br.a.unpack(dst)
	}
	return true
}
