package main

import (
	"math"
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
	Shots, Hits int `net:"server"`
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
			for _, at := range t.Seen(p).Targets.All() {
				if math.Hypot(at.X-in.X, at.Y-in.Y) <= targetRadius {
					w.Hits++
				}
			}
		}
	},
}

func hitsWorkloads() []workload {
	on := func(name string, link netsim.Link, mark float64) workload {
		return workload{"hits/" + name, func(t *trial) {
			t.note("shots that hit", shoot(t, link, 0), "%").atLeast(mark)
			t.note("without lag compensation", shoot(t, link, entrain.None), "%").atMost(50)
		}}
	}
	return []workload{
		on("0ms", netsim.Link{}, 100), on("100ms", clean, 100), on("200ms", netsim.Link{RTT: 200 * time.Millisecond}, 100),
		on("rough", rough, 99),
	}
}

// shoot fires at the drawn centre of the target, at 144 frames a second and so between
// ticks, and returns the percent that hit.
func shoot(t *trial, link netsim.Link, maxRewind time.Duration) (percent float64) {
	const shots, framesApart = 1000, 13
	m := gametest.NewMatch(t, galleryGame, entrain.ServerConfig{Seed: t.seed, MaxRewind: maxRewind})
	m.SetFrameRate(144)
	shooter := m.Join(link, entrain.ClientConfig{})
	m.Run(warmUp, nil)
	frames := 0
	m.Run(shots*framesApart*time.Second/144+2*time.Second, func() {
		for _, at := range shooter.View().Targets.All() {
			shooter.SetInput(aim{at.X, at.Y, frames%framesApart == 0 && frames < shots*framesApart})
		}
		frames++
	})
	var fired int
	m.Server().Read(func(w *gallery, _ uint64) { fired, percent = w.Shots, 100*float64(w.Hits)/shots })
	if fired != shots {
		t.Fatalf("%d shots were fired, and the rules counted %d", shots, fired)
	}
	return percent
}
