package load

import (
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

type world struct{ Things sim.Table[thing] }

// A thing has noise in two fields, of which one is rounded, and a field at rest.
type thing struct {
	Exact   float64
	Rounded float64 `net:"step=0.1"`
	Still   int
}

type input struct {
	Push int8 `net:"min=-1,max=1"`
}

var game = sim.Game[world, input]{Name: "things", Step: func(w *world, t *sim.Tick[world, input]) {
	for w.Things.Len() < 10 && !t.Partial() {
		w.Things.Add(thing{})
	}
	for _, x := range w.Things.All() {
		x.Exact, x.Rounded = t.Rand().Float64(), t.Rand().Float64()
	}
}}

// pipes dials a server over links that, unlike its Local, can lose packets.
type pipes struct{ server *entrain.Server[world, input] }

func (p pipes) Dial(hello []byte) transport.Conn {
	client, server := netsim.Pipe(netsim.Link{}, 1, hello)
	p.server.AddConn(server)
	return client
}

// play runs a load test on a virtual clock, against a match that each bot is sent to.
func play(t *testing.T, g sim.Game[world, input], c entrain.ServerConfig, j job.Load) (r *report, text string, server entrain.ServerStats) {
	synctest.Test(t, func(t *testing.T) {
		s, err := entrain.NewServer(g, c)
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		served := make(chan error)
		go func() { served <- s.Serve(ctx) }()
		j.JoinRate = 50
		r, err = measure(ctx, g, j, func() transport.Dialer { return pipes{s} }, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		server = s.Stats()
		cancel()
		if err := <-served; !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
	var printed strings.Builder
	if err := r.print(&printed); err != nil {
		t.Fatal(err)
	}
	return r, printed.String(), server
}

func near(got, want, within float64) bool { return math.Abs(got-want) <= within }

func TestTheReportShowsTheLinkAndAgreesWithTheServer(t *testing.T) {
	r, text, server := play(t, game, entrain.ServerConfig{}, job.Load{Bots: 4, For: 20 * time.Second, Link: job.Link{Terms: "100ms,10%"}})
	if r.Played != 4 || len(r.Failures) != 0 || !near(r.RTT.Median, 110, 20) || !near(r.Loss, 0.1, 0.04) || r.FramesRun < 0.99 {
		t.Errorf("the link is 100 ms with 10%% loss:\n%s", text)
	}
	if sent := float64(server.Total.BytesOut) / 4 / r.Seconds; !near(r.BytesIn/sent, 0.9, 0.04) {
		t.Errorf("the server sent each bot %.0f B/s:\n%s", sent, text)
	}
	if server.Total.ClampedInputs != 0 || server.Total.BadPackets != 0 {
		t.Errorf("the bots' input was not valid: %+v", server.Total)
	}
}

func TestTheCostliestFieldComesFirstWithAdvice(t *testing.T) {
	r, text, _ := play(t, game, entrain.ServerConfig{}, job.Load{Bots: 2, For: 5 * time.Second})
	if len(r.Tables) != 1 || r.Tables[0].Name != "Things" {
		t.Fatal(text)
	}
	// Ten things have about 53 random bits in each of 20 snapshots a second.
	exact, rounded := r.Tables[0].Fields[0], r.Tables[0].Fields[1]
	if exact.Name != "Exact" || !exact.Exact || !near(exact.Bytes, 10*53*20/8, 200) || rounded.Exact || rounded.Bytes > exact.Bytes/8 {
		t.Error(text)
	}
	if r.Rest <= 0 || strings.Count(text, "step=") != 1 {
		t.Error(text)
	}
}

func TestBotsThatAreTurnedAwayAreCountedByReason(t *testing.T) {
	r, text, _ := play(t, game, entrain.ServerConfig{MaxPlayers: 3, Mode: entrain.Lockstep}, job.Load{Bots: 5, For: 2 * time.Second})
	if r.Played != 3 || len(r.Failures) != 1 || r.Failures[0].Bots != 2 || !strings.Contains(text, "no table costs any bytes") {
		t.Error(text)
	}
}
