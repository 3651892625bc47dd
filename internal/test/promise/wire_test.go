package promise

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

// An end is a server or a client, and the events that it has had.
type end struct {
	update func(time.Time) error
	world  func() *field
	events map[uint64]string // by ID
	err    error
}

func (e *end) note(event entrain.Event) {
	e.events[event.ID] = fmt.Sprintf("%x %d %d %v", event.ID, event.Tick, event.Cause, event.Value)
}

func (e *end) outcome(t *testing.T) string {
	t.Helper()
	if !errors.Is(e.err, entrain.ErrEnded) {
		t.Fatalf("the match did not reach its end: %v", e.err)
	}
	w := e.world()
	state := slices.Concat(rows(&w.Hunters), rows(&w.Birds), rows(&w.Signs))
	events := strings.Join(slices.Sorted(maps.Values(e.events)), "\n")
	return fmt.Sprintf("%d ticks, motto %q, state %.8x, %d events %.8x",
		w.Clock, w.Motto, sha256.Sum256(state), len(e.events), sha256.Sum256([]byte(events)))
}

func rows[T any](table *sim.Table[T]) (text []byte) {
	for id, row := range table.All() {
		text = fmt.Appendln(text, id, table.Owner(id), *row)
	}
	return text
}

func newServer(t *testing.T, mode entrain.Mode) (*entrain.Server[field, control], *end) {
	t.Helper()
	s, err := entrain.NewServer(hunt, entrain.ServerConfig{
		Mode: mode, Seed: 1, MinPlayers: 3, InsecureRevealState: true,
		InputDelay: 50 * time.Millisecond, // so that Rollback has inputs to forward before their seals
	})
	if err != nil {
		t.Fatal(err)
	}
	_, err = s.AddBot(sim.Identity{Name: "Bot"}, func(w *field, _ sim.Player) control { return control{DX: int8(w.Clock/20%3) - 1} })
	if err != nil {
		t.Fatal(err)
	}
	e := &end{update: s.Update, events: map[uint64]string{}, world: func() (last *field) {
		s.Read(func(w *field, _ uint64) { last = w })
		return last
	}}
	s.OnTick(func(_ *field, _ uint64, events []entrain.Event) {
		for _, event := range events {
			e.note(event)
		}
	})
	return s, e
}

// newClient returns a player. One that does not shoot has nothing to hide from others.
func newClient(t *testing.T, d transport.Dialer, shoots bool) *end {
	t.Helper()
	c, err := entrain.NewClient(hunt, d, entrain.ClientConfig{})
	if err != nil {
		t.Fatal(err)
	}
	e := &end{world: c.View, events: map[uint64]string{}}
	e.update = func(now time.Time) error {
		n := frameOf(now)
		c.SetInput(control{DX: int8(n/25%3) - 1, Aim: fixed.FromInt(n / 10), Fire: shoots && n%40 == 39})
		if shoots && n%70 == 69 && n < huntTicks {
			if err := c.Send(say{fmt.Sprint("frame ", n)}); err != nil {
				return err
			}
		}
		err := c.Update(now)
		for event := range c.Events() {
			e.note(event)
		}
		for event := range c.Retracted() {
			delete(e.events, event.ID)
		}
		return err
	}
	return e
}

func play(ends ...*end) {
	for n := range time.Duration(3 * huntTicks) {
		for _, e := range ends {
			if e.err == nil {
				e.err = e.update(epoch.Add(n * frameTime))
			}
		}
	}
}

func recordTape(t *testing.T, mode entrain.Mode) []byte {
	var all tape
	s, server := newServer(t, mode)
	client := newClient(t, &taper{dialer: s.Local(), tape: &all}, true)
	play(server, client, newClient(t, &taper{dialer: s.Local(), tape: &all, number: 1}, false))
	if server.outcome(t) != client.outcome(t) {
		t.Fatalf("the server has %s, and the client %s", server.outcome(t), client.outcome(t))
	}
	all.note(0, outcome, 0, []byte(server.outcome(t)))
	return all.Bytes()
}

// Builds of one wire version must play together, so today's client and server each
// play against a tape of the first build that had this version.
func TestEachEndUnderstandsTheFirstBuildOfItsWireVersion(t *testing.T) {
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback} {
		t.Run(mode.String(), func(t *testing.T) {
			tape := Golden(t, fmt.Sprintf("testdata/wire%d-%v.tape", wire.Version, mode), func() []byte { return recordTape(t, mode) })
			s, server := newServer(t, mode)
			for conn := range uint64(2) {
				s.AddConn(&ghost{entries(tape, conn, hello)[0].data, entries(tape, conn, fromClient)})
			}
			client := newClient(t, &ghost{packets: entries(tape, 0, fromServer)}, true)
			play(server, client)
			want := string(entries(tape, 0, outcome)[0].data)
			for who, e := range map[string]*end{"server": server, "client": client} {
				if got := e.outcome(t); got != want {
					t.Errorf("the %s has %s, want %s: if the wire has changed, so must wire.Version", who, got, want)
				}
			}
		})
	}
}

// greeter is a dialer that sends a hello of its own.
type greeter struct {
	transport.Dialer
	hello []byte
}

func (g greeter) Dial([]byte) transport.Conn { return g.Dialer.Dial(g.hello) }

func TestAClientOfAnotherWireVersionIsToldToUpdate(t *testing.T) {
	hellos := map[int][]byte{wire.Version + 1: {'E', 'n', wire.Version + 1, 0, 0xAB}}
	for version := 1; version < wire.Version; version++ {
		tape, err := os.ReadFile(fmt.Sprintf("testdata/wire%d-predicted.tape", version))
		if err != nil {
			t.Fatal(err)
		}
		hellos[version] = entries(tape, 0, hello)[0].data
	}
	for version, hello := range hellos {
		s, server := newServer(t, entrain.Predicted)
		client := newClient(t, greeter{s.Local(), hello}, false)
		play(server, client)
		want := fmt.Sprintf("the client speaks wire version %d and the server %d: reload the page, or update the game", version, wire.Version)
		if !errors.Is(client.err, entrain.ErrIncompatible) || entrain.Reason(client.err) != want {
			t.Errorf("the client ended with %v", client.err)
		}
	}
}
