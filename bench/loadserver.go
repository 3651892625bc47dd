package main

import (
	"context"
	"log/slog"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/session"
)

// loopback is where every server of a load listens.
const loopback = "127.0.0.1:0"

// A loadServer is a host with its default ports and limits, and a room for each match of a load.
type loadServer[W, I any] struct {
	game    loadGame[W, I]
	address string
	stopped atomic.Bool

	mu      sync.Mutex
	matches map[int]*entrain.Server[W, I] // by the number that is the room's name
}

func (g loadGame[W, I]) startServer(b brief) side {
	s, listening := &loadServer[W, I]{game: g, matches: map[int]*entrain.Server[W, I]{}}, make(chan string)
	go func() {
		die(host.Serve(context.Background(), s.open, host.Config{
			Addr: loopback, Server: entrain.ServerConfig{MaxPlayers: b.Load.Clients},
			Log:       slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
			Listening: func(url, _ string) { listening <- url },
		}))
	}()
	s.address = <-listening
	return s
}

func (s *loadServer[W, I]) open(_ context.Context, r host.Room) (*entrain.Server[W, I], error) {
	number, err := strconv.Atoi(r.Name)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.matches[number], err = entrain.NewServer(s.game.rules(s.stopped.Load), r.Server)
	return s.matches[number], err
}

func (s *loadServer[W, I]) url() string { return s.address }

func (s *loadServer[W, I]) count(a *answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.matches {
		// Stats alone would not wait for a tick in progress, and would then count a busy match's
		// ticks as they were up to a quarter of a second before.
		(*driver.Server)(m).Inspect((*session.Match).Publish)
		stats := m.Stats()
		a.Ticks, a.LateTicks = a.Ticks+stats.Ticks, a.LateTicks+stats.LateTicks
		for _, p := range stats.Players {
			if p.Connected && p.Inputs > 0 && p.BadPackets == 0 {
				a.Connected++
			}
		}
	}
}

func (s *loadServer[W, I]) rows() (rows [][]entry[placedMote]) {
	s.stopped.Store(true)
	s.mu.Lock()
	defer s.mu.Unlock()
	for number := range len(s.matches) {
		s.matches[number].Read(func(w *W, _ uint64) { rows = append(rows, s.game.rows(w)) })
	}
	return rows
}
