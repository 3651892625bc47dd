//go:build e2e

// Marketserver is the server that the storage tests run. Its variables are MARKET_VERSION, the game's
// version; MARKET_PLAIN, which takes its profiles away; and MARKET_UNFENCED, the URL of a store to use without fencing.
package main

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/host/internal/natsconn"
	"github.com/entrain/entrain/host/internal/store/natsstore"
	"github.com/entrain/entrain/host/internal/store/pgstore"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/sim"
)

func main() {
	g := market.Game
	g.Version = os.Getenv("MARKET_VERSION")
	if os.Getenv("MARKET_PLAIN") != "" {
		g.Profile, g.Keep = nil, nil
	}
	c := host.Config{Kinds: []string{"predicted", "delayed", "lockstep", "rollback"}}
	c.Configure = func(_ context.Context, r *host.Room) error { return r.Server.Mode.UnmarshalText([]byte(r.Kind)) }
	c.Server.Admit = func(j entrain.Join) (sim.Identity, error) { return sim.Identity{Account: string(j.Data)}, nil }
	if url := os.Getenv("MARKET_UNFENCED"); url != "" {
		c.Store = unfenced{open(url)}
	}
	host.Main(g, c)
}

// open returns the store that -store would.
func open(url string) host.Store {
	if strings.HasPrefix(url, "postgres") {
		s, err := pgstore.New(url, market.Game.Name)
		if err == nil {
			err = s.Prepare(context.Background())
		}
		if err != nil {
			log.Fatal(err)
		}
		return s
	}
	conn, err := natsconn.Dial(natsconn.Config{URL: url, Log: slog.Default()}, "unfenced")
	if err != nil {
		log.Fatal(err)
	}
	s := natsstore.New(conn, natsstore.Config{Stream: market.Game.Name + "-store"})
	for s.Prepare(context.Background()) != nil {
		time.Sleep(time.Second)
	}
	return s
}

// unfenced lets the last writer win.
type unfenced struct{ host.Store }

func (s unfenced) Put(ctx context.Context, key string, value []byte, version string) (string, error) {
	next, err := s.Store.Put(ctx, key, value, version)
	if errors.Is(err, host.ErrConflict) && key != "id" {
		_, version, _ = s.Get(ctx, key)
		return s.Store.Put(ctx, key, value, version)
	}
	return next, err
}
