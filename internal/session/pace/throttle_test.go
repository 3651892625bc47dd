package pace

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// A path is a sender of twenty snapshots a second, behind a throttle and a bottleneck
// whose queue has no end.
type path struct {
	demand, capacity int // bytes a second
	trip, jitter     time.Duration
	loss             float64

	throttle  Throttle
	now, free time.Duration // free is when the bottleneck will be
	acks      []ack
	random    *rand.Rand
}

type ack struct {
	sent, at     time.Duration
	bytes, burst int
}

func newPath(seed uint64, demand int) *path {
	p := &path{demand: demand, capacity: 10 << 20, trip: 100 * ms, throttle: NewThrottle(0, 1<<20), random: rand.New(rand.NewPCG(seed, 0))}
	p.run(5 * time.Second)
	return p
}

// run returns the bytes a second that were sent, and the longest that any were queued.
func (p *path) run(d time.Duration) (rate int, queued time.Duration) {
	const interval = 50 * ms
	sent := 0
	for end := p.now + d; p.now < end; p.now += interval {
		slices.SortFunc(p.acks, func(a, b ack) int { return cmp.Compare(a.at, b.at) })
		for ; len(p.acks) > 0 && p.acks[0].at <= p.now; p.acks = p.acks[1:] {
			p.throttle.Acked(p.acks[0].at, p.acks[0].bytes, Sample{RTT: p.acks[0].at - p.acks[0].sent, Burst: p.acks[0].burst})
		}
		left := min(p.demand/20, p.throttle.Budget(p.now, interval*5/4))
		if left < p.demand/20 {
			p.throttle.Want()
		}
		for burst := 0; burst < left; {
			bytes := min(left-burst, 1000)
			sent, burst = sent+bytes, burst+bytes
			p.send(bytes, burst)
		}
		queued = max(queued, p.free-p.now)
	}
	return int(float64(sent) / d.Seconds()), queued
}

func (p *path) send(bytes, burst int) {
	p.throttle.Spend(bytes)
	p.free = max(p.free, p.now) + time.Duration(bytes)*time.Second/time.Duration(p.capacity)
	if p.random.Float64() >= p.loss {
		jitter := time.Duration((p.random.Float64() + p.random.Float64() - 1) * 2 * float64(p.jitter))
		p.acks = append(p.acks, ack{p.now, p.free + p.trip + jitter, bytes, burst})
	}
}

func TestAThrottleFillsANarrowLinkWithAShortQueue(t *testing.T) {
	for _, demand := range []int{11_000, 25_000, 100_000} {
		p := newPath(1, demand)
		p.capacity = 10_000
		p.run(15 * time.Second)
		if rate, queued := p.run(time.Minute); rate < 8000 || queued > 150*ms {
			t.Errorf("wanting %d B/s, it sent %d B/s and queued for %v", demand, rate, queued)
		}
		p.capacity = 10 << 20
		p.run(4 * time.Second)
		if rate, _ := p.run(time.Second); rate < demand {
			t.Errorf("wanting %d B/s, it sent %d B/s after the link widened", demand, rate)
		}
	}
}

func TestAProbeDoesNotTalkAThrottleIntoOverfillingAVeryNarrowLink(t *testing.T) {
	for capacity := 2500; capacity <= 6000; capacity += 50 {
		p := newPath(1, capacity*6/5)
		p.capacity = capacity
		p.run(20 * time.Second)
		p.demand = 20_000
		probe := probeBytes * time.Second / time.Duration(capacity)
		if rate, queued := p.run(time.Minute); rate < capacity*8/10 || queued > probe+130*ms {
			t.Errorf("on a link of %d B/s it sent %d B/s and queued for %v", capacity, rate, queued)
		}
	}
}

func TestAThrottleNearItsLeastLeapsWhenTheLinkWidens(t *testing.T) {
	for _, trip := range []time.Duration{40 * ms, 100 * ms, 200 * ms} {
		p := newPath(1, 3000)
		p.capacity = 2500
		p.run(20 * time.Second)
		p.demand = 20_000
		p.run(time.Minute)
		p.capacity, p.trip = 10<<20, trip
		p.run(1500 * ms)
		if rate, _ := p.run(time.Second / 2); rate < 19_500 {
			t.Errorf("with a round trip of %v it sent %d B/s after the link widened", trip, rate)
		}
	}
}

// A sender may have less to send than a probe allows.
func TestHalfAProbeLiftsTheRateOfALinkWithNoQueue(t *testing.T) {
	p := newPath(1, 6000)
	p.capacity = 2500
	p.run(3 * time.Second)
	p.capacity, p.trip = 10<<20, 40*ms
	p.run(700 * ms)
	if rate, _ := p.run(200 * ms); rate < 6000 {
		t.Errorf("it sent %d B/s after the link widened", rate)
	}
}

func TestAThrottleIgnoresLossAndJitter(t *testing.T) {
	for _, link := range []struct{ trip, jitter time.Duration }{
		{100 * ms, 10 * ms}, {160 * ms, 10 * ms}, {200 * ms, 30 * ms}, {250 * ms, 30 * ms}, {300 * ms, 100 * ms}, {600 * ms, 100 * ms},
	} {
		for seed := range uint64(20) {
			p := newPath(seed, 20_000)
			p.trip, p.jitter, p.loss = link.trip, link.jitter, 0.15
			p.run(5 * time.Second)
			if rate, _ := p.run(time.Minute); rate < 17_000 {
				t.Errorf("%v ± %v, seed %d: it sent %d B/s", link.trip, link.jitter, seed, rate)
			}
		}
	}
}

func TestAThrottleRecoversWhenTheRouteGetsLonger(t *testing.T) {
	for trip := 110 * ms; trip < time.Second; trip += 20 * ms {
		p := newPath(1, 20_000)
		p.trip = trip
		p.run(3 * time.Second)
		if rate, _ := p.run(10 * time.Second); rate < 19_500 {
			t.Errorf("at %v it sent %d B/s", trip, rate)
		}
	}
}

func TestAThrottleRecoversFromAStall(t *testing.T) {
	for stall := 100 * ms; stall <= 2*time.Second; stall += 100 * ms {
		p := newPath(1, 20_000)
		p.free = p.now + stall
		p.run(stall + time.Second)
		if rate, _ := p.run(time.Second); rate < 19_500 {
			t.Errorf("a second after a stall of %v it sent %d B/s", stall, rate)
		}
	}
}

func TestAThrottleGrowsToItsLimitAndNoFurther(t *testing.T) {
	if rate, _ := newPath(1, 4<<20).run(10 * time.Second); rate < 1_000_000 || rate > 1<<20 {
		t.Errorf("it sent %d B/s", rate)
	}
}

func TestAThrottleProbesAgainWhenAProbeIsLost(t *testing.T) {
	p := newPath(1, 20_000)
	p.capacity = 2500
	p.run(time.Minute)
	p.capacity, p.trip = 10<<20, 40*ms
	for end := p.now + 2*time.Second; p.now < end && len(p.acks) > 0; {
		p.run(50 * ms)
		if last := len(p.acks) - 1; p.acks[last].burst >= probeBytes {
			p.acks = p.acks[:last]
			break
		}
	}
	p.run(700 * ms)
	if rate, _ := p.run(200 * ms); rate < 19_500 {
		t.Errorf("it sent %d B/s after the link widened", rate)
	}
}
