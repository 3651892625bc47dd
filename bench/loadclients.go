package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/transport/udp"
	"github.com/entrain/entrain/transport/ws"
)

// joinBatch is how many clients connect at a time.
const joinBatch = 25

// loadClients are all the clients of a load. The first of each match is a whole
// client, and the others are extras.
type loadClients struct {
	mu      sync.Mutex
	clients []*session.Client // with nil for those that have not dialled
	whole   []*entrain.Client[stage[placedMote], pad]
}

func startClients(b brief) side {
	game, dialer := b.Load.game(func() bool { return true }), udp.Dialer
	if b.Transport == "ws" {
		dialer = ws.Dialer
	}
	plan, err := schema.Compile(game)
	die(err)
	s := &loadClients{clients: make([]*session.Client, int(b.Load.seats()))}
	go takeTurns(len(s.clients), s.frame)
	for i := range s.clients {
		d, seat := dialer(fmt.Sprintf(b.URL, i/b.Load.Clients)), i%b.Load.Clients
		s.mu.Lock()
		if seat == 0 {
			c, err := entrain.NewClient(game, d, entrain.ClientConfig{Data: seatData(0), SendRate: inputRate})
			die(err)
			s.clients[i], s.whole = (*driver.Client)(c).Session(), append(s.whole, c)
		} else {
			s.clients[i] = newExtra(plan, d, i, seatData(seat))
		}
		s.mu.Unlock()
		for (i%joinBatch == 0 || i == len(s.clients)-1) && !s.joined() {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return s
}

// takeTurns gives each of n clients inputRate turns a second, for ever. The turns are
// spread evenly, as those of independent players are.
func takeTurns(n int, turn func(i int)) {
	start, done := time.Now(), 0
	for range time.Tick(time.Millisecond) {
		due := int(time.Since(start).Seconds() * inputRate * float64(n))
		for done += max(due-done-n, 0) / n * n; done < due; done++ {
			turn(done % n)
		}
	}
}

func (s *loadClients) frame(i int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.clients[i]; c != nil {
		die(mash(c, time.Now()))
	}
}

func (s *loadClients) joined() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(s.clients, func(c *session.Client) bool { return c != nil && c.Totals.Snapshots == 0 })
}

func (s *loadClients) url() string { return "" }

func (s *loadClients) count(a *answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.clients {
		a.Snapshots += c.Totals.Snapshots
		a.BytesIn, a.PacketsIn = a.BytesIn+c.Totals.BytesIn, a.PacketsIn+c.Totals.PacketsIn
		a.BytesOut, a.PacketsOut = a.BytesOut+c.Totals.BytesOut, a.PacketsOut+c.Totals.PacketsOut
	}
}

func (s *loadClients) rows() (rows [][]entry[placedMote]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.whole {
		rows = append(rows, truth(c).entries())
	}
	return rows
}
