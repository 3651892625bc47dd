// Soaked is the server that the soak runs. A room's name starts with its mode.
package main

import (
	"context"
	"strings"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/test/hosttest"
)

func main() {
	host.Main(hosttest.Game(nil), host.Config{
		Server: entrain.ServerConfig{Grace: 10 * time.Second, MaxPlayers: 128, InsecureRevealState: true},
		Linger: time.Second,
		Bots:   1,
		Configure: func(_ context.Context, r *host.Room) error {
			mode, _, _ := strings.Cut(r.Name, "-")
			return r.Server.Mode.UnmarshalText([]byte(mode))
		},
	})
}
