package main

import (
	"time"

	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// The modelled links.
var (
	clean = netsim.Link{RTT: 100 * time.Millisecond}
	rough = netsim.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}
	awful = netsim.Link{RTT: 250 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.15}
)

// uncapped is the greatest Bandwidth that a server takes.
const uncapped = 1 << 30

// A scene is a table of rows that move by a script, which only the server runs. It
// can be played once.
type scene[R any] struct {
	tickRate, sendRate int
	ticks              uint64
	play               func(rows *sim.Table[R], tick uint64) // tick 0 makes the first rows
}

type stage[R any] struct{ Rows sim.Table[R] }

// pad is the input of those who watch a scene.
type pad struct{ A, B uint8 }

func (s scene[R]) game() sim.Game[stage[R], pad] {
	step := func(w *stage[R], t *sim.Tick[stage[R], pad]) {
		if !t.Partial() && t.Number() <= s.ticks {
			s.play(&w.Rows, t.Number())
		}
	}
	return sim.Game[stage[R], pad]{Name: "scene", TickRate: s.tickRate, Init: step, Step: step}
}

// An entry is a copy of a row.
type entry[R any] struct {
	ID  sim.ID
	Row R
}

func (w *stage[R]) entries() []entry[R] {
	all := make([]entry[R], 0, w.Rows.Len())
	for id, row := range w.Rows.All() {
		all = append(all, entry[R]{id, *row})
	}
	return all
}

func equal[R comparable](a, b R) bool { return a == b }

// nth returns the ID of the row that has n before it, or 0.
func (w *stage[R]) nth(n int) sim.ID {
	for id := range w.Rows.All() {
		n--
		if n < 0 {
			return id
		}
	}
	return 0
}
