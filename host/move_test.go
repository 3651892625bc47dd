package host

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/market"
)

func withoutProfiles() marketGame {
	g := market.Game
	g.Profile, g.Keep = nil, nil
	return g
}

func (c *cluster) guest(g marketGame, room string) *trader {
	return c.dial(g, "room="+room, entrain.ClientConfig{Ticket: c.ticket(strings.Repeat("a", len(c.traders)+1), room, time.Second)})
}

func TestARollingRestartMovesEveryRoomInEveryMode(t *testing.T) {
	noStore := func(c *Config) { c.Store, c.Persist = nil, nil }
	for mode, setup := range map[entrain.Mode]struct {
		game   marketGame
		change func(*Config)
	}{
		entrain.Predicted: {market.Game, func(*Config) {}},
		entrain.Delayed:   {withoutProfiles(), func(*Config) {}},
		entrain.Lockstep:  {withoutProfiles(), noStore},
		entrain.Rollback:  {market.Game, func(*Config) {}},
	} {
		var mu sync.Mutex
		var arrivals, departures int
		config := Config{Persist: worlds.Persist, Bots: 1, Drain: entrain.None, Server: entrain.ServerConfig{Mode: mode, MinPlayers: 3}}
		config.Configure = func(_ context.Context, r *Room) error { r.Server.Seed = uint64(time.Now().UnixNano()); return nil }
		count := func(n *int, r Room) {
			mu.Lock()
			defer mu.Unlock()
			if r.Moved {
				*n++
			}
		}
		config.Hooks = Hooks[market.World, market.Input]{
			Opened: func(_ context.Context, r Room, _ *entrain.Server[market.World, market.Input]) error {
				count(&arrivals, r)
				return nil
			},
			Closed: func(r Room, _ *entrain.Server[market.World, market.Input], _ error) { count(&departures, r) },
		}
		clustered(t, config, func(c *cluster) {
			nodes := []*member{c.start(setup.game, setup.change), c.start(setup.game, setup.change)}
			var players []*trader
			for _, room := range []string{"world", "world", "duel", "duel"} {
				players = append(players, c.guest(setup.game, room))
			}
			watcher := c.dial(setup.game, "room=duel", entrain.ClientConfig{Ticket: c.ticket("w", "duel", time.Second), Spectator: true})
			waiter := c.guest(setup.game, "lobby")
			c.pass(10 * time.Second) // every ticket has expired
			var sent int32
			for i := range 4 {
				old := nodes[i%2]
				old.terminate()
				for range 120 {
					sent++
					for _, p := range players {
						p.purse()
						_ = p.Send(market.Count{N: sent})
					}
					c.pass(25 * time.Millisecond)
				}
				if err := <-old.done; err != nil {
					c.Fatal(err)
				}
				nodes[i%2] = c.start(setup.game, setup.change)
			}
			c.pass(time.Second)
			for _, p := range players {
				w := p.View()
				if own := w.Of(p.Player()); own.Counted != sent || own.Muddled || w.Left+w.Dropped > 0 || w.Traders.Len() != 3 || p.Stats().Desyncs > 0 {
					c.Errorf("%v: of %d commands, %+v; %d left, and %d ticks had a player dropped", mode, sent, own, w.Left, w.Dropped)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			if watcher.Status() != entrain.Playing || waiter.Status() != entrain.Loading || arrivals != departures || arrivals < 9 {
				c.Errorf("%v: the spectator has %v and the waiter %v; %d rooms arrived and %d departed", mode, watcher.err, waiter.err, arrivals, departures)
			}
		})
	}
}

func TestAMoveThatIsRefusedLeavesTheDrainAsItWas(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		old := c.start(market.Game)
		settler, duellist := c.signIn("ada", "world"), c.signIn("bob", "duel")
		c.start(market.Game, func(c *Config) {
			c.Configure = func(context.Context, *Room) error { return errors.New("not here") }
		})
		old.terminate()
		c.pass(20 * time.Second)
		settler.mustHear(entrain.ErrShutdown, "will be here")
		if w := duellist.View(); duellist.purse().Visits != 1 || w.Ticks < 19*market.TickRate || c.holder("duel") != old {
			c.Errorf("the duel has had %d ticks", w.Ticks)
		}
		late := c.start(market.Game)
		c.pass(3 * time.Second)
		duellist.purse()
		if c.holder("duel") != late || !strings.Contains(c.logged.String(), "not here") {
			c.Error("the duel did not move to a node that came later")
		}
	})
}

func TestARoomMovesOntoTheNewestBuildAndItsPlayersUpdateIntoTheirSeats(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		old := c.start(market.Game)
		ada := c.signIn("ada", "duel")
		c.signIn("bob", "duel").do(market.Pay{Gold: 3})
		next := market.Game
		next.Version = "2"
		twin, newest := c.start(market.Game), c.start(next)
		c.signIn("eve", "fresh")
		if c.holder("fresh") == newest {
			c.Error("an old client's room opened on the new build")
		}
		old.terminate()
		c.pass(2 * time.Second)
		ada.mustHear(entrain.ErrIncompatible, "reload the page")
		updated := c.dial(next, "room=duel", entrain.ClientConfig{Ticket: c.ticket("ada", "*", time.Hour), Resume: ada.Resume()})
		c.pass(time.Second)
		if w := updated.View(); updated.purse().Gold != 1003 || updated.Player() != ada.Player() || w.Match != ada.View().Match || w.Left > 0 || c.holder("duel") == twin {
			c.Errorf("came back as %d with %+v", updated.Player(), updated.purse())
		}
	})
}

func TestAfterACrashPlayersComeBackByThemselvesThoughOneJoinedAfterTheLastSave(t *testing.T) {
	for _, g := range []marketGame{market.Game, withoutProfiles()} {
		clustered(t, worlds, func(c *cluster) {
			doomed := c.start(g)
			early, passing := c.guest(g, "world"), c.guest(g, "duel")
			c.pass(12 * time.Second)
			late := c.dial(g, "room=world", entrain.ClientConfig{Ticket: c.ticket("late", "world", time.Minute)})
			c.pass(time.Second)
			seat, before := early.Player(), *early.View()
			c.start(g)
			doomed.kill()
			c.pass(2 * time.Second)
			early.purse()
			late.purse()
			if w := late.View(); w.Match != before.Match || early.Player() != seat || w.Traders.Len() != 2 || w.Ticks < before.Ticks-10*market.TickRate {
				c.Errorf("at tick %d of %d, with %d traders", w.Ticks, before.Ticks, w.Traders.Len())
			}
			passing.mustHear(entrain.ErrRefused, "has closed")
		})
	}
}

func TestAHolderThatWakesWritesNothingAndClosesItsCopy(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		sleeper := c.start(market.Game)
		ada, bob := c.signIn("ada", "world"), c.signIn("bob", "world")
		c.pass(10 * time.Second)
		heir := c.start(market.Game)
		sleeper.cut.Store(true)
		c.pass(2 * time.Second)
		bob.do(market.Pay{Gold: 40})
		heir.terminate()
		c.pass(20 * time.Second)
		if p := c.stored("ada"); p.Gold != 1040 || len(sleeper.status().Rooms) > 0 || !strings.Contains(c.logged.String(), "cause=lost") {
			c.Errorf("ada has %+v and %v, and the sleeper %d rooms", p, ada.err, len(sleeper.status().Rooms))
		}
	})
}

// slowToOpen has rooms of some names take a second to open.
func slowToOpen(names ...string) Config {
	return Config{Persist: worlds.Persist, Configure: func(_ context.Context, r *Room) error {
		if slices.Contains(names, r.Name) {
			time.Sleep(time.Second)
		}
		return nil
	}}
}

func TestAMatchThatEndsWhileItWaitsToMoveStaysEnded(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		old := c.start(market.Game)
		var players []*trader
		for _, room := range []string{"a", "b", "c"} {
			players = append(players, c.signIn(room, room))
		}
		c.start(market.Game, func(c *Config) { c.Configure = slowToOpen("a", "b", "c").Configure })
		old.terminate()
		c.pass(400 * time.Millisecond)
		for _, p := range players {
			_ = p.Send(market.Finish{})
		}
		c.pass(5 * time.Second)
		for _, p := range players {
			p.mustHear(entrain.ErrEnded, "")
		}
		if moves := strings.Count(c.logged.String(), "room moved"); moves != movesAtOnce {
			c.Errorf("%d rooms moved", moves)
		}
	})
}

func TestATransferOutlastsAMoveOfEitherRoom(t *testing.T) {
	for _, moving := range []string{"town", "cave"} {
		clustered(t, slowToOpen("cave"), func(c *cluster) {
			c.start(market.Game)
			c.start(market.Game)
			ada := c.guest(market.Game, "town")
			c.pass(10 * time.Second) // its ticket has expired
			if moving == "cave" {
				c.guest(market.Game, "cave")
				c.pass(2 * time.Second)
			}
			steps := []func(){func() { _ = ada.Send(market.Portal{Room: "cave"}) }, c.holder(moving).terminate}
			if moving == "cave" {
				slices.Reverse(steps)
			}
			for _, step := range steps {
				step()
				c.pass(300 * time.Millisecond)
			}
			c.pass(6 * time.Second)
			if ada.purse().Visits != 2 || ada.route.Load() != "cave" {
				c.Errorf("with %s moving, it is in %q", moving, ada.route.Load())
			}
		})
	}
}

func TestARoomClosesThoughItsSavesTakeAllItsTime(t *testing.T) {
	clustered(t, Config{Persist: worlds.Persist, SaveEvery: time.Second}, func(c *cluster) {
		c.start(market.Game)
		_ = c.signIn("ada", "world").Close()
		c.set(func() { c.slow = 600 * time.Millisecond })
		c.pass(20 * time.Second)
		if c.holder("world") != nil {
			c.Error("it is still open")
		}
	})
}
