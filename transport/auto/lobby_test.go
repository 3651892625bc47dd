//go:build e2e && !js

package auto_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/internal/test/hosttest"
	"github.com/entrain/entrain/transport/auto"
)

// serveHost runs a host of hosttest's game until the test ends.
func serveHost(t *testing.T, kinds []string) (url string) {
	open := func(_ context.Context, r host.Room) (*entrain.Server[hosttest.World, hosttest.Input], error) {
		return entrain.NewServer(hosttest.Game(nil), r.Server)
	}
	urls, served := make(chan string, 1), make(chan error, 1)
	go func() {
		served <- host.Serve(t.Context(), open, host.Config{
			Addr: anyPort, Kinds: kinds, Drain: entrain.None, Log: slog.New(slog.DiscardHandler),
			Server: entrain.ServerConfig{MaxPlayers: 5}, Listening: func(url, _ string) { urls <- url },
		})
	}()
	select {
	case url = <-urls:
	case err := <-served:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return url
}

func TestE2ETypeScriptListsTheRoomThatItsInvitationOpens(t *testing.T) {
	kinds := []string{"duel", "brawl"}
	url, node := serveHost(t, kinds), openNode(t)
	var (
		listed []string
		rooms  json.RawMessage
		link   string
	)
	node.get(&listed, "listKinds(%q)", url)
	node.get(&rooms, "listRooms(%q)", url)
	if !slices.Equal(listed, kinds) || string(rooms) != "[]" {
		t.Errorf("a new host has the kinds %q and the rooms %s", listed, rooms)
	}

	node.get(&link, "invitation(%q, 'é + b&c')", url+"?kind=brawl")
	guest, err := entrain.NewClient(hosttest.Game(nil), auto.Dialer(link), entrain.ClientConfig{})
	if err != nil {
		t.Fatal(err)
	}
	defer guest.Close()
	conntest.Await(t, "the guest to be seated", func() bool {
		if err := guest.Update(time.Now()); err != nil {
			t.Fatal(err)
		}
		return guest.Status() == entrain.Playing
	})
	node.get(&rooms, "listRooms(%q)", url)
	if want := `[{"name":"é + b&c","kind":"brawl","players":1,"bots":0,"seats":5,"spectators":0}]`; string(rooms) != want {
		t.Errorf("got %s, want %s", rooms, want)
	}
}
