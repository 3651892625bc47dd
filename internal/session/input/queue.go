package input

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
)

// A Queue holds the inputs that have arrived for one seat.
type Queue struct {
	ring
	// Newest is the last tick that has had an input. A batch holds all that its
	// sender will ever send up to its end, so no earlier one is worth waiting for.
	Newest uint64
	// Idle is true while the sender has said that it may skip inputs.
	Idle bool
	// Early is how far ahead of the server's clock the batch that brought the input in use
	// reached, in whole ticks. Late is how long after its own tick that input was taken.
	Early, Late time.Duration

	cursor   uint64  // the tick of the input in use
	current  []int64 // that input
	viewTime core.ViewTime
	missed   uint64  // ticks since it was taken up
	pressed  []int64 // for press fields, the count that the rules have had
}

// A Batch is room for Read to work in, which many queues may share. The zero value is ready.
type Batch struct {
	words     []int64
	viewTimes []core.ViewTime
}

// NewQueue returns an empty queue.
func NewQueue(r Rules) *Queue {
	q := &Queue{ring: newRing(r)}
	both, n := slices.Repeat(r.Plan.Neutral, 2), len(r.Plan.Neutral)
	q.current, q.pressed = both[:n], both[n:]
	return q
}

// Restart readies q for a new Source. Fields tagged hold keep their values.
func (q *Queue) Restart() {
	clear(q.slots)
	clear(q.pressed)
	q.Plan.Relax(q.current)
	q.Plan.Release(q.current)
	q.Newest, q.Idle, q.Early, q.Late, q.viewTime = 0, false, 0, 0, core.ViewTime{}
}

// Assume has q go on as if the input of the last tick had been words, and the next were late.
func (q *Queue) Assume(words []int64) {
	copy(q.current, words)
	q.Plan.Release(q.current)
}

// An Arrival is what a batch brought.
type Arrival struct {
	First   uint64 // the oldest tick that it brought later than any before, or 0
	Clamped uint64 // how many inputs were out of bounds
}

// Read takes in a batch when the server's clock is at the given tick. It reports
// false for one that cannot be used, which must not be acknowledged; r has then
// failed too if no honest client could have sent it.
func (q *Queue) Read(b *Batch, r *bits.Reader, now uint64) (got Arrival, ok bool) {
	newest := bits.Unwrap(r.Read(tickBits), tickBits, now)
	n := uint64(r.Count(maxBatch-1)) + 1
	idle, chained := r.Flag(), r.Flag()
	if r.Failed() || n > newest || newest > now+q.Horizon {
		r.Fail()
		return got, false
	}
	from := newest - n + 1
	if !q.decode(b, r, from, n, chained) || newest+q.Horizon <= now {
		return got, false
	}
	// Later batches build on this one's base or on a later input, and the rules need all
	// from the one in use on. As many again are kept for batches that were overtaken.
	oldest := from - 1
	if q.Newest > q.cursor {
		oldest = min(oldest, q.cursor)
	}
	q.reserve(2 * (max(newest, q.Newest) - oldest + 1))
	width, early := uint64(len(q.current)), q.Rate.Time(max(newest, now)-now)
	for k := range n {
		s, words, have := q.at(from + k)
		if have || s.tick > from+k {
			continue // an input never changes
		}
		*s = slot{tick: from + k, viewTime: b.viewTimes[k], at: early}
		copy(words, b.words[k*width:])
		if q.Plan.Clamp(words) {
			got.Clamped++
		}
	}
	if newest > q.Newest {
		got.First = max(from, q.Newest+1)
		q.Newest, q.Idle = newest, idle
	}
	return got, true
}

// decode reads n inputs into b.
func (q *Queue) decode(b *Batch, r *bits.Reader, from, n uint64, chained bool) bool {
	last, viewTime := q.Plan.Neutral, core.ViewTime{At: from * core.Subticks}
	if chained {
		before, words, ok := q.at(from - 1)
		if !ok { // a change cannot even be skipped without what it is a change from
			return false
		}
		last, viewTime = words, before.viewTime
	}
	b.words, b.viewTimes = b.words[:0], b.viewTimes[:0]
	for range n {
		b.words = append(b.words, last...)
		last = b.words[len(b.words)-len(last):]
		if r.Flag() {
			ReadChange(r, last)
		}
		if q.ViewTimes {
			viewTime = ReadViewTime(r, viewTime)
		} else {
			viewTime = core.ViewTime{}
		}
		b.viewTimes = append(b.viewTimes, viewTime)
	}
	return !r.Failed()
}

// Take sets out to the input for the next tick, and reports whether the tick's
// own input had arrived.
//
// It takes the newest input that is not in the future, unless an older one holds
// a press that the rules have not had: that one goes first, whole, so that a late
// shot keeps its aim.
func (q *Queue) Take(tick uint64, out []int64) (viewTime core.ViewTime, onTime bool) {
	q.missed++
	q.viewTime = advance(q.viewTime)
	for t := max(q.cursor+1, tick-min(tick, q.Horizon)); t <= min(tick, q.Newest) && !q.owesPress(); t++ {
		if s, words, ok := q.at(t); ok {
			copy(q.current, words)
			q.cursor, q.viewTime, q.missed = t, s.viewTime, 0
			q.Early, q.Late = s.at, q.Rate.Time(tick-t)
		}
	}
	copy(out, q.current)
	if q.missed > q.Rate.Ticks(patience) {
		q.Plan.Relax(out)
	}
	for _, i := range q.Plan.Presses {
		owed := min((q.current[i]-q.pressed[i])&counterMask, maxPresses)
		out[i] = min(owed, 1)
		q.pressed[i] = q.current[i] - owed + out[i]
	}
	_, _, onTime = q.at(tick)
	return q.viewTime, onTime
}

func (q *Queue) owesPress() bool {
	return slices.ContainsFunc(q.Plan.Presses, func(i int) bool { return (q.current[i]-q.pressed[i])&counterMask != 0 })
}
