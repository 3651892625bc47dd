package udp

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/net/udpsock"
)

const (
	// beat is the period of keep-alives, retries and timeouts.
	beat = 250 * time.Millisecond
	// pollGap lets one read serve a whole round of Receive calls.
	pollGap = 500 * time.Microsecond
	// drainLimit bounds the datagrams that one Receive reads under a flood.
	drainLimit = 2048
	// shortNap is the pause between reads for alertTime after a stranger's
	// datagram, which may be the start of a handshake or of a flood.
	shortNap  = time.Millisecond
	alertTime = 50 * time.Millisecond
	// peakRate is the datagrams a second that a peer is expected to send at most.
	peakRate = 250
)

// An endpoint is the protocol on one socket: a listener, or one client.
type endpoint interface {
	// handle takes a datagram that was read at now, and reports whether it was
	// a peer's. Calls never overlap, but come from any goroutine.
	handle(now time.Time, d *udpsock.Datagram) bool
	// work does a little of what handle put off, and reports whether more is left.
	work(now time.Time) bool
	// onBeat runs the timers.
	onBeat(now time.Time)
	// load returns the number of peers, and whether any timer is running.
	load() (peers int, timers bool)
}

// A loop moves datagrams between a socket and its endpoint.
//
// Waking a goroutine costs more than reading and decrypting a datagram. So while
// the program calls Receive regularly, those calls read the socket, and the
// loop's goroutine only looks in often enough to keep the buffer from filling.
// It waits on the socket when nobody polls, or somebody wants Notify.
type loop struct {
	sock  udpsock.Socket
	out   *udpsock.Writer
	end   endpoint
	start time.Time

	watchers   atomic.Int32 // connections that must not wait for a poll
	nextPoll   atomic.Int64 // as time since start; 0 before the first poll
	alertUntil atomic.Int64 // likewise
	swamped    atomic.Bool  // the last read did not empty the socket
	stopped    atomic.Bool
	kicked     chan struct{}

	readMu sync.RWMutex // locked to read the socket, and read-locked only to wait for that
}

func newLoop(sock udpsock.Socket, end endpoint) *loop {
	return &loop{sock: sock, out: udpsock.NewWriter(sock), end: end, start: time.Now(), kicked: make(chan struct{}, 1)}
}

// run works until stop.
func (l *loop) run() {
	timer := time.NewTimer(beat)
	defer timer.Stop()
	nextBeat := time.Now()
	for !l.stopped.Load() {
		l.readMu.Lock()
		more, _ := l.drain()
		l.readMu.Unlock()
		now := time.Now()
		more = l.end.work(now) || more
		if !now.Before(nextBeat) { // after reading, so that a stall here times nobody out
			l.end.onBeat(now)
			nextBeat = now.Add(beat)
			l.out.Flush()
		}
		if more {
			runtime.Gosched() // on one core, a flood must not hold up a tick
		} else {
			l.rest(timer, now, nextBeat)
		}
	}
}

// rest returns when it is time to read again.
func (l *loop) rest(timer *time.Timer, now, nextBeat time.Time) {
	peers, timers := l.end.load()
	if !timers {
		l.sock.Wait(time.Time{})
		return
	}
	t, nextPoll := now.Sub(l.start), time.Duration(l.nextPoll.Load())
	if l.watchers.Load() > 0 || nextPoll == 0 || t > nextPoll+beat {
		l.sock.Wait(nextBeat)
		return
	}
	nap := shortNap
	if t >= time.Duration(l.alertUntil.Load()) {
		nap = max(nap, time.Second*time.Duration(l.sock.Capacity())/time.Duration(peakRate*max(peers, 1)))
	}
	timer.Reset(min(nap, nextBeat.Sub(now)))
	select {
	case <-timer.C:
	case <-l.kicked:
	}
}

// Poll reads the socket for a Receive, unless that has just been done.
func (l *loop) Poll() {
	overdue := time.Since(l.start) - time.Duration(l.nextPoll.Load())
	if overdue < 0 {
		return
	}
	if !l.readMu.TryLock() {
		// Matches tick at the same moment, and one that went ahead now would miss every input
		// since its last tick. Waiting is no worse than reading, unless there is a flood.
		if overdue >= pollGap && !l.swamped.Load() {
			l.awaitRead()
		}
		return
	}
	more, strangers := l.drain()
	l.nextPoll.Store(int64(time.Since(l.start) + pollGap))
	l.readMu.Unlock()
	if more || strangers {
		l.kick()
	}
}

func (l *loop) awaitRead() {
	l.readMu.RLock()
	defer l.readMu.RUnlock()
}

// drain hands waiting datagrams to the endpoint. The caller holds readMu.
func (l *loop) drain() (more, strangers bool) {
	more = true
	for count := 0; more && count < drainLimit; count++ {
		var batch []udpsock.Datagram
		batch, more = l.sock.Read()
		if len(batch) == 0 {
			continue
		}
		count += len(batch)
		now := time.Now()
		for i := range batch {
			strangers = !l.end.handle(now, &batch[i]) || strangers
		}
	}
	l.swamped.Store(more)
	if strangers {
		l.alertUntil.Store(int64(time.Since(l.start) + alertTime))
	}
	l.out.Flush()
	return more, strangers
}

// watch adds to the number of watchers.
func (l *loop) watch(delta int32) {
	if l.watchers.Add(delta) == 1 && delta > 0 {
		l.kick()
	}
}

// kick ends the goroutine's rest.
func (l *loop) kick() {
	select {
	case l.kicked <- struct{}{}:
	default:
	}
	l.sock.Wake()
}

// stop sends what is queued, closes the socket and makes run return.
func (l *loop) stop() error {
	l.out.Sync()
	l.stopped.Store(true)
	l.kick()
	return l.sock.Close()
}
