package netsim

import (
	"cmp"
	"math/rand/v2"
	"time"
)

const (
	defaultQueue = 250 * time.Millisecond

	// The model of TCP.
	sendBuffer      = 256 << 10              // bytes
	minFastRetry    = 10 * time.Millisecond  // the first retransmission, on a short link
	minRetryTimeout = 200 * time.Millisecond // the second; it doubles for each further one
	maxRetries      = 7                      // the last one always gets through
)

// Stats counts what a link did to the packets that one end sent.
type Stats struct {
	_ [0]func()

	Sent       uint64 // packets given to Send
	Lost       uint64 // to Loss, a Trace or MTU; on a reliable link they were sent again
	Dropped    uint64 // by a full queue, at the bottleneck or at the receiver
	Duplicated uint64 // delivered twice
	Reordered  uint64 // overtook an earlier packet
}

// A lane is one direction of a path. It decides when each packet arrives, if at all.
type lane struct {
	link     *Link
	reliable bool
	rand     rand.PCG
	stats    Stats

	// Loss is a chain of two states, which gives bursts their length.
	loss, lossAfterLoss, lossAfterPass float64
	lostLast                           bool

	flying   queue         // in flight, or arrived and unread
	held     queue         // waiting for an outage of a reliable link to end
	heldSize int           // bytes in held
	busy     time.Duration // when the bottleneck will be empty
	last     time.Duration // the latest arrival so far

	farewell error         // why the sender stopped, until that news is on its way
	end      time.Duration // when the receiver learns of err; never, until then
	err      error
	wake     chan<- struct{} // the receiver's
}

// tune adopts the path's link, with this direction's further loss.
func (l *lane) tune(further float64) {
	// The conversions forbid fused arithmetic, so that a seed replays on any processor.
	l.loss = 1 - float64((1-l.link.Loss)*(1-further))
	l.lossAfterLoss, l.lossAfterPass = l.loss, l.loss
	if run := float64(l.link.Burst * (1 - l.loss)); run > 1 {
		l.lossAfterLoss, l.lossAfterPass = 1-1/l.link.Burst, l.loss/run
	}
	l.lostLast = false
}

func (l *lane) blocked() bool { return l.loss == 1 }

func (l *lane) chance(p float64) bool {
	return p > 0 && float64(l.rand.Uint64()>>11) < p*(1<<53)
}

// travel draws the delay of a packet that sets out at the given time, and
// reports whether the trace loses it.
func (l *lane) travel(at time.Duration) (delay time.Duration, lost bool) {
	rtt := l.link.RTT
	if l.link.Trace != nil {
		var recorded time.Duration
		recorded, lost = l.link.Trace.at(at)
		rtt += recorded
	}
	delay = rtt / 2
	if j := l.link.Jitter; j > 0 {
		delay += time.Duration(l.rand.Uint64()%uint64(2*j+1)) - j
	}
	return max(delay, 0), lost
}

func (l *lane) send(now time.Duration, data []byte) {
	l.stats.Sent++
	switch {
	case l.reliable && l.backlog(now)+len(data) > sendBuffer, l.held.len == maxQueued:
		l.stats.Dropped++
	case l.reliable && l.blocked():
		l.stats.Lost++
		l.held.push(0, data)
		l.heldSize += len(data)
	case l.reliable:
		l.stream(now, data)
	case l.link.MTU > 0 && len(data) > l.link.MTU:
		l.stats.Lost++
	case l.link.Rate > 0 && l.busy-now > cmp.Or(l.link.Queue, defaultQueue):
		l.stats.Dropped++
	default:
		l.datagram(now, data)
	}
}

// backlog returns the bytes that a reliable link has accepted and not yet sent.
func (l *lane) backlog(now time.Duration) int {
	return l.heldSize + int(max(l.busy-now, 0).Seconds()*float64(l.link.Rate))
}

// depart takes a packet through the bottleneck, and draws its fate.
func (l *lane) depart(now time.Duration, size int) (at, delay time.Duration, lost bool) {
	at = now
	if l.link.Rate > 0 {
		l.busy = max(l.busy, now) + time.Duration(size)*time.Second/time.Duration(l.link.Rate)
		at = l.busy
	}
	p := l.lossAfterPass
	if l.lostLast {
		p = l.lossAfterLoss
	}
	l.lostLast = l.chance(p)
	delay, lost = l.travel(at)
	lost = lost || l.lostLast
	if lost {
		l.stats.Lost++
	}
	return at, delay, lost
}

func (l *lane) datagram(now time.Duration, data []byte) {
	at, delay, lost := l.depart(now, len(data))
	if lost {
		return
	}
	l.launch(at+delay, data)
	if l.chance(l.link.Duplicate) {
		l.stats.Duplicated++
		delay, _ = l.travel(at)
		l.launch(at+delay, data)
	}
}

// stream sends as TCP does. The sender notices a first loss from the
// acknowledgements of later packets, and any further loss by a timeout.
func (l *lane) stream(now time.Duration, data []byte) {
	at, delay, lost := l.depart(now, len(data))
	for retry := 0; lost && retry < maxRetries; retry++ {
		if rtt := 2 * delay; retry == 0 {
			at += max(rtt+rtt/4, minFastRetry)
		} else {
			at += (rtt + minRetryTimeout) << (retry - 1)
		}
		delay, lost = l.travel(at)
		lost = lost || l.chance(l.loss)
	}
	l.launch(max(at+delay, l.last), data)
}

func (l *lane) launch(at time.Duration, data []byte) {
	if l.flying.len == maxQueued {
		l.flying.pop()
		l.stats.Dropped++
	}
	if l.flying.push(at, data) {
		l.stats.Reordered++
	}
	l.last = max(l.last, at)
}

// release sends what an outage held back, if it is over.
func (l *lane) release(now time.Duration) {
	if l.blocked() {
		return
	}
	for l.held.len > 0 {
		l.stream(now, l.held.pop().data)
	}
	l.heldSize = 0
	if l.farewell != nil {
		delay, _ := l.travel(now)
		l.fail(max(now+delay, l.last), l.farewell)
		l.farewell = nil
	}
}

// fail ends the lane at the given time, unless it ends sooner.
func (l *lane) fail(at time.Duration, err error) {
	if at < l.end {
		l.end, l.err = at, err
	}
}

// failure returns the error that has reached the receiver by now, if any.
func (l *lane) failure(now time.Duration) error {
	if now < l.end {
		return nil
	}
	return l.err
}

// take removes the next packet that has arrived by now.
func (l *lane) take(now time.Duration) (inTransit, bool) {
	if !l.flying.due(min(now, l.end)) {
		return inTransit{}, false
	}
	return l.flying.pop(), true
}

// signal wakes the receiver if something is there for it.
func (l *lane) signal(now time.Duration) {
	if l.wake != nil && (now >= l.end || l.flying.due(now)) {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}
