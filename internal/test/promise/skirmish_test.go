package promise

import (
	"math"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// The first release made files with these rules, so they must not change. They sum every bit
// of what Seen shows, of rows that come, go, jump, change hands, and are predicted, hidden or out of sight.
type (
	skirmish struct {
		Clock    uint64
		Wind     float32   `net:"step=0.1"`
		Tide     fixed.Num `net:"predict"`
		Secret   int64     `net:"server"`
		Log      []uint16  `net:"max=8"`
		Soldiers sim.Table[soldier]
		Arrows   sim.Table[arrow]
		Carts    sim.Table[cart]
		Gates    sim.Table[gate] `net:"predict"`
	}
	soldier struct {
		X, Y   float64 `net:"position,step=0.01"`
		Facing float32 `net:"wrap=360,step=0.5"`
		Health int16   `net:"smooth"`
		Name   string  `net:"max=8"`
		Hidden bool
		Sum    uint64 `net:"owner"`
	}
	arrow struct {
		At   fixed.Vec2 `net:"position,step=0.05"`
		Life uint8
	}
	cart struct {
		X    float64 `net:"step=0.1"`
		Load [20]uint8
	}
	gate  struct{ Open float32 }
	order struct {
		DX, DY int8 `net:"min=-1,max=1"`
		Fire   bool `net:"press"`
	}
	skirmishTick = sim.Tick[skirmish, order]
)

func (s *soldier) VisibleTo(_ *skirmish, _ sim.Player) bool { return !s.Hidden }

func (c *cart) PredictedBy(w *skirmish, p sim.Player) bool {
	for _, s := range w.Soldiers.Owned(p) {
		return math.Abs(s.X-c.X) < 5
	}
	return false
}

var skirmishGame = sim.Game[skirmish, order]{
	Name: "skirmish",
	Init: func(w *skirmish, _ *skirmishTick) {
		w.Gates.Add(gate{})
		for i := range 3 {
			w.Carts.Add(cart{X: float64(10 * i)})
		}
	},
	Step: stepSkirmish,
	Sight: func(w *skirmish, p sim.Player) sim.Sight {
		for _, s := range w.Soldiers.Owned(p) {
			return sim.Sight{X: s.X, Y: s.Y, Radius: 12}
		}
		return sim.Sight{}
	},
}

func stepSkirmish(w *skirmish, t *skirmishTick) {
	w.Clock++
	w.Wind, w.Tide, w.Secret = float32(w.Clock/7%50), fixed.FromInt(int(w.Clock%90)), int64(t.Rand().IntN(1000))
	for p := range t.Joined() {
		w.Soldiers.AddFor(p, soldier{X: float64(t.Rand().IntN(30)), Name: t.Identity(p).Name})
	}
	for p := range t.Left() {
		w.Soldiers.RemoveOwned(p)
	}
	for id, a := range w.Arrows.All() {
		a.At, a.Life = a.At.Add(fixed.V2(1, 0)), a.Life-1
		if a.Life == 0 {
			w.Arrows.Remove(id)
		}
	}
	for _, g := range w.Gates.All() {
		g.Open = float32(w.Clock % 40)
	}
	for p, in := range t.Inputs() {
		for id, s := range w.Soldiers.Owned(p) {
			s.march(w, t, id, in)
			s.Sum = s.Sum*31 + t.Seen(p).sum()
		}
	}
}

func (s *soldier) march(w *skirmish, t *skirmishTick, id sim.ID, in order) {
	p := w.Soldiers.Owner(id)
	r := t.RandFor(p)
	s.X, s.Y = s.X+float64(float64(in.DX)*0.213), s.Y+float64(float64(in.DY)*0.117)
	s.Facing, s.Health = float32(w.Clock*7%360), int16(w.Clock/3%100)
	for id, c := range w.Carts.All() {
		if math.Abs(s.X-c.X) < 3 {
			c.X += float64(float64(in.DX) * 0.13)
			c.Load[w.Clock/9%20]++
			if in.Fire {
				w.Carts.SetOwner(id, p*sim.Player(r.IntN(2)))
			}
		}
	}
	if in.Fire {
		w.Arrows.AddFor(p*sim.Player(r.IntN(2)), arrow{At: fixed.V2(int(s.X), int(s.Y)), Life: uint8(1 + r.IntN(30))})
		w.Log = append(w.Log[max(0, len(w.Log)-7):], uint16(w.Clock))
	}
	switch r.IntN(150) {
	case 0:
		s.X, s.Y = float64(r.IntN(30)), 0
		w.Soldiers.Teleport(id)
	case 1:
		s.Hidden = !s.Hidden
	}
}

// sum depends on every bit of the state.
func (w *skirmish) sum() (sum uint64) {
	add := func(values ...uint64) {
		for _, v := range values {
			sum = (sum ^ v) * 0x100000001b3
			sum ^= sum >> 29
		}
	}
	bits := math.Float64bits
	add(w.Clock, bits(float64(w.Wind)), uint64(w.Tide), uint64(w.Secret))
	for _, n := range w.Log {
		add(uint64(n))
	}
	for id, s := range w.Soldiers.All() {
		add(uint64(id), uint64(w.Soldiers.Owner(id)), bits(s.X), bits(s.Y), bits(float64(s.Facing)), uint64(s.Health), uint64(len(s.Name)), s.Sum)
	}
	for id, a := range w.Arrows.All() {
		add(uint64(id), uint64(w.Arrows.Owner(id)), uint64(a.At.X), uint64(a.At.Y), uint64(a.Life))
	}
	for id, c := range w.Carts.All() {
		add(uint64(id), uint64(w.Carts.Owner(id)), bits(c.X))
		for _, n := range c.Load {
			add(uint64(n))
		}
	}
	for id, g := range w.Gates.All() {
		add(uint64(id), bits(float64(g.Open)))
	}
	return sum
}
