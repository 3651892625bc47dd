package host

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

func TestACensusCountsEachPlayerOnce(t *testing.T) {
	// Two have just connected and are not yet seated, and one is on the way.
	g, now := attendance{players: headcount{connected: 5}, spectators: headcount{connected: 1}}, time.Now()
	g.expect(false, now)
	got := g.census(session.Headcount{MaxPlayers: 20, Connected: 3, Held: 2, Bots: 4}, now)
	if want := (census{players: 8, bots: 4, spectators: 1, seats: 20}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// BenchmarkJoinWithATicket asks for a place in a room that has many seats taken.
func BenchmarkJoinWithATicket(b *testing.B) {
	key := []byte("a key of thirty-two bytes or more")
	token, err := Ticket{Account: "ann", Room: "hall", Expires: time.Now().Add(time.Hour)}.Sign(key)
	if err != nil {
		b.Fatal(err)
	}
	asked := gateway.Request{Hello: (&wire.Hello{Ticket: token}).Encode()}
	for _, seats := range []int{400, 3990} {
		b.Run(fmt.Sprint("seats=", seats), func(b *testing.B) {
			n, err := nodeFor(b.Context(), opener(sim.Game[world, input]{Name: "idle", TickRate: 1, Step: func(*world, *sim.Tick[world, input]) {}}), Config{
				Server: entrain.ServerConfig{MaxPlayers: seats + 1}, Bots: seats, TicketKey: key, Log: slog.New(slog.DiscardHandler),
			})
			if err != nil {
				b.Fatal(err)
			}
			if err := n.joinDirectory(); err != nil {
				b.Fatal(err)
			}
			defer func() { n.close(); _ = n.drain(nil) }()
			for b.Loop() {
				if answer, err := n.join(b.Context(), asked); err != nil || answer.Route != "hall" {
					b.Fatal(answer, err)
				}
			}
		})
	}
}
