// Command ebiten plays the arena in a native Ebitengine window. The first copy
// launched on a local network hosts the match, and later ones find it and join.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/lan"
)

const seats = 12

type options struct {
	name string
	mode entrain.Mode
	bots uint
}

func main() {
	var o options
	flag.StringVar(&o.name, "name", "", "your name in the match")
	flag.TextVar(&o.mode, "mode", entrain.Predicted, "the `netcode`, if this copy hosts: predicted, delayed, lockstep or rollback")
	flag.UintVar(&o.bots, "bots", 2, "the number of bots, if this copy hosts")
	flag.Parse()
	log.SetFlags(0)
	if err := run(o); err != nil && !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
}

func run(o options) error {
	if o.bots >= seats {
		return fmt.Errorf("-bots %d leaves you no seat: the most is %d", o.bots, seats-1)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	listener, dialer, err := lan.HostOrJoin(ctx, arena.Game.Name, lan.Config{})
	if err != nil {
		return err
	}
	role := "joined"
	if listener != nil {
		defer listener.Close()
		server, err := newServer(o)
		if err != nil {
			return err
		}
		defer serve(ctx, server, listener)()
		role, dialer = "hosting", server.Local()
	}

	client, err := entrain.NewClient(arena.Game, dialer, entrain.ClientConfig{Data: []byte(o.name)})
	if err != nil {
		return err
	}
	defer client.Close()
	w, err := newWindow(client, role, ctx.Done())
	if err != nil {
		return err
	}
	ebiten.SetWindowTitle("Arena")
	ebiten.SetWindowSize(arena.Width, arena.Height)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetTPS(ebiten.SyncWithFPS) // one Update a frame: the client keeps its own ticks
	return ebiten.RunGame(w)
}

type server = entrain.Server[arena.World, arena.Input]

func newServer(o options) (*server, error) {
	s, err := entrain.NewServer(arena.Game, entrain.ServerConfig{
		Mode:       o.mode,
		MaxPlayers: seats,
		Admit: func(j entrain.Join) (sim.Identity, error) {
			return sim.Identity{Name: string(j.Data)}, nil // the rules tidy it
		},
	})
	if err != nil {
		return nil, err
	}
	for i := range o.bots {
		if _, err := s.AddBot(sim.Identity{Name: fmt.Sprint("Bot ", i+1)}, arena.Bot); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// serve runs the match on a goroutine of its own, so that it does not stall with
// the host's window. The function that it returns ends the match, and waits until
// the other players have been told.
func serve(ctx context.Context, s *server, l transport.Listener) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Serve(ctx, l); err != nil && ctx.Err() == nil {
			log.Print(err)
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
