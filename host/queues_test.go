package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/sim"
)

func TestAQueueCountsThoseWhoWaitAndBalancesTheirTeams(t *testing.T) {
	queueing(t, doubles, func(c *cluster) {
		a := c.enqueue("a", 1000, "")
		a.mustWait(1)
		c.enqueue("b", 1020, "")
		c.enqueue("c", 1040, "")
		c.pass(2 * time.Minute)
		a.mustWait(3)
		if metrics := get((&rig{node: c.members[0].node}).admin(), "/metrics").Body.String(); !strings.Contains(metrics, `entrain_queue_players{queue="doubles"} 3`) {
			t.Errorf("the metrics are %s", metrics)
		}
		d := c.enqueue("d", 1060, "")
		c.pass(2 * time.Second)
		a.mustBeIn("a d | b c")
		d.mustBeIn("a d | b c")
		if q := a.Queue(); q.Waiting+q.Party+q.PartySize != 0 {
			t.Errorf("in its match a player still has %+v", q)
		}
		if rooms := c.members[0].placer.List(); len(rooms) > 0 {
			t.Errorf("the match is listed: %v", rooms)
		}
	})
}

func TestTheWindowWidensWithTheWait(t *testing.T) {
	q := duel
	q.Window, q.Widen = 50, 25
	queueing(t, q, func(c *cluster) {
		a := c.enqueue("a", 1000, "")
		c.enqueue("b", 1300, "")
		c.pass(9500 * time.Millisecond)
		a.mustWait(2)
		c.pass(2 * time.Second)
		a.mustBeIn("a | b")
	})
}

func TestAPartyWaitsToBeWholeAndStaysOnOneTeam(t *testing.T) {
	queueing(t, doubles, func(c *cluster) {
		const code = "<b>Café</b> 50%"
		a := c.enqueue("a", 1050, "party="+url.QueryEscape(code))
		c.enqueue("c", 1000, "")
		c.enqueue("d", 1000, "")
		c.enqueue("far", 9000, "")
		c.pass(time.Minute)
		if q := a.Queue(); q.Party != 1 || q.PartySize != 2 || q.Waiting != 4 {
			t.Errorf("half a party is told %+v", q)
		}
		c.enqueue("b", 1050, "party="+url.QueryEscape(" "+strings.ToUpper(code)))
		extra := c.enqueue("e", 1050, "party="+url.QueryEscape(code))
		c.pass(2 * time.Second)
		a.mustBeIn("a b | c d")
		extra.mustBeTold(entrain.ErrRefused, "the party already has its 2 players")
	})
}

func TestAPartyGoesOnWithoutOneWhoNeverComesOrHasGone(t *testing.T) {
	q := Queue{Name: "trio", Teams: 1, TeamSize: 3}
	queueing(t, q, func(c *cluster) {
		a, b := c.enqueue("a", 0, "party=x&size=2"), c.enqueue("b", 0, "party=x&size=2")
		_ = b.Close()
		c.enqueue("c", 0, "")
		c.enqueue("d", 0, "")
		c.pass(9 * time.Second)
		a.mustWait(3)
		c.pass(3 * time.Second)
		a.mustBeIn("a c d")

		e := c.enqueue("e", 0, "party=y")
		c.enqueue("f", 0, "party=y")
		c.enqueue("g", 0, "")
		c.pass(119 * time.Second)
		e.mustWait(3)
		c.pass(3 * time.Second)
		e.mustBeIn("e f g")
	})
}

func TestOneWhoCancelsLeavesTheQueueAtOnce(t *testing.T) {
	queueing(t, doubles, func(c *cluster) {
		a, b := c.enqueue("a", 0, ""), c.enqueue("b", 0, "")
		c.pass(2 * time.Second)
		a.mustWait(2)
		_ = b.Close()
		c.pass(50 * time.Millisecond)
		c.enqueue("c", 0, "").mustWait(2)
		if b.Queue().Waiting != 0 {
			t.Errorf("a closed client has %+v", b.Queue())
		}
	})
}

func TestOneWhoVanishesNeverStrandsTheRest(t *testing.T) {
	for name, when := range map[string]func(gateway.Answer) bool{
		"while waiting":        func(gateway.Answer) bool { return true },
		"with an offer":        func(a gateway.Answer) bool { return a.Wait != noOffer },
		"on its way to a room": func(a gateway.Answer) bool { return a.Route != "" },
	} {
		t.Run(name, func(t *testing.T) {
			queueing(t, duel, func(c *cluster) {
				c.enqueue("ghost", 1000, "", vanishing(when))
				a := c.enqueue("a", 1000, "")
				for range 18 {
					c.pass(time.Second)
					a.mustBeIn("")
				}
				a.mustWait(1)
				c.enqueue("b", 1270, "") // which only the time that it has waited allows
				c.pass(2 * time.Second)
				a.mustBeIn("a | b")
			})
		})
	}
}

func TestAMatchWaitsOnlyMaxLoadForAPlayerWhoseScreenIsHidden(t *testing.T) {
	queueing(t, duel, func(c *cluster) {
		hidden := c.enqueue("hidden", 0, "")
		hidden.err = errFault // so that it is not updated, though its dialer goes on
		a := c.enqueue("a", 0, "")
		c.pass(3 * time.Second)
		a.mustBeIn("")
		c.pass(2 * time.Second)
		a.mustBeIn("a")
		hidden.err = nil
		c.pass(2 * time.Second)
		hidden.mustBeIn("a | hidden")
	}, func(c *Config) { c.Server.MaxLoad = 3 * time.Second })
}

func TestBotsFillInAfterTheirWait(t *testing.T) {
	q := doubles
	q.BotsAfter = 10 * time.Second
	queueing(t, q, func(c *cluster) {
		a := c.enqueue("a", 0, "")
		c.enqueue("b", 0, "")
		c.pass(9 * time.Second)
		a.mustWait(2)
		c.pass(3 * time.Second)
		a.mustBeIn("a bot | b bot")
	}, func(c *Config) { c.Bots, c.Persist = 3, []string{"*"} })
}

func TestASeatThatIsLeftGoesToAnotherPlayerOrABot(t *testing.T) {
	q := doubles
	q.Backfill, q.BotsAfter = true, 20*time.Second
	queueing(t, q, func(c *cluster) {
		a, b, cc := c.enqueue("a", 1000, ""), c.enqueue("b", 1020, ""), c.enqueue("c", 1040, "")
		c.enqueue("d", 1060, "")
		c.pass(time.Minute)
		_ = b.Close()
		b, far := c.enqueue("b", 1020, ""), c.enqueue("far", 5000, "")
		c.pass(4 * time.Second)
		a.mustBeIn("a d | c")
		c.enqueue("e", 1000, "")
		c.pass(3 * time.Second)
		a.mustBeIn("a d | c e")
		_, _, _ = b.Close(), far.Close(), cc.Close()
		c.pass(19 * time.Second)
		a.mustBeIn("a d | e")
		c.pass(2 * time.Second)
		a.mustBeIn("a d | bot e")
	})
}

func TestWithoutBackfillASeatStaysEmptyAndNoStrangerGetsIt(t *testing.T) {
	queueing(t, duel, func(c *cluster) {
		a, b := c.enqueue("a", 0, ""), c.enqueue("b", 0, "")
		c.pass(time.Minute)
		_ = b.Close()
		waiter, code := c.enqueue("c", 0, ""), "code="+a.route.Load().(string)
		config := entrain.ClientConfig{Ticket: c.ticket("d", "*", time.Hour)}
		stranger := c.dial(market.Game, code, config)
		config.Spectator = true
		spectator := c.dial(market.Game, code, config)
		c.pass(time.Minute)
		spectator.mustBeIn("a")
		waiter.mustWait(1)
		stranger.mustBeTold(entrain.ErrRefused, "only for the players that its queue has chosen")
	})
}

func TestAGameRatesByProfileAndSaysWhoPlaysTogether(t *testing.T) {
	q := duel
	q.Widen = -1
	q.Rate = func(ctx context.Context, w *Waiter) error {
		var purse struct{ Gold int64 }
		err := w.Profile(ctx, &purse)
		w.Rating = float64(purse.Gold)
		w.Options.Set("sub", w.Claims["sub"].(string))
		return err
	}
	q.Together = func(a, b Waiter) bool { return a.Options.Get("region") == b.Options.Get("region") }
	var opened Room
	queueing(t, q, func(c *cluster) {
		for _, account := range []string{"rich", "also", "abroad"} {
			_ = c.signIn(account, "shop").Close()
		}
		c.pass(time.Second)
		rich := c.enqueue("rich", 0, "region=eu&party=p&size=1")
		c.enqueue("new", 0, "region=eu")
		c.enqueue("abroad", 0, "region=us")
		c.pass(time.Minute)
		rich.mustWait(3)
		c.enqueue("also", 0, "region=eu")
		c.pass(2 * time.Second)
		rich.mustBeIn("also | rich")
		if got := opened.Options.Encode(); opened.Queue != "duel" || got != "queue=&region=eu&sub=rich" || opened.Server.MaxPlayers != 2 {
			t.Errorf("the room is of the queue %q, with %q and %d seats", opened.Queue, got, opened.Server.MaxPlayers)
		}
	}, func(c *Config) { c.Configure = func(_ context.Context, r *Room) error { opened = *r; return nil } })
}

func TestAQueueSaysWhyItRefuses(t *testing.T) {
	q := doubles
	q.Rate = func(ctx context.Context, w *Waiter) error {
		switch w.Account {
		case "banned":
			return errors.New("you are banned until noon")
		case "panics":
			panic("a secret")
		case "nan":
			w.Rating = math.NaN()
		case "typed":
			return w.Profile(ctx, new(int))
		}
		return nil
	}
	queueing(t, q, func(c *cluster) {
		const logged = "the server's log says why"
		later := time.Now().Add(time.Hour)
		good := c.sign(Ticket{Account: "a", Room: "*", Expires: later})
		watcher := good
		watcher.Spectator = true
		for _, row := range []struct {
			query  string
			config entrain.ClientConfig
			reason string
		}{
			{"queue=" + url.QueryEscape("<b>\n"), good, `no queue is called "<b>\n": there are doubles`},
			{"queue&party=a%00", good, `a party's code is 1 to 32 printable characters, unlike "a\x00"`},
			{"queue&party=" + strings.Repeat("x", 33), good, "a party's code is 1 to 32"},
			{"queue&party=p&size=3", good, `a party's size in this queue is 1 to 2, not "3"`},
			{"queue&party=p&size=two", good, `not "two"`},
			{"queue&x=" + strings.Repeat("x", 1024), good, "longer than 1024 bytes"},
			{"queue", watcher, "a spectator cannot wait"},
			{"queue", entrain.ClientConfig{}, "ticket"},
			{"queue", c.sign(Ticket{Account: "a", Room: "*", Expires: time.Now().Add(-time.Hour)}), "expired"},
			{"queue", c.sign(Ticket{Account: "a", Room: "main", Expires: later}), "another room"},
			{"queue", c.sign(Ticket{Account: "a", Room: "*", Kind: "race", Expires: later}), "another room"},
			{"queue", c.sign(Ticket{Account: "banned", Room: "*", Expires: later}), "banned until noon"},
			{"queue", c.sign(Ticket{Account: "panics", Room: "*", Expires: later}), logged},
			{"queue", c.sign(Ticket{Account: "nan", Room: "*", Expires: later}), logged},
			{"queue", c.sign(Ticket{Account: "typed", Room: "*", Expires: later}), logged},
		} {
			p := c.dial(market.Game, row.query, row.config)
			c.pass(time.Second)
			p.mustBeTold(entrain.ErrRefused, row.reason)
		}
		newer := market.Game
		newer.Version = "2"
		p := c.dial(newer, "queue", good)
		c.pass(time.Second)
		p.mustBeTold(entrain.ErrIncompatible, "reload the page")

		first, second := c.enqueue("a", 0, ""), c.enqueue("a", 0, "")
		c.pass(time.Second)
		first.mustBeTold(entrain.ErrRefused, "joined the queue somewhere else")
		second.mustWait(1)
	}, func(c *Config) { c.Kinds = []string{"fight", "race"} })
}

func TestPlayersHearWhyTheirRoomDidNotOpenAndWaitForOneThatCannotYet(t *testing.T) {
	queueing(t, duel, func(c *cluster) {
		a, b := c.enqueue("a", 0, "map=none"), c.enqueue("b", 0, "")
		c.pass(2 * time.Second)
		a.mustBeTold(entrain.ErrRefused, "no such map")
		b.mustBeTold(entrain.ErrRefused, "no such map")

		occupant := c.signIn("x", "shop")
		a = c.enqueue("a", 0, "")
		c.enqueue("b", 0, "")
		c.pass(time.Minute)
		a.mustWait(2)
		_ = occupant.Close()
		c.pass(15 * time.Second)
		a.mustBeIn("a | b")
	}, func(c *Config) {
		c.Limits.Rooms = 1
		c.Configure = func(_ context.Context, r *Room) error {
			if r.Options.Has("map") {
				return errors.New("no such map")
			}
			return nil
		}
	})
}

func TestOneAddressHasOnlySoManyWaitingPartiesAndRooms(t *testing.T) {
	at := func(address string) func(*trader) {
		return func(p *trader) { p.from = netip.AddrPortFrom(netip.MustParseAddr(address), 1) }
	}
	queueing(t, doubles, func(c *cluster) {
		var crowd []*trader
		for i := range 5 {
			crowd = append(crowd, c.enqueue(fmt.Sprint(i), 0, fmt.Sprint("party=", i), at(fmt.Sprint("2001:db8::", i+1))))
		}
		crowd[4].mustBeTold(entrain.ErrRefused, "too many players are waiting from your address")
		_ = c.enqueue("neighbour", 0, "", at("2001:db8:1::1")).Close()
		for _, p := range crowd {
			_ = p.Close()
		}
		c.pass(time.Second)
		for round, teams := range []string{"0 1 | 2 3", ""} {
			for i := range 4 {
				crowd[i] = c.enqueue(fmt.Sprint(i), 0, fmt.Sprint("party=", i/2, round), at("2001:db8::1"))
			}
			c.pass(2 * time.Second)
			crowd[0].mustBeIn(teams)
			for _, p := range crowd {
				_ = p.Close()
			}
			c.pass(time.Second)
		}
		crowd[0].mustBeTold(entrain.ErrRefused, "too many rooms have been opened from your address")
	}, func(c *Config) { c.Limits.AddressPlayers, c.Limits.AddressRooms = 4, 1 })
}

func TestATicketThatExpiresDuringTheWaitIsHonoured(t *testing.T) {
	queueing(t, duel, func(c *cluster) {
		config := c.sign(Ticket{Account: "a", Room: "*", Expires: time.Now().Add(time.Minute)})
		a := c.dial(market.Game, "queue", config)
		c.pass(5 * time.Minute)
		c.enqueue("b", 0, "")
		c.pass(2 * time.Second)
		a.mustBeIn("a | b")
		config = c.sign(Ticket{Account: "b", Room: "*", Expires: time.Now().Add(-time.Hour)})
		config.Resume = strings.Repeat("ab", 16)
		thief := c.dial(market.Game, "code="+a.route.Load().(string), config)
		c.pass(time.Second)
		thief.mustBeTold(entrain.ErrRefused, "expired")
	})
}

func TestAPanicInTogetherKeepsOnlyThoseTwoApart(t *testing.T) {
	q := duel
	q.Together = func(a, b Waiter) bool { return 1/(len(a.Account)*len(b.Account)%3) >= 0 }
	queueing(t, q, func(c *cluster) {
		bad, a := c.enqueue("bad", 0, ""), c.enqueue("a", 0, "")
		c.pass(time.Second)
		c.enqueue("b", 0, "")
		c.pass(2 * time.Second)
		a.mustBeIn("a | b")
		bad.mustWait(1)
		if n := strings.Count(c.logged.String(), "Together panicked"); n != 1 {
			t.Errorf("the panic is logged %d times", n)
		}
	})
}

func TestAStoppingProcessTellsThoseWhoWait(t *testing.T) {
	queueing(t, duel, func(c *cluster) {
		a := c.enqueue("a", 0, "")
		c.members[0].terminate()
		c.pass(400 * time.Millisecond)
		a.mustBeTold(entrain.ErrRefused, "shutting down")
	})
}

func TestAQueuesMatchKeepsItsTeamsAndBotsAndIsStillRefilledAfterAMove(t *testing.T) {
	q := Queue{Name: "q", Teams: 2, TeamSize: 2, BotsAfter: 10 * time.Second, Backfill: true}
	bot := func(*market.World, sim.Player) market.Input { return market.Input{Aim: 1} }
	config := Config{Queues: []Queue{q}, Hooks: Hooks[market.World, market.Input]{Bot: bot}}
	clustered(t, config, func(c *cluster) {
		old := c.start(market.Game)
		a, b := c.enqueue("a", 2000, "party=p"), c.enqueue("b", 2000, "party=p")
		c.enqueue("c", 2000, "")
		c.pass(12 * time.Second)
		waiter := c.enqueue("d", 2000, "party=half")
		c.start(market.Game)
		old.terminate()
		c.pass(5 * time.Second)
		a.mustBeIn("a b | bot c")
		waiter.mustWait(1)
		if len(old.status().Rooms) > 0 {
			t.Fatal("the room has not moved")
		}
		_ = b.Close()
		c.enqueue("low", 0, "party=half&size=2")
		c.enqueue("e", 2000, "")
		c.pass(4 * time.Second)
		a.mustBeIn("a e | bot c")
		for _, row := range a.View().Traders.All() {
			if row.Account == "" && row.Aim != 1 {
				t.Errorf("the bot has stopped playing: %+v", row)
			}
		}
	})
}

func TestAQueueThatCannotWorkIsRefusedAtStart(t *testing.T) {
	for want, queues := range map[string][]Queue{
		`"Duel": its name must be`:      {{Name: "Duel", Teams: 1, TeamSize: 1}},
		"two of that name":              {duel, duel},
		"it has 0 teams of 0":           {{Name: "q"}},
		"it has 64 teams of 64":         {{Name: "q", Teams: 64, TeamSize: 64}},
		`no kinds of room, so none`:     {{Name: "q", Kind: "race", Teams: 1, TeamSize: 1}},
		"its Window must be a number, ": {{Name: "q", Teams: 1, TeamSize: 1, Window: math.NaN()}},
	} {
		if _, err := (Config{Queues: queues}).complete(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestGuestsQueueWithAndWithoutAccountsAndWithTheLongestTickets(t *testing.T) {
	for _, accounts := range []bool{false, true} {
		queueing(t, duel, func(c *cluster) {
			a, b := c.dial(market.Game, "queue", entrain.ClientConfig{}), c.dial(market.Game, "queue", entrain.ClientConfig{})
			c.pass(2 * time.Second)
			if a.teams() == "" || a.View().Of(a.Player()).Team+b.View().Of(b.Player()).Team != 3 || (a.GuestTicket() != "") != accounts {
				t.Errorf("with accounts %v, the teams are %q and the ticket %q: %v", accounts, a.teams(), a.GuestTicket(), a.err)
			}
		}, func(c *Config) { c.TicketKey, c.GuestAccounts = nil, accounts })
	}
	queueing(t, duel, func(c *cluster) {
		a := c.dial(market.Game, "queue", c.sign(Ticket{Account: "a", Room: "*", Audience: strings.Repeat("x", 6000), Expires: time.Now().Add(time.Hour)}))
		c.enqueue("b", 0, "")
		c.pass(2 * time.Second)
		a.mustBeIn("a | b")
	})
}

func TestTheQueuesAreListedAndWaitingHasAnAllowanceOfItsOwn(t *testing.T) {
	c := Config{Queues: []Queue{doubles}, Limits: Limits{AddressPlayers: 1, AddressRequests: 1}}
	hosting(t, c, func(t *testing.T, r *rig) {
		if list := get(http.HandlerFunc(r.listRooms), "/").Body.String(); !strings.Contains(list, `"queues":[{"name":"doubles","teams":2,"teamSize":2}]`) {
			t.Errorf("the list is %s", list)
		}
		for path, want := range map[string]int{"/entrain/wait": 90, "/entrain/join": 1} {
			allowed := 0
			for range 200 {
				get(r.throttle(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { allowed++ })), path)
			}
			if allowed != want {
				t.Errorf("%d requests to %s were allowed", allowed, path)
			}
		}
	})
}

func TestAGameWithNoQueuesKeepsTheirParametersAsItsOwn(t *testing.T) {
	var options string
	c := Config{Configure: func(_ context.Context, r *Room) error { options = r.Options.Encode(); return nil }}
	hosting(t, c, func(t *testing.T, r *rig) {
		if p := r.play("queue=a&party=b&size=c"); p.room != "main" || options != "party=b&queue=a&size=c" {
			t.Errorf("the room is %q, with %q", p.room, options)
		}
	})
}
