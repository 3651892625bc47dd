package pace

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/shellsort"
)

const (
	gaugeSamples = 400
	// maxSpread caps High above the median: it is better to miss an outage than
	// to be slow for long after it.
	maxSpread = 100 * time.Millisecond
	// caution is added to High while there are too few samples to know the link.
	caution        = 20 * time.Millisecond
	cautionSamples = 40
	// A link has changed once it has been wholly elsewhere for so long.
	shiftAfter = 750 * time.Millisecond
	minShift   = 25 * time.Millisecond
	// A fall of more than leap is no luck with the link: one of the clocks has jumped.
	leap = 500 * time.Millisecond
)

// A Gauge measures a one-way delay whose ends are on different clocks. It allows
// for one of them running fast, and starts over when the link changes for good.
// The zero value has no samples.
type Gauge struct {
	samples []sample      // oldest first
	offered sample        // the last given to Add, whether or not it was kept
	usual   time.Duration // the median before the run of falling samples that it ends
	drift   drift

	median, high time.Duration // as of ranked
	ranked       time.Duration
	unranked     int
	sorted       []time.Duration
}

type sample struct{ at, value time.Duration }

// Ready reports whether there has been a sample.
func (g *Gauge) Ready() bool { return len(g.samples) > 0 }

// Median returns the usual value, as it would be measured at now.
func (g *Gauge) Median(now time.Duration) time.Duration { return g.median + g.drift.over(now-g.ranked) }

// High returns a value that 98 in 100 recent samples stayed under.
func (g *Gauge) High(now time.Duration) time.Duration { return g.high + g.drift.over(now-g.ranked) }

// Add records a value that was measured at a local time.
func (g *Gauge) Add(at, value time.Duration) {
	if g.repeatsStall(sample{at, value}) {
		return
	}
	if len(g.samples) == gaugeSamples {
		g.samples = slices.Delete(g.samples, 0, 1)
	}
	g.samples = append(g.samples, sample{at, value})
	g.drift.add(sample{at, value})
	g.unranked++
	if g.shifted(at) || g.unranked >= 8 || len(g.samples) <= cautionSamples || value > g.High(at) {
		g.rank(at)
	}
}

// repeatsStall notes s, and reports whether it is far above the median only because it waited with the
// sample before it: the value has fallen by more than the time that has passed. All that
// a stall releases at once counts as one sample, or it would outnumber the usual ones.
func (g *Gauge) repeatsStall(s sample) bool {
	falls := g.offered.value-s.value > s.at-g.offered.at
	g.offered = s
	switch {
	case !g.Ready():
		g.usual = s.value
	case !falls: // with few samples, the first of a stall moves the median itself
		g.usual = g.Median(s.at)
	}
	return falls && s.value > g.usual+maxSpread
}

// shifted drops the old samples, and reports true, if the latest lie together
// and all well to one side of the median.
func (g *Gauge) shifted(now time.Duration) bool {
	median := g.Median(now)
	lo, hi := time.Duration(1<<62), time.Duration(-1<<62)
	for i := len(g.samples) - 1; i > 0; i-- {
		s := g.samples[i]
		lo, hi = min(lo, s.value), max(hi, s.value)
		if max(lo-median-maxSpread/2, median-hi) < max(minShift, (hi-lo)/2) {
			return false
		}
		if (now-s.at >= shiftAfter || median-hi > leap) && len(g.samples)-i >= 4 {
			if fall := s.value - g.samples[len(g.samples)-1].value; lo > median && fall > (now-s.at)/5 {
				return false // what an outage held back is draining, and the link will be as it was
			}
			g.samples = slices.Delete(g.samples, 0, i)
			return true
		}
	}
	return false
}

func (g *Gauge) rank(now time.Duration) {
	g.sorted = g.sorted[:0]
	for _, s := range g.samples {
		g.sorted = append(g.sorted, s.value+g.drift.over(now-s.at))
	}
	shellsort.Sort(g.sorted)
	n := len(g.sorted)
	g.median, g.ranked, g.unranked = g.sorted[n/2], now, 0
	g.high = g.sorted[n-1-n/50] + caution*time.Duration(max(0, cautionSamples-n))/cautionSamples
	g.high = min(g.high, g.median+maxSpread)
}

const (
	driftSeconds = 30
	minSlopes    = 6
	minDrift     = 0.0003
	maxDrift     = 0.03
)

// drift finds how fast the samples' floor moves, from each second's lowest.
type drift struct {
	rate   float64
	lows   []sample
	since  time.Duration   // when the last of lows began to be looked for
	slopes []time.Duration // in a second
}

func (d *drift) over(span time.Duration) time.Duration { return time.Duration(d.rate * float64(span)) }

func (d *drift) add(s sample) {
	if n := len(d.lows); n > 0 && s.at-d.since < time.Second {
		if s.value < d.lows[n-1].value {
			d.lows[n-1] = s
		}
		return
	}
	d.estimate()
	if len(d.lows) == driftSeconds {
		d.lows = slices.Delete(d.lows, 0, 1)
	}
	d.lows, d.since = append(d.lows, s), s.at
}

// estimate takes the slope next to the median on the side of zero, but only if most slopes agree
// on its sign: jitter and a change of route then count for nothing.
func (d *drift) estimate() {
	d.slopes = d.slopes[:0]
	for i, lag := 0, len(d.lows)/6+1; i+lag < len(d.lows); i++ {
		if a, b := d.lows[i], d.lows[i+lag]; b.at > a.at {
			d.slopes = append(d.slopes, time.Duration(float64(b.value-a.value)/(b.at-a.at).Seconds()))
		}
	}
	shellsort.Sort(d.slopes)
	switch n := len(d.slopes); {
	case n >= minSlopes && d.slopes[n/5].Seconds() > minDrift:
		d.rate = min(d.slopes[n/2-1].Seconds(), maxDrift)
	case n >= minSlopes && d.slopes[n-1-n/5].Seconds() < -minDrift:
		d.rate = max(d.slopes[n-n/2].Seconds(), -maxDrift)
	default:
		d.rate = 0
	}
}
