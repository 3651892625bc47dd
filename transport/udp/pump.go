package udp

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/udpsock"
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

// A pump moves datagrams between a socket and its endpoint.
//
// Waking a goroutine costs more than reading and decrypting a datagram. So while
// the program calls Receive regularly, those calls read the socket, and the
// pump's goroutine only looks in often enough to keep the buffer from filling.
// It waits on the socket when nobody polls, or somebody wants Notify.
type pump struct {
	sock  udpsock.Socket
	out   *udpsock.Writer
	end   endpoint
	start time.Time

	watchers   atomic.Int32 // connections that must not wait for a poll
	nextPoll   atomic.Int64 // as time since start; 0 before the first poll
	alertUntil atomic.Int64 // likewise
	stopped    atomic.Bool
	kicked     chan struct{}

	readMu sync.Mutex
}

func newPump(sock udpsock.Socket, end endpoint) *pump {
	return &pump{sock: sock, out: udpsock.NewWriter(sock), end: end, start: time.Now(), kicked: make(chan struct{}, 1)}
}

// run works until stop.
func (p *pump) run() {
	timer := time.NewTimer(beat)
	defer timer.Stop()
	nextBeat := time.Now()
	for !p.stopped.Load() {
		p.readMu.Lock()
		more, _ := p.drain()
		p.readMu.Unlock()
		now := time.Now()
		more = p.end.work(now) || more
		if !now.Before(nextBeat) { // after reading, so that a stall here times nobody out
			p.end.onBeat(now)
			nextBeat = now.Add(beat)
			p.out.Flush()
		}
		if more {
			runtime.Gosched() // on one core, a flood must not hold up a tick
		} else {
			p.rest(timer, now, nextBeat)
		}
	}
}

// rest returns when it is time to read again.
func (p *pump) rest(timer *time.Timer, now, nextBeat time.Time) {
	peers, timers := p.end.load()
	if !timers {
		p.sock.Wait(time.Time{})
		return
	}
	t, nextPoll := now.Sub(p.start), time.Duration(p.nextPoll.Load())
	if p.watchers.Load() > 0 || nextPoll == 0 || t > nextPoll+beat {
		p.sock.Wait(nextBeat)
		return
	}
	nap := shortNap
	if t >= time.Duration(p.alertUntil.Load()) {
		nap = max(nap, time.Second*time.Duration(p.sock.Capacity())/time.Duration(peakRate*max(peers, 1)))
	}
	timer.Reset(min(nap, nextBeat.Sub(now)))
	select {
	case <-timer.C:
	case <-p.kicked:
	}
}

// poll reads the socket for a Receive, unless that has just been done.
func (p *pump) poll() {
	if time.Since(p.start) < time.Duration(p.nextPoll.Load()) || !p.readMu.TryLock() {
		return
	}
	more, strangers := p.drain()
	p.nextPoll.Store(int64(time.Since(p.start) + pollGap))
	p.readMu.Unlock()
	if more || strangers {
		p.kick()
	}
}

// drain hands waiting datagrams to the endpoint. The caller holds readMu.
func (p *pump) drain() (more, strangers bool) {
	more = true
	for count := 0; more && count < drainLimit; count++ {
		var batch []udpsock.Datagram
		if batch, more = p.sock.Read(); len(batch) == 0 {
			continue
		}
		count += len(batch)
		now := time.Now()
		for i := range batch {
			strangers = !p.end.handle(now, &batch[i]) || strangers
		}
	}
	if strangers {
		p.alertUntil.Store(int64(time.Since(p.start) + alertTime))
	}
	p.out.Flush()
	return more, strangers
}

// watch adds to the number of watchers.
func (p *pump) watch(delta int32) {
	if p.watchers.Add(delta) == 1 && delta > 0 {
		p.kick()
	}
}

// kick ends the goroutine's rest.
func (p *pump) kick() {
	select {
	case p.kicked <- struct{}{}:
	default:
	}
	p.sock.Wake()
}

// stop sends what is queued, closes the socket and makes run return.
func (p *pump) stop() error {
	p.out.Sync()
	p.stopped.Store(true)
	p.kick()
	return p.sock.Close()
}
