package inputsync_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

type (
	world struct {
		Clock, Luck int
		Orders      int
	}
	order  struct{}
	opened struct{ Final bool }
	tick   = sim.Tick[world, struct{}]
)

var game = sim.Game[world, struct{}]{
	Name: "clock", Commands: []any{order{}}, Events: []any{opened{}},
	Init: func(_ *world, t *tick) {
		t.Emit(0, opened{})
		t.Announce(0, opened{true})
	},
	Step: func(w *world, t *tick) {
		w.Clock++
		for range t.Commands() {
			w.Orders++
		}
	},
}

var link = netsim.Link{RTT: 100 * time.Millisecond}

func eachMode(t *testing.T, f func(*testing.T, entrain.Mode)) {
	for _, mode := range []entrain.Mode{entrain.Lockstep, entrain.Rollback} {
		t.Run(mode.String(), func(t *testing.T) { f(t, mode) })
	}
}

func TestThoseWhoLoadBeforeTheFirstTickGetTheEventsOfInit(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m := gametest.NewMatch(t, game, entrain.ServerConfig{Mode: mode, MinPlayers: 1})
		p := m.Join(link, entrain.ClientConfig{})
		var got []any
		m.Run(2*time.Second, func() {
			for e := range p.Events() {
				got = append(got, e.Value)
			}
		})
		if want := []any{opened{}, opened{true}}; !slices.Equal(got, want) {
			t.Errorf("the events are %v, want %v", got, want)
		}
	})
}

func TestAClientThatDropsAtAnyStageOfJoiningPlaysAndItsCommandComesOnce(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for after := time.Duration(0); after < 600*time.Millisecond; after += 20 * time.Millisecond {
			m := gametest.NewMatch(t, game, entrain.ServerConfig{Mode: mode})
			p := m.Join(link, entrain.ClientConfig{})
			if err := p.Send(order{}); err != nil {
				t.Fatal(err)
			}
			m.Run(after, nil)
			p.SetLink(netsim.Link{RTT: link.RTT, LossUp: 1})
			m.Run(link.RTT, nil)
			p.Disconnect()
			p.SetLink(link)
			m.Run(2*time.Second, nil)
			if p.Status() != entrain.Playing || p.View().Orders != 1 {
				t.Fatalf("dropped after %v, it is %v (%v) with %d orders", after, p.Status(), p.Err(), p.View().Orders)
			}
		}
	})
}

// The report comes up to a few seconds late, when the server has least left to explain it with.
func TestADesyncOfAnyAgeIsBlamedOnNoOtherField(t *testing.T) {
	for late := 2500 * time.Millisecond; late < 3*time.Second; late += 10 * time.Millisecond {
		m := gametest.NewMatch(t, game, entrain.ServerConfig{Mode: entrain.Lockstep})
		p := m.Join(link, entrain.ClientConfig{Spectator: true})
		m.Run(4*time.Second, nil)
		schema.As[world]((*driver.Client)(p.Client).Session().Authoritative()).Luck++
		p.Freeze(late)
		m.Run(late+time.Second, nil)
		if s := p.Stats(); s.Desyncs != 1 || strings.Contains(s.Desync, "Clock") || p.View().Luck != 0 {
			t.Fatalf("%v late: %d desyncs, the last %q; luck is %d", late, s.Desyncs, s.Desync, p.View().Luck)
		}
	}
}

func TestSealsThatQueueBehindALateJoinersStateDoNotDelayItsView(t *testing.T) {
	type heavy struct {
		Load []uint64 `net:"max=1000"`
	}
	g := sim.Game[heavy, struct{}]{
		Name: "heavy",
		Init: func(w *heavy, t *sim.Tick[heavy, struct{}]) {
			for range 1000 {
				w.Load = append(w.Load, t.Rand().Uint64())
			}
		},
		Step: func(*heavy, *sim.Tick[heavy, struct{}]) {},
	}
	m := gametest.NewMatch(t, g, entrain.ServerConfig{Mode: entrain.Lockstep, Bandwidth: 10_000})
	m.Run(time.Second, nil)
	p := m.Join(link, entrain.ClientConfig{})
	m.Run(2*time.Second, nil)
	if delay := p.Stats().ViewDelay; p.Status() != entrain.Playing || delay > link.RTT {
		t.Errorf("it is %v, with a view that is %v behind", p.Status(), delay)
	}
}
