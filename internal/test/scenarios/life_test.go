package scenarios

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

func tally(m *match) (joins, leaves int) {
	m.Server().Read(func(w *world, _ uint64) { joins, leaves = w.Joins, w.Leaves })
	return joins, leaves
}

func TestAdmitDecidesWhoJoinsAndAsWhom(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		g, names := walkers, map[string]bool{}
		g.Step = func(w *world, t *tick) {
			for p := range t.Joined() {
				names[t.Identity(p).Name] = true
			}
			for p := range t.Left() {
				names["left "+t.Identity(p).Name] = true
			}
			walk(w, t)
		}
		m := gametest.NewMatch(t, g, entrain.ServerConfig{Mode: mode, MaxPlayers: 1, Admit: func(j entrain.Join) (sim.Identity, error) {
			switch j.Ticket {
			case "good":
				return sim.Identity{Name: string(j.Data)}, nil
			case "bomb":
				panic("a secret of the server's")
			}
			return sim.Identity{}, errors.New("show a ticket")
		}})
		ann := m.Join(rough, entrain.ClientConfig{Ticket: "good", Data: []byte("Ann")})
		stranger, bomber := m.Join(rough, player), m.Join(rough, entrain.ClientConfig{Ticket: "bomb"})
		late, watcher := m.Join(rough, entrain.ClientConfig{Ticket: "good"}), m.Join(rough, entrain.ClientConfig{Ticket: "good", Spectator: true})
		wantStatus(t, ann, entrain.Connecting)
		m.Run(2*second, nil)
		wantStatus(t, ann, entrain.Playing)
		wantStatus(t, watcher, entrain.Playing)
		wantError(t, stranger.Err(), entrain.ErrRefused)
		equal(t, "reason", entrain.Reason(stranger.Err()), "show a ticket")
		equal(t, "reason", entrain.Reason(bomber.Err()), "the server failed while deciding")
		wantError(t, late.Err(), entrain.ErrFull)
		_ = ann.Close()
		m.Run(second, nil)
		wantError(t, ann.Err(), entrain.ErrClosed)
		if len(names) != 2 || !names["Ann"] || !names["left Ann"] {
			t.Errorf("the rules heard of %v", names)
		}
		next := m.Join(clean, entrain.ClientConfig{Ticket: "good"})
		m.Run(second, nil)
		if next.Player() == ann.Player() || next.Player() == 0 {
			t.Errorf("the seat's next player is %d, after %d", next.Player(), ann.Player())
		}
	})
}

func TestAnAdmitThatBlocksHoldsNoTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		l := newLoop(t, walkers, entrain.ServerConfig{Admit: func(entrain.Join) (sim.Identity, error) {
			<-release
			return sim.Identity{}, nil
		}})
		c := joinLoop(t, l, walkers, l.server.Local())
		l.run(11*second, 10*ms)
		within(t, "ticks", l.server.Stats().Tick, 659, 660)
		wantError(t, c.Update(l.now), entrain.ErrRefused)
	})
}

func TestMinPlayersLoadAndThenBeginOnOneTick(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m := gametest.NewMatch(t, walkers, entrain.ServerConfig{Mode: mode, MinPlayers: 3})
		m.Server().OnTick(func(w *world, _ uint64, _ []entrain.Event) { equal(t, "joins in any tick", w.Joins, 3) })
		a := m.Join(rough, player)
		if _, err := m.Server().AddBot(sim.Identity{Name: "bot"}, func(*world, sim.Player) input { return input{DX: 1} }); err != nil {
			t.Fatal(err)
		}
		m.Run(40*second, nil)
		wantStatus(t, a, entrain.Loading)
		if done := a.Progress(); done > 0 && done < 1 {
			t.Errorf("progress is %v, though nothing is on its way", done)
		}
		equal(t, "ticks", m.Server().Stats().Tick, 0)
		b := m.Join(netsim.Link{RTT: 200 * ms}, player)
		m.Run(2*second, nil)
		wantStatus(t, a, entrain.Playing)
		wantStatus(t, b, entrain.Playing)
		equal(t, "walkers", b.View().Walkers.Len(), 3)
	})
}

func TestADroppedPlayerKeepsItsSeatForGrace(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode, Grace: 20 * second}, clean, clean)
		who := p[0].Player()
		p[0].SetLink(outage)
		m.Run(25*second, nil)
		wantStatus(t, p[0], entrain.Reconnecting)
		equal(t, "away, as another sees it", seen(p[1], p[0]).Away, true)
		equal(t, "walkers in the view meanwhile", p[0].View().Walkers.Len(), 2)
		p[0].SetLink(clean)
		answersWithin(t, m, p[0], second)
		equal(t, "player", p[0].Player(), who)
		equal(t, "away", truth(m, p[0]).Away, false)

		p[0].SetLink(outage)
		m.Run(50*second, nil)
		wantError(t, p[0].Err(), entrain.ErrConnection)
		equal(t, "walkers", p[1].View().Walkers.Len(), 1)
	})
}

func TestAReloadedPageResumesWhileItsOldSocketIsOpen(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean)
		mustSend(t, p[0], say{N: 0})
		m.Run(second, nil)
		p[0].Freeze(3 * second)
		again := m.Join(clean, entrain.ClientConfig{Resume: p[0].Resume()})
		mustSend(t, again, say{N: 1})
		m.Run(4*second, nil)
		wantError(t, p[0].Err(), entrain.ErrReplaced)
		_ = p[0].Close()
		equal(t, "player", again.Player(), p[0].Player())
		answersWithin(t, m, again, second)
		equal(t, "the walker", truth(m, again), walker{Aim: 1, Said: 2})
		joins, leaves := tally(m)
		equal(t, "joins and leaves", [2]int{joins, leaves}, [2]int{1, 0})

		stranger := m.Join(clean, entrain.ClientConfig{Resume: strings.Repeat("ab", 16)})
		m.Run(second, nil)
		if stranger.Player() == again.Player() || stranger.Player() == 0 {
			t.Errorf("an unknown secret gave player %d", stranger.Player())
		}
	})
}

func TestAHundredQuickReconnectsEachSucceedWithNoOldData(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean, clean)
		p[1].SetInput(input{DX: 1})
		var last int32
		for range 100 {
			p[0].SetLink(netsim.Link{RTT: second}) // what is in flight will come late
			m.Run(50*ms, nil)
			p[0].Disconnect()
			p[0].SetLink(netsim.Link{RTT: 20 * ms})
			m.Run(400*ms, func() {
				if x := seen(p[0], p[1]).X; p[0].View().Walkers.Len() != 2 || x < last-8 {
					t.Fatalf("the view went from %d to %d", last, x)
				}
				last = seen(p[0], p[1]).X
			})
			wantStatus(t, p[0], entrain.Playing)
		}
		joins, _ := tally(m)
		equal(t, "joins", joins, 2)
	})
}

func TestEndShowsEveryoneTheLastStateAndEvents(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, rough, netsim.Link{RTT: 250 * ms, Jitter: 30 * ms, Loss: 0.15})
		p = append(p, m.Join(rough, viewer))
		p[0].SetInput(input{DX: 1})
		m.Run(2*second, nil)
		mustSend(t, p[0], say{})
		m.Server().OnTick(func(_ *world, _ uint64, events []entrain.Event) {
			if len(events) > 0 {
				_ = m.Server().Send(finish{})
			}
		})
		events := 0
		m.Run(5*second, func() { events += count(p[0].Events()) + count(p[1].Events()) + count(p[2].Events()) })
		wantError(t, m.Err(), entrain.ErrEnded)
		equal(t, "announcements", events, 3)
		for _, q := range p {
			wantError(t, q.Err(), entrain.ErrEnded)
			equal(t, "the last view", seen(q, p[0]), truth(m, p[0]))
		}
		late := m.Join(clean, player)
		m.Run(second, nil)
		wantError(t, late.Err(), entrain.ErrEnded)
	})
}

func TestEveryEndingHasItsReason(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode, MaxPing: 200 * ms}, rough, rough, rough, rough)
		p[0].SetLink(netsim.Link{RTT: 300 * ms})
		p[3].SetLink(netsim.Link{RTT: 300 * ms})
		p[1].SetLink(outage)
		m.Server().Kick(p[1].Player(), "while away")
		m.Run(2*second, nil)
		p[1].SetLink(rough)
		p[3].SetLink(rough) // a spike is forgiven
		m.Run(6*second, nil)
		wantError(t, p[0].Err(), entrain.ErrPing)
		if reason := entrain.Reason(p[0].Err()); !strings.Contains(reason, "allows 200 ms") {
			t.Errorf("the reason is %q", reason)
		}
		equal(t, "reason", entrain.Reason(p[1].Err()), "while away")
		wantStatus(t, p[3], entrain.Playing)
		if err := m.Server().Close(); err != nil {
			t.Fatal(err)
		}
		m.Run(second, nil)
		wantError(t, p[2].Err(), entrain.ErrShutdown)
		wantError(t, m.Err(), entrain.ErrClosed)
	})
}

func TestAPanicInTheRulesEndsTheMatchAndKeepsItsTextOnTheServer(t *testing.T) {
	g := walkers
	g.Step = func(w *world, t *tick) {
		walk(w, t)
		if t.Number() == 60 && !t.Partial() {
			panic("out of cheese")
		}
	}
	l := newLoop(t, g, entrain.ServerConfig{})
	c := joinLoop(t, l, g, l.server.Local())
	l.run(2*second, 4*ms)
	server, client := l.server.Update(l.now), c.Update(l.now)
	wantError(t, server, entrain.ErrRules)
	wantError(t, client, entrain.ErrRules)
	if !strings.Contains(server.Error(), "out of cheese") || !strings.Contains(server.Error(), "life_test.go") || strings.Contains(client.Error(), "cheese") {
		t.Errorf("the server says %q, and the client %q", server, client)
	}
}

func TestAnotherBuildIsTurnedAwayWithWhatToDo(t *testing.T) {
	type (
		ab struct {
			A, B float32 `net:"step=0.1"`
		}
		ba struct {
			B, A float32 `net:"step=0.1"`
		}
		finer struct {
			A, B float32 `net:"step=0.01"`
		}
	)
	base := sim.Game[ab, ab]{Name: "g", Step: func(*ab, *sim.Tick[ab, ab]) {}}
	l := newLoop(t, base, entrain.ServerConfig{})
	faster, newer, other := base, base, base
	faster.TickRate, newer.Version, other.Name = 128, "2", "h"
	local := l.server.Local()
	joinLoop(t, l, sim.Game[ba, ab]{Name: "g", Step: func(*ba, *sim.Tick[ba, ab]) {}}, local)
	joinLoop(t, l, sim.Game[ab, finer]{Name: "g", Step: func(*ab, *sim.Tick[ab, finer]) {}}, local)
	joinLoop(t, l, faster, local)
	joinLoop(t, l, newer, local)
	joinLoop(t, l, other, local)
	joinLoop(t, l, base, dialFunc(func(hello []byte) transport.Conn { return local.Dial(append([]byte("En\x63\x00"), hello[4:]...)) }))
	l.run(second, 10*ms)
	for i, want := range []string{"world and rows", "inputs", "tick rate is 128", "version", "another game", "wire version 99"} {
		err := l.frames[i](l.now)
		wantError(t, err, entrain.ErrIncompatible)
		if reason := entrain.Reason(err); !strings.Contains(reason, want) || !strings.Contains(reason, "update") && !strings.Contains(reason, "check") {
			t.Errorf("the reason is %q, want it to name the %s and the fix", reason, want)
		}
	}
}

func TestBadConfigsNameTheFieldAndTheFix(t *testing.T) {
	for want, c := range map[string]entrain.ServerConfig{
		"Mode is 9":                   {Mode: 9},
		"MaxPlayers is 5000: use 1":   {MaxPlayers: 5000},
		"MinPlayers is 3":             {MinPlayers: 3, MaxPlayers: 2},
		"Bandwidth is 10":             {Bandwidth: 10},
		"MaxRewind is 2s":             {MaxRewind: 2 * second},
		"200*time.Millisecond":        {InputDelay: 200},
		"Setup's length is 2000000":   {Setup: make([]byte, 2_000_000)},
		"Restore":                     {Restore: strings.NewReader("not a save")},
		"Grace is -1s: use up to 100": {Grace: -second},
	} {
		if _, err := entrain.NewServer(walkers, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q in it", err, want)
		}
	}
	for want, c := range map[string]entrain.ClientConfig{
		"Resume": {Resume: "xyz"}, "limit is 768": {Data: make([]byte, 769)}, "SendRate": {SendRate: -1},
	} {
		if _, err := entrain.NewClient(walkers, dialFunc(nil), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q in it", err, want)
		}
	}
}

func TestServeSleepsBetweenTicksAndStopsWithItsContext(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		synctest.Test(t, func(t *testing.T) {
			s, err := entrain.NewServer(walkers, entrain.ServerConfig{Mode: mode})
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			done := make(chan error)
			go func() { done <- s.Serve(ctx) }()
			c, err := entrain.NewClient(walkers, s.Local(), player)
			if err != nil {
				t.Fatal(err)
			}
			c.SetInput(input{DX: 1})
			frames := time.NewTicker(10 * ms) // time passes in here only while Serve sleeps
			defer frames.Stop()
			for range 1000 {
				_ = c.Update(<-frames.C)
			}
			within(t, "ticks", s.Stats().Ticks, 598, 600)
			equal(t, "late ticks", s.Stats().LateTicks, 0)
			within(t, "distance", first(c.View().Walkers.All()).X, 580, 600)
			cancel()
			wantError(t, <-done, context.Canceled)
			wantError(t, c.Update(time.Now()), entrain.ErrShutdown)
		})
	})
}
