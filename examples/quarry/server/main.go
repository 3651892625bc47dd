// The server of quarry. Guests get accounts, so with -data or -store their totals outlast it.
package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/quarry"
	"github.com/entrain/entrain/host"
)

func main() {
	host.Main(quarry.Game, host.Config{
		Server:        entrain.ServerConfig{MaxPlayers: 100},
		Queues:        []host.Queue{{Name: "squads", Teams: 2, TeamSize: 4, BotsAfter: 10 * time.Second, Backfill: true}},
		GuestAccounts: true,
		Configure:     chooseRound,
		Bots:          7,
		Hooks:         host.Hooks[quarry.World, quarry.Input]{Bot: quarry.Bot},
	})
}

// chooseRound lets whoever opens a room say how long its rounds are, as in ?room=short&seconds=60.
func chooseRound(_ context.Context, r *host.Room) error {
	if !r.Options.Has("seconds") {
		return nil
	}
	seconds, err := strconv.ParseUint(r.Options.Get("seconds"), 10, 16)
	if err != nil || seconds < 10 {
		return fmt.Errorf("a round cannot last %q seconds: give a number from 10 to 65535", r.Options.Get("seconds"))
	}
	r.Server.Setup = quarry.Setup{Seconds: uint16(seconds)}.Bytes()
	return nil
}
