package delta

import (
	"slices"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/statesync/huffman"
)

// A match is expected to last as long again as it has, within these bounds. A code
// is worth sending if it saves its own size in that many snapshots.
const (
	minHorizon = 200
	maxHorizon = 5000
)

// refit replaces the model if a new one is worth its table. It allocates only
// while the match is young, or when the data has changed its nature.
func (t *Trainer) refit() {
	var next *Model
	horizon := float64(min(max(t.age, minHorizon), maxHorizon))
	for lane, st := range t.lanes {
		if st == nil || !st.active || st.secret && st.changes < minSecretChanges {
			continue // a lane at rest costs nothing, so no code could pay for itself
		}
		st.active = false
		old := t.best.lanes[lane]
		if st.retuneGains() {
			st.forget(0)
			t.wait = min(t.wait, 2*firstReview)
			continue
		}
		cost, entropy := st.cost(old), st.entropy()
		if st.mature && st.sameGains(old) && float64(cost) <= entropy*(st.waste+0.03)+st.samples {
			st.forget(2)
			continue
		}
		m, size := st.fit(stockLane(t.store.Lanes[lane]), horizon/st.samples)
		if saved := float64(cost-st.cost(m)) * horizon / st.samples; saved > 2*float64(size) || !st.sameGains(old) {
			if next == nil {
				next = &Model{serial: t.best.serial + 1, lanes: slices.Clone(t.best.lanes)}
			}
			next.lanes[lane], cost = m, st.cost(m)
		}
		st.waste, st.mature = float64(cost)/max(entropy, 1), t.wait == longestWait || st.changes >= earlyRows
	}
	if next != nil {
		var w bits.Writer
		for lane, m := range next.lanes {
			if w.Flag(m != t.stock.lanes[lane]) {
				m.write(&w)
			}
		}
		next.table, t.best = w.Bytes(), next
	}
}

func (st *laneStats) sameGains(m *laneModel) bool { return slices.Equal(m.gains, st.trial.gains) }

// each calls f with each of the lane's lists of counts, and m's code for it.
func (st *laneStats) each(m *laneModel, f func(counts []uint32, c *huffman.Code)) {
	f(st.ops[:], m.ops)
	for g := range st.masks {
		f(st.masks[g][:], m.masks[g])
	}
	for i := range st.fields {
		for ctx := range st.fields[i].classes {
			f(st.fields[i].classes[ctx][:], m.fields[i].classes[ctx])
		}
	}
}

func (st *laneStats) cost(m *laneModel) (total int) {
	st.each(m, func(counts []uint32, c *huffman.Code) { total += c.Cost(counts) })
	return total
}

func (st *laneStats) entropy() (total float64) {
	st.each(st.trial, func(counts []uint32, _ *huffman.Code) { total += huffman.Entropy(counts) })
	return total
}

// forget keeps so many thirds of what has been counted.
func (st *laneStats) forget(thirds uint32) {
	st.each(st.trial, func(counts []uint32, _ *huffman.Code) {
		for s, n := range counts {
			counts[s] = (n*thirds + 1) / 3
		}
	})
	for i := range st.fields {
		for gain := range st.fields[i].costs {
			st.fields[i].costs[gain] /= 2
		}
	}
	st.samples *= float64(thirds) / 3
}

// fit gives m, a stock model, the codes that pay for their tables if the data
// counted comes so many times again. It returns m and its size in bits.
func (st *laneStats) fit(m *laneModel, times float64) (*laneModel, int) {
	var w bits.Writer
	better := func(counts []uint32, than *huffman.Code) *huffman.Code {
		var seen uint32
		for _, n := range counts {
			seen += n
		}
		if seen < 8 {
			return than
		}
		c := huffman.Fit(counts)
		w.Reset()
		c.WriteTable(&w)
		// A code always flatters the data that it was fitted to, by about a third of its size.
		if saved := than.Cost(counts) - c.Cost(counts) - w.Len()/3; float64(saved)*times > float64(w.Len()) {
			return c
		}
		return than
	}
	m.setOps(better(st.ops[:], m.ops))
	copy(m.gains, st.trial.gains)
	for g := range m.masks {
		m.masks[g] = better(st.masks[g][:], m.masks[g])
	}
	for i := range m.fields {
		f, counts := &m.fields[i], &st.fields[i].classes
		var pooled [classes]uint32
		for ctx := range contexts {
			for class, n := range counts[ctx] {
				pooled[class] += n
			}
		}
		f.classes[freshContext] = better(counts[freshContext][:], f.classes[freshContext])
		f.pool(better(pooled[:], f.pooled))
		for ctx := 0; f.pooled != stock().classes && ctx < contexts; ctx++ {
			f.classes[ctx] = better(counts[ctx][:], f.pooled)
		}
	}
	w.Reset()
	m.write(&w)
	return m, w.Len()
}
