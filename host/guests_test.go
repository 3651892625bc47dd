package host

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/host/internal/store"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/sim"
)

func takeGuests(c *Config) { c.GuestAccounts = true }

// visit has a guest play on a new node, and returns its account and the ticket that it is to keep.
func visit(t *testing.T, c Config, token string) (account, kept string) {
	t.Helper()
	takeGuests(&c)
	hosting(t, c, func(t *testing.T, r *rig) {
		p := r.play("room=a", with(entrain.ClientConfig{Ticket: token, Data: []byte("Ada")}))
		id := r.identities()[0]
		if id.Name != "Ada" || !strings.HasPrefix(id.Account, "guest:") || p.GuestTicket() == "" {
			t.Fatalf("%+v has the ticket %q", id, p.GuestTicket())
		}
		account, kept = id.Account, p.GuestTicket()
	})
	return account, kept
}

func TestAGuestsAccountOutlastsARestartACopyAndAVisitToAnotherStore(t *testing.T) {
	home, copied := Config{DataDir: t.TempDir()}, filepath.Join(t.TempDir(), "new")
	first, token := visit(t, home, "")
	if stranger, _ := visit(t, home, ""); stranger == first {
		t.Error("two guests have one account")
	}
	for range 2 {
		if _, err := operate(t, home, "copy", copied); err != nil {
			t.Fatal(err)
		}
	}
	wiped := Config{DataDir: t.TempDir()}
	second, both := visit(t, wiped, token)
	if again, _ := visit(t, wiped, both); second == first || again != second {
		t.Errorf("on another store %s became %s, and then %s", first, second, again)
	}
	for _, c := range []Config{home, {StoreURL: copied}} {
		if account, kept := visit(t, c, both); account != first || kept != both {
			t.Errorf("%s came back as %s, with %s", first, account, kept)
		}
	}
	if _, err := operate(t, home, "copy", wiped.DataDir); err == nil || !strings.Contains(err.Error(), "another guest-key") {
		t.Errorf("a copy into a store with guests of its own: %v", err)
	}
}

func TestADamagedGuestKeyStopsTheStartAndIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "guest-key"), []byte("abcd\n"), 0)
	_, err := newNode(t.Context(), Config{DataDir: dir, GuestAccounts: true}, nil)
	if text, _ := os.ReadFile(filepath.Join(dir, "guest-key")); err == nil || !strings.Contains(err.Error(), `"guest-key" is damaged`) || string(text) != "abcd\n" {
		t.Errorf("got %v, and the file has %q", err, text)
	}
}

func TestNodesThatStartAtOnceAgreeOnTheGuestKey(t *testing.T) {
	clustered(t, Config{}, func(c *cluster) {
		c.slow = 20 * time.Millisecond
		keys := make([][]byte, 8)
		var starts sync.WaitGroup
		for i := range keys {
			starts.Go(func() { keys[i], _ = records.GuestKey(c.Context(), memberStore{&member{c: c}}) })
		}
		starts.Wait()
		for _, key := range keys {
			if len(key) != 32 || string(key) != string(keys[0]) {
				t.Fatalf("the keys are %x", keys)
			}
		}
	})
}

func TestAGuestKeepsItsProfileOnEveryNodeBesideHoldersOfTickets(t *testing.T) {
	game := market.Game
	game.Step = func(w *market.World, t *sim.Tick[market.World, market.Input]) { // the market's accounts are too short for a guest's
		if t.Partial() {
			return
		}
		for p := range t.Left() {
			w.Traders.RemoveOwned(p)
		}
		for p := range t.Joined() {
			w.Traders.AddFor(p, market.Trader{Purse: market.Purse{Visits: t.Profile(p).(market.Purse).Visits + 1}})
		}
	}
	clustered(t, Config{GuestAccounts: true}, func(c *cluster) {
		first := c.start(game)
		p := c.dial(game, "room=a", entrain.ClientConfig{})
		c.pass(time.Second)
		p.purse()
		_ = p.Close()
		c.pass(time.Second)
		c.start(game)
		first.kill()
		back, signed := c.dial(game, "room=b", holding(p.GuestTicket())), c.dial(game, "room=b", holding(c.ticket("u1", "*", time.Hour)))
		stale := c.dial(game, "room=b", holding(c.ticket("u1", "*", -time.Hour)))
		c.pass(2 * time.Second)
		stale.mustHear(entrain.ErrRefused, "has expired")
		if back.purse().Visits != 2 || signed.purse().Visits != 1 || signed.GuestTicket() != "" {
			t.Errorf("the guest has %+v, and the other %+v and %q", back.purse(), signed.purse(), signed.GuestTicket())
		}
	})
}

func TestGuestsAreRefusedWhileNodesHaveDifferentStores(t *testing.T) {
	clustered(t, Config{GuestAccounts: true}, func(c *cluster) {
		game := market.Game
		game.Profile, game.Keep = nil, nil
		c.start(game)
		c.start(game, func(c *Config) { c.Store = new(store.Memory) })
		p := c.dial(game, "room=a", entrain.ClientConfig{})
		c.pass(time.Second)
		p.mustHear(entrain.ErrRefused, "cannot take guests")
		if !strings.Contains(c.logged.String(), "the same -store") {
			t.Error("the log does not say why")
		}
	})
}

func TestAGuestWhoMissesItsWelcomeHasOneSeat(t *testing.T) {
	hosting(t, Config{GuestAccounts: true}, func(t *testing.T, r *rig) {
		d := calling(r.node, "room=a")
		d.deaf = true
		p := r.call(d, entrain.ClientConfig{})
		before := r.identities()
		r.pass(time.Second)
		after := r.identities()
		p.mustPlay()
		if d.dials != 2 || len(before) != 1 || len(after) != 1 || !strings.HasPrefix(p.GuestTicket(), before[0].Account+".") {
			t.Errorf("after %d dials %+v became %+v, with %s", d.dials, before, after, p.GuestTicket())
		}
		r.play("room=a")
		if ids := r.identities(); len(ids) != 2 || ids[0].Account == ids[1].Account || !strings.Contains(r.logged.String(), "only as long as this process") {
			t.Errorf("seated: %+v", ids)
		}
	})
}

func TestTheSecretOfASeatDoesNotGiveAwayAGuestsAccount(t *testing.T) {
	hosting(t, Config{GuestAccounts: true}, func(t *testing.T, r *rig) {
		p, other := r.play(""), r.play("")
		for _, token := range []string{"", other.GuestTicket()} {
			if q := r.play("", with(entrain.ClientConfig{Ticket: token, Resume: p.Resume()})); q.Player() != p.Player() || q.GuestTicket() != "" {
				t.Errorf("seat %v came with the ticket %q", q.Player(), q.GuestTicket())
			}
		}
	})
}

func TestBesideGuestsATicketOfAnotherKindIsForTheGamesAdmit(t *testing.T) {
	hosting(t, Config{GuestAccounts: true}, func(_ *testing.T, r *rig) {
		r.try("", with(holding("password"))).mustHear(entrain.ErrRefused, "join without one")
	})
	admit := func(j entrain.Join) (sim.Identity, error) {
		return sim.Identity{Account: strings.TrimPrefix(j.Ticket, "as ")}, nil
	}
	hosting(t, Config{GuestAccounts: true, Server: entrain.ServerConfig{Admit: admit}}, func(t *testing.T, r *rig) {
		guest, member := r.play(""), r.play("", with(holding("as u1")))
		synctest.Wait()
		ids := r.identities()
		if !strings.HasPrefix(guest.GuestTicket(), ids[0].Account+".") || ids[1].Account != "u1" || member.GuestTicket() != "" {
			t.Errorf("seated: %+v", ids)
		}
		r.try("", with(holding("as "+ids[0].Account))).mustHear(entrain.ErrRefused, "form of a guest's")
	})
}
