// Package channel numbers and acknowledges one connection's packets, measures its
// round trip and loss, and carries a reliable stream of messages beneath whatever
// else the packets hold. It does no I/O.
//
// A packet begins:
//
//	0                  1 bit: a farewell begins with 1
//	sequence           16 bits
//	acknowledgement    1 bit and, if set: the newest sequence received (16 bits);
//	                   the milliseconds it was held (7 bits); how many before it are
//	                   reported (Uint); 1 bit if all those came, or else a bit each
//	stream             1 bit and, if set: an offset (22 bits) and a blob
//
// An acknowledgement reports back to the last one that is known to have arrived.
package channel

import (
	"math"
	"time"

	"github.com/entrain/entrain/internal/bits"
)

const (
	// Window is how many packets each end remembers.
	Window = 256
	// MaxHeader is the most bits that a header takes without stream data.
	MaxHeader = 1 + seqBits + 1 + seqBits + holdBits + 16 + 1 + maxReport + 1

	seqBits   = 16
	holdBits  = 7
	longHold  = 1<<holdBits - 1 // too long to measure a round trip by
	maxReport = 160
	// ackSlack is how long the other end may sit on an acknowledgement.
	ackSlack = 70 * time.Millisecond
	// maxBurst is the longest that a Burst lasts.
	maxBurst = 150 * time.Millisecond
)

// A Channel is one end of a connection. The zero value is ready.
//
// To send, call Begin, add the body, and call Sent. To receive, call Open; read
// the body; and call Accept unless the body was of no use, so that the other end
// does not build on it. Open fills Acks and feeds the stream.
type Channel struct {
	Stream

	// RTT and Jitter are smoothed, and 0 until measured.
	RTT, Jitter time.Duration
	// LossOut and LossIn are the recent shares of packets lost each way.
	LossOut, LossIn float64
	// Acks are the packets that the last Open acknowledged, and Sample the round
	// trip that it measured, or 0.
	Acks   []Ack
	Sample time.Duration
	// Burst is what the packet that Sample timed came at the end of.
	Burst Burst

	last    uint64 // the last sequence number used; they count from 1
	oldest  uint64 // the last whose fate is settled
	watched uint64 // the last that has been acknowledged or given up for lost
	acked   uint64 // the newest acknowledged
	untimed uint64 // the last that was sent before the clock leapt
	newest  uint64 // the newest accepted
	arrived time.Duration
	opened  uint64
	highest uint64 // ever opened
	told    uint64 // the other end knows the fate of all up to here
	owed    bool
	burst   Burst // that the last packet ended
	burstAt time.Duration

	received [Window / 64]uint64 // a bit for each sequence number, back from newest
	sent     Log[record]
	few      [2]Ack // the memory of Acks, until it needs more
}

// An Ack is a packet that arrived.
type Ack struct {
	Seq   uint64
	Bytes int
}

// A Burst is packets that were sent at one instant, and any much smaller ones that
// followed within maxBurst.
type Burst struct {
	Bytes, Millis uint16 // from the first packet to the last
}

type record struct {
	at     time.Duration
	chunk  span
	report uint64 // the newest that it acknowledged
	burst  Burst
	bytes  uint16
	acked  bool
}

// record returns that of a packet whose fate is not settled.
func (c *Channel) record(seq uint64) *record { return &c.sent.slot(seq).item }

// Owed reports whether a packet has been accepted since the last was sent.
func (c *Channel) Owed() bool { return c.owed }

// InFlight returns how many packets were sent after the newest acknowledged, and
// for how long the first of them has been on its way.
func (c *Channel) InFlight(now time.Duration) (packets int, age time.Duration) {
	if c.last == c.acked {
		return 0, 0
	}
	return int(min(c.last-c.acked, 1<<30)), now - c.record(max(c.acked, c.oldest)+1).at
}

// Begin starts a packet in w, with up to streamRoom bytes of the stream.
func (c *Channel) Begin(w *bits.Writer, now time.Duration, streamRoom int) (seq uint64) {
	if c.last >= Window {
		c.settle(c.last + 1 - Window)
	}
	c.last++
	w.Reset()
	w.Flag(false)
	w.Low(c.last, seqBits)
	if w.Flag(c.newest > 0) {
		c.writeAck(w, now)
	}
	c.sent.Put(c, record{at: now, report: c.newest, chunk: c.writeChunk(w, streamRoom)})
	c.owed = false
	return c.last
}

// Sent records the size of the packet that was begun last.
func (c *Channel) Sent(bytes int) {
	rec := c.record(c.last)
	span := rec.at - c.burstAt
	if span > maxBurst || span > 0 && 2*bytes > int(c.burst.Bytes) { // it is best timed alone
		c.burst, c.burstAt, span = Burst{}, rec.at, 0
	}
	c.burst = Burst{uint16(min(int(c.burst.Bytes)+bytes, math.MaxUint16)), uint16(span.Milliseconds())}
	rec.bytes, rec.burst = uint16(bytes), c.burst
}

func (c *Channel) writeAck(w *bits.Writer, now time.Duration) {
	w.Low(c.newest, seqBits)
	w.Write(uint64(min(max(now-c.arrived, 0).Milliseconds(), longHold)), holdBits)
	n := min(c.newest-min(c.told+1, c.newest), maxReport)
	w.Uint(n)
	all := true
	for seq := c.newest - n; seq < c.newest; seq++ {
		all = all && c.has(seq)
	}
	if n == 0 || w.Flag(all) {
		return
	}
	for seq := c.newest - n; seq < c.newest; seq++ {
		w.Flag(c.has(seq))
	}
}

// Open reads the header of a packet that arrived at the given time. It reports
// false for one that is repeated or too old, or, failing r, malformed.
func (c *Channel) Open(r *bits.Reader, at time.Duration) bool {
	c.Acks, c.Sample = c.Acks[:0], 0
	if c.Acks == nil {
		c.Acks = c.few[:0]
	}
	if r.Flag() {
		r.Fail()
	}
	c.opened = bits.Unwrap(r.Read(seqBits), seqBits, c.newest)
	if r.Failed() || c.opened+Window <= c.newest || c.has(c.opened) {
		return false
	}
	if r.Flag() {
		c.readAck(r, at)
	}
	c.readChunk(r)
	if r.Failed() {
		return false
	}
	c.countArrival()
	return true
}

// Ahead reports whether the packet just opened was sent after all that were accepted.
func (c *Channel) Ahead() bool { return c.opened > c.newest }

// Accept has the packet just opened acknowledged.
func (c *Channel) Accept(at time.Duration) {
	c.owed = true
	if c.Ahead() {
		for seq := max(c.newest+1, c.opened-min(c.opened, Window)); seq < c.opened; seq++ {
			c.received[seq%Window/64] &^= 1 << (seq % 64)
		}
		c.newest, c.arrived = c.opened, at
	}
	c.received[c.opened%Window/64] |= 1 << (c.opened % 64)
}

// has reports whether a packet that is within the window has been accepted.
func (c *Channel) has(seq uint64) bool {
	return seq <= c.newest && c.received[seq%Window/64]>>(seq%64)&1 != 0
}

// countArrival updates LossIn for the packet just opened.
func (c *Channel) countArrival() {
	if c.opened <= c.highest {
		c.LossIn = max(0, c.LossIn-lossWeight) // it was counted as lost
		return
	}
	for range min(c.opened-c.highest-1, Window) {
		c.LossIn += (1 - c.LossIn) * lossWeight
	}
	c.LossIn -= c.LossIn * lossWeight
	c.highest = c.opened
}

const lossWeight = 1.0 / 128

func (c *Channel) readAck(r *bits.Reader, at time.Duration) {
	newest := c.last - (c.last-r.Read(seqBits))&(1<<seqBits-1)
	held, n := r.Read(holdBits), uint64(r.Count(maxReport))
	all := n == 0 || r.Flag()
	if r.Failed() || newest > c.last || n >= newest || !all && uint64(r.Left()) < n {
		r.Fail()
		return
	}
	if newest > max(c.acked, c.oldest, c.untimed) && held < longHold {
		rec := c.record(newest)
		c.measure(at - rec.at - time.Duration(held)*time.Millisecond)
		c.Burst = rec.burst
	}
	for seq := newest - n; seq <= newest; seq++ {
		if seq == newest || all || r.Flag() {
			c.acknowledge(seq)
		}
	}
	c.acked = max(c.acked, newest)
	c.settle(newest - n - 1)
}

// Leap says that the clock has leapt, so that the packets already sent measure nothing.
func (c *Channel) Leap() { c.untimed = c.last }

func (c *Channel) measure(rtt time.Duration) {
	c.Sample = max(rtt, time.Microsecond)
	if c.RTT == 0 {
		c.RTT = c.Sample
	}
	c.Jitter += ((c.Sample - c.RTT).Abs() - c.Jitter) / 8
	c.RTT += (c.Sample - c.RTT) / 8
}

func (c *Channel) acknowledge(seq uint64) {
	if rec := c.record(seq); seq > c.oldest && !rec.acked {
		rec.acked = true
		c.told = max(c.told, rec.report)
		c.arrive(rec.chunk)
		c.Acks = append(c.Acks, Ack{seq, int(rec.bytes)})
	}
}

// settle takes the packets up to seq that are not acknowledged to be lost for good.
func (c *Channel) settle(seq uint64) {
	for c.oldest < seq {
		c.oldest++
		c.LossOut -= c.LossOut * lossWeight
		if rec := c.record(c.oldest); !rec.acked {
			c.LossOut += lossWeight
			if c.oldest > c.watched {
				c.lose(rec.chunk)
			}
		}
	}
	c.watched = max(c.watched, c.oldest)
}

// Expire has the stream resend what was in packets that are overdue.
func (c *Channel) Expire(now time.Duration) {
	rtt := c.RTT
	if rtt == 0 {
		rtt = 150 * time.Millisecond
	}
	for ; c.watched < c.last; c.watched++ {
		rec, patience := c.record(c.watched+1), rtt+2*c.Jitter
		if c.watched >= c.acked { // nothing later has been acknowledged either
			patience = min(patience+2*c.Jitter+ackSlack, 2*time.Second)
		} else if c.Sample > 0 { // RTT takes many samples to forget a queue that has gone
			patience = min(patience, 2*c.Sample+ackSlack)
		}
		if !rec.acked {
			if now-rec.at < patience {
				return
			}
			c.lose(rec.chunk)
		}
	}
}
