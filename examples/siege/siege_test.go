package siege_test

import (
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/siege"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

type (
	match = gametest.Match[siege.World, siege.Input]
	peer  = gametest.Peer[siege.World, siege.Input]
)

// play returns a match that a player has just loaded, on the western side.
func play(t *testing.T, mode entrain.Mode) (*match, *peer) {
	m := gametest.NewMatch(t, siege.Game, entrain.ServerConfig{Mode: mode, MinPlayers: 1})
	m.SetFrameRate(siege.TickRate)
	c := m.Join(netsim.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}, entrain.ClientConfig{})
	m.Run(3*time.Second, nil)
	if c.Status() != entrain.Playing || c.View().Commander(c.Player()) == nil {
		t.Fatalf("the player is %v and has no commander", c.Status())
	}
	return m, c
}

func soldiers(w *siege.World, team siege.Team) (ids []sim.ID) {
	for id, u := range w.Units.All() {
		if u.Team == team && !u.Kind.Building() {
			ids = append(ids, id)
		}
	}
	return ids
}

func send(t *testing.T, c *peer, units []sim.ID, to fixed.Vec2) {
	t.Helper()
	for order := range siege.Moves(units, to, true) {
		if err := c.Send(order); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRulesAreDeterministic(t *testing.T) {
	// Random commands never name a real unit, so a script gives orders that do.
	general := func(w *siege.World, tick uint64, p sim.Player) (in siege.Input, commands []any) {
		if me := w.Commander(p); me != nil && tick%50 == 0 {
			for order := range siege.Moves(soldiers(w, me.Team), w.Land.Mines[tick%siege.Lanes], tick%100 == 0) {
				commands = append(commands, order)
			}
		}
		return siege.Bot(w, p), commands
	}
	gametest.CheckDeterminism(t, siege.Game, gametest.CheckConfig{Ticks: 300, Players: 2}, general)
}

func TestOrdersAreObeyedInEveryMode(t *testing.T) {
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback} {
		t.Run(mode.String(), func(t *testing.T) {
			m, c := play(t, mode)
			army, home, site := soldiers(c.View(), 0), fixed.V2(200, 450), fixed.V2(110, 300)
			before := map[sim.ID]fixed.Num{}
			for _, id := range army {
				before[id] = c.View().Units.Get(id).Pos.Dist(home)
			}
			send(t, c, army, home)
			if err := c.Send(siege.Build{Kind: siege.Barracks, At: site}); err != nil {
				t.Fatal(err)
			}
			m.Run(3*time.Second, nil)

			nearer, built := 0, false
			for id, u := range c.View().Units.All() {
				if u.Pos.Dist(home) < before[id] {
					nearer++
				}
				built = built || u.Kind == siege.Barracks && u.Pos == site
			}
			if nearer < siege.Army*9/10 || !built {
				t.Errorf("%d of %d soldiers have turned for home; barracks built: %v", nearer, siege.Army, built)
			}
			if stats := c.Stats(); stats.Desyncs > 0 {
				t.Error(stats.Desync)
			}
		})
	}
}

func TestAnOrderIsPendingUntilTheViewShowsIt(t *testing.T) {
	m, c := play(t, entrain.Lockstep)
	send(t, c, soldiers(c.View(), 0)[:10], fixed.V2(200, 450))
	pendingFrames := 0
	m.Run(time.Second, func() {
		pending, done := len(slices.Collect(c.Pending())), c.View().Commander(c.Player()).Orders
		pendingFrames += pending
		if pending+int(done) != 1 {
			t.Fatalf("%d orders are pending and %d done, want one in all", pending, done)
		}
	})
	if pendingFrames == 0 || c.View().Commander(c.Player()).Orders != 1 {
		t.Errorf("the order was pending for %d frames, and the commander is %+v", pendingFrames, c.View().Commander(c.Player()))
	}
}

func TestForbiddenOrdersDoNothing(t *testing.T) {
	m, c := play(t, entrain.Lockstep)
	land := c.View().Land
	send(t, c, soldiers(c.View(), 1), fixed.Vec2{X: fixed.Max, Y: -fixed.Max})
	for _, at := range []fixed.Vec2{land.Keeps[0], land.Lakes[0].Center, land.Mines[0], fixed.V2(1400, 800), fixed.V2(5, 450), {X: fixed.Max}} {
		if err := c.Send(siege.Build{Kind: siege.Tower, At: at}); err != nil {
			t.Fatal(err)
		}
	}
	for y := 250; y <= 350; y += 100 { // there is gold for only the first
		if err := c.Send(siege.Build{Kind: siege.Barracks, At: fixed.V2(60, y)}); err != nil {
			t.Fatal(err)
		}
	}
	m.Run(time.Second, nil)
	if side := c.View().Sides[0]; side.Buildings != 2 || side.Gold < 0 {
		t.Errorf("the side is %+v, want a keep, one barracks and no debt", side)
	}
	for _, u := range c.View().Units.All() {
		if u.Stance != siege.Advance {
			t.Fatalf("%+v took an order from its enemy", u)
		}
	}
}

func TestBotBeatsASideThatRunsAwayAndANewBattleBegins(t *testing.T) {
	m := gametest.NewMatch(t, siege.Game, entrain.ServerConfig{Mode: entrain.Lockstep})
	coward := func(*siege.World, sim.Player) siege.Input { return siege.Input{Charge: true} } // to the corner
	for _, think := range []func(*siege.World, sim.Player) siege.Input{coward, siege.Bot} {
		if _, err := m.Server().AddBot(sim.Identity{}, think); err != nil {
			t.Fatal(err)
		}
	}
	again := false
	m.Server().OnTick(func(w *siege.World, tick uint64, _ []entrain.Event) {
		west, east := w.Sides[0], w.Sides[1]
		if counted := int(west.Troops + west.Buildings + east.Troops + east.Buildings); counted != w.Units.Len() {
			t.Fatalf("tick %d: the sides count %d units of %d", tick, counted, w.Units.Len())
		}
		again = again || east.Wins == 1 && w.Truce == 0 && west.Troops == siege.Army && east.Troops == siege.Army
	})
	for s := 0; s < 300 && !again; s++ {
		m.Run(time.Second, nil)
	}
	if !again {
		t.Error("within five minutes, the east did not win and begin again")
	}
}

// BenchmarkTick measures a server's tick, hash included, at the height of a battle.
func BenchmarkTick(b *testing.B) {
	const tick = time.Second / siege.TickRate
	var m *match
	for i := 0; b.Loop(); i++ {
		if i%1000 == 0 {
			b.StopTimer()
			m = gametest.NewMatch(b, siege.Game, entrain.ServerConfig{Mode: entrain.Lockstep})
			m.Run(15*time.Second, nil)
			b.StartTimer()
		}
		m.Run(tick, nil)
	}
}
