package session_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

type (
	world struct{ Clock, Aim int }
	input struct{ Aim int }
	speak struct{}
	tome  struct {
		Text []byte `net:"max=30000"`
	}
)

var game = sim.Game[world, input]{
	Name: "aim", AdminCommands: []any{speak{}}, Events: []any{tome{}},
	Step: func(w *world, t *sim.Tick[world, input]) {
		w.Clock++
		for _, in := range t.Inputs() {
			w.Aim = in.Aim
		}
		for range t.Commands() {
			text := make([]byte, 30000)
			for i := range text {
				text[i] = 'a'
			}
			t.Announce(0, tome{text})
		}
	},
}

type peer = gametest.Peer[world, input]

func start(t *testing.T, c entrain.ServerConfig) (*gametest.Match[world, input], *peer) {
	m := gametest.NewMatch(t, game, c)
	p := m.Join(netsim.Link{RTT: 60 * time.Millisecond}, entrain.ClientConfig{})
	m.Run(3*time.Second, nil)
	return m, p
}

func TestPlayGoesOnSoonAfterAClockHasStoppedOrLeapt(t *testing.T) {
	const nap = 5 * time.Second
	upsets := map[string]func(*gametest.Match[world, input], *peer){
		"stopped": func(m *gametest.Match[world, input], p *peer) {
			p.Freeze(nap + 20*time.Millisecond)
			m.Run(nap, nil)
			p.JumpClock(-nap)
		},
		"leapt": func(_ *gametest.Match[world, input], p *peer) { p.JumpClock(time.Hour) },
	}
	for mode := range entrain.Rollback + 1 {
		for name, upset := range upsets {
			m, p := start(t, entrain.ServerConfig{Mode: mode})
			upset(m, p)
			m.Run(2*time.Second, nil)
			p.SetInput(input{7})
			m.Run(500*time.Millisecond, nil)
			if tick := float64(m.Server().Stats().Tick); p.View().Aim != 7 || p.Tick() < tick-30 || p.Tick() > tick+30 {
				t.Errorf("%v, %s: the view has the aim %d and tick %.0f, want 7 and about %.0f", mode, name, p.View().Aim, p.Tick(), tick)
			}
		}
	}
}

func TestInputsAfterANewLevelDoNotWaitForAQueueThatHasGone(t *testing.T) {
	g := game
	g.Step = func(w *world, t *sim.Tick[world, input]) {
		for _, in := range t.Inputs() {
			w.Aim = in.Aim
		}
		for range t.Commands() {
			t.Load([]byte("dock"))
		}
	}
	m := gametest.NewMatch(t, g, entrain.ServerConfig{Mode: entrain.Delayed})
	p := m.Join(netsim.Link{RTT: 60 * time.Millisecond}, entrain.ClientConfig{})
	m.Run(3*time.Second, nil)
	if err := m.Server().Send(speak{}); err != nil {
		t.Fatal(err)
	}
	m.Run(50*time.Millisecond, nil)
	(*driver.Client)(p.Client).Session().Link.RTT = 6 * time.Second
	m.Run(400*time.Millisecond, nil)
	p.SetInput(input{7})
	m.Run(400*time.Millisecond, nil)
	if p.View().Aim != 7 {
		t.Errorf("an input has had no effect after 400 ms, and the player is %v", p.Status())
	}
}

func TestALeapOfTheClockIsNotTakenForARoundTrip(t *testing.T) {
	for mode := range entrain.Rollback + 1 {
		for _, clockJump := range []time.Duration{3 * time.Second, time.Hour} {
			m, p := start(t, entrain.ServerConfig{Mode: mode})
			p.SetInput(input{7})
			m.Run(50*time.Millisecond, nil)
			p.JumpClock(clockJump)
			var worst time.Duration
			m.Run(time.Second, func() { worst = max(worst, p.Stats().RTT) })
			if worst > 80*time.Millisecond {
				t.Errorf("%v: after a leap of %v, a round trip of 60 ms was taken for %v", mode, clockJump, worst)
			}
		}
	}
}

func TestABacklogOnANarrowLinkStarvesNeitherSnapshotsNorItself(t *testing.T) {
	m, p := start(t, entrain.ServerConfig{Bandwidth: 8000})
	if err := m.Server().Send(speak{}); err != nil {
		t.Fatal(err)
	}
	before, tomes := p.Stats().Snapshots, 0
	m.Run(6*time.Second, func() {
		for range p.Events() {
			tomes++
		}
	})
	if n := p.Stats().Snapshots - before; n < 110 || tomes != 1 {
		t.Errorf("%d of 120 snapshots arrived, and %d of 1 events", n, tomes)
	}
}

func TestALongMessageSpeedsUpWithItsLinkThoughTheClientSendsSeldom(t *testing.T) {
	const rtt = 20 * time.Millisecond
	for narrow := 4000; narrow <= 6000; narrow += 1000 {
		m := gametest.NewMatch(t, game, entrain.ServerConfig{Mode: entrain.Delayed})
		p := m.Join(netsim.Link{RTT: rtt, Rate: narrow}, entrain.ClientConfig{SendRate: 5})
		m.Run(2*time.Second, nil)
		if err := m.Server().Send(speak{}); err != nil {
			t.Fatal(err)
		}
		m.Run(2*time.Second, nil)
		p.SetLink(netsim.Link{RTT: rtt})
		heard := 0
		m.Run(1500*time.Millisecond, func() {
			for range p.Events() {
				heard++
			}
		})
		if heard != 1 {
			t.Errorf("%d announcements came in the 1.5 s after a link of %d B/s widened, want 1", heard, narrow)
		}
	}
}

func TestInputsCountSoonAfterAnOutageInWhichTheClocksDriftedApart(t *testing.T) {
	for mode := range entrain.Rollback + 1 {
		m, p := start(t, entrain.ServerConfig{Mode: mode})
		p.SetLink(netsim.Link{RTT: 60 * time.Millisecond, Loss: 1})
		p.SetDrift(0.5) // as if the server had stalled for 2 s
		m.Run(4*time.Second, nil)
		p.SetDrift(0)
		p.SetLink(netsim.Link{RTT: 60 * time.Millisecond})
		m.Run(time.Second, nil)
		p.SetInput(input{7})
		m.Run(400*time.Millisecond, nil)
		m.Server().Read(func(w *world, _ uint64) {
			if w.Aim != 7 {
				t.Errorf("%v: an input has had no effect after 400 ms", mode)
			}
		})
	}
}
