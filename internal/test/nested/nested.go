// Package nested is a game whose tables lie in structs of the world, under each tag that such a struct may have.
package nested

import (
	"github.com/entrain/entrain/internal/test/nested/depot"
	"github.com/entrain/entrain/sim"
)

// Game has hidden state, so input sync needs InsecureRevealState.
var Game = sim.Game[World, Input]{Name: "nested", Prepare: prepare, Init: start, Step: step, Commands: []any{Travel{}}}

// World is the state of a match.
type World struct {
	Open, Locked depot.Depot
	Hands        depot.Depot `net:"owner"`
	Vault        depot.Depot `net:"server"`
	Pitch        depot.Depot `net:"predict"`
	Town         struct {
		Market depot.Depot `net:"snap"`
		Name   string      `net:"-"` // the setup
	} `net:"step=4"`
	Yard
}

// A Yard is embedded.
type Yard struct {
	// Carts has the name of the table that a depot's crates ride, and stays empty.
	Carts sim.Table[Crate]
	// Crates has a row for each player.
	Crates sim.Table[Crate]
	sim.Scratch[int]
}

// A Crate has the name of a type of package depot.
type Crate struct {
	Seen int32 // how many crates its owner last saw on the open depot's cart
}

// Input is what a player wants in one tick.
type Input struct{ Look bool }

// Travel loads another level.
type Travel struct{}

// Depots returns all of the world's. The cart of the ith starts at 1000 times i.
func (w *World) Depots() []*depot.Depot {
	return []*depot.Depot{&w.Open, &w.Locked, &w.Hands, &w.Vault, &w.Pitch, &w.Town.Market}
}

func prepare(w *World, setup []byte) error {
	w.Town.Name = string(setup)
	w.Open.Loads() // what this leaves must reach no copy of the world
	return nil
}

func start(w *World, _ *sim.Tick[World, Input]) {
	for i, d := range w.Depots() {
		d.Open(float32(1000 * i))
	}
	w.Locked.Locked = true
}

func step(w *World, t *sim.Tick[World, Input]) {
	for p := range t.Joined() {
		w.Crates.AddFor(p, Crate{})
		for _, d := range w.Depots() {
			d.Deliver(p)
		}
	}
	for p := range t.Left() {
		w.Crates.RemoveOwned(p)
		for _, d := range w.Depots() {
			d.Crates.RemoveOwned(p)
		}
	}
	for _, d := range w.Depots() {
		d.Step()
	}
	for p, in := range t.Inputs() {
		for _, c := range w.Crates.Owned(p) {
			if in.Look {
				c.Seen = int32(len(t.Seen(p).Open.Loads()[1]))
			}
		}
	}
	for range t.Commands() {
		t.Load([]byte("harbour"))
	}
}
