// Command server hosts duel.
package main

import (
	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/duel"
	"github.com/entrain/entrain/host"
)

func main() {
	host.Main(duel.Game, host.Config{
		Server: entrain.ServerConfig{Mode: entrain.Rollback, MinPlayers: 1, MaxPlayers: 8},
		Hooks:  host.Hooks[duel.World, duel.Input]{Bot: duel.Bot},
	})
}
