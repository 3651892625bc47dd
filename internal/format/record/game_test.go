package record

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// The golden file was recorded with these rules, so they must not change.
type (
	world struct {
		Bonus   int64 `net:"-"`
		Clock   uint64
		Motto   string `net:"max=16"`
		Gunners sim.Table[gunner]
		Crates  sim.Table[crate]
	}
	gunner struct {
		X     float32   `net:"step=0.01"`
		Aim   fixed.Num `net:"wrap=360,step=0.5"`
		Name  string    `net:"max=16"`
		Score int64     `net:"owner"`
	}
	crate struct {
		Loot []uint8 `net:"max=3"`
	}
	control struct {
		DX   int8      `net:"min=-1,max=1"`
		Aim  fixed.Num `net:"step=0.5,hold"`
		Fire bool      `net:"press"`
	}
	say struct {
		Text string `net:"max=16"`
	}
	drop struct{ Loot uint8 }
	shot struct{ Score int64 }
	tick = sim.Tick[world, control]
)

func game() sim.Game[world, control] {
	return sim.Game[world, control]{
		Name: "range", Version: "1", TickRate: 30, Commands: []any{say{}}, AdminCommands: []any{drop{}}, Events: []any{shot{}},
		Prepare: func(w *world, setup []byte) error { w.Bonus = int64(len(setup)); return nil },
		Init:    func(w *world, _ *tick) { w.Crates.Add(crate{Loot: []uint8{1, 2}}) },
		Step:    step,
	}
}

func step(w *world, t *tick) {
	w.Clock++
	for p := range t.Joined() {
		w.Gunners.AddFor(p, gunner{Name: t.Identity(p).Name, X: float32(t.Rand().IntN(50))})
	}
	for p := range t.Left() {
		w.Gunners.RemoveOwned(p)
		w.Motto = t.Identity(p).Name
	}
	for _, c := range t.Commands() {
		switch c := c.(type) {
		case say:
			w.Motto = c.Text
		case drop:
			w.Crates.Add(crate{Loot: []uint8{c.Loot}})
		}
	}
	for p, in := range t.Inputs() {
		for id, g := range w.Gunners.Owned(p) {
			g.X, g.Aim = g.X+float32(float32(in.DX)*0.37), in.Aim
			if !t.Connected(p) {
				w.Gunners.Teleport(id)
			}
			if in.Fire {
				for _, other := range t.Seen(p).Gunners.All() { // every bit of the rewound world counts
					g.Score += int64(other.X*4096) + int64(other.Aim) + w.Bonus + int64(t.RandFor(p).IntN(9))
				}
				t.Emit(p, shot{g.Score})
			}
		}
	}
}
