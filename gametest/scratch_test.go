package gametest

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/entrain/entrain/sim"
)

type (
	barn struct {
		Sum  int64
		Loft struct{ Work sim.Scratch[barnWork] }
	}
	barnWork struct {
		list  []int64
		tick  uint64
		index map[int]int
	}
	barnTick = sim.Tick[barn, peck]
)

func TestDeterminismCheckBlamesAScratchOnlyIfItIsTheCause(t *testing.T) {
	const blame, usual = "depend on what a sim.Scratch held", "Look for a range over a map"
	for name, c := range map[string]struct {
		where, cause string // empty if the rules are sound
		step         func(w *barn, s *barnWork, t *barnTick)
	}{
		"a buffer that is reset": {"", "", func(w *barn, s *barnWork, _ *barnTick) {
			s.list = append(s.list[:0], 1, 2)
			w.Sum += int64(len(s.list))
		}},
		"a buffer that is not": {"Sum: first run", blame, func(w *barn, s *barnWork, _ *barnTick) {
			s.list = append(s.list, 1)
			w.Sum = int64(len(s.list))
		}},
		"a value from the last step": {"with every Scratch cleared: Sum", blame, func(w *barn, s *barnWork, t *barnTick) {
			w.Sum, s.tick = int64(min(s.tick, 1)), t.Number()
		}},
		"a value from a step that was undone": {"run again later", blame, func(w *barn, s *barnWork, t *barnTick) {
			s.tick = max(s.tick, t.Number())
			w.Sum = int64(s.tick)
		}},
		"only when partial": {"as a partial step", blame, func(w *barn, s *barnWork, t *barnTick) {
			if t.Partial() {
				w.Sum, s.tick = int64(min(s.tick, 1)), t.Number()
			}
		}},
		"a map that is made once": {"with every Scratch cleared", "nil map", func(_ *barn, s *barnWork, t *barnTick) {
			if t.Number() == 1 || t.Partial() {
				s.index = map[int]int{}
			}
			s.index[0]++
		}},
		"another fault": {"Sum: first run", usual, func(w *barn, _ *barnWork, _ *barnTick) { w.Sum = rand.Int64() }},
	} {
		t.Run(name, func(t *testing.T) {
			g := sim.Game[barn, peck]{Name: "barn", Step: func(w *barn, t *barnTick) { c.step(w, w.Loft.Work.Get(), t) }}
			err := checkGame(t, g, CheckConfig{Ticks: 100}, nil)
			if (err == nil) != (c.cause == "") || err != nil && (!strings.Contains(err.Error(), c.where) || !strings.Contains(err.Error(), c.cause)) {
				t.Errorf("got %v, want %q and %q", err, c.where, c.cause)
			}
		})
	}
}
