package physics3d_test

import (
	"iter"
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	. "github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/physics/physics3d/testdata/game"
	"github.com/entrain/entrain/sim"
)

type peer = gametest.Peer[game.World, game.Input]

// play starts a match in which the rider has landed on the lift, and the watcher beside it.
func play(t *testing.T, mode entrain.Mode) (m *gametest.Match[game.World, game.Input], rider, watcher *peer) {
	m = gametest.NewMatch(t, game.Game, entrain.ServerConfig{Mode: mode})
	link := netsim.Link{RTT: 150 * time.Millisecond}
	rider = m.Join(link, entrain.ClientConfig{})
	m.Run(time.Second, nil)
	watcher = m.Join(link, entrain.ClientConfig{})
	m.Run(3*time.Second, nil)
	return m, rider, watcher
}

func only[T any](t *testing.T, rows iter.Seq2[sim.ID, *T]) *T {
	t.Helper()
	for _, row := range rows {
		return row
	}
	t.Fatal("the row is missing")
	return nil
}

func TestRiderKeepsItsSpotOnEveryScreen(t *testing.T) {
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Rollback} {
		m, rider, watcher := play(t, mode)
		spot := func(w *game.World) Vec3 {
			lift := only(t, w.Lifts.All()).Box
			return lift.Rot.Inverse().Rotate(only(t, w.Players.Owned(rider.Player())).Body.Pos.Sub(lift.Center))
		}
		var want Vec3
		m.Server().Read(func(w *game.World, _ uint64) { want = spot(w) })
		wantNear(t, "its height over the lift", want.Y, 0.1+Skin, 1e-3)
		before := rider.Stats().Corrections
		m.Run(4*time.Second, func() {
			wantVec(t, "its spot on its own screen", spot(rider.View()), want, 1e-3)
			wantVec(t, "its spot on the other screen", spot(watcher.View()), want, 1e-3)
		})
		if n := rider.Stats().Corrections - before; n != 0 {
			t.Errorf("%v: %d corrections", mode, n)
		}
	}
}

func TestQuatBlendsInTheView(t *testing.T) {
	m, _, watcher := play(t, entrain.Delayed)
	m.SetFrameRate(240)
	m.Run(time.Second, nil)
	last := only(t, watcher.View().Lifts.All()).Box.Rot
	m.Run(7*time.Second, func() { // more than a full turn
		rot := only(t, watcher.View().Lifts.All()).Box.Rot
		wantNear(t, "the turn in a frame", yawOf(rot.Mul(last.Inverse())), 1.0/240, 0.2/240)
		wantNear(t, "the length", math.Hypot(rot.Y, rot.W), 1, 1e-12)
		last = rot
	})
}

func TestShotsGrenadesAndSight(t *testing.T) {
	m, rider, watcher := play(t, entrain.Predicted)
	// For 2 s the rider aims at the watcher's head, and shoots once.
	frame := 0
	m.Run(2*time.Second, func() {
		head := func(p *peer) Vec3 { return only(t, rider.View().Players.Owned(p.Player())).Body.Capsule().B }
		d := head(watcher).Sub(head(rider))
		rider.SetInput(game.Input{Yaw: math.Atan2(-d.X, -d.Z), Pitch: math.Asin(d.Unit().Y), Shoot: frame == 30})
		watcher.SetInput(game.Input{Yaw: -math.Pi / 2, Pitch: -math.Atan2(1.41, 5.5), Shoot: frame == 30})
		frame++
	})
	watcher.SetInput(game.Input{Yaw: math.Pi, Throw: true})
	m.Run(3*time.Second, nil)
	m.Server().Read(func(w *game.World, _ uint64) {
		if n := only(t, w.Players.Owned(rider.Player())).Headshots; n != 1 {
			t.Errorf("%d headshots", n)
		}
		if w.Solid(Cell{X: 15, Z: 13}) && w.Solid(Cell{X: 15, Z: 14}) {
			t.Error("the shot at the ground removed no cell")
		}
		grenade := only(t, w.Grenades.All())
		wantNear(t, "the grenade's height", grenade.Pos.Y, 1.1, 1e-6)
		wantVec(t, "the grenade's Vel", grenade.Vel, Vec3{}, 0)
	})

	// The positions in a Mover, a Box and a Vec3 decide what is in sight.
	watcher.SetInput(game.Input{X: 0.7, Z: 0.7})
	m.Run(5*time.Second, func() {
		wantNear(t, "its height on chunks that stream", only(t, watcher.View().Players.Owned(watcher.Player())).Body.Pos.Y, 1+Skin, 1e-6)
	})
	if w := watcher.View(); w.Players.Len() != 1 || w.Lifts.Len() != 0 || w.Chunks.Len() == 16 {
		t.Errorf("from afar it sees %d players, %d lifts and %d chunks", w.Players.Len(), w.Lifts.Len(), w.Chunks.Len())
	}
}

func TestGameIsDeterministic(t *testing.T) {
	gametest.CheckDeterminism(t, game.Game, gametest.CheckConfig{Ticks: 300})
}
