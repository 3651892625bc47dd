// Package udploop is what the transports on a UDP socket share: a loop that reads
// the socket in the program's ticks, the receiving half of a connection, a queue
// for Accept, and the test of a peer's new address.
package udploop

import (
	"net/netip"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/net/udpsock"
)

const (
	// Beat is the period of keep-alives, retries and timeouts.
	Beat = 250 * time.Millisecond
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

// An Endpoint is the protocol on one socket: a listener, or one client.
type Endpoint interface {
	// Handle takes a datagram that was read at now, and reports whether it was
	// a peer's. Calls never overlap, but come from any goroutine.
	Handle(now time.Time, d *udpsock.Datagram) bool
	// Work does a little of what Handle put off, and reports whether more is left.
	Work(now time.Time) bool
	// OnBeat runs the timers.
	OnBeat(now time.Time)
	// Load returns the number of peers, and whether any timer is running.
	Load() (peers int, timers bool)
}

// A Loop moves datagrams between a socket and its endpoint.
//
// Waking a goroutine costs more than reading and decrypting a datagram. So while
// the program calls Receive regularly, those calls read the socket, and the
// loop's goroutine only looks in often enough to keep the buffer from filling.
// It waits on the socket when nobody polls, or somebody wants Notify.
type Loop struct {
	// Out takes the datagrams to send. The loop flushes it after each read and beat.
	Out *udpsock.Writer

	sock  udpsock.Socket
	end   Endpoint
	start time.Time

	watchers   atomic.Int32 // connections that must not wait for a poll
	nextPoll   atomic.Int64 // as time since start; 0 before the first poll
	alertUntil atomic.Int64 // likewise
	swamped    atomic.Bool  // the last read did not empty the socket
	stopped    atomic.Bool
	kicked     chan struct{}

	readMu sync.RWMutex // locked to read the socket, and read-locked only to wait for that
}

// New returns a loop that owns sock.
func New(sock udpsock.Socket, end Endpoint) *Loop {
	return &Loop{sock: sock, Out: udpsock.NewWriter(sock), end: end, start: time.Now(), kicked: make(chan struct{}, 1)}
}

// Addr returns the socket's address.
func (l *Loop) Addr() netip.AddrPort { return l.sock.Addr() }

// Run works until Stop.
func (l *Loop) Run() {
	timer := time.NewTimer(Beat)
	defer timer.Stop()
	nextBeat := time.Now()
	for !l.stopped.Load() {
		l.readMu.Lock()
		more, _ := l.drain()
		l.readMu.Unlock()
		now := time.Now()
		more = l.end.Work(now) || more
		if !now.Before(nextBeat) { // after reading, so that a stall here times nobody out
			l.end.OnBeat(now)
			nextBeat = now.Add(Beat)
			l.Out.Flush()
		}
		if more {
			runtime.Gosched() // on one core, a flood must not hold up a tick
		} else {
			l.rest(timer, now, nextBeat)
		}
	}
}

// rest returns when it is time to read again.
func (l *Loop) rest(timer *time.Timer, now, nextBeat time.Time) {
	peers, timers := l.end.Load()
	if !timers {
		l.sock.Wait(time.Time{})
		return
	}
	t, nextPoll := now.Sub(l.start), time.Duration(l.nextPoll.Load())
	if l.watchers.Load() > 0 || nextPoll == 0 || t > nextPoll+Beat {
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
func (l *Loop) Poll() {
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
		l.Kick()
	}
}

func (l *Loop) awaitRead() {
	l.readMu.RLock()
	defer l.readMu.RUnlock()
}

// drain hands waiting datagrams to the endpoint. The caller holds readMu.
func (l *Loop) drain() (more, strangers bool) {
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
			strangers = !l.end.Handle(now, &batch[i]) || strangers
		}
	}
	l.swamped.Store(more)
	if strangers {
		l.alertUntil.Store(int64(time.Since(l.start) + alertTime))
	}
	l.Out.Flush()
	return more, strangers
}

// Watch adds to the number of watchers. While there is one, each datagram is read as it arrives.
func (l *Loop) Watch(delta int32) {
	if l.watchers.Add(delta) == 1 && delta > 0 {
		l.Kick()
	}
}

// Kick ends Run's rest. An endpoint calls it when it starts a timer other than in Handle.
func (l *Loop) Kick() {
	select {
	case l.kicked <- struct{}{}:
	default:
	}
	l.sock.Wake()
}

// Stop sends what is queued, closes the socket and makes Run return.
func (l *Loop) Stop() error {
	l.Out.Sync()
	l.stopped.Store(true)
	l.Kick()
	return l.sock.Close()
}
