package delta

import "github.com/entrain/entrain/internal/view/history"

// An extrapolator guesses the narrow rows of one lane from one pair of baselines.
type extrapolator struct {
	factors      [groupSize]int64
	fields       uint
	lane         *history.Lane
	last, before uint64 // the baselines
	quick        bool   // the lane is plain, and its rows know the baselines' places outright
}

func newExtrapolator(l *history.Lane, m *laneModel, snapshot uint64, a ages, ratio int64) extrapolator {
	g := extrapolator{
		fields: uint(min(len(m.gains), groupSize)), lane: l, quick: l.Plain() && a.before != 0 && a.before < history.Recent,
		last: snapshot - uint64(a.last), before: snapshot - uint64(a.before),
	}
	for i := range g.fields {
		g.factors[i] = m.gains[i] * ratio
	}
	return g
}

// guess sets words to a row's guesses.
func (g *extrapolator) guess(words, last, before *history.Narrow) {
	n := min(g.fields, groupSize)
	for i := range n {
		words[i] = extrapolate(last[i], before[i], g.factors[i])
	}
	words[n] = last[n]
}
