package tumble_test

import (
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/tumble"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

type (
	match = gametest.Match[tumble.World, tumble.Input]
	peer  = gametest.Peer[tumble.World, tumble.Input]
)

var (
	modes = []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback}
	rough = netsim.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}
)

func TestRulesAreDeterministic(t *testing.T) {
	bot := func(w *tumble.World, _ uint64, p sim.Player) (tumble.Input, []any) { return tumble.Bot(w, p), nil }
	gametest.CheckDeterminism(t, tumble.Game, gametest.CheckConfig{Players: 4}, bot, bot)
}

// playBots has each peer play as the bot would, from its own view.
func playBots(m *match, d time.Duration, peers []*peer) {
	m.Run(d, func() {
		for _, p := range peers {
			p.SetInput(tumble.Bot(p.View(), p.Player()))
		}
	})
}

func TestEightPlayersAgreeWithTheServerInEveryMode(t *testing.T) {
	for _, mode := range modes {
		t.Run(mode.String(), func(t *testing.T) {
			t.Parallel()
			// After the play, the world is held still, so that all views can reach the same state.
			const stillFrom = 6 * tumble.TickRate
			game := tumble.Game
			game.Step = func(w *tumble.World, t *sim.Tick[tumble.World, tumble.Input]) {
				if t.Number() < stillFrom {
					tumble.Game.Step(w, t)
				}
			}
			m := gametest.NewMatch(t, game, entrain.ServerConfig{Mode: mode, MinPlayers: 1})
			var peers []*peer
			for range 8 {
				peers = append(peers, m.Join(rough, entrain.ClientConfig{}))
			}
			playBots(m, 3*time.Second, peers)
			_ = peers[0].Close()
			peers[0] = m.Join(rough, entrain.ClientConfig{}) // while stacks fall
			for m.Server().Stats().Tick < stillFrom+2*tumble.TickRate {
				playBots(m, time.Second/2, peers)
			}

			m.Server().Read(func(w *tumble.World, _ uint64) {
				if w.Players.Len() != 8 || slices.Max(scores(w)) == 0 {
					t.Errorf("the scores are %v, want eight and not all 0", scores(w))
				}
				for _, p := range peers {
					if stats := p.Stats(); p.Status() != entrain.Playing || stats.Desyncs > 0 {
						t.Errorf("player %d is %v after %d desyncs: %s", p.Player(), p.Status(), stats.Desyncs, stats.Desync)
					}
					expectView(t, p.View(), w)
				}
			})
		})
	}
}

func expectView(t *testing.T, view, w *tumble.World) {
	t.Helper()
	if view.Round != w.Round || !slices.Equal(scores(view), scores(w)) || view.Space.Bodies.Len() != w.Space.Bodies.Len() {
		t.Fatalf("a view has %+v, scores %v and %d bodies; the server has %+v, %v and %d",
			view.Round, scores(view), view.Space.Bodies.Len(), w.Round, scores(w), w.Space.Bodies.Len())
	}
	for id, want := range w.Space.Bodies.All() {
		if got := view.Space.Bodies.Get(id); got == nil || got.Pos.Dist(want.Pos) > 0.01 || got.Tag != want.Tag {
			t.Fatalf("a view has body %d as %+v, and the server as %+v", id, got, want)
		}
	}
}

func scores(w *tumble.World) (all []int) {
	for _, player := range w.Players.All() {
		all = append(all, player.Score)
	}
	return all
}

// BenchmarkMatch reports what a minute of eight players on the rough link costs.
func BenchmarkMatch(b *testing.B) {
	for _, mode := range modes {
		b.Run(mode.String(), func(b *testing.B) {
			m := gametest.NewMatch(b, tumble.Game, entrain.ServerConfig{Mode: mode})
			var peers []*peer
			for range 8 {
				peers = append(peers, m.Join(rough, entrain.ClientConfig{}))
			}
			for b.Loop() {
				playBots(m, time.Minute, peers)
			}
			perClient := func(unit string, count func(entrain.ClientStats) uint64) {
				var sum uint64
				for _, p := range peers {
					sum += count(p.Stats())
				}
				b.ReportMetric(float64(sum)/float64(len(peers)*60*b.N), unit)
			}
			perClient("B/s-down", func(s entrain.ClientStats) uint64 { return s.BytesIn })
			perClient("B/s-up", func(s entrain.ClientStats) uint64 { return s.BytesOut })
			perClient("corrections/s", func(s entrain.ClientStats) uint64 { return s.Corrections + s.Rollbacks })
			perClient("ticks-replayed/s", func(s entrain.ClientStats) uint64 { return s.Replayed })
			server := m.Server().Stats()
			b.ReportMetric(float64(server.Busy.Microseconds())/float64(server.Ticks), "server-µs/tick")
		})
	}
}
