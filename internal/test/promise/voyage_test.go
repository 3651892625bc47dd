package promise

import (
	"math"

	"github.com/entrain/entrain/sim"
)

// A golden replay was made with these rules, so they must not change. They use what came with
// format 2: riders in Seen, levels, profiles, and a state so large that key frames hold only what changed.
type (
	voyage struct {
		Speed   float64 `net:"-"`
		Ships   sim.Table[ship]
		Sailors sim.Table[sailor]
		Charts  sim.Table[chart] `net:"server"`
	}
	ship struct {
		X float64 `net:"position,step=0.01"`
	}
	sailor struct {
		X    float64 `net:"position,step=0.01"`
		Ship sim.ID  `net:"rides=Ships"`
		Sum  uint64  `net:"owner"`
	}
	chart   struct{ Depths [1024]uint8 }
	logbook struct{ Sum uint64 }

	voyageTick = sim.Tick[voyage, order]
)

var voyageGame = sim.Game[voyage, order]{
	Name:    "voyage",
	Profile: logbook{},
	Keep:    func(*voyage, sim.Player) any { return nil },
	Prepare: func(w *voyage, setup []byte) error { w.Speed = float64(1+len(setup)) / 16; return nil },
	Init: func(w *voyage, _ *voyageTick) {
		w.Ships.Add(ship{})
		var c chart
		for i := range c.Depths {
			c.Depths[i] = uint8(1 + i%7)
		}
		for range 70 {
			w.Charts.Add(c)
		}
	},
	Step: stepVoyage,
}

func stepVoyage(w *voyage, t *voyageTick) {
	for p := range t.Joined() {
		w.Sailors.AddFor(p, sailor{Sum: t.Profile(p).(logbook).Sum + uint64(t.Team(p))})
	}
	var deck sim.ID
	for id, s := range w.Ships.All() {
		deck, s.X = id, s.X+w.Speed
	}
	for p, in := range t.Inputs() {
		for _, s := range w.Sailors.Owned(p) {
			s.X, s.Ship = s.X+float64(in.DX)/8, 0
			if in.DY >= 0 {
				s.X, s.Ship = s.X+w.Speed, deck
			}
			for _, other := range t.Seen(p).Sailors.All() {
				s.Sum = s.Sum*31 + math.Float64bits(other.X)
			}
		}
	}
	if t.Number() == 100 {
		t.Load([]byte("gale"))
	}
}
