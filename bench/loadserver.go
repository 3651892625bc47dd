package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/udp"
	"github.com/entrain/entrain/transport/ws"
)

// loopback is where every server of a load listens.
const loopback = "127.0.0.1:0"

// A loadServer serves each match of a load on its own goroutine, behind one listener.
type loadServer struct {
	address string // a URL, with %d for the number of a match
	matches []*entrain.Server[stage[placedMote], pad]
	stopped atomic.Bool
}

func startServer(b brief) side {
	s := new(loadServer)
	for range b.Load.Matches {
		m, err := entrain.NewServer(b.Load.game(s.stopped.Load), entrain.ServerConfig{MaxPlayers: b.Load.Clients})
		die(err)
		s.matches = append(s.matches, m)
		go func() { die(m.Serve(context.Background())) }()
	}
	go s.accept(s.listen(b.Transport))
	return s
}

func (s *loadServer) listen(kind string) transport.Listener {
	if kind == "udp" {
		l, err := udp.Listen(loopback, udp.ListenConfig{})
		die(err)
		s.address = fmt.Sprintf("udp://%s/%%d?key=%s", l.Addr(), l.Key())
		return l
	}
	tcp, err := net.Listen("tcp", loopback)
	die(err)
	l := ws.NewListener(ws.ListenConfig{})
	go func() { die((&http.Server{Handler: l, ReadHeaderTimeout: time.Minute}).Serve(tcp)) }()
	s.address = fmt.Sprintf("ws://%s/?route=%%d", tcp.Addr())
	return l
}

func (s *loadServer) accept(l transport.Listener) {
	for {
		c, err := l.Accept(context.Background())
		die(err)
		if i, err := strconv.Atoi(c.Info().Route); err == nil && i >= 0 && i < len(s.matches) {
			s.matches[i].AddConn(c)
		} else {
			_ = c.Close()
		}
	}
}

func (s *loadServer) url() string { return s.address }

func (s *loadServer) count(a *answer) {
	for _, m := range s.matches {
		stats := freshStats(m)
		a.Ticks, a.LateTicks = a.Ticks+stats.Ticks, a.LateTicks+stats.LateTicks
		for _, p := range stats.Players {
			if p.Connected && p.Inputs > 0 && p.BadPackets == 0 {
				a.Connected++
			}
		}
	}
}

// freshStats waits for a tick in progress. Stats alone would not, and would then count a
// busy match's ticks as they were up to a quarter of a second before.
func freshStats(m *entrain.Server[stage[placedMote], pad]) entrain.ServerStats {
	(*driver.Server)(m).Inspect((*session.Match).Publish)
	return m.Stats()
}

func (s *loadServer) rows() (rows [][]entry[placedMote]) {
	s.stopped.Store(true)
	for _, m := range s.matches {
		m.Read(func(w *stage[placedMote], _ uint64) { rows = append(rows, w.entries()) })
	}
	return rows
}
