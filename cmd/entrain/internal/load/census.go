package load

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
)

// A census is the state of the swarm at one moment.
type census struct {
	at         time.Duration
	failed     int
	rtts       []time.Duration // of each bot that is playing, in order
	bytesIn    uint64
	transports map[string]int
}

// samples gathers what bots know only of the recent past, from every census.
type samples struct {
	count int
	rtts  map[time.Duration]int // how often each came up, to a tenth of a millisecond
	loss  float64               // the sum
	mode  entrain.Mode
}

func (s *samples) add(stats entrain.ClientStats) {
	if s.rtts == nil {
		s.rtts = map[time.Duration]int{}
	}
	s.count++
	s.rtts[stats.RTT.Round(100*time.Microsecond)]++
	s.loss += stats.Loss
}

// rtt returns the round trip, in milliseconds, that a share of the samples is within.
func (s *samples) rtt(share float64) float64 {
	seen := 0
	for _, rtt := range slices.Sorted(maps.Keys(s.rtts)) {
		seen += s.rtts[rtt]
		if float64(seen) >= share*float64(s.count) {
			return millis(rtt)
		}
	}
	return 0
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (s *swarm) census() census {
	c := census{at: time.Since(s.start), transports: map[string]int{}}
	for _, worker := range s.workers {
		worker.mu.Lock()
		for _, b := range worker.bots {
			c.count(b, &s.samples)
		}
		worker.mu.Unlock()
	}
	slices.Sort(c.rtts)
	return c
}

func (c *census) count(b *bot, all *samples) {
	c.bytesIn += b.past.bytesIn
	if b.failure != nil {
		c.failed++
	}
	if b.client == nil {
		return
	}
	stats := b.client.Stats()
	c.bytesIn += stats.BytesIn
	if b.client.Status() == entrain.Playing {
		c.rtts = append(c.rtts, stats.RTT)
		c.transports[stats.Transport]++
		all.add(stats)
		all.mode = b.client.Mode()
	}
}

func (c census) progress(before census, bots int) string {
	line := fmt.Sprintf("%4.0f s  %d of %d playing", c.at.Seconds(), len(c.rtts), bots)
	if c.failed > 0 {
		line += fmt.Sprintf(", %d failed", c.failed)
	}
	if len(c.rtts) > 0 {
		rate := float64(c.bytesIn-before.bytesIn) / (c.at - before.at).Seconds()
		line += fmt.Sprintf(", round trip %.1f ms, %s/s received in all", millis(c.rtts[len(c.rtts)/2]), output.Bytes(rate))
	}
	return line
}
