package pace

import "time"

const (
	// MinBandwidth is the least that a throttle allows, in bytes a second.
	MinBandwidth   = 2000
	startBandwidth = 128 << 10

	// A throttle judges its link once in each period.
	period = 100 * time.Millisecond
	// tolerance is the queueing delay, beyond jitter, that counts as congestion.
	tolerance = 30 * time.Millisecond
	// A delay that does not fall for so long, though sending has, is the route's.
	stubborn = 1500 * time.Millisecond
)

// A Throttle decides how many bytes a link may be sent. It watches the round
// trip: when that rises above its floor a queue is building, so the rate drops
// below what is getting through; while it does not, the rate grows as needed.
// Random loss does not slow it.
type Throttle struct {
	limit, rate float64
	tokens      float64
	filled      time.Duration
	wanted      bool // the sender has run out in this period

	began      time.Duration // this period
	acked      int
	lowest     time.Duration // round trip in this period, or 0
	last       time.Duration // round trip
	jitter     time.Duration
	floor      time.Duration
	goodput    float64
	calm       int           // periods of growth since the last congestion
	congested  time.Duration // since when, or 0
	firstQueue time.Duration
}

// NewThrottle returns a throttle that never allows more than limit bytes a second.
func NewThrottle(now time.Duration, limit int) Throttle {
	rate := min(float64(limit), startBandwidth)
	return Throttle{limit: float64(limit), rate: rate, tokens: rate / 20, filled: now, began: now, calm: 1 << 10}
}

// Budget returns how many bytes may be sent now, which is not positive while the
// sender is in debt. Unspent bytes are saved up for no longer than burst.
func (t *Throttle) Budget(now, burst time.Duration) int {
	t.tokens = min(t.tokens+t.rate*(now-t.filled).Seconds(), t.rate*burst.Seconds())
	t.filled = now
	return int(t.tokens)
}

// Spend records bytes that were sent.
func (t *Throttle) Spend(bytes int) { t.tokens -= float64(bytes) }

// Want records that there was more to send than the budget allowed.
func (t *Throttle) Want() { t.wanted = true }

// Acked records that bytes arrived, and a round trip, or 0 if none was measured.
func (t *Throttle) Acked(now time.Duration, bytes int, rtt time.Duration) {
	t.acked += bytes
	if rtt > 0 {
		if t.last > 0 { // only falls count, since a growing queue is no jitter
			t.jitter += (min(max(t.last-rtt, 0), 4*tolerance) - t.jitter) / 32
		}
		if t.last = rtt; t.lowest == 0 || rtt < t.lowest {
			t.lowest = rtt
		}
	}
	if span := now - t.began; span >= period && t.lowest > 0 {
		t.goodput += (float64(t.acked)/span.Seconds() - t.goodput) / 2
		t.judge(now)
		t.began, t.acked, t.lowest, t.wanted = now, 0, 0, false
	}
}

func (t *Throttle) judge(now time.Duration) {
	if t.floor == 0 || t.lowest < t.floor {
		t.floor = t.lowest
	}
	queue := t.lowest - t.floor - 6*t.jitter
	if queue <= tolerance {
		t.congested = 0
		if t.wanted {
			t.calm++
			t.rate = min(t.rate*min(1.02+0.005*float64(t.calm), 1.4), t.limit)
		}
		return
	}
	switch {
	case t.congested == 0 || queue < t.firstQueue*3/4:
		t.congested, t.firstQueue = now, queue
	case now-t.congested > stubborn:
		t.floor, t.congested, t.calm = t.lowest, 0, 1<<10
		return
	}
	drain := max(0.5, 0.95-queue.Seconds())
	t.rate, t.calm = max(min(t.rate, t.goodput*drain), MinBandwidth), 0
}
