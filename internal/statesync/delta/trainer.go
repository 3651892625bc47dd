package delta

import (
	mathbits "math/bits"
	"slices"

	"github.com/entrain/entrain/internal/view/history"
)

const (
	// rowsPerSnapshot is how many changed rows a trainer looks at, on average, once
	// it has seen the first earlyRows.
	rowsPerSnapshot = 32
	earlyRows       = 20000
	spanCost        = 64 // in rows: a look costs cache misses however little there is to see
	trialEvery      = 16 // rows, in a mature lane, between trials of all the gains
	// A world of fewer rows is sampled less often: its bytes are mostly headers, and a
	// process may hold many.
	smallWorld = 256
	// The model is reviewed after firstReview snapshots, and then at doubling
	// intervals up to longestWait.
	firstReview = 6
	longestWait = 512
	// A model goes to every client. So that it tells nothing of any one secret, a lane
	// that holds secrets is fitted only to how a crowd of rows change, never to values.
	minSecretChanges = 5000
)

// A Trainer watches what is sent, and fits a Model to it.
type Trainer struct {
	store *history.Store
	stock *Model
	best  *Model
	lanes []*laneStats // nil until the lane has had a row

	credit       int
	age          int // snapshots offered
	wait, review int
	samples      int // looked at since the last review
	turn         int

	coder      rowCoder
	ratioCache ratioCache
}

// laneStats counts the symbols that a lane would take under the trial gains.
type laneStats struct {
	trial  *laneModel // only its gains are used
	ops    [opCount]uint32
	masks  [][opRun]uint32
	fields []fieldStats

	secret  bool
	mature  bool    // it has been fitted to enough, and is fitted again only if it drifts
	active  bool    // a row has been seen to come or to change since the last review
	changes int     // rows that have been seen to change
	samples float64 // how many snapshots the counts stand for
	waste   float64 // how far the last fit was from the entropy
}

type fieldStats struct {
	costs   [maxGain + 1]int // bits, roughly, under each gain
	classes [contexts + 1][classes]uint32
}

// NewTrainer returns a trainer for a store.
func NewTrainer(s *history.Store) *Trainer {
	m := stockModel(s)
	return &Trainer{
		store: s, stock: m, best: m, lanes: make([]*laneStats, len(s.Lanes)),
		credit: earlyRows, wait: firstReview, review: firstReview,
	}
}

// Best returns the model that clients should use.
func (t *Trainer) Best() *Model { return t.best }

// Choose is called once for each snapshot that goes to n clients. It returns which
// of them to Sample, or -1.
func (t *Trainer) Choose(n int) int {
	t.age++
	if t.age >= t.review && t.samples > 0 {
		t.refit()
		t.wait = min(2*t.wait, longestWait)
		t.review, t.samples = t.age+t.wait, 0
	}
	t.credit = min(max(t.credit, -rowsPerSnapshot*t.wait/4)+rowsPerSnapshot, earlyRows)
	if t.credit <= 0 {
		return -1
	}
	t.turn++
	return t.turn % n
}

// Sample counts what a sender has just written.
func (t *Trainer) Sample(s *Sender) {
	t.samples++
	rows := 0
	s.spans(func(sp span) {
		lane := sp.lane
		if t.lanes[lane] == nil {
			l := t.store.Lanes[lane]
			t.lanes[lane] = &laneStats{
				trial: stockLane(l), masks: make([][opRun]uint32, max(maskCount(l)-1, 0)),
				fields: make([]fieldStats, len(l.Form.Fields)), secret: l.Secret,
			}
		}
		t.sampleSpan(t.lanes[lane], s, sp)
		t.credit, rows = t.credit-len(sp.entries)/16-spanCost, rows+len(sp.entries)
	})
	t.credit -= max(smallWorld-rows, 0)
	for _, st := range t.lanes {
		if st != nil {
			st.samples++
			st.ops[opEnd]++
			st.ops[opLane]++
		}
	}
}

func (t *Trainer) sampleSpan(st *laneStats, s *Sender, sp span) {
	snapshot, baselines, run, last := s.snapshot, sp.baselines, 0, opRun
	sparse, awake := s.sparsePrefix(sp)
	for i := 0; i < len(sp.entries); i++ {
		if i < sparse {
			next := sparse - 1
			if len(awake) > 0 {
				next, awake = int(awake[0])-sp.first, awake[1:]
			}
			i, run = next, run+next-i
		}
		x := &sp.entries[i]
		inList, op := listed(x.present, baselines), opRemove
		switch {
		case x.state == send:
			op = t.sampleRow(st, t.store.Slots[x.slot], snapshot, x.ages(baselines))
		case x.state == sendOversize:
			op = opOversize
		case x.state == hold:
			op = opDefer
		case !inList:
			continue
		}
		switch {
		case op == opRun:
			run++
		case run > 0:
			st.ops[opRun+mathbits.Len(uint(run))-1]++
			run = 0
		}
		if !inList {
			st.ops[opAdd]++
		}
		if inRun := op == opRun || inList && op == last && (op == opDefer || op == opRemove); !inRun {
			st.ops[op]++
		}
		last = op
	}
}

// sampleRow counts a row's fields, and returns its operation.
func (t *Trainer) sampleRow(st *laneStats, r *history.Row, snapshot uint64, a ages) int {
	if a.last != 0 && a.resting(r, snapshot) {
		return opRun
	}
	t.credit, st.active = t.credit-1, true
	v := r.Version(snapshot)
	if a.last == 0 {
		for i := 0; !st.secret && i < len(st.fields); i++ {
			st.countResidual(i, freshContext, v.Words[i])
		}
		return opFresh
	}
	st.changes++
	var b basis
	t.ratioCache.basis(&b, t.store.Cadence, r, snapshot, a)
	// Gains seldom change once they are right, and trying them all is most of the work.
	if !st.mature {
		st.tryGains(v, &b, 1)
	} else if st.changes%trialEvery == 0 {
		st.tryGains(v, &b, trialEvery)
	}
	op := t.coder.opFor(st.trial, v, &b)
	if op != opRun {
		t.coder.symbols(st.countMask, st.countResidual)
	}
	return op
}

func (st *laneStats) countMask(index, mask int) { st.masks[index-1][mask]++ }

func (st *laneStats) countResidual(field int, context uint, residual int64) {
	class, _ := classOf(residual)
	st.fields[field].classes[context][class]++
}

// tryGains adds what so many rows like v would cost under each gain.
func (st *laneStats) tryGains(v history.Version, b *basis, rows int) {
	for i := range st.fields {
		if b.last[i] == b.before[i] {
			continue
		}
		for gain := range st.fields[i].costs {
			cost, _ := classOf(v.Words[i] - b.guess(i, int64(gain)))
			if cost > 0 {
				cost += 2
			}
			st.fields[i].costs[gain] += rows * int(cost)
		}
	}
}

// retuneGains moves the trial gains to the best ones. It reports whether that made much
// of a difference, in which case the counts so far no longer hold.
func (st *laneStats) retuneGains() bool {
	var saved, total int
	for i := range st.fields {
		f, gain := &st.fields[i], &st.trial.gains[i]
		best, now := slices.Min(f.costs[:]), f.costs[*gain]
		total += now
		if best < now-now/50 {
			*gain, saved = int64(slices.Index(f.costs[:], best)), saved+now-best
		}
	}
	return saved > total/20
}
