package simulator

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/netsim"
)

const (
	ms   = time.Millisecond
	none = time.Duration(-1)
)

// dice are the one source of a run's choices.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) between(lo, hi time.Duration) time.Duration {
	return lo + time.Duration(d.Int64N(int64(hi-lo)+1))
}

// wait returns the time to the next of some things that happen at random.
func (d dice) wait(mean time.Duration) time.Duration { return d.between(0, mean) + d.between(0, mean) }

// pick returns one of some choices. Repeat one to favour it.
func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// A script is what a seed decides before the match begins.
type script struct {
	game     *game
	rate     int
	config   driver.ServerConfig
	poll     time.Duration // how often the server looks for packets between ticks, or 0
	busy     float64       // the chance that the server runs out of time before each client's snapshot
	crowd    int           // the most clients at a time
	length   time.Duration // of the trouble
	faultGap time.Duration // the mean time between faults
	cheating float64       // the share of clients that cheat
}

func (r *run) drawScript() script {
	d := r.dice
	s := script{game: drawGame(d), crowd: pick(d, 1, 2, 2, 2, 2, 3, 3, 4), cheating: pick(d, 0, 0, 0.2, 0.4)}
	s.length, s.faultGap = d.between(s.game.length/4, s.game.length*7/4), pick(d, 500*ms, 2000*ms, 2000*ms, 5000*ms)
	s.rate = s.game.plan.TickRate
	if s.game.anyRate {
		s.rate = pick(d, 10, 15, 20, 20, 20, 30, 30, 30, 60, 60, 128)
		s.length = s.length * 30 / time.Duration(max(s.rate, 20))
	}
	if d.chance(0.03) {
		s.crowd, s.length = 5+d.IntN(12), s.length/6
	}
	s.config = driver.ServerConfig{
		Mode: d.IntN(len(modeNames)), Seed: d.Uint64() | 1, Setup: fmt.Append(nil, d.Uint64()), InsecureRevealState: true,
		MinPlayers: pick(d, 0, 0, 0, 1, 2), MaxPlayers: pick(d, 0, 0, 0, 2, 3), SendRate: pick(d, 0, 0, 0, 5, 10, 10, 15, 25, 60),
		Bandwidth: pick(d, 0, 0, 0, 0, 4000, 16000, 64000), InputDelay: pick(d, 0, 0, 0, 50*ms, 100*ms, 300*ms),
		MaxRewind: pick(d, 0, 0, none, 100*ms, 1000*ms), MaxRollback: pick(d, 0, 0, 0, none, 100*ms, 1000*ms),
		MaxLoad: pick(d, 0, 0, none, 500*ms), MaxWait: pick(d, 0, 0, none, 100*ms, 1500*ms), Grace: pick(d, 0, 0, 0, none, 3000*ms),
	}
	if s.config.Bandwidth != 0 { // enough for what cannot wait
		s.config.Bandwidth = max(s.config.Bandwidth, s.game.appetite*s.rate*(1+s.crowd/4))
	}
	if s.config.Mode >= 2 {
		s.poll = pick(d, 0, 0, 0, 0, 20*ms, 20*ms, 8*ms)
	} else {
		s.busy = pick(d, 0, 0, 0.1, 0.7)
	}
	return s
}

// goodLink returns a link that has healed. In calm play it may be lossy.
func (r *run) goodLink() netsim.Link {
	l := netsim.Link{RTT: pick(r.dice, 0, 20*ms, 60*ms, 120*ms), Jitter: pick(r.dice, 0, 0, 3*ms)}
	if r.lossy {
		l.RTT, l.Jitter, l.Loss = l.RTT+20*ms, 10*ms, 0.05
	}
	return l
}

// drawLink returns a link with any number of things wrong with it, short of an outage.
func (r *run) drawLink() netsim.Link {
	d := r.dice
	l := netsim.Link{
		RTT: pick(d, 0, 10*ms, 50*ms, 100*ms, 100*ms, 200*ms, 400*ms, 900*ms), Jitter: pick(d, 0, 0, 5*ms, 20*ms, 60*ms, 250*ms),
		Loss: pick(d, 0, 0, 0.01, 0.05, 0.2, 0.5), Duplicate: pick(d, 0, 0, 0.02, 0.3),
	}
	if l.Loss > 0 && d.chance(0.4) {
		l.Burst = pick(d, 3.0, 10, 40)
		r.counts[burstyLinks]++
	}
	if d.chance(0.15) {
		l.Rate, l.Queue = pick(d, 1000, 3000, 10_000, 50_000), pick(d, 0, 50*ms, 1500*ms)
		r.counts[narrowLinks]++
	}
	if d.chance(0.12) {
		l = netsim.Link{Trace: r.drawTrace()}
		r.counts[tracedLinks]++
	}
	return l
}

// drawTrace returns a recorded trace, or else one with the spikes and gaps of a radio link.
func (r *run) drawTrace() *netsim.Trace {
	d := dice{rand.New(rand.NewPCG(r.Uint64(), 0))} // so that having recordings changes nothing else
	if len(r.Traces) > 0 {
		return pick(d, r.Traces...)
	}
	var text strings.Builder
	for i, spike, gap := 0, 0, 0; i < 120; i, spike, gap = i+1, max(spike-60, 0), gap-1 {
		if d.chance(0.03) {
			spike, gap = d.IntN(900), d.IntN(8)
		}
		fmt.Fprintf(&text, "\n%d,", 50*i)
		if gap <= 0 || i == 0 {
			fmt.Fprint(&text, 25+d.IntN(20)+spike)
		}
	}
	trace, err := netsim.ReadTrace(strings.NewReader("send_ms,rtt_ms" + text.String()))
	if err != nil {
		r.failf("%v", err)
	}
	return trace
}
