// Package walk is a game of one number, and recordings of it, for tests.
package walk

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// World is how far the players have walked.
type World struct{ X float64 }

type input struct{ Walk bool }

// footfall is an event of every tick in which someone walks.
type footfall struct{}

func game(stride int) sim.Game[World, input] {
	return sim.Game[World, input]{Name: "walk", Events: []any{footfall{}}, Step: func(w *World, t *sim.Tick[World, input]) {
		for p, in := range t.Inputs() {
			if in.Walk {
				w.X += float64(stride)
				t.Announce(p, footfall{})
			}
		}
	}}
}

// Plan returns the game's plan. Recordings are made with a stride of 1.
func Plan(t testing.TB, stride int) *schema.Plan {
	plan, err := schema.Compile(game(stride))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Record returns 100 ticks in which a bot walks from the second on, as far as stop
// if that is not 0.
func Record(t testing.TB, stop float64) []byte {
	var file bytes.Buffer
	s, err := entrain.NewServer(game(1), entrain.ServerConfig{Seed: 1, Record: &file})
	if err != nil {
		t.Fatal(err)
	}
	_, err = s.AddBot(sim.Identity{Name: "Walker"}, func(w *World, _ sim.Player) input { return input{stop == 0 || w.X < stop} })
	for now := time.Unix(0, 0); err == nil && s.Stats().Tick < 100; now = now.Add(5 * time.Millisecond) {
		err = s.Update(now)
	}
	if err := errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
