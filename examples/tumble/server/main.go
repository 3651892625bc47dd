// Command server hosts tumble.
package main

import (
	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/tumble"
	"github.com/entrain/entrain/host"
)

func main() {
	host.Main(tumble.Game, host.Config{
		Server: entrain.ServerConfig{Mode: entrain.Rollback, MinPlayers: 1, MaxPlayers: 8},
		Hooks:  host.Hooks[tumble.World, tumble.Input]{Bot: tumble.Bot},
		Bots:   2, // they take two of the seats: -bots 0 frees those
	})
}
