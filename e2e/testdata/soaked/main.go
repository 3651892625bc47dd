// Soaked is a node of the soak's cluster. A room's name starts with its mode.
//
// On SIGHUP it drains, which moves its rooms to the other node, and then serves again in the same process.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/test/crowd"
	"github.com/entrain/entrain/internal/test/hosttest"
)

func main() {
	c := host.Config{
		Server:  entrain.ServerConfig{Grace: 10 * time.Second, MaxPlayers: 128, InsecureRevealState: true},
		Linger:  time.Second,
		Bots:    1,
		Persist: []string{"*" + crowd.Lasting, "*" + crowd.Saved},
		Record:  true,
		Configure: func(_ context.Context, r *host.Room) error {
			mode, _, _ := strings.Cut(r.Name, "-")
			return r.Server.Mode.UnmarshalText([]byte(mode))
		},
		Log:       slog.New(slog.NewTextHandler(os.Stderr, nil)),
		Listening: func(url, _ string) { fmt.Println("Listening on", url) },
	}
	flag.StringVar(&c.Addr, "addr", "", "")
	flag.StringVar(&c.WebRTCAddr, "webrtc", "", "")
	flag.StringVar(&c.NATS, "nats", "", "")
	flag.StringVar(&c.DataDir, "data", "", "")
	site := flag.String("origins", "", "")
	flag.Parse()
	c.Origins = []string{*site}

	running, _ := signal.NotifyContext(context.Background(), os.Interrupt)
	for running.Err() == nil {
		serving, stop := signal.NotifyContext(running, syscall.SIGHUP)
		err := host.Serve(serving, open, c)
		stop()
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

func open(_ context.Context, r host.Room) (*entrain.Server[hosttest.World, hosttest.Input], error) {
	return entrain.NewServer(hosttest.Game(nil), r.Server)
}
