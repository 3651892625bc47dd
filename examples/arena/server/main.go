// The server of arena. A room of the kind "arena" runs in the mode that the flag
// -mode gives, and the other kinds each run in the mode that they are named for.
package main

import (
	"context"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/host"
)

func main() {
	host.Main(arena.Game, host.Config{
		Server: entrain.ServerConfig{
			MaxPlayers: 12,
			MaxRewind:  700 * time.Millisecond, // covers the whole of the page's slider
			Grace:      15 * time.Second,
		},
		Kinds: []string{"arena", "predicted", "delayed", "lockstep", "rollback"},
		Queues: []host.Queue{
			{Name: "duel", Teams: 2, TeamSize: 1, BotsAfter: 20 * time.Second},
			{Name: "brawl", Teams: 1, TeamSize: 6, BotsAfter: 20 * time.Second, Backfill: true},
		},
		Configure: chooseMode,
		Bots:      3,
		Hooks:     host.Hooks[arena.World, arena.Input]{Bot: arena.Bot},
	})
}

func chooseMode(_ context.Context, r *host.Room) error {
	if r.Kind != "arena" {
		if err := r.Server.Mode.UnmarshalText([]byte(r.Kind)); err != nil {
			return err
		}
	}
	if r.Server.Mode == entrain.Delayed {
		r.Server.InputDelay = 300 * time.Millisecond // the same for everyone whose link allows
	}
	return nil
}
