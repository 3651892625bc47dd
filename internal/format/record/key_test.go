package record

import (
	"testing"

	"github.com/entrain/entrain/sim"
)

// warehouse has many crates that are hard to compress, and restocks so many of them in each tick.
func warehouse(restocked uint64) sim.Game[world, control] {
	const crates = 12_000
	g := game()
	g.Init = func(w *world, t *tick) {
		for range crates {
			n := t.Rand().Uint64()
			w.Crates.Add(crate{Loot: []uint8{uint8(n), uint8(n >> 8), uint8(n >> 16)}})
		}
	}
	g.Step = func(w *world, t *tick) {
		step(w, t)
		for i := range restocked {
			w.Crates.Get(sim.ID(1 + (t.Number()*restocked+i)%crates)).Loot[0]++
		}
	}
	return g
}

func TestKeyFramesOfALargeWorldHoldWhatHasChangedSinceAWholeOne(t *testing.T) {
	for _, c := range []struct{ restocked, wholes uint64 }{{0, 1}, {6, 3}} {
		s := record(t, session{game: warehouse(c.restocked), ticks: 2400, quietUntil: 1900})
		p := open(t, s.file, s.game)
		must(t, p.Verify())
		var wholes uint64
		for k, key := range p.keys {
			if key.whole == k {
				wholes++
			} else if size := len(key.states[0].compressed); c.restocked == 0 && size > len(p.keys[0].states[0].compressed)/20 {
				t.Errorf("key frame %d of a world at rest takes %d bytes", k, size)
			}
		}
		if wholes != c.wholes || len(p.keys) < 7 {
			t.Errorf("restocking %d: %d of %d key frames are whole, want %d", c.restocked, wholes, len(p.keys), c.wholes)
		}
		for _, tick := range []uint64{2400, 700, 2000, 1500, 3} {
			must(t, p.Seek(tick))
			s.expect(t, p, tick)
		}
	}
}
