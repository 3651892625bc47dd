package duel_test

import (
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/duel"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

var badLink = netsim.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.03}

func TestRulesAreDeterministic(t *testing.T) {
	gametest.CheckDeterminism(t, duel.Game, gametest.CheckConfig{})
}

func TestPlayerAndBotFinishARoundInEveryMode(t *testing.T) {
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback} {
		t.Run(mode.String(), func(t *testing.T) {
			m := gametest.NewMatch(t, duel.Game, entrain.ServerConfig{Mode: mode})
			if _, err := m.Server().AddBot(sim.Identity{}, duel.Bot); err != nil {
				t.Fatal(err)
			}
			var announced, heard []duel.RoundOver
			m.Server().OnTick(func(_ *duel.World, _ uint64, events []entrain.Event) {
				announced = append(announced, only[duel.RoundOver](events)...)
			})
			c := m.Join(badLink, entrain.ClientConfig{})
			wounded := [2]bool{}
			m.Run(65*time.Second, func() {
				c.SetInput(duel.Bot(c.View(), c.Player()))
				heard = append(heard, only[duel.RoundOver](slices.Collect(c.Events()))...)
				for _, f := range c.View().Fighters.All() {
					wounded[f.Corner] = wounded[f.Corner] || f.Health < duel.FullHealth
				}
			})
			if len(heard) == 0 || len(heard) > len(announced) || !slices.Equal(heard, announced[:len(heard)]) {
				t.Errorf("the player heard of rounds %v; the server announced %v", heard, announced)
			}
			if wounded != [2]bool{true, true} {
				t.Errorf("wounded by corner: %v, want both", wounded)
			}
			if stats := c.Stats(); stats.Desyncs > 0 {
				t.Error(stats.Desync)
			}
		})
	}
}

func only[T any](events []entrain.Event) (values []T) {
	for _, e := range events {
		if v, ok := e.Value.(T); ok {
			values = append(values, v)
		}
	}
	return values
}

// exchange has two players stand at close quarters. One attacks once while the
// other holds a stick position, and it returns the hits and the defender's health.
func exchange(t *testing.T, attack, guard duel.Input) (hits []duel.Hit, health int8) {
	m := gametest.NewMatch(t, duel.Game, entrain.ServerConfig{Mode: entrain.Rollback})
	left := m.Join(badLink, entrain.ClientConfig{})
	m.Run(time.Second, nil)
	right := m.Join(badLink, entrain.ClientConfig{})
	m.Server().OnTick(func(_ *duel.World, _ uint64, events []entrain.Event) {
		hits = append(hits, only[duel.Hit](events)...)
	})
	left.SetInput(duel.Input{X: 1})
	right.SetInput(duel.Input{X: 1}) // into the wall, so that holding away goes nowhere
	m.Run(6*time.Second, nil)
	right.SetInput(guard)
	left.SetInput(attack)
	m.Run(time.Second, nil)
	return hits, right.View().Corners()[1].Health
}

func TestGuardStopsOnlyAttacksAtItsHeight(t *testing.T) {
	jab, sweep, fireball := duel.Input{Punch: true}, duel.Input{Y: -1, Kick: true}, duel.Input{Special: true}
	high, low := duel.Input{X: 1}, duel.Input{X: 1, Y: -1}
	for _, c := range []struct {
		name          string
		attack, guard duel.Input
		damage        int8
	}{
		{"jab, no guard", jab, duel.Input{}, 5},
		{"jab, high guard", jab, high, 0},
		{"sweep, high guard", sweep, high, 9},
		{"sweep, low guard", sweep, low, 0},
		{"fireball, no guard", fireball, duel.Input{}, 8},
		{"fireball, low guard", fireball, low, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			hits, health := exchange(t, c.attack, c.guard)
			if len(hits) != 1 || hits[0].Blocked != (c.damage == 0) || health != duel.FullHealth-c.damage {
				t.Errorf("hits %+v left health %d, want one hit for %d", hits, health, c.damage)
			}
		})
	}
}

func TestRollbackShowsAJumpBeforeTheServerHasHeardOfIt(t *testing.T) {
	m := gametest.NewMatch(t, duel.Game, entrain.ServerConfig{Mode: entrain.Rollback})
	c := m.Join(netsim.Link{RTT: 200 * time.Millisecond}, entrain.ClientConfig{})
	m.Join(netsim.Link{RTT: 200 * time.Millisecond}, entrain.ClientConfig{})
	m.Run(4*time.Second, nil)
	c.SetInput(duel.Input{Y: 1})
	m.Run(50*time.Millisecond, nil)
	var height fixed.Num
	for _, f := range c.View().Fighters.Owned(c.Player()) {
		height = f.Pos.Y
	}
	if height <= 0 {
		t.Error("the fighter is still on the ground")
	}
}

func TestWinnerStaysOnAndALeaversCornerIsRefilled(t *testing.T) {
	m := gametest.NewMatch(t, duel.Game, entrain.ServerConfig{Mode: entrain.Rollback})
	winner := m.Join(netsim.Link{}, entrain.ClientConfig{})
	m.Run(time.Second, nil)
	loser := m.Join(netsim.Link{}, entrain.ClientConfig{})
	m.Run(time.Second, nil)
	third := m.Join(netsim.Link{}, entrain.ClientConfig{})
	want := func(when string, p sim.Player) {
		t.Helper()
		if w := winner.View(); w.Holder(0) != winner.Player() || w.Holder(1) != p {
			t.Fatalf("%s: %v faces %v, want %v and %v", when, w.Holder(0), w.Holder(1), winner.Player(), p)
		}
	}
	m.Run(time.Second, nil)
	want("at first", loser.Player())

	for s := 0; s < 130 && winner.View().Holder(1) == loser.Player(); s++ {
		m.Run(time.Second, func() { winner.SetInput(duel.Bot(winner.View(), winner.Player())) })
	}
	m.Run(time.Second, nil)
	want("after a bout", third.Player())

	third.Close()
	m.Run(time.Second, nil)
	want("after the third has left", loser.Player())
	loser.Close()
	m.Run(time.Second, nil)
	want("alone", 0)
}
