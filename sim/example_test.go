package sim_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/sim"
)

// Rules in which a press plants a bomb that goes off half a second later, and a
// server that runs them for a bot.
func Example() {
	type Bomb struct{ Fuse int }
	type World struct{ Bombs sim.Table[Bomb] }
	type Input struct {
		Plant bool `net:"press"`
	}
	type Bang struct{}

	step := func(w *World, t *sim.Tick[World, Input]) {
		for id, b := range w.Bombs.All() {
			b.Fuse--
			if b.Fuse == 0 {
				t.Emit(w.Bombs.Owner(id), Bang{})
				w.Bombs.Remove(id)
			}
		}
		for p, in := range t.Inputs() {
			if in.Plant {
				w.Bombs.AddFor(p, Bomb{Fuse: t.Rate() / 2})
			}
		}
	}
	game := sim.Game[World, Input]{Name: "bombs", Events: []any{Bang{}}, Step: step}

	server, err := entrain.NewServer(game, entrain.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	server.OnTick(func(_ *World, tick uint64, events []entrain.Event) {
		for _, e := range events {
			fmt.Printf("tick %d: %T by player %d\n", tick, e.Value, e.Cause)
		}
	})
	_, err = server.AddBot(sim.Identity{}, func(w *World, _ sim.Player) Input { return Input{Plant: w.Bombs.Len() == 0} })
	for now := time.Now(); err == nil && server.Stats().Tick < 70; now = now.Add(time.Second / 60) {
		err = server.Update(now)
	}
	// Output:
	// tick 32: sim_test.Bang by player 1
	// tick 63: sim_test.Bang by player 1
}

func ExampleTable() {
	type Monster struct {
		Name   string `net:"max=16"`
		Health int
	}
	var monsters sim.Table[Monster]
	monsters.Add(Monster{"rat", 3})
	troll := monsters.Add(Monster{"troll", 30})

	for id, m := range monsters.All() {
		m.Health -= 5
		if m.Health <= 0 {
			monsters.Remove(id)
		}
	}
	fmt.Println(monsters.Len(), *monsters.Get(troll))
	// Output: 1 {troll 25}
}

// A renderer that builds a mesh for each chunk, and again only when the chunk changes.
func ExampleTable_Track() {
	type Chunk struct{ Blocks [4096]uint8 }
	type World struct{ Chunks sim.Table[Chunk] }
	game := sim.Game[World, struct{}]{Name: "dig", Step: func(w *World, t *sim.Tick[World, struct{}]) {
		switch t.Number() {
		case 1:
			w.Chunks.Add(Chunk{})
			w.Chunks.Add(Chunk{})
		case 120:
			for _, c := range w.Chunks.All() {
				c.Blocks[0] = 1
				break
			}
		}
	}}
	server, err := entrain.NewServer(game, entrain.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := entrain.NewClient(game, server.Local(), entrain.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}

	var chunks sim.Changes
	for now := time.Now(); client.Tick() < 180; now = now.Add(time.Second / 60) {
		if err := errors.Join(server.Update(now), client.Update(now)); err != nil {
			log.Fatal(err)
		}
		view := client.View()
		view.Chunks.Track(&chunks)
		for _, id := range slices.Concat(chunks.Added, chunks.Changed) {
			fmt.Println("build a mesh that starts with block", view.Chunks.Get(id).Blocks[0])
		}
		for range chunks.Removed {
			fmt.Println("free a mesh")
		}
	}
	client.Close()
	server.Close()
	// Output:
	// build a mesh that starts with block 0
	// build a mesh that starts with block 0
	// build a mesh that starts with block 1
}
