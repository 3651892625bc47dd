package delta

import "github.com/entrain/entrain/internal/history"

// A guesser guesses the narrow rows of one lane from one pair of baselines.
type guesser struct {
	factors      [groupSize]int64
	fields       uint
	lane         *history.Lane
	last, before uint64 // the baselines
	quick        bool   // the lane is plain, and its rows know the baselines' places outright
}

func newGuesser(l *history.Lane, m *laneModel, snapshot uint64, a ages, reach int64) guesser {
	g := guesser{
		fields: uint(min(len(m.gains), groupSize)), lane: l, quick: l.Plain() && a.before != 0 && a.before < history.Recent,
		last: snapshot - uint64(a.last), before: snapshot - uint64(a.before),
	}
	for i := range g.fields {
		g.factors[i] = m.gains[i] * reach
	}
	return g
}

// guess sets words to a row's guesses.
func (g *guesser) guess(words, last, before *history.Narrow) {
	n := min(g.fields, groupSize)
	for i := range n {
		words[i] = extrapolate(last[i], before[i], g.factors[i])
	}
	words[n] = last[n]
}

// measure fills in what a row, whose versions are at the given places, misses its
// guesses by. It returns 1 if it misses, and otherwise 0. This is the server's innermost
// loop, and so is unrolled.
func (g *guesser) measure(out *missedRow, nowAt, lastAt, beforeAt history.Place) uint {
	now, last, before := g.lane.Narrow(nowAt), g.lane.Narrow(lastAt), g.lane.Narrow(beforeAt)
	mask := nonzero(now[g.fields] ^ last[g.fields])
	field := func(i int) {
		miss := now[i] - extrapolate(last[i], before[i], g.factors[i])
		out.misses[i], mask = miss, 2*mask+nonzero(miss)
	}
	switch g.fields {
	case 8:
		field(7)
		fallthrough
	case 7:
		field(6)
		fallthrough
	case 6:
		field(5)
		fallthrough
	case 5:
		field(4)
		fallthrough
	case 4:
		field(3)
		fallthrough
	case 3:
		field(2)
		fallthrough
	case 2:
		field(1)
		fallthrough
	case 1:
		field(0)
	}
	out.mask = uint32(mask)
	return nonzero(int64(mask))
}

// nonzero returns 1 or 0, and compiles to no branch.
func nonzero(v int64) (bit uint) {
	if v != 0 {
		bit = 1
	}
	return bit
}
