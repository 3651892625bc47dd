package scenarios

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

// The game of the worked example in docs/protocol.md.
type (
	line  struct{ Dots sim.Table[point] }
	point struct{ X int16 }
	push  struct{ DX int8 }
)

var lineGame = sim.Game[line, push]{Name: "line", Step: func(w *line, t *sim.Tick[line, push]) {
	for p := range t.Joined() {
		w.Dots.AddFor(p, point{})
	}
	for p, in := range t.Inputs() {
		for _, d := range w.Dots.Owned(p) {
			d.X += int16(in.DX)
		}
	}
}}

// transcript returns the first packets of a match, in the form that the page has them.
func transcript(t *testing.T, mode entrain.Mode, packets int) string {
	cryptotest.SetGlobalRandom(t, 1)
	var lines []string
	note := func(who string, b []byte) {
		for ; len(b) > 0; who = "" {
			n := min(len(b), 32)
			lines, b = append(lines, fmt.Sprintf("%-7s%x", who, b[:n])), b[n:]
		}
		packets--
	}
	l := newLoop(t, lineGame, entrain.ServerConfig{Mode: mode, Seed: 1})
	c := joinLoop(t, l, lineGame, dialFunc(func(hello []byte) transport.Conn {
		h, _ := wire.ParseHello(hello)
		h.Instance = 7
		note("hello", h.Encode())
		return &tap{
			Conn: l.server.Local().Dial(h.Encode()),
			up: func(c transport.Conn, now time.Time, packet []byte) {
				note("client", packet)
				_ = c.Send(now, [][]byte{packet})
			},
			down: func(packet []byte) { note("server", packet) },
		}
	}))
	c.SetInput(push{DX: 1})
	for packets > 0 {
		l.run(second/60+1, second/60+1)
	}
	l.server.Kick(c.Player(), "bye")
	l.run(second/60+1, second/60+1)
	return strings.Join(lines, "\n")
}

func TestTheProtocolPageShowsTheBytesThatAreSent(t *testing.T) {
	page, err := os.ReadFile("../../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Lockstep} {
		if got := transcript(t, mode, 11); !strings.Contains(string(page), "```\n"+got+"\n```") {
			t.Errorf("under %v the packets are now as follows; if their form has changed, so must wire.Version:\n%s\n.", mode, got)
		}
	}
}
