package replay_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/replay"
	"github.com/entrain/entrain/sim"
)

func Example() {
	var file bytes.Buffer
	server, err := entrain.NewServer(dots.Game, entrain.ServerConfig{Record: &file})
	if err != nil {
		log.Fatal(err)
	}
	_, _ = server.AddBot(sim.Identity{Name: "Runner"}, func(*dots.World, sim.Player) dots.Input { return dots.Input{DX: 1} })
	for tenth := range 20 {
		_ = server.Update(time.UnixMilli(100 * int64(tenth)))
	}
	if err := server.Close(); err != nil {
		log.Fatal(err)
	}

	r, err := replay.Open(dots.Game, &file)
	if err != nil {
		log.Fatal(err)
	}
	if err := r.Seek(11); err != nil {
		log.Fatal(err)
	}
	for _, dot := range r.World().Dots.All() {
		fmt.Println(r.Info().Players[0].Identity.Name, "is at", dot.X)
	}
	fmt.Println(r.Verify())
	// Output:
	// Runner is at 30
	// <nil>
}
