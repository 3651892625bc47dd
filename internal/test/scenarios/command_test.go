package scenarios

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/netsim"
)

func mustSend(t *testing.T, p *peer, c say) {
	t.Helper()
	if err := p.Send(c); err != nil {
		t.Fatal(err)
	}
}

// listen returns a frame function that checks that p hears 0, 1, 2, ... and counts them.
func listen(t *testing.T, p *peer, n *int) func() {
	return func() {
		for e := range p.Events() {
			if h, ok := e.Value.(heard); ok {
				equal(t, "the next announcement", h.N, *n)
				*n++
			}
		}
	}
}

func TestAFloodOfCommandsArrivesInOrderOrIsRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, text := range []string{"", strings.Repeat("x", 3000)} {
			m, p := start(t, entrain.ServerConfig{Mode: mode}, rough, rough)
			sent, heard := 0, 0
			for range 1000 {
				if err := p[0].Send(say{sent, text}); err == nil {
					sent++
				} else {
					wantError(t, err, entrain.ErrBusy)
				}
			}
			within(t, "commands taken", sent, 16, 999)
			m.Run(6*second, listen(t, p[1], &heard))
			equal(t, "the walker", truth(m, p[0]), walker{Said: sent})
			equal(t, "announcements", heard, sent)
			equal(t, "pending", count(p[0].Pending()), 0)
			equal(t, "refused", statsOf(m, p[0]).RefusedCommands, 0)
		}
	})
}

func TestACommandOverTheLimitFailsAtOnceAndTheNextGoesThrough(t *testing.T) {
	m, p := start(t, entrain.ServerConfig{}, clean)
	size := 5000
	for ; p[0].Send(say{0, strings.Repeat("x", size)}) != nil; size-- {
	}
	if err := p[0].Send(say{0, strings.Repeat("x", size+1)}); err == nil || !strings.Contains(err.Error(), "the limit is 4096") {
		t.Errorf("one byte more gives %v", err)
	}
	for _, wrong := range []any{say{0, strings.Repeat("x", 5001)}, finish{}, &say{}, nil, 7} {
		if p[0].Send(wrong) == nil {
			t.Errorf("a %T was taken", wrong)
		}
	}
	mustSend(t, p[0], say{N: 1})
	m.Run(second, nil)
	equal(t, "the walker", truth(m, p[0]), walker{Said: 2})
}

// smuggle posts a command behind the back of the client's own checks.
func smuggle(t *testing.T, p *peer, command any) {
	c := inside(p)
	data, err := c.Plan.Encode(command, schema.Command|schema.AdminCommand)
	if err != nil {
		t.Fatal(err)
	}
	var w bits.Writer
	w.Wide(0)
	w.Blob(data)
	c.Link.Post(wire.Command, w.Bytes())
}

func TestAdminCommandsComeOnlyFromTheServerAndACheatCanBeKicked(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean, clean)
		s := m.Server()
		s.OnTick(func(*world, uint64, []entrain.Event) {
			for _, player := range s.Stats().Players {
				if player.RefusedCommands > 0 {
					s.Kick(player.Player, "no cheating")
				}
			}
		})
		smuggle(t, p[0], finish{})
		m.Run(second, nil)
		wantError(t, p[0].Err(), entrain.ErrKicked)
		equal(t, "reason", entrain.Reason(p[0].Err()), "no cheating")
		wantStatus(t, p[1], entrain.Playing)
		if err := s.Send(finish{}); err != nil {
			t.Fatal(err)
		}
		m.Run(2*second, nil)
		wantError(t, p[1].Err(), entrain.ErrEnded)
	})
}

func TestOneOf200LockstepClientsFloodingCommandsIsCappedAndNobodyDrops(t *testing.T) {
	m := gametest.NewMatch(t, walkers, entrain.ServerConfig{Mode: entrain.Lockstep, MaxPlayers: 200, MinPlayers: 200})
	var p []*peer
	for range 200 {
		p = append(p, m.Join(clean, player))
	}
	m.Run(second, nil)
	for i := range 400 {
		smuggle(t, p[0], say{N: i})
	}
	m.Server().OnTick(func(_ *world, _ uint64, events []entrain.Event) { within(t, "commands in a tick", len(events), 0, 16) })
	m.Run(second, nil)
	equal(t, "commands", truth(m, p[0]), walker{Said: 400})
	for _, q := range p {
		wantStatus(t, q, entrain.Playing)
		equal(t, "what a client has", seen(q, p[0]).Said, 400)
	}
}

func TestCommandsAndAnnouncementsComeOnceAcrossReconnects(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, rough, rough)
		sent, heard, own, frames := 0, 0, 0, 0
		a, b := listen(t, p[1], &heard), listen(t, p[0], &own)
		m.Run(20*second, func() {
			a()
			b()
			frames++
			if frames < 900 && frames%3 == 0 {
				mustSend(t, p[0], say{N: sent})
				sent++
			}
			if frames < 900 && frames%47 == 0 {
				p[frames%2].Disconnect()
			}
		})
		equal(t, "the walker", truth(m, p[0]), walker{Said: sent})
		equal(t, "announcements to another", heard, sent)
		equal(t, "announcements to the sender", own, sent)
	})
}

func TestACommandIsPredictedOrElsePendingUntilItShows(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean)
		before := p[0].Stats()
		mustSend(t, p[0], say{Text: "hello"})
		if got := slices.Collect(p[0].Pending()); len(got) != 1 || got[0] != (say{Text: "hello"}) {
			t.Fatalf("pending are %v", got)
		}
		frames := 0
		m.Run(second, func() {
			pending := count(p[0].Pending())
			equal(t, "pending plus shown", pending+seen(p[0], p[0]).Said, 1)
			frames += pending
		})
		if mode == entrain.Predicted || mode == entrain.Rollback {
			within(t, "frames pending", frames, 0, 1)
		} else {
			within(t, "frames pending", frames, 6, 16)
		}
		equal(t, "corrections", p[0].Stats().Corrections+p[0].Stats().Rollbacks, before.Rollbacks)
	})
}

func TestInputDelayIsTheSameAtEveryPing(t *testing.T) {
	inModes(t, func(t *testing.T, mode entrain.Mode) {
		m, peers := start(t, entrain.ServerConfig{Mode: mode, InputDelay: 500 * ms},
			netsim.Link{RTT: 20 * ms}, netsim.Link{RTT: 150 * ms}, netsim.Link{RTT: 350 * ms})
		for round := 1; round <= 7; round++ {
			pressed, shown := m.Now(), map[*peer]time.Duration{}
			for _, p := range peers {
				p.SetInput(input{Fire: true})
				p.SetInput(input{})
			}
			m.Run(1017*ms, func() {
				for _, p := range peers {
					if shown[p] == 0 && seen(p, p).Shots == round {
						shown[p] = m.Now().Sub(pressed)
					}
				}
			})
			for _, p := range peers {
				within(t, "time from press to screen", shown[p], 450*ms, 550*ms)
			}
		}
	}, entrain.Delayed, entrain.Lockstep)
}

func TestAnEventComesOnceAndWhenTheViewReachesIt(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean, rough)
		watcher := m.Join(rough, viewer)
		if err := watcher.Send(say{}); err == nil || errors.Is(err, entrain.ErrBusy) {
			t.Errorf("a spectator's command gives %v", err)
		}
		m.Run(2*second, nil)
		n, ids := 0, map[*peer][]uint64{}
		m.Run(12*second, func() {
			n++
			p[0].SetInput(input{Fire: n%20 == 0 && n <= 600})
			for _, q := range []*peer{p[0], p[1], watcher} {
				equal(t, "retractions", count(q.Retracted()), 0)
				for e := range q.Events() {
					ids[q] = append(ids[q], e.ID)
					within(t, "shots in the view at an event", seen(q, p[0]).Shots, e.Value.(shot).N-1, e.Value.(shot).N)
				}
			}
		})
		equal(t, "events", len(ids[p[0]]), 30)
		if !slices.Equal(ids[p[0]], ids[p[1]]) || !slices.Equal(ids[p[0]], ids[watcher]) {
			t.Errorf("the clients had different events: %v", ids)
		}
	})
}
