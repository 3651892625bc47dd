package host

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/sim"
)

// operate runs an operator's command on the cluster's store.
func (c *cluster) operate(args ...string) (string, error) {
	plan, _ := schema.Compile(market.Game)
	var out strings.Builder
	err := runCommand(c.Context(), Config{Store: &c.store}, plan, args, &out)
	return out.String(), err
}

// stored returns a profile as an operator sees it.
func (c *cluster) stored(account string) (p market.Purse) {
	c.Helper()
	text, err := c.operate("profile", "export", account)
	if err == nil {
		err = json.Unmarshal([]byte(text), &p)
	}
	if err != nil {
		c.Fatal(err)
	}
	return p
}

func (p *trader) mustHear(code error, reason string) {
	p.c.Helper()
	if !errors.Is(p.err, code) || !strings.Contains(entrain.Reason(p.err), reason) {
		p.c.Errorf("a trader is %v with %v; want %v and %q", p.Status(), p.err, code, reason)
	}
}

var worlds = Config{Persist: []string{"world*"}}

func TestOneAccountInTwoRoomsHasOneCopyOfItsGold(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		c.start(market.Game)
		c.start(market.Game)
		first, bob := c.signIn("ada", "world"), c.signIn("bob", "world")
		bob.do(market.Pay{Gold: 40})
		second := c.signIn("ada", "duel")
		first.mustHear(entrain.ErrReplaced, "signed in elsewhere")
		if c.holder("world") == c.holder("duel") || second.purse().Gold != 1040 || bob.View().Traders.Len() != 1 {
			c.Errorf("came with %+v, and left %d traders", second.purse(), bob.View().Traders.Len())
		}
	})
}

func TestADeadDevicesSeatGoesToItsAccountThoughTheRoomIsFull(t *testing.T) {
	plain := withoutProfiles()
	for _, g := range []marketGame{market.Game, plain} {
		clustered(t, Config{Server: entrain.ServerConfig{MaxPlayers: 1}}, func(c *cluster) {
			c.start(g)
			config := entrain.ClientConfig{Ticket: c.ticket("ada", "*", time.Hour)}
			dead := c.dial(g, "", config)
			c.pass(time.Second)
			dead.err = errFault // it gets no more frames
			c.pass(3 * time.Second)
			fresh := c.dial(g, "", config)
			c.pass(300 * time.Millisecond)
			fresh.purse()
			if fresh.Player() != dead.Player() || fresh.View().Match != dead.View().Match {
				c.Errorf("it is player %d of %q", fresh.Player(), fresh.route.Load())
			}
		})
	}
}

func TestADrainLosesNothingAndARestoredSeatWritesNothingOlder(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		only := c.start(market.Game)
		ada, bob := c.signIn("ada", "world"), c.signIn("bob", "world")
		bob.do(market.Pay{Gold: 40})
		only.terminate()
		c.pass(2 * time.Second)
		ada.mustHear(entrain.ErrShutdown, "will be here")
		if err := <-only.done; err != nil {
			c.Fatal(err)
		}

		c.start(market.Game)
		elsewhere, eve := c.signIn("ada", "duel"), c.signIn("eve", "duel")
		eve.do(market.Pay{Gold: 2})
		_ = elsewhere.Close()
		bob = c.signIn("bob", "world")
		if w := bob.View(); bob.purse().Gold != 960 || bob.purse().Visits != 1 || w.Traders.Len() != 1 || w.Left != 1 {
			c.Errorf("bob has %+v, among %d traders", bob.purse(), w.Traders.Len())
		}
		c.pass(time.Minute)
		if p := c.stored("ada"); p.Gold != 1042 || len(p.Items) != 3 {
			c.Errorf("ada has %+v", p)
		}
	})
}

func TestAProfileIsTakenFromTheLastSaveOfADeadRoom(t *testing.T) {
	for _, room := range []string{"world", "duel"} {
		clustered(t, worlds, func(c *cluster) {
			doomed := c.start(market.Game)
			ada, bob := c.signIn("ada", room), c.signIn("bob", room)
			bob.do(market.Pay{Gold: 40})
			c.pass(10 * time.Second)
			bob.do(market.Pay{Gold: 7})
			doomed.kill()
			ada.err, bob.err = errFault, errFault
			c.start(market.Game)
			if a, b := c.signIn("ada", "a").purse(), c.signIn("bob", "b").purse(); a.Gold != 1040 || b.Gold != 960 || len(a.Items) != 2 {
				c.Errorf("from %s: %+v and %+v", room, a, b)
			}
			if saved, _ := savedRooms(c.Context(), &c.store); len(saved) != map[string]int{"world": 3, "duel": 2}[room] {
				c.Errorf("the store has %q", saved)
			}
		})
	}
}

func TestAPanicLosesOnlyWhatCameAfterTheLastSave(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		c.start(market.Game)
		ada, bob := c.signIn("ada", "duel"), c.signIn("bob", "duel")
		bob.do(market.Pay{Gold: 40})
		c.pass(10 * time.Second)
		ada.do(market.Finish{Panic: true})
		if p := c.signIn("ada", "duel").purse(); p.Gold != 1040 || c.stored("bob").Gold != 960 {
			c.Errorf("ada has %+v", p)
		}
	})
}

func TestATransferNeedsNoTicketAndOutlastsAReloadAndACrash(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		c.start(market.Game)
		c.start(market.Game)
		config := entrain.ClientConfig{Ticket: c.ticket("ada", "world", time.Second)}
		ada := c.dial(market.Game, "", config)
		c.pass(time.Minute)
		ada.do(market.Portal{Room: "World-2"})
		if ada.purse().Visits != 2 || ada.route.Load() != "world-2" {
			c.Fatalf("in %q with %+v", ada.route.Load(), ada.purse())
		}
		c.holder("world-2").kill()
		c.pass(2 * time.Second)
		ada.purse()
		config.Resume, ada.err = ada.Resume(), errFault
		reloaded := c.dial(market.Game, "room=world-2", config)
		config.Resume = strings.Repeat("01", 16)
		forged, nowhere := c.dial(market.Game, "room=world-2", config), c.dial(market.Game, "room=world-3", config)
		config.Ticket = c.ticket("eve", "world", time.Hour)
		stranger := c.dial(market.Game, "room=world-2", config)
		c.pass(time.Second)
		if reloaded.purse().Visits != 2 || reloaded.Player() != ada.Player() || c.holder("world-3") != nil {
			c.Errorf("reloaded as %d with %+v", reloaded.Player(), reloaded.purse())
		}
		forged.mustHear(entrain.ErrRefused, "expired")
		nowhere.mustHear(entrain.ErrRefused, "expired")
		stranger.mustHear(entrain.ErrRefused, "another room")
		reloaded.do(market.Portal{Room: "~AAAAAA"})
		reloaded.mustHear(entrain.ErrRefused, "no open room has the code")
	})
}

func TestAFullDiskKeepsTheRoomInMemoryAndShows(t *testing.T) {
	plain := withoutProfiles()
	clustered(t, worlds, func(c *cluster) {
		m := c.start(plain)
		health := withHealth(nil, m.readiness())
		visit := func() *trader {
			p := c.dial(plain, "room=world", entrain.ClientConfig{Ticket: c.ticket("ada", "*", time.Hour)})
			c.pass(time.Second)
			p.purse()
			_ = p.Close()
			return p
		}
		visit()
		c.set(func() { c.full = true })
		c.pass(3 * time.Minute)
		if w := visit().View(); w.Ticks < 170*market.TickRate || get(health, "/readyz").Code != http.StatusServiceUnavailable || m.status().Unsaved != 1 {
			c.Errorf("after %d ticks, /readyz says %q", w.Ticks, get(health, "/readyz").Body)
		}
		c.set(func() { c.full = false })
		c.pass(15 * time.Second)
		if c.holder("world") != nil || get(health, "/readyz").Code != http.StatusOK || visit().View().Ticks < 180*market.TickRate {
			c.Error("the room was not saved and closed once it could be")
		}
	})
}

func TestAProfileOpensAfterTheGameChangesItOrIsRefusedAndLeftAlone(t *testing.T) {
	type wider struct {
		Level int `net:"min=1"`
		Gold  float64
	}
	type clashing struct {
		Gold string `net:"max=8"`
	}
	clustered(t, worlds, func(c *cluster) {
		m := c.start(market.Game)
		_ = c.signIn("ada", "duel").Close()
		c.pass(15 * time.Second)
		m.kill()
		var got any
		for _, profile := range []any{clashing{}, wider{}} {
			g := market.Game
			g.Profile, g.Keep = profile, func(*market.World, sim.Player) any { return nil }
			g.Step = func(_ *market.World, t *sim.Tick[market.World, market.Input]) {
				for p := range t.Joined() {
					got = t.Profile(p)
				}
			}
			m = c.start(g)
			p := c.dial(g, "room=duel", entrain.ClientConfig{Ticket: c.ticket("ada", "*", time.Hour)})
			c.pass(time.Second)
			if profile == (clashing{}) {
				p.mustHear(entrain.ErrRefused, "profile could not be read")
			}
			_ = p.Close()
			c.pass(15 * time.Second)
			m.kill()
		}
		if got != (wider{1, 1000}) || !strings.Contains(c.logged.String(), "Profile.Gold was an integer") || len(c.stored("ada").Items) != 1 {
			c.Errorf("got %+v, and kept %+v", got, c.stored("ada"))
		}
	})
}

func TestASeatFromBeforeProfilesBecomesOne(t *testing.T) {
	plain := withoutProfiles()
	clustered(t, worlds, func(c *cluster) {
		old := c.start(plain)
		for _, room := range []string{"world", "duel"} {
			c.dial(plain, "room="+room, entrain.ClientConfig{Ticket: c.ticket(room+"-a", "*", time.Hour)})
			c.pass(time.Second)
			c.dial(plain, "room="+room, entrain.ClientConfig{Ticket: c.ticket(room+"-b", "*", time.Hour)}).do(market.Pay{Gold: 9})
		}
		c.start(market.Game)
		old.terminate()
		c.pass(time.Minute)
		if a, b := c.stored("world-a"), c.stored("duel-b"); a.Gold != 1009 || b.Gold != 991 {
			c.Errorf("kept %+v and %+v", a, b)
		}
	})
}

func TestNodesThatShareNoStoreRefuseProfiles(t *testing.T) {
	clustered(t, Config{}, func(c *cluster) {
		c.start(market.Game)
		c.start(market.Game, func(c *Config) { c.Store = nil })
		p := c.dial(market.Game, "", entrain.ClientConfig{Ticket: c.ticket("ada", "*", time.Hour)})
		c.pass(time.Second)
		p.mustHear(entrain.ErrRefused, "profile could not be read")
		if !strings.Contains(c.logged.String(), "the same -store") {
			c.Error("the log does not say why")
		}
	})
}

func TestAnOperatorReadsAndDeletesAProfile(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		m := c.start(market.Game)
		c.signIn("ada", "world")
		c.signIn("bob", "world").do(market.Pay{Gold: 40})
		c.pass(10 * time.Second)
		if text, err := c.operate("profile", "show", "ada"); err != nil || !strings.Contains(text, `in the room "world"`) || !strings.Contains(text, `"Gold": 1040`) {
			c.Errorf("show gave %q and %v", text, err)
		}
		if _, err := c.operate("profile", "delete", "ada"); !errors.Is(err, records.ErrInUse) {
			c.Errorf("deleting a player who is playing: %v", err)
		}
		m.terminate()
		c.pass(2 * time.Second)
		if _, err := c.operate("profile", "delete", "ada"); err != nil {
			c.Fatal(err)
		}
		c.start(market.Game)
		c.signIn("bob", "world")
		if _, err := c.operate("profile", "export", "ada"); err == nil || !strings.Contains(err.Error(), "has no profile") {
			c.Errorf("after the room has opened again: %v", err)
		}
		if p := c.signIn("ada", "world").purse(); p.Gold != market.FirstGold || c.stored("bob").Gold != 960 {
			c.Errorf("began again with %+v", p)
		}
	})
}

func TestAnAccountGetsIntoAFullRoomInThePlaceOfItsOwnOldSeat(t *testing.T) {
	clustered(t, Config{Persist: worlds.Persist, Server: entrain.ServerConfig{MinPlayers: 1, MaxPlayers: 1}}, func(c *cluster) {
		only := c.start(market.Game)
		c.signIn("ada", "world")
		only.terminate()
		c.pass(2 * time.Second)
		c.start(market.Game)
		c.signIn("ada", "duel")
		if back := c.signIn("ada", "world"); back.purse().Visits != 3 || back.View().Traders.Len() != 1 {
			c.Errorf("came back with %+v", back.purse())
		}
	})
}

func TestAnOperatorDeletesAProfileThatIsDamagedOrThatACrashLeftBehind(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		doomed := c.start(market.Game)
		c.signIn("bob", "world")
		c.signIn("ada", "world").err = errFault
		doomed.kill()
		c.start(market.Game)
		_, _ = c.store.Put(c.Context(), records.ProfileKey("eve"), []byte("{"), "")
		c.pass(2 * time.Minute)
		for account, want := range map[string]error{"ada": nil, "eve": nil, "bob": records.ErrInUse} {
			if _, err := c.operate("profile", "delete", account); !errors.Is(err, want) {
				c.Errorf("%s: %v", account, err)
			}
		}
	})
}

func TestAMatchThatEndsCanSendItsPlayersToTheNextOfItsName(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		c.start(market.Game)
		ada := c.signIn("ada", "world")
		first := ada.View().Match
		ada.do(market.Portal{Room: "world", End: true})
		if ada.purse().Visits != 2 || ada.View().Match == first {
			c.Errorf("in match %d with %+v", ada.View().Match, ada.purse())
		}
	})
}

func TestAnOlderBuildLeavesANewerProfileWhole(t *testing.T) {
	older := market.Game
	older.Profile, older.Keep = struct{ Gold int64 }{}, func(*market.World, sim.Player) any { return struct{ Gold int64 }{1} }
	clustered(t, worlds, func(c *cluster) {
		c.start(older)
		c.start(market.Game)
		_ = c.signIn("ada", "new").Close()
		p := c.dial(older, "room=old", entrain.ClientConfig{Ticket: c.ticket("ada", "*", time.Hour)})
		c.pass(15 * time.Second)
		p.mustHear(entrain.ErrRefused, "older version")
		if kept := c.stored("ada"); len(kept.Items) != 1 {
			c.Errorf("kept %+v", kept)
		}
	})
}

func TestAProfileIsInUseWhileItsPlayerWaitsForAMatchToStart(t *testing.T) {
	clustered(t, Config{Server: entrain.ServerConfig{MinPlayers: 2}}, func(c *cluster) {
		c.start(market.Game)
		c.guest(market.Game, "lobby")
		c.pass(90 * time.Second)
		if _, err := c.operate("profile", "delete", "a"); !errors.Is(err, records.ErrInUse) {
			c.Errorf("got %v", err)
		}
	})
}

func TestClaimingASeatWakesNoOnesRoomAndPassesNoLimit(t *testing.T) {
	clustered(t, Config{Persist: worlds.Persist, Limits: Limits{Players: 1}}, func(c *cluster) {
		only := c.start(market.Game)
		c.signIn("ada", "world")
		only.terminate()
		c.pass(2 * time.Second)
		c.start(market.Game)
		config := entrain.ClientConfig{Ticket: c.ticket("eve", "duel", time.Hour), Resume: strings.Repeat("01", 16)}
		waker := c.dial(market.Game, "room=world", config)
		c.pass(time.Second)
		waker.mustHear(entrain.ErrRefused, "another room")
		if c.holder("world") != nil {
			c.Error("the room woke")
		}
		c.signIn("bob", "duel")
		pusher := c.dial(market.Game, "room=duel", config)
		c.pass(time.Second)
		pusher.mustHear(entrain.ErrRefused, "the server is full")
	})
}
