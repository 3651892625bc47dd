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
	at       uint64 // in subticks
	from, to uint64 // the last snapshot to use before it, and the first after
}

// A sample is a row's value in some snapshot.
type sample struct {
	lane     *history.Lane
	row      *history.Row
	snapshot uint64
}

// A bracket is the samples that a row is drawn from. It is between a and b if b is
// the later; it goes on from b through a if b is the earlier; without b it is a.
type bracket struct {
	a, b   sample
	leaves bool // its lane is known to lose it before any later sample
}

// settled reports whether a row has never been absent, and was seen to stay as it is
// before a moment. Most rows of a large world are, and need no bracket.
func settled(r *history.Row, m moment) bool {
	return r.Absent == 0 && r.Last < min(m.from, r.At) && r.Known>>(r.At-min(r.At, m.from))&(1<<(min(m.from, r.At)-r.Last)-1) != 0
}

// include narrows the bracket with what one lane knows of the row.
func (br *bracket) include(l *history.Lane, r *history.Row, m moment) {
	past := ^uint64(0) << min(r.At-min(r.At, m.from), 63)
	var future uint64
	if r.At >= m.to {
		future = (2<<(r.At-m.to) - 1) &^ past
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

// extend gives a bracket with no later sample the one before a, to go on from.
func (br *bracket) extend() {
	r := br.a.row
	past := ^uint64(0) << (r.At - br.a.snapshot + 1)
	gone := r.Absent & past
	if earlier := r.Samples() & past & (history.Newest(gone) - 1); earlier != 0 && !br.leaves {
		br.b = sample{br.a.lane, r, r.At - min(r.At, uint64(bits.TrailingZeros64(earlier)))}
	}
}

// moving reports whether the bracket's samples differ and may be blended.
func (br *bracket) moving() bool {
	if br.b.row == nil || br.a.row == br.b.row && br.a.row.Place(br.a.snapshot) == br.a.row.Place(br.b.snapshot) {
		return false
	}
	return br.a.version().Meta().Warps == br.b.version().Meta().Warps
}

func (s sample) version() history.Version { return s.row.Version(s.snapshot) }

// paint draws a moving bracket at a time into dst.
func (s *Interpolator) paint(k int, dst schema.Ref, br *bracket, at uint64) {
	t, other := s.Plan.Tables[k], s.scratch[k][2]
	a, b := br.a.version(), br.b.version()
	br.a.lane.Form.Unpack(dst, a.Words, a.Tail)
	br.b.lane.Form.Unpack(other, b.Words, b.Tail)
	ta, tb := s.store.Cadence.Tick(br.a.snapshot)*core.Subticks, s.store.Cadence.Tick(br.b.snapshot)*core.Subticks
	elapsed := at - min(at, ta)
	if tb > ta {
		t.Blend(dst, dst, other, float64(elapsed)/float64(tb-ta))
		return
	}
	gap, rate := max(1, ta-tb), s.store.Cadence.Rate
	limit := min(max(rate.Ticks(maxExtrapolation)*core.Subticks, gap*3/2), uint64(rate)*core.Subticks)
	t.Blend(dst, other, dst, 1+float64(min(elapsed, limit))/float64(gap))
}
