package session_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

type tally struct{ Joined, Left, Letters int }

// counting has no rows, so what it costs the server is the cost of the seats.
var counting = sim.Game[tally, input]{
	Name: "counting",
	Step: func(w *tally, t *sim.Tick[tally, input]) {
		for p := range t.Joined() {
			w.Joined, w.Letters = w.Joined+1, w.Letters+len(t.Identity(p).Account)
		}
		for p := range t.Left() {
			w.Left, w.Letters = w.Left+1, w.Letters-len(t.Identity(p).Account)
		}
	},
}

func admitByTicket(j entrain.Join) (sim.Identity, error) { return sim.Identity{Account: j.Ticket}, nil }

// BenchmarkCrowd has a crowd join, resume from new connections, and leave. It reports the
// server's time for each player in the 150 ms around each, and in 150 ms when nothing happens.
func BenchmarkCrowd(b *testing.B) {
	for _, tickets := range []bool{false, true} {
		for _, players := range []int{400, 3990} {
			b.Run(fmt.Sprintf("tickets=%v/players=%d", tickets, players), func(b *testing.B) {
				busy := map[string]time.Duration{}
				for b.Loop() {
					playCrowd(b, players, tickets, busy)
				}
				for phase, d := range busy {
					b.ReportMetric(float64(d.Nanoseconds())/float64(b.N*players), "ns/"+phase)
				}
			})
		}
	}
}

func playCrowd(b *testing.B, players int, tickets bool, busy map[string]time.Duration) {
	config := entrain.ServerConfig{Mode: entrain.Delayed, MaxPlayers: players}
	if tickets {
		config.Admit = admitByTicket
	}
	m := gametest.NewMatch(b, counting, config)
	crowd := make([]*gametest.Peer[tally, input], players)
	phase := func(name string, act func(i int)) {
		const wave = 1000 // no more may wait for Admit
		before, end := m.Server().Stats().Busy, m.Now().Add(150*time.Millisecond)
		for i := range crowd {
			act(i)
			if tickets && name == "join" && i%wave == wave-1 {
				m.Run(34*time.Millisecond, nil)
			}
		}
		m.Run(end.Sub(m.Now()), nil)
		busy[name] += m.Server().Stats().Busy - before
	}
	phase("join", func(i int) {
		crowd[i] = m.Join(netsim.Link{}, entrain.ClientConfig{Ticket: fmt.Sprint("account ", i)})
	})
	m.Run(200*time.Millisecond, nil)
	phase("idle", func(int) {})
	phase("resume", func(i int) { crowd[i].Disconnect() })
	m.Run(time.Second, nil)
	phase("leave", func(i int) { _ = crowd[i].Close() })
	m.Server().Read(func(w *tally, _ uint64) {
		if *w != (tally{Joined: players, Left: players}) {
			b.Fatalf("the rules counted %+v", *w)
		}
	})
}
