package input

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
)

// A ring holds the inputs of recent ticks, with presses as counters.
type ring struct {
	Rules
	slots []slot
	words []int64
}

type slot struct {
	tick     uint64
	viewTime core.ViewTime
	at       time.Duration // in a Source, when it was made; in a Queue, how early its batch came
}

// newRing returns a ring that holds a few ticks.
func newRing(r Rules) ring {
	const size = 8
	return ring{r, make([]slot, size), make([]int64, size*len(r.Plan.Neutral))}
}

// reserve makes room for so many ticks, up to twice the horizon. A server's many rings
// stay in its cache if they are no larger than their links need.
func (r *ring) reserve(ticks uint64) {
	for uint64(len(r.slots)) < min(ticks, max(2*r.Horizon, 64)) {
		old := *r
		r.slots, r.words = make([]slot, 2*len(old.slots)), make([]int64, 2*len(old.words))
		for _, s := range old.slots {
			if _, words, ok := old.at(s.tick); ok {
				to, toWords, _ := r.at(s.tick)
				*to = s
				copy(toWords, words)
			}
		}
	}
}

// at returns the place for a tick's input, and whether that input is in it.
func (r *ring) at(tick uint64) (s *slot, words []int64, ok bool) {
	i, n := int(tick&uint64(len(r.slots)-1)), len(r.Plan.Neutral)
	return &r.slots[i], r.words[i*n : (i+1)*n], r.slots[i].tick == tick && tick != 0
}

// Peek sets out to a tick's input as the rules get it if it and the one before it
// come on time. It reports false, and leaves out alone, if there is none.
func (r *ring) Peek(tick uint64, out []int64) (core.ViewTime, bool) {
	s, words, ok := r.at(tick)
	if !ok {
		return core.ViewTime{}, false
	}
	copy(out, words)
	_, before, ok := r.at(tick - 1)
	if !ok {
		before = words
	}
	for _, i := range r.Plan.Presses {
		out[i] = min(1, (words[i]-before[i])&counterMask)
	}
	return s.viewTime, true
}

func (r *ring) neutral() []int64 { return slices.Clone(r.Plan.Neutral) }
