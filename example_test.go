package entrain_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport/udp"
)

const frame = time.Second / 60

// A server and its hosting player, driven by one loop. A real game passes
// time.Now(), and its other players dial in with package auto.
func Example() {
	server, err := entrain.NewServer(dots.Game, entrain.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	client, err := entrain.NewClient(dots.Game, server.Local(), entrain.ClientConfig{})
	if err != nil {
		fmt.Println(err)
		return
	}

	now := time.Now()
	for range 300 {
		now = now.Add(frame)
		client.SetInput(dots.Input{DX: 1})
		if err := errors.Join(server.Update(now), client.Update(now)); err != nil {
			fmt.Println(err)
			return
		}
	}
	for _, d := range client.View().Dots.Owned(client.Player()) {
		fmt.Println(client.Status(), "at", d.X, d.Y)
	}
	// Output: playing at 280 0
}

// Admit turns a player away, and the client tells that from other endings.
func ExampleReason() {
	accounts := map[string]string{"d41c7e": "ada"}
	config := entrain.ServerConfig{
		Admit: func(j entrain.Join) (sim.Identity, error) {
			account, ok := accounts[j.Ticket]
			if !ok {
				return sim.Identity{}, errors.New("sign in first")
			}
			return sim.Identity{Account: account, Name: account}, nil
		},
	}
	server, err := entrain.NewServer(dots.Game, config)
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	client, err := entrain.NewClient(dots.Game, server.Local(), entrain.ClientConfig{Ticket: "stale"})
	for err == nil {
		now := time.Now()
		err = errors.Join(server.Update(now), client.Update(now))
	}
	switch {
	case errors.Is(err, entrain.ErrEnded):
		fmt.Println("Game over")
	case errors.Is(err, entrain.ErrRefused), errors.Is(err, entrain.ErrKicked):
		fmt.Println("Turned away:", entrain.Reason(err))
	default:
		fmt.Println(err)
	}
	// Output: Turned away: sign in first
}

// A bot plays with no client, and OnTick watches it.
func ExampleServer_AddBot() {
	server, err := entrain.NewServer(dots.Game, entrain.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	bot, err := server.AddBot(sim.Identity{Name: "Lefty"}, func(*dots.World, sim.Player) dots.Input {
		return dots.Input{DX: -1}
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	server.OnTick(func(w *dots.World, tick uint64, _ []entrain.Event) {
		for _, d := range w.Dots.Owned(bot) {
			if tick <= 3 {
				fmt.Println("tick", tick, "at", d.X)
			}
		}
	})
	for now := time.Now(); err == nil && server.Stats().Tick < 3; now = now.Add(frame) {
		err = server.Update(now)
	}
	// Output:
	// tick 1 at 0
	// tick 2 at -3
	// tick 3 at -6
}

// A second server goes on from where the first was saved.
func ExampleServer_Save() {
	game := dots.Game
	game.Init = func(w *dots.World, _ *sim.Tick[dots.World, dots.Input]) { w.Dots.Add(dots.Dot{X: 7}) }
	first, err := entrain.NewServer(game, entrain.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := errors.Join(first.Save(&file), first.Close()); err != nil {
		log.Fatal(err)
	}

	second, err := entrain.NewServer(dots.Game, entrain.ServerConfig{Restore: &file})
	if err != nil {
		log.Fatal(err)
	}
	defer second.Close()
	second.Read(func(w *dots.World, _ uint64) {
		for _, d := range w.Dots.All() {
			fmt.Println("a dot at", d.X)
		}
	})
	// Output: a dot at 7
}

// A dedicated server for native clients, with no rooms and no web page. Package
// host has those.
func ExampleServer_Serve() {
	server, err := entrain.NewServer(dots.Game, entrain.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := udp.Listen("127.0.0.1:7777", udp.ListenConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()
	fmt.Printf("give udp.Dialer udp://%v?key=%v\n", listener.Addr(), listener.Key())
	if err := server.Serve(context.Background(), listener); err != nil {
		log.Print(err)
	}
}
