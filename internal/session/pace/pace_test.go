package pace

import (
	"math/rand/v2"
	"testing"
	"time"
)

const ms = time.Millisecond

func TestATickIsDueAtItsTimeAndNotBefore(t *testing.T) {
	for _, rate := range []Rate{1, 15, 60, 128, 1000} {
		for _, tick := range []uint64{1, 2, 59, 1<<32 - 1, 1<<32 + 1} {
			if at := rate.Time(tick); rate.Ticks(at) != tick || rate.Ticks(at-1) != tick-1 || rate.Round(at-1) != tick {
				t.Errorf("at %d a second, tick %d is due at %v, which is tick %d", rate, tick, at, rate.Ticks(at))
			}
		}
	}
}

func TestASecondHoldsSendRateSnapshots(t *testing.T) {
	for sendRate := 1; sendRate <= 60; sendRate++ {
		c, taken := Cadence{Rate: 60, SendRate: sendRate}, uint64(0)
		for tick := uint64(1); tick <= 60; tick++ {
			if snapshot, due := c.Due(tick); due {
				taken++
				if snapshot != taken {
					t.Fatalf("%+v: snapshot %d is numbered %d", c, taken, snapshot)
				}
			}
		}
		if taken != uint64(sendRate) {
			t.Errorf("%+v takes %d snapshots", c, taken)
		}
	}
}

func TestAClockSlewsToANearTargetAndJumpsToAFarOne(t *testing.T) {
	var c Clock
	for _, step := range []struct{ now, target, want time.Duration }{
		{0, 1000 * ms, 1000 * ms},
		{100 * ms, 1100 * ms, 1105 * ms},
		{200 * ms, 1006 * ms, 1206 * ms},
		{300 * ms, 2000 * ms, 2300 * ms},
		{400 * ms, 1500 * ms, 2300 * ms}, // it waits, and does not go back
		{900 * ms, 1500 * ms, 2400 * ms},
		{1000 * ms, 0, 1000 * ms}, // unless that would take long
	} {
		if got := c.Steer(step.now, step.target); got != step.want {
			t.Fatalf("%+v: the clock shows %v", step, got)
		}
	}
}

func TestAClockWithSlackJumpsLaterForwardButNotBack(t *testing.T) {
	for miss, want := range map[time.Duration]time.Duration{240 * ms: 5 * ms, 260 * ms: 260 * ms, -160 * ms: -160 * ms} {
		c := Clock{Slack: 100 * ms}
		c.Steer(0, 0)
		c.Steer(100*ms, miss)
		if c.Offset != want {
			t.Errorf("a target %v away moved the clock by %v, want %v", miss, c.Offset, want)
		}
	}
}

func TestAFollowerThatSlewsAndIsCorrectedKeepsWithinFivePercent(t *testing.T) {
	var f Follower
	var tempo Tempo
	tempo.Note(0, 0, 0.5)
	f.Follow(0, 0, tempo, 0)
	tempo.Note(0, 4*ms, 0.5)
	if moved := f.Follow(20*ms, -50*ms, tempo, 0); moved != 9500*time.Microsecond {
		t.Errorf("at half speed it moved by %v in 20 ms, want 9.5 ms", moved)
	}
}

// A probe feeds a gauge twenty samples a second, with up to 10 ms of jitter.
type probe struct {
	Gauge
	now    time.Duration
	random *rand.Rand
}

func newProbe() *probe { return &probe{random: rand.New(rand.NewPCG(1, 2))} }

func (p *probe) run(d time.Duration, delay func(now time.Duration) time.Duration) {
	for end := p.now + d; p.now < end; p.now += 50 * ms {
		p.Add(p.now, delay(p.now)+time.Duration(p.random.Int64N(int64(10*ms))))
	}
}

func level(d time.Duration) func(time.Duration) time.Duration {
	return func(time.Duration) time.Duration { return d }
}

func (p *probe) want(t *testing.T, median, high, within time.Duration) {
	t.Helper()
	if (p.Median(p.now)-median).Abs() > within || (p.High(p.now)-high).Abs() > within {
		t.Errorf("after %v: median %v and high %v, want %v and %v", p.now, p.Median(p.now), p.High(p.now), median, high)
	}
}

func TestAGaugeIgnoresRareSpikes(t *testing.T) {
	p := newProbe()
	for range 6 {
		p.run(50*ms, level(300*ms))
		p.run(5*time.Second, level(50*ms))
	}
	p.want(t, 55*ms, 60*ms, ms)
}

func TestAGaugeFollowsAClockThatDrifts(t *testing.T) {
	for _, drift := range []time.Duration{100, -100} {
		p := newProbe()
		p.run(time.Minute, func(now time.Duration) time.Duration { return now / drift })
		p.want(t, p.now/drift+5*ms, p.now/drift+10*ms, 3*ms)
	}
}

func TestDriftIsNotOverstatedFromAFewUnevenSeconds(t *testing.T) {
	// A drift of 1%, seen through inputs that wait 0 or 66 ms for a packet.
	lows := []sample{{859, 141}, {1456, 147}, {2656, 149}, {4036, 238}, {5034, 243}, {6285, 190}, {7055, 257}, {8240, 277}}
	for _, sign := range []time.Duration{1, -1} {
		var d drift
		for _, s := range lows {
			d.lows = append(d.lows, sample{s.at * ms, sign * s.value * ms})
		}
		d.estimate()
		if rate := d.rate * float64(sign); rate < 0.005 || rate > 0.015 {
			t.Errorf("a drift of %d%% is taken for %.3f", sign, d.rate)
		}
	}
}

func TestAGaugeTakesUpANewRouteWithinASecond(t *testing.T) {
	for _, route := range []time.Duration{20 * ms, 400 * ms} {
		p := newProbe()
		p.run(30*time.Second, level(150*ms))
		p.run(time.Second, level(route))
		p.want(t, route+5*ms, route+15*ms, 7*ms)
	}
}

func TestAGaugeDoesNotTakeAnOutageForANewRoute(t *testing.T) {
	p := newProbe()
	p.run(30*time.Second, level(50*ms))
	end := p.now + 4*time.Second
	for p.now < end {
		p.run(50*ms, func(now time.Duration) time.Duration { return 50*ms + (end-now)/2 })
		if high := p.High(p.now); high > 60*ms+maxSpread {
			t.Fatalf("%v before the outage has drained, High is %v", end-p.now, high)
		}
	}
}

func TestAGaugeBelievesAGreatFallAtOnce(t *testing.T) {
	p := newProbe()
	p.run(30*time.Second, level(time.Hour))
	p.run(200*ms, level(50*ms))
	p.want(t, 55*ms, 75*ms, 7*ms)
}

func TestAGaugeCountsWhatAStallReleasesAsOneSample(t *testing.T) {
	p := newProbe()
	p.run(500*ms, level(50*ms))
	p.now += 2 * time.Second
	for waited := 2 * time.Second; waited > 0; waited -= 50 * ms {
		p.Add(p.now, 50*ms+waited)
		if median := p.Median(p.now); median > 60*ms {
			t.Fatalf("after a sample that waited %v, the median is %v", waited, median)
		}
	}
}

func TestAStallDoesNotOutnumberAGaugesOnlySample(t *testing.T) {
	var g Gauge
	g.Add(0, 20*ms)
	for held := 1000 * ms; held >= 0; held -= 25 * ms {
		g.Add(1500*ms, 20*ms+held)
	}
	if median := g.Median(1500 * ms); median > 120*ms {
		t.Errorf("a delay of 20 ms is taken for %v", median)
	}
}
