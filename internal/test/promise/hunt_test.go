package promise

import (
	"strings"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// The tapes were made with these rules, so they must not change. The names of their
// types are in the fingerprint.
type (
	field struct {
		Clock   uint32
		Motto   string `net:"max=16"`
		Hunters sim.Table[hunter]
		Birds   sim.Table[bird]
		Signs   sim.Table[sign]
	}
	hunter struct {
		At    fixed.Vec2 `net:"position"`
		Aim   fixed.Num  `net:"wrap=360"`
		Shots int        `net:"owner"`
	}
	bird struct {
		X, Y   float32 `net:"step=0.25,position"`
		Speed  int8    `net:"min=-8,max=8"`
		Asleep bool
		Song   []uint8 `net:"max=4"`
		Spots  [20]int16
	}
	// A sign is too large for a packet.
	sign struct {
		Text string `net:"max=2000"`
	}
	control struct {
		DX   int8      `net:"min=-1,max=1"`
		Aim  fixed.Num `net:"step=0.5,hold"`
		Fire bool      `net:"press"`
	}
	say struct {
		Text string `net:"max=16"`
	}
	shot  struct{ Count int }
	heard struct{ Length uint8 }
)

// Nothing moves after huntTicks, so that the last view is the last state.
const huntTicks = 300

var hunt = sim.Game[field, control]{
	Name: "hunt", Version: "1", Commands: []any{say{}}, Events: []any{shot{}, heard{}},
	Init: func(w *field, t *sim.Tick[field, control]) {
		var text strings.Builder
		for range 2000 {
			text.WriteByte(byte('a' + t.Rand().IntN(26)))
		}
		w.Signs.Add(sign{text.String()})
		for range 60 {
			w.Birds.Add(bird{Y: float32(t.Rand().IntN(99)), Speed: int8(t.Rand().IntN(17) - 8)})
		}
	},
	Step: func(w *field, t *sim.Tick[field, control]) {
		switch {
		case t.Number() == huntTicks+60:
			t.End()
		case t.Number() <= huntTicks:
			w.Clock++
			moveHunters(w, t)
			moveBirds(w, t)
		}
	},
	Sight: func(*field, sim.Player) sim.Sight { return sim.Sight{Radius: 10_000} },
}

func moveHunters(w *field, t *sim.Tick[field, control]) {
	for p := range t.Joined() {
		w.Hunters.AddFor(p, hunter{})
	}
	for p, c := range t.Commands() {
		w.Motto = c.(say).Text
		t.Announce(p, heard{uint8(len(w.Motto))})
	}
	for p, in := range t.Inputs() {
		for _, h := range w.Hunters.Owned(p) {
			h.At, h.Aim = h.At.Add(fixed.Polar(fixed.FromInt(in.DX), in.Aim)), in.Aim
			if in.Fire {
				h.Shots += 1 + t.RandFor(p).IntN(3)
				t.Emit(p, shot{h.Shots})
			}
		}
	}
}

func moveBirds(w *field, t *sim.Tick[field, control]) {
	for id, b := range w.Birds.All() {
		switch n := t.Rand().IntN(400); {
		case n == 0:
			w.Birds.Remove(id)
			w.Birds.Add(bird{Speed: 3})
		case n == 1:
			b.X = 0
			w.Birds.Teleport(id)
		case n < 4:
			b.Asleep = !b.Asleep
		case n < 8:
			b.Song, b.Spots[t.Number()%20] = append(b.Song[:len(b.Song)%4], uint8(n)), int16(t.Number())
		case !b.Asleep:
			b.X, b.Y = b.X+float32(float32(b.Speed)/4), b.Y+float32(n%3-1)
		}
	}
}
