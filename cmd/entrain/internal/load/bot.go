package load

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/entrain/entrain"
)

// A bot keeps an input for about as long as a person would.
const minHold, maxHold = 100 * time.Millisecond, 900 * time.Millisecond

// rejoinAfter is the pause between one match and the next.
const rejoinAfter = time.Second

// A client is an entrain.Client of any game.
type client interface {
	Update(now time.Time) error
	Mode() entrain.Mode
	Status() entrain.Status
	Stats() entrain.ClientStats
	Close() error
	// randomInput sets a random input.
	randomInput(*rand.Rand)
}

// A bot plays match after match, until it fails.
type bot struct {
	join func() (client, *meter, error)
	rng  *rand.Rand

	client    client // nil between matches
	meter     *meter
	joinAt    time.Time
	nextInput time.Time
	lastFrame time.Time

	played  bool
	failure error
	past    tally // of the clients that it has finished with
}

func (b *bot) frame(now time.Time) {
	if b.client == nil {
		if b.failure != nil || now.Before(b.joinAt) {
			return
		}
		b.lastFrame = now
		b.client, b.meter, b.failure = b.join()
		if b.failure != nil {
			return
		}
	}
	if !now.Before(b.nextInput) {
		b.client.randomInput(b.rng)
		b.nextInput = now.Add(minHold + time.Duration(b.rng.Int64N(int64(maxHold-minHold))))
	}
	err := b.client.Update(now)
	if status := b.client.Status(); status == entrain.Playing || status == entrain.Loading {
		b.played = true
		b.past.time += now.Sub(b.lastFrame)
	}
	b.lastFrame = now
	if err == nil {
		return
	}
	b.leave()
	if errors.Is(err, entrain.ErrEnded) {
		b.past.endings++
		b.joinAt = now.Add(rejoinAfter)
	} else {
		b.failure = err
	}
}

// leave gives up the seat, if the bot has one.
func (b *bot) leave() {
	if b.client == nil {
		return
	}
	b.past.count(b.client.Stats())
	if b.client.Mode() < entrain.Lockstep { // under input sync no field has a cost
		b.meter.addTo(&b.past)
	}
	_ = b.client.Close() // a seat that is not given up now lapses by itself
	b.client = nil
}

// A tally sums what bots have seen.
type tally struct {
	time                            time.Duration // spent in a match
	bytesIn, bytesOut               uint64
	frames, dryFrames, lateInputs   uint64
	corrections, rollbacks, desyncs uint64
	endings                         int
	bits                            map[field]uint64
}

func (t *tally) count(s entrain.ClientStats) {
	t.add(tally{
		bytesIn: s.BytesIn, bytesOut: s.BytesOut, frames: s.Frames, dryFrames: s.DryFrames, lateInputs: s.LateInputs,
		corrections: s.Corrections, rollbacks: s.Rollbacks, desyncs: s.Desyncs,
	})
}

func (t *tally) add(u tally) {
	t.time += u.time
	t.bytesIn += u.bytesIn
	t.bytesOut += u.bytesOut
	t.frames += u.frames
	t.dryFrames += u.dryFrames
	t.lateInputs += u.lateInputs
	t.corrections += u.corrections
	t.rollbacks += u.rollbacks
	t.desyncs += u.desyncs
	t.endings += u.endings
	for f, bits := range u.bits {
		t.spend(f, bits)
	}
}
