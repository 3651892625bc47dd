package main

import (
	"math"
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// A target circles at one unit a tick, and is half a unit wide.
type target struct {
	X, Y float64 `net:"step=0.01"`
}

const targetRadius, orbit = 0.25, 40

type gallery struct {
	Targets     sim.Table[target]
	Shots, Hits int     `net:"server"`
	Rewound     float64 `net:"server"` // ticks, for the last shot
}

type aim struct {
	X, Y float64
	Fire bool `net:"press"`
}

var galleryGame = sim.Game[gallery, aim]{
	Name: "gallery",
	Init: func(w *gallery, _ *sim.Tick[gallery, aim]) { w.Targets.Add(target{X: orbit}) },
	Step: func(w *gallery, t *sim.Tick[gallery, aim]) {
		for _, at := range w.Targets.All() {
			sin, cos := math.Sincos(float64(t.Number()) / orbit)
			*at = target{orbit * cos, orbit * sin}
		}
		for p, in := range t.Inputs() {
			if !in.Fire {
				continue
			}
			w.Shots++
			for id, at := range t.Seen(p).Targets.All() {
				if !t.Partial() {
					now := w.Targets.Get(id)
					w.Rewound = orbit * math.Atan2(at.X*now.Y-at.Y*now.X, at.X*now.X+at.Y*now.Y)
				}
				if math.Hypot(at.X-in.X, at.Y-in.Y) <= targetRadius {
					w.Hits++
				}
			}
		}
	},
}

func hitsWorkloads() []workload {
	const ms = time.Millisecond
	// A mark of 0 is none.
	on := func(name string, link netsim.Link, mark float64) workload {
		return workload{"hits/" + name, func(t *trial) {
			if !t.short {
				rewinds := shoot(t, link, time.Second).rewinds
				t.note("least MaxRewind that clamps no shot", leastRewind(t, link, rewinds, 0), "ms")
				t.note("least that clamps at most 1%", leastRewind(t, link, rewinds, shots/100), "ms")
				t.note("hits with MaxRewind 200 ms", shoot(t, link, 200*ms).percent, "%")
				t.note("hits with 300 ms", shoot(t, link, 300*ms).percent, "%")
			}
			usual := t.note("hits with 400 ms, the default", shoot(t, link, 0).percent, "%")
			if mark > 0 {
				usual.atLeast(mark)
			}
			t.note("hits without lag compensation", shoot(t, link, entrain.None).percent, "%").atMost(50)
		}}
	}
	return []workload{
		on("0ms", netsim.Link{}, 100), on("50ms", netsim.Link{RTT: 50 * ms}, 0), on("100ms", clean, 100),
		on("200ms", netsim.Link{RTT: 200 * ms}, 100), on("300ms", netsim.Link{RTT: 300 * ms}, 0),
		on("rough", rough, 99), on("awful", awful, 0),
	}
}

// leastRewind returns the least MaxRewind, in milliseconds and to the next 10, at which the
// server counts no more than so many clamped shots. The search starts just below what
// the given rewinds suggest.
func leastRewind(t *trial, link netsim.Link, rewinds []time.Duration, clamped int) float64 {
	const step = 10 * time.Millisecond
	slices.Sort(rewinds)
	for limit := rewinds[len(rewinds)-1-clamped].Truncate(step); limit <= time.Second; limit += step {
		if shoot(t, link, limit).clamped <= clamped {
			return milliseconds(limit)
		}
	}
	t.Fatalf("more than %d shots are clamped with any MaxRewind", clamped)
	return 0
}

const shots = 1000

// A score is what came of the shots.
type score struct {
	percent float64         // that hit
	clamped int             // as the server counted them
	rewinds []time.Duration // how far each looked back
}

// shoot fires at the drawn centre of the target, at 144 frames a second and so between ticks.
func shoot(t *trial, link netsim.Link, maxRewind time.Duration) (s score) {
	const framesApart = 13
	m := gametest.NewMatch(t, galleryGame, entrain.ServerConfig{Seed: t.seed, MaxRewind: maxRewind})
	m.SetFrameRate(144)
	m.Server().OnTick(func(w *gallery, _ uint64, _ []entrain.Event) {
		if w.Shots > len(s.rewinds) {
			s.rewinds = append(s.rewinds, time.Duration(w.Rewound*float64(time.Second)/60))
		}
		s.percent = 100 * float64(w.Hits) / shots
	})
	shooter := m.Join(link, entrain.ClientConfig{})
	m.Run(warmUp, nil)
	frames := 0
	m.Run(shots*framesApart*time.Second/144+2*time.Second, func() {
		for _, at := range shooter.View().Targets.All() {
			shooter.SetInput(aim{at.X, at.Y, frames%framesApart == 0 && frames < shots*framesApart})
		}
		frames++
	})
	if len(s.rewinds) != shots {
		t.Fatalf("%d shots were fired, and the rules counted %d", shots, len(s.rewinds))
	}
	s.clamped = int(m.Server().Stats().Total.ClampedRewinds)
	return s
}
