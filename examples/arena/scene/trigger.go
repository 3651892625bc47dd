package scene

import (
	"time"

	"github.com/entrain/entrain/examples/arena"
)

const (
	gunPeriod = arena.GunTicks * time.Second / arena.TickRate
	// noticeable is the least input delay that is worth hiding behind a charge.
	noticeable = 50 * time.Millisecond
)

// A trigger turns a held button into presses at the gun's own pace, and keeps
// those whose shots are still on their way.
type trigger struct {
	down    bool
	next    time.Time
	pending []time.Time
}

func (t *trigger) pull(held bool, now time.Time) bool {
	t.down = held && !t.down && !now.Before(t.next)
	if t.down {
		t.next = now.Add(gunPeriod)
		t.pending = keepLast(t.pending, now, 8)
	}
	return t.down
}

func (t *trigger) fired() { t.pending = t.pending[min(len(t.pending), 1):] }

// charge returns how far along the oldest shot on its way is, from 0 to 1.
func (t *trigger) charge(now time.Time, delay time.Duration) float64 {
	for len(t.pending) > 0 && now.Sub(t.pending[0]) > delay+gunPeriod/2 {
		t.fired() // the rules refused it
	}
	if len(t.pending) == 0 || delay < noticeable {
		return 0
	}
	return min(now.Sub(t.pending[0]).Seconds()/delay.Seconds(), 1)
}

// drawCharge answers a press at once where the shot itself has to wait for the
// server. The player feels a gun that winds up, and not a network that lags.
func (s *Scene) drawCharge(b brush, me *arena.Fighter) {
	charge := s.trigger.charge(s.now, s.client.Stats().InputDelay)
	if charge == 0 || me == nil || !me.Alive() {
		return
	}
	tip := muzzle(me)
	b.disc(tip, 5+9*charge, fade(colourOf(me.Badge), 0.4))
	b.disc(tip, 2+5*charge, white)
	b.ring(tip, 8+22*(1-charge), 2, fade(white, 0.3+0.7*charge))
}
