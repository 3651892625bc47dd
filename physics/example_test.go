package physics_test

import (
	"fmt"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

type World struct {
	Space physics.Space
	Top   sim.ID
}

type Input struct {
	Roll int8 `net:"min=-1,max=1"`
}

type Thud struct{ Speed float64 }

var Game = sim.Game[World, Input]{Name: "stack", Events: []any{Thud{}}, Init: build, Step: step}

func build(w *World, _ *sim.Tick[World, Input]) {
	w.Space.Gravity = physics.V(0, -10)
	must(0, w.Space.AddGround(physics.Chain(physics.V(-30, 5), physics.V(-20, 0), physics.V(30, 0))...))
	for i := range 10 {
		w.Top = must(w.Space.Add(physics.Body{Pos: physics.V(0, 0.5+float64(i))}, physics.Box(1, 1)))
	}
}

func step(w *World, t *sim.Tick[World, Input]) {
	for p := range t.Joined() {
		must(w.Space.AddFor(p, physics.Body{Pos: physics.V(-10, 2), Mass: 20}, physics.Circle(0.8)))
	}
	for p := range t.Left() {
		w.Space.Bodies.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		for _, ball := range w.Space.Bodies.Owned(p) {
			ball.Push(physics.V(float64(in.Roll), 0).Mul(4), ball.Pos)
		}
	}
	for _, hit := range must(physics.Step(&w.Space, t)).Began {
		if hit.Speed > 3 {
			t.Emit(max(w.Space.Bodies.Owner(hit.BodyA), w.Space.Bodies.Owner(hit.BodyB)), Thud{hit.Speed})
		}
	}
}

// must ends the match, with the error as its reason.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A stack of ten boxes stands for a minute, asleep, until a player rolls a ball into it.
func Example() {
	server := must(entrain.NewServer(Game, entrain.ServerConfig{}))
	now := time.Now()
	run := func(ticks int) {
		for range ticks {
			now = now.Add(time.Second / 60)
			must(0, server.Update(now))
		}
		server.Read(func(w *World, _ uint64) {
			top := w.Space.Bodies.Get(w.Top)
			fmt.Printf("the top box is above 9 m: %v; asleep: %v\n", top.Pos.Y > 9, top.Asleep)
		})
	}
	run(3600)
	must(server.AddBot(sim.Identity{}, func(*World, sim.Player) Input { return Input{Roll: 1} }))
	run(180)
	// Output:
	// the top box is above 9 m: true; asleep: true
	// the top box is above 9 m: false; asleep: false
}
