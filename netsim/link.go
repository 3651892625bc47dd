// Package netsim puts a bad network between a client and a server: delay, jitter,
// loss and a narrow rate, either modelled or played from a recording.
//
// [Pipe] makes a pair of connections in memory, for tests. [Wrap] and
// [WrapDialer] degrade real ones. Neither starts a goroutine or reads a clock:
// time is whatever the callers pass as now, and one seed gives one run.
package netsim

import (
	"cmp"
	"fmt"
	"time"
)

// A Link describes the network between a client and a server. The zero Link is
// perfect. Chances run from 0 to 1, and all but RTT apply to each direction
// separately. Sizes count the packets' own bytes, with no transport headers.
type Link struct {
	_ [0]func()

	// RTT is the round trip. Each direction takes half of it.
	RTT time.Duration
	// Jitter moves each packet's delay evenly within ±Jitter, though never below
	// zero. Packets may overtake each other.
	Jitter time.Duration

	// Loss is the chance that a packet is lost. 1 is an outage.
	Loss float64
	// LossUp and LossDown are further loss in one direction only: up is from the
	// client to the server. 1 is a one-way outage.
	LossUp, LossDown float64
	// Burst is the mean length of a run of lost packets; the share lost stays the
	// same. At 0, or below what chance alone gives, losses are independent.
	Burst float64
	// Duplicate is the chance that a packet arrives twice.
	Duplicate float64

	// Rate is the bytes a second that the link carries; 0 is no limit. Packets
	// queue behind each other, so sending faster builds up delay.
	Rate int
	// Queue is the longest that a packet waits for Rate before it is dropped
	// instead; 0 means 250 ms.
	Queue time.Duration
	// MTU is the size above which packets vanish without notice; 0 is no limit.
	MTU int

	// Reliable makes the link act like TCP. Packets arrive once and in order, so a
	// loss costs a retransmission and stalls those behind it, and an outage holds
	// them until it ends. Duplicate and MTU do not apply, and a send buffer of
	// 256 KiB replaces Queue. A connection keeps the value that it was made with.
	Reliable bool

	// Trace, if set, adds recorded delay and loss to the rest. It plays from the
	// connection's first use, and loops.
	Trace *Trace
}

// maxDelay bounds every duration in a Link, so that sums cannot overflow.
const maxDelay = time.Hour

// Validate returns an error that names a field out of its range, or nil.
func (l Link) Validate() error {
	if err := l.check(); err != nil {
		return fmt.Errorf("netsim: %w", err)
	}
	return nil
}

func (l Link) check() error {
	switch {
	case l.Burst != 0 && !(l.Burst >= 1 && l.Burst <= 1e6):
		return fmt.Errorf("the link's Burst is %v: it counts packets, so use 1 to a million, or 0 for independent losses", l.Burst)
	case l.Rate < 0:
		return fmt.Errorf("the link's Rate is %d: use bytes a second, or 0 for no limit", l.Rate)
	case l.MTU < 0:
		return fmt.Errorf("the link's MTU is %d: use bytes, or 0 for no limit", l.MTU)
	case l.Trace != nil && len(l.Trace.probes) == 0:
		return fmt.Errorf("the link's Trace is empty: make one with ReadTrace")
	}
	return cmp.Or(
		checkDelay("RTT", l.RTT), checkDelay("Jitter", l.Jitter), checkDelay("Queue", l.Queue),
		checkChance("Loss", l.Loss), checkChance("LossUp", l.LossUp), checkChance("LossDown", l.LossDown),
		checkChance("Duplicate", l.Duplicate),
	)
}

func checkDelay(field string, d time.Duration) error {
	if d < 0 || d > maxDelay {
		return fmt.Errorf("the link's %s is %v: use 0 to %v", field, d, maxDelay)
	}
	return nil
}

func checkChance(field string, p float64) error {
	if !(p >= 0 && p <= 1) {
		return fmt.Errorf("the link's %s is %v: use a chance from 0 to 1, such as 0.05 for 5%%", field, p)
	}
	return nil
}
