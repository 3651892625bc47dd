// Command server hosts siege.
package main

import (
	"context"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/siege"
	"github.com/entrain/entrain/host"
)

func main() {
	host.Main(siege.Game, host.Config{
		Server: entrain.ServerConfig{Mode: entrain.Lockstep, MinPlayers: 1, MaxPlayers: 8},
		Hooks:  host.Hooks[siege.World, siege.Input]{Bot: siege.Bot},
		Configure: func(_ context.Context, r *host.Room) error {
			r.Server.Setup = []byte(r.Name) // each room has a map of its own
			return nil
		},
	})
}
