package input

import (
	"math"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// Intent is what a player wants now, and the presses that no tick has carried
// yet. It outlives connections.
type Intent struct {
	plan    *schema.Input
	now     []int64
	was     []int64
	presses []press // oldest first
}

// A press is an input as it was when some of its press fields turned true.
type press struct {
	words    []int64 // with only those press fields set
	viewTime core.ViewTime
}

// NewIntent returns a neutral intent.
func NewIntent(plan *schema.Input) *Intent {
	return &Intent{plan: plan, now: slices.Clone(plan.Neutral), was: slices.Clone(plan.Neutral)}
}

// Set takes the input at r, which was given while viewTime was on the screen.
func (in *Intent) Set(r schema.Ref, viewTime core.ViewTime) {
	in.now, in.was = in.was, in.now
	in.plan.Pack(in.now, r)
	rose := func(i int) bool { return in.now[i] > in.was[i] }
	if !slices.ContainsFunc(in.plan.Presses, rose) {
		return
	}
	if n := len(in.presses); n > 0 && (n == maxPresses || !in.clashes(in.presses[n-1])) {
		for _, i := range in.plan.Presses { // they can share a tick
			in.presses[n-1].words[i] |= in.now[i] &^ in.was[i]
		}
		return
	}
	in.presses = slices.Grow(in.presses, 1)[:len(in.presses)+1]
	p := &in.presses[len(in.presses)-1]
	p.words, p.viewTime = append(p.words[:0], in.now...), viewTime
	for _, i := range in.plan.Presses {
		p.words[i] &^= in.was[i]
	}
}

// clashes reports whether the latest input needs a tick after that of p: it
// presses the same field again, or aims elsewhere.
func (in *Intent) clashes(p press) bool {
	for i, s := range in.plan.Scalars {
		if s.Tag.Has(schema.Press) && p.words[i]&in.now[i]&^in.was[i] != 0 || !s.Tag.Has(schema.Press) && p.words[i] != in.now[i] {
			return true
		}
	}
	return false
}

// take sets out to the next tick's input.
func (in *Intent) take(out []int64, viewTime core.ViewTime) core.ViewTime {
	if len(in.presses) == 0 {
		copy(out, in.now)
		in.plan.Release(out)
		return viewTime
	}
	first := in.presses[0]
	copy(out, first.words)
	last := copy(in.presses, in.presses[1:])
	in.presses[last], in.presses = first, in.presses[:last] // keeps its memory
	return first.viewTime
}

// A Source numbers a client's inputs by tick, for one connection.
type Source struct {
	ring
	Newest uint64 // the last tick that has an input

	first   uint64 // the first tick of the present unbroken run
	acked   uint64
	active  uint64  // the last tick whose input was not what a missing one becomes
	counts  []int64 // the last input made
	relaxed []int64
}

// NewSource returns a source with no inputs yet.
func NewSource(r Rules) *Source {
	s := &Source{ring: newRing(r)}
	s.reserve(math.MaxUint64)
	s.counts, s.relaxed = s.neutral(), s.neutral()
	return s
}

// Make gives an input to a tick after Newest. Any ticks between never get one.
func (s *Source) Make(tick uint64, in *Intent, viewTime core.ViewTime, now time.Duration) {
	if tick != s.Newest+1 || s.Newest == 0 {
		s.first, s.active = tick, tick
		before, words, _ := s.at(tick - 1) // what the server will be repeating, to tell presses by
		*before = slot{tick: tick - 1, at: -1}
		s.relax(words)
	}
	made, words, _ := s.at(tick)
	*made = slot{tick, in.take(words, viewTime), now}
	for _, i := range s.Plan.Presses {
		words[i] = (s.counts[i] + words[i]) & counterMask
	}
	s.relax(s.relaxed)
	if !slices.Equal(words, s.relaxed) || !slices.Equal(words, s.counts) {
		s.active = tick
	}
	copy(s.counts, words)
	s.Newest = tick
}

// relax sets out to what the last input becomes once no more arrive.
func (s *Source) relax(out []int64) {
	copy(out, s.counts)
	s.Plan.Relax(out)
	for _, i := range s.Plan.Presses {
		out[i] = s.counts[i]
	}
}

// Idle reports whether the server would do the right thing without more inputs,
// and has for a quarter of a second.
func (s *Source) Idle() bool {
	return s.acked > s.active && s.Newest > s.active+s.Rate.Ticks(250*time.Millisecond)
}

// MadeAt returns when a recent tick's input was made.
func (s *Source) MadeAt(tick uint64) (time.Duration, bool) {
	made, _, ok := s.at(tick)
	return made.at, ok && made.at >= 0
}

// Ack notes that a batch that ended with the given tick has arrived.
func (s *Source) Ack(tick uint64) { s.acked = max(s.acked, tick) }

// Write writes a batch of the unacknowledged inputs after tick past, or as many
// of the newest as fit in room bits. There must have been an input.
func (s *Source) Write(w *bits.Writer, past uint64, idle bool, room int) {
	from := min(max(s.acked+1, past+1, s.first), s.Newest)
	start := w.Len()
	for n := min(s.Newest-from+1, maxBatch, s.Horizon); ; n /= 2 {
		s.write(w, s.Newest-n+1, idle)
		if w.Len()-start <= room || n == 1 {
			return
		}
		w.Truncate(start)
	}
}

func (s *Source) write(w *bits.Writer, from uint64, idle bool) {
	w.Low(s.Newest, tickBits)
	w.Uint(s.Newest - from)
	w.Flag(idle)
	last, viewTime := s.Plan.Neutral, core.ViewTime{At: from * core.Subticks}
	if before, words, _ := s.at(from - 1); w.Flag(from-1 == s.acked && s.acked >= s.first) {
		last, viewTime = words, before.viewTime
	}
	for tick := from; tick <= s.Newest; tick++ {
		made, words, _ := s.at(tick)
		if w.Flag(!slices.Equal(last, words)) {
			WriteChange(w, last, words)
		}
		if s.ViewTimes {
			WriteViewTime(w, viewTime, made.viewTime)
		}
		last, viewTime = words, made.viewTime
	}
}

// MaxBits returns the most that a batch of one input takes.
func (s *Source) MaxBits() int { return 160 + maxFieldBits*len(s.counts) }
