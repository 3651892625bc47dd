package gametest_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/replay"
	"github.com/entrain/entrain/sim"
)

type (
	markets = gametest.Host[market.World, market.Input]
	trader  = gametest.Peer[market.World, market.Input]
)

var (
	clean = netsim.Link{RTT: 40 * time.Millisecond}
	lossy = netsim.Link{RTT: 80 * time.Millisecond, Jitter: 15 * time.Millisecond, Loss: 0.05}
)

func inEachMode(t *testing.T, f func(t *testing.T, h *markets)) {
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback} {
		t.Run(mode.String(), func(t *testing.T) {
			f(t, gametest.NewHost(t, market.Game, func(string) entrain.ServerConfig { return entrain.ServerConfig{Mode: mode} }))
		})
	}
}

func signIn(h *markets, room, account string) *trader {
	p := h.Room(room).Join(clean, entrain.ClientConfig{Ticket: account})
	h.Run(time.Second, nil)
	return p
}

func send(t *testing.T, p *trader, command any) {
	t.Helper()
	if err := p.Send(command); err != nil {
		t.Fatal(err)
	}
}

func purseOf(t *testing.T, p *trader) market.Purse {
	t.Helper()
	own := p.View().Of(p.Player())
	if p.Status() != entrain.Playing || own == nil || p.Stats().Desyncs > 0 {
		t.Fatalf("the trader is %v with %v, and has %v; %s", p.Status(), p.Err(), own, p.Stats().Desync)
	}
	return own.Purse
}

func TestAProfileGoesThroughAPortalAndComesBackAnotherDay(t *testing.T) {
	inEachMode(t, func(t *testing.T, h *markets) {
		ada, bob := signIn(h, "town", "ada"), signIn(h, "town", "bob")
		send(t, bob, market.Pay{To: 0, Gold: 30})
		h.Run(time.Second, nil)
		town, heard := ada.View().Match, 0
		send(t, ada, market.Portal{Room: " Cave"})
		h.Run(2*time.Second, func() {
			for range ada.Events() {
				heard++
			}
		})
		if p := purseOf(t, ada); p.Gold != 1030 || len(p.Items) != 2 || p.Visits != 2 || ada.Room() != "cave" || ada.View().Match == town || heard != 1 {
			t.Errorf("in %q with %+v, after %d announcements", ada.Room(), p, heard)
		}
		if w := bob.View(); w.Traders.Len() != 1 || w.Left != 1 {
			t.Errorf("the town has %d traders, and %d left", w.Traders.Len(), w.Left)
		}
		send(t, ada, market.Portal{Room: "town"})
		h.Run(2*time.Second, nil)
		_ = ada.Close()
		h.Run(time.Second, nil)
		if p := purseOf(t, signIn(h, "field", "ada")); p.Gold != 1030 || p.Visits != 4 {
			t.Errorf("came back with %+v", p)
		}
	})
}

func TestTheLargestProfileReachesEveryoneWhoRunsTheRules(t *testing.T) {
	inEachMode(t, func(t *testing.T, h *markets) {
		scroll := make([]byte, 1000000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(scroll)
		h.SetProfile("ada", market.Purse{Visits: 1, Scroll: scroll})
		bob, ada := signIn(h, "town", "bob"), signIn(h, "town", "ada")
		h.Run(15*time.Second, nil)
		purseOf(t, bob)
		if !bytes.Equal(purseOf(t, ada).Scroll, scroll) || !bytes.Equal(h.Profile("ada").(market.Purse).Scroll, scroll) {
			t.Error("the scroll has changed")
		}
	})
}

func TestAnAccountHasOneSeat(t *testing.T) {
	inEachMode(t, func(t *testing.T, h *markets) {
		first, bob := signIn(h, "town", "ada"), signIn(h, "town", "bob")
		send(t, bob, market.Pay{To: 0, Gold: 5})
		seat := first.Player()
		second := signIn(h, "town", "ada")
		if !errors.Is(first.Err(), entrain.ErrReplaced) || second.Player() != seat || purseOf(t, second).Visits != 1 {
			t.Errorf("the first has %v, and the second is %v", first.Err(), second.Player())
		}
		third := signIn(h, "cave", "ada")
		if p := purseOf(t, third); !errors.Is(second.Err(), entrain.ErrReplaced) || p.Gold != 1005 || bob.View().Traders.Len() != 1 {
			t.Errorf("the second has %v, and the third %+v", second.Err(), p)
		}
	})
}

func TestANewDeviceGetsTheSeatOfOneThatHasGoneSilent(t *testing.T) {
	plain := market.Game
	plain.Profile, plain.Keep = nil, nil
	for _, after := range []time.Duration{time.Second, 3 * time.Second} {
		h := gametest.NewHost(t, plain, func(string) entrain.ServerConfig { return entrain.ServerConfig{MaxPlayers: 2} })
		old, twin := signIn(h, "town", "ada"), signIn(h, "town", "ada")
		if old.Player() == twin.Player() {
			t.Fatal("without profiles, two live devices of one account should have a seat each")
		}
		old.SetLink(netsim.Link{Loss: 1})
		h.Run(after, nil)
		fresh := h.Room("town").Join(clean, entrain.ClientConfig{Ticket: "ada"})
		h.Run(3500*time.Millisecond-after, nil)
		purseOf(t, fresh)
		if fresh.Player() != old.Player() || twin.Err() != nil {
			t.Errorf("after %v it is %v, not %v", after, fresh.Player(), old.Player())
		}
		old.SetLink(clean)
		h.Run(20*time.Second, nil)
		if !errors.Is(old.Err(), entrain.ErrReplaced) || fresh.Err() != nil {
			t.Errorf("the old device woke to %v, and the new one has %v", old.Err(), fresh.Err())
		}
	}
}

func TestATransferThatCannotBeMadeSaysWhyAndLosesNothing(t *testing.T) {
	h := gametest.NewHost(t, market.Game, func(room string) entrain.ServerConfig { return entrain.ServerConfig{MaxPlayers: len(room)} })
	signIn(h, "a", "hermit")
	for room, want := range map[string]string{"a": "seats are taken", "": "1 to 32", strings.Repeat("x", 70): "1 to 32", "a\x00": "printable"} {
		p := signIn(h, "town", "ada")
		visits := purseOf(t, p).Visits
		send(t, p, market.Portal{Room: room})
		h.Run(2*time.Second, nil)
		if !strings.Contains(entrain.Reason(p.Err()), want) || h.Profile("ada").(market.Purse).Visits != visits {
			t.Errorf("to %q: %v, with %+v", room, p.Err(), h.Profile("ada"))
		}
	}
	alone := gametest.NewMatch(t, market.Game, entrain.ServerConfig{})
	p := alone.Join(clean, entrain.ClientConfig{})
	send(t, p, market.Portal{Room: "cave"})
	alone.Run(2*time.Second, nil)
	if !errors.Is(p.Err(), entrain.ErrKicked) || !strings.Contains(entrain.Reason(p.Err()), "no other rooms") {
		t.Errorf("with no host: %v", p.Err())
	}
}

func TestTheEndOfAMatchKeepsProfilesAndMayTransfer(t *testing.T) {
	inEachMode(t, func(t *testing.T, h *markets) {
		ada, bob := signIn(h, "duel", "ada"), signIn(h, "duel", "bob")
		send(t, ada, market.Pay{To: 1, Gold: 7})
		send(t, ada, market.Portal{Room: "lobby", End: true})
		h.Run(3*time.Second, nil)
		if purseOf(t, ada).Gold != 993 || !errors.Is(bob.Err(), entrain.ErrEnded) || h.Profile("bob").(market.Purse).Gold != 1007 {
			t.Errorf("bob has %v and %+v", bob.Err(), h.Profile("bob"))
		}
	})
}

func TestAPlayerWhoMissesItsTransferIsToldOnItsReturn(t *testing.T) {
	h := gametest.NewHost(t, market.Game, nil)
	ada := signIn(h, "town", "ada")
	ada.SetLink(netsim.Link{RTT: 40 * time.Millisecond, LossDown: 1})
	send(t, ada, market.Portal{Room: "cave"})
	h.Run(4*time.Second, nil)
	h.Move("town")
	ada.SetLink(clean)
	h.Run(20*time.Second, nil)
	if purseOf(t, ada).Visits != 2 || ada.Room() != "cave" {
		t.Errorf("in %q", ada.Room())
	}
}

func TestAMoveGoesUnnoticed(t *testing.T) {
	inEachMode(t, func(t *testing.T, h *markets) {
		town := h.Room("town")
		peers := []*trader{town.Join(clean, entrain.ClientConfig{Ticket: "a"}), town.Join(lossy, entrain.ClientConfig{Ticket: "b"}), town.Join(lossy, entrain.ClientConfig{Spectator: true})}
		peers[0].SetInput(market.Input{Aim: 9})
		h.Run(3*time.Second, nil)
		match, sent := peers[0].View().Match, int32(0)
		heard := make([]map[sim.Player]int32, len(peers))
		watch := func() {
			for i, p := range peers {
				if heard[i] == nil {
					heard[i] = map[sim.Player]int32{}
				}
				for e := range p.Events() {
					heard[i][e.Cause]++
					if n := e.Value.(market.Counted).N; n != heard[i][e.Cause] {
						t.Fatalf("peer %d heard %d from %d in place of %d", i, n, e.Cause, heard[i][e.Cause])
					}
				}
			}
			if w := peers[0].View(); peers[0].Status() != entrain.Playing || w.Traders.Len() != 2 || w.Of(peers[0].Player()).Aim != 9 {
				t.Fatalf("the first peer is %v, and sees %d traders", peers[0].Status(), w.Traders.Len())
			}
		}
		for move := range 12 {
			h.Run(2*time.Second+time.Duration(move)*7*time.Millisecond, func() {
				sent++
				send(t, peers[0], market.Count{N: sent})
				send(t, peers[1], market.Count{N: sent})
				watch()
			})
			if err := town.Server().Send(market.Count{N: int32(move + 1)}); err != nil {
				t.Fatal(err)
			}
			h.Move("town")
		}
		h.Run(4*time.Second, watch)
		for i, p := range peers {
			if w := p.View(); p.Err() != nil || w.Match != match || w.Left+w.Dropped != 0 || p.Stats().Desyncs > 0 {
				t.Errorf("peer %d has %v; %d left, and %d ticks had a player dropped", i, p.Err(), w.Left, w.Dropped)
			}
			if heard[i][0] != 12 || heard[i][peers[0].Player()] != sent || heard[i][peers[1].Player()] != sent {
				t.Errorf("peer %d heard %v of %d", i, heard[i], sent)
			}
		}
	})
}

func TestGoldAddsUpThroughPortalsMovesAndSignIns(t *testing.T) {
	inEachMode(t, func(t *testing.T, h *markets) {
		rng := rand.New(rand.NewPCG(1, 2))
		room := func() string { return strconv.Itoa(rng.IntN(3)) }
		peers := make([]*trader, 6)
		join := func(i int) { peers[i] = h.Room(room()).Join(lossy, entrain.ClientConfig{Ticket: strconv.Itoa(i)}) }
		for i := range peers {
			join(i)
		}
		for range 600 {
			switch i, dice := rng.IntN(len(peers)), rng.IntN(20); {
			case dice == 0 || peers[i].Err() != nil:
				join(i)
			case dice == 1:
				h.Move(room())
			case dice == 2:
				peers[i].Disconnect()
			case dice < 7:
				send(t, peers[i], market.Portal{Room: room()})
			default:
				send(t, peers[i], market.Pay{To: uint16(rng.Uint32()), Gold: uint8(rng.Uint32())})
			}
			h.Run(100*time.Millisecond, nil)
		}
		purses, visits := map[string]market.Purse{}, int32(0)
		for i := range peers {
			p := h.Profile(strconv.Itoa(i)).(market.Purse)
			purses[strconv.Itoa(i)], visits = p, visits+p.Visits
		}
		if err := market.Audit(purses); err != nil || visits < 60 {
			t.Errorf("after %d visits: %v", visits, err)
		}
	})
}

func TestAReplayHasTheProfilesThatPlayersJoinedWith(t *testing.T) {
	var file bytes.Buffer
	h := gametest.NewHost(t, market.Game, func(string) entrain.ServerConfig { return entrain.ServerConfig{Record: &file} })
	h.SetProfile("ada", market.Purse{Visits: 3, Gold: 77, Items: []market.Item{{Name: "lamp"}}})
	signIn(h, "town", "ada")
	if err := h.Room("town").Server().Close(); err != nil {
		t.Fatal(err)
	}
	r, err := replay.Open(market.Game, &file)
	if err == nil {
		err = r.Verify()
	}
	if err != nil {
		t.Fatal(err)
	}
}
