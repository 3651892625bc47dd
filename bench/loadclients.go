package main

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
	"github.com/entrain/entrain/transport/webrtc"
)

const (
	// joinBatch is how many clients connect at a time.
	joinBatch = 25
	// maxPionClients is the most that keep their rates on one core. Beyond it, the extras are light.
	maxPionClients = 250
)

// loadClients are all the clients of a load.
type loadClients[W, I any] struct {
	game loadGame[W, I]

	mu      sync.Mutex
	clients []*session.Client       // with nil for those that have not dialled
	whole   []*entrain.Client[W, I] // likewise, and for extras
	first   []*entrain.Client[W, I] // of each match
	events  uint64
}

func (g loadGame[W, I]) startClients(b brief) side {
	rules, n := g.rules(func() bool { return g.play == nil }), int(b.Load.seats())
	plan, err := schema.Compile(rules)
	die(err)
	s := &loadClients[W, I]{game: g, clients: make([]*session.Client, n), whole: make([]*entrain.Client[W, I], n)}
	go takeTurns(n, s.frame)
	for i := range n {
		seat := i % b.Load.Clients
		whole := seat == 0 || g.play != nil
		d := b.dialer(plan, i/b.Load.Clients, !whole && n > maxPionClients)
		s.mu.Lock()
		if whole {
			s.whole[i], err = entrain.NewClient(rules, d, entrain.ClientConfig{Data: seatData(seat), SendRate: inputRate})
			die(err)
			s.clients[i] = (*driver.Client)(s.whole[i]).Session()
		} else {
			s.clients[i] = newExtra(plan, d, i, seatData(seat))
		}
		if seat == 0 {
			s.first = append(s.first, s.whole[i])
		}
		s.mu.Unlock()
		for (i%joinBatch == 0 || i == n-1) && !s.joined() {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return s
}

// dialer returns the way to a match's room, over the brief's transport and no other.
func (b brief) dialer(plan *schema.Plan, match int, light bool) transport.Dialer {
	if b.Transport != "webrtc" {
		return auto.DialConfig{Transport: b.Transport}.Dialer(fmt.Sprint(b.URL, "?room=", match))
	}
	// Outside a browser, auto does not use WebRTC. These are the two requests of a page.
	page, err := web.ParseURL(b.URL)
	die(err)
	hello := wire.Hello{Print: plan.Print}
	form, err := web.Client{}.Post(context.Background(), page.Link(join.PathJoin, url.Values{"room": {strconv.Itoa(match)}}),
		join.Request{Hello: hello.Encode()}.Form())
	die(err)
	answer, err := join.ParseAnswer(form)
	die(err)
	endpoint := page.Link(join.PathWebRTC, url.Values{web.RouteParam: {answer.Route}})
	if light {
		return lightDialer{endpoint}
	}
	return webrtc.Dialer(endpoint.String())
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

func (s *loadClients[W, I]) frame(i int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c := s.whole[i]; {
	case s.clients[i] == nil:
	case s.game.play == nil:
		die(mash(s.clients[i], time.Now()))
	default:
		c.SetInput(s.game.play(c.View(), c.Player()))
		die(c.Update(time.Now()))
		s.events += uint64(len(s.clients[i].Events.Shown()))
	}
}

func (s *loadClients[W, I]) joined() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(s.clients, func(c *session.Client) bool { return c != nil && c.Totals.Snapshots == 0 })
}

func (s *loadClients[W, I]) url() string { return "" }

func (s *loadClients[W, I]) count(a *answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.Events = s.events
	for _, c := range s.clients {
		a.Snapshots += c.Totals.Snapshots
		a.BytesIn, a.PacketsIn = a.BytesIn+c.Totals.BytesIn, a.PacketsIn+c.Totals.PacketsIn
		a.BytesOut, a.PacketsOut = a.BytesOut+c.Totals.BytesOut, a.PacketsOut+c.Totals.PacketsOut
	}
}

func (s *loadClients[W, I]) rows() (rows [][]entry[placedMote]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.first {
		rows = append(rows, s.game.rows(truth(c)))
	}
	return rows
}
