package pace

import (
	"cmp"
	"time"
)

const (
	// MinBandwidth is the least that a throttle allows, in bytes a second.
	MinBandwidth   = 2000
	startBandwidth = 128 << 10
	// Growth from below lowBandwidth is too slow to wait for, so the link is sounded.
	lowBandwidth = 32 << 10
	// Below probeBandwidth, bursts may be too small or too alike to sound it by. So one, the
	// probe, may have a period's worth of bytes, and at least probeBytes.
	probeBandwidth = 16000
	probeBytes     = 600
	// From calmBandwidth up, a probe waits for probeCalm periods of growth. A link that has
	// just been full is spared the delay.
	calmBandwidth = 4500
	probeCalm     = 4
	// On a narrow link a probe delays what follows it, for up to probeWake. That is no
	// jitter, and it can hide the cost of a slightly larger burst from the sounder.
	probeWake = 700 * time.Millisecond

	// A throttle judges its link once in each period.
	period = 100 * time.Millisecond
	// Above tolerance, a delay beyond the link's floor and jitter is congestion; below
	// wariness, it is not. A full link takes a snapshot's interval just to carry it.
	tolerance = 55 * time.Millisecond
	wariness  = 40 * time.Millisecond
	// A delay that does not fall for so long, though sending has slowed, is the route's.
	stubborn = 800 * time.Millisecond
	// unhurt is a calm so long that the rate grows as fast as it may.
	unhurt = 100
)

// A Throttle decides how many bytes a link may be sent. It watches the round trip:
// when that rises above its floor a queue has built, and what gets through meanwhile
// is the link's capacity. It sends well below that until the queue has gone, then just
// below it, and then more, ever faster, if there is more to send. Loss does not slow it.
// A low rate need not climb: it leaps when the sounder shows that the link is wide.
type Throttle struct {
	limit, rate float64
	tokens      float64
	filled      time.Duration
	loan        int           // bytes that the next burst may borrow, as a probe
	wake        time.Duration // until then, the last probe may be felt

	began        time.Duration // this period
	wanted       bool          // the sender has run out in it
	spent, acked int
	lowest       time.Duration // round trip in it, or 0

	last, rise    time.Duration // the period before had last as its lowest, up by rise
	jitter, floor time.Duration
	usage         float64 // recent bytes sent a second
	calm          int     // periods of growth since the last jam
	jam           jam
	sounder       sounder
}

// A jam is a spell of congestion. The zero value is none.
type jam struct {
	began, jitter  time.Duration // when it began, and the jitter until then
	usage          float64       // what was being sent then
	before         float64       // the rate then, unless little of it was used
	bytes, seconds float64       // what has got through, with older periods counting less
	peak           time.Duration // the longest round trip
	trip, since    time.Duration // the round trip has not fallen much below trip since then
}

// NewThrottle returns a throttle that never allows more than limit bytes a second.
func NewThrottle(now time.Duration, limit int) Throttle {
	rate := min(float64(limit), startBandwidth)
	return Throttle{limit: float64(limit), rate: rate, tokens: rate / 20, filled: now, began: now, calm: unhurt}
}

// Budget returns how many bytes may be sent now, which is not positive while the
// sender is in debt. Unspent bytes are saved up for no longer than burst.
func (t *Throttle) Budget(now, burst time.Duration) int {
	t.tokens = min(t.tokens+t.rate*(now-t.filled).Seconds(), t.rate*burst.Seconds())
	t.filled = now
	if t.loan > 0 {
		return max(int(t.tokens), t.loan)
	}
	return int(t.tokens)
}

// Probe returns the bytes that should go at once, to sound the link, or 0. They are part of
// the budget. Spread over time they would show nothing.
func (t *Throttle) Probe() int { return t.loan }

// Spend records bytes that were sent.
func (t *Throttle) Spend(bytes int) {
	t.tokens, t.spent, t.loan = t.tokens-float64(bytes), t.spent+bytes, max(t.loan-bytes, 0)
}

// Want records that there was more to send than the budget allowed.
func (t *Throttle) Want() { t.wanted = true }

// Acked records that bytes arrived, and the round trip if one was measured.
func (t *Throttle) Acked(now time.Duration, bytes int, s Sample) {
	t.acked += bytes
	if s.RTT > 0 {
		t.lowest = min(cmp.Or(t.lowest, s.RTT), s.RTT)
		t.sounder.add(s)
	}
	if span := now - t.began; span >= period && t.lowest > 0 {
		t.usage += (float64(t.spent)/span.Seconds() - t.usage) / 4
		t.judge(now, span)
		t.sound(now)
		t.began, t.spent, t.acked, t.lowest, t.wanted = now, 0, 0, 0, false
	}
}

func (t *Throttle) judge(now, span time.Duration) {
	if t.floor == 0 || t.lowest < t.floor {
		t.floor = t.lowest
	}
	t.watchJitter(now)
	queue := t.lowest - t.floor - 2*t.jitter
	if queue > tolerance && t.jam.before == 0 {
		t.jam = jam{began: now, usage: t.usage, jitter: t.jitter, before: min(t.rate, max(2*t.usage, MinBandwidth))}
	}
	switch {
	case t.jam.before > 0:
		t.drain(now, span, queue)
	case !t.wanted: // a route that has become a little longer is learnt slowly
		t.floor += (t.lowest - t.floor) / 256
	case queue > wariness/2: // the link is nearly full, and any excess will queue for a round trip
		t.calm = t.calm * 3 / 4
		t.setRate(t.rate * 1.01)
	default:
		t.calm = min(t.calm+1, unhurt)
		t.setRate(t.rate * min(1.01+0.0007*float64(t.calm*t.calm), 1.4))
	}
}

// sound lifts a low rate at once when the link proves to be much wider.
func (t *Throttle) sound(now time.Duration) {
	masked := now < t.wake && t.sounder.short > t.floor+blur && t.sounder.leap < probeBytes/2
	growing := t.calm >= probeCalm && t.jam.before == 0
	mayProbe := t.wanted && (t.rate < calmBandwidth || t.rate < probeBandwidth && growing)
	switch capacity := t.sounder.capacity(); {
	case t.rate >= min(lowBandwidth, t.limit):
	case capacity > 3*max(t.rate, t.usage) && !masked: // a jam's first rate is far below what the link carries
		t.setRate(min(capacity/2, lowBandwidth))
		t.floor, t.calm, t.jam, t.sounder.probed = t.sounder.short, unhurt, jam{}, 0
	case mayProbe && t.sounder.probe(now):
		t.loan, t.wake = max(probeBytes, int(t.rate*period.Seconds())), now+t.lowest+probeWake
	}
}

// watchJitter follows how far the highest recent peaks stand above the periods on both
// sides. A queue that grows or drains makes none.
func (t *Throttle) watchJitter(now time.Duration) {
	if peak := min(t.rise, t.last-t.lowest, 3*tolerance); peak > t.jitter && now >= t.wake {
		t.jitter += (peak - t.jitter) / 3
	} else {
		t.jitter -= t.jitter / 128
	}
	t.rise, t.last = t.lowest-cmp.Or(t.last, t.lowest), t.lowest
}

// drain sets the rate in a jam, and ends it. Slowing down is undone unless it is what
// shortened the round trip.
func (t *Throttle) drain(now, span, queue time.Duration) {
	j, excess := &t.jam, t.lowest-t.floor
	sentBefore := now-span-t.lowest < j.began
	if sentBefore || t.lowest < j.trip-wariness {
		j.trip, j.since = t.lowest, now
	}
	j.peak = max(j.peak, t.lowest)
	j.bytes, j.seconds = 0.8*j.bytes+float64(t.acked), 0.8*j.seconds+span.Seconds()
	capacity := j.bytes / j.seconds
	switch {
	case sentBefore && queue <= tolerance: // it has passed by itself
		t.setRate(j.before)
	case excess > tolerance && now-j.since < stubborn:
		t.setRate(min(j.before, capacity*max(0.5, 0.9-2*excess.Seconds())))
		return
	case excess > tolerance && excess > (j.peak-t.floor)/3:
		t.setRate(j.before)
		t.floor, t.calm = min(j.trip, t.lowest), min(t.calm, unhurt/8)
	default: // after a mere stall all arrives at once, and shows that there is room
		// What left before the jam was noticed had to queue, so a queue that stayed short shows room too.
		// A low rate is too bursty to tell by, and is left to the sounder.
		if least := j.usage * float64(t.floor) / float64(j.peak); least > lowBandwidth {
			capacity = max(capacity, least)
		}
		t.setRate(min(j.before, 0.9*max(capacity, float64(t.acked)/span.Seconds())))
		t.calm, t.jitter = 0, (t.jitter+2*j.jitter)/3 // the jam's own peak is mostly no jitter
	}
	t.jam = jam{}
}

func (t *Throttle) setRate(rate float64) { t.rate = min(max(rate, MinBandwidth), t.limit) }
