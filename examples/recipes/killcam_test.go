package recipes_test

import (
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/recipes"
	"github.com/entrain/entrain/fixed"
)

// Under state sync a row holds still from its last snapshot before a teleport, and every third tick has one.
const lastSnapshot = 2*strafeSpeed + 0.01

// replayOfADeath has a player run for so many frames and be shot. It returns where the victim
// is in each frame of its kill-cam, and where the server had it in the tick before its death.
func replayOfADeath(t *testing.T, m *shootingMatch, frames int) (replay []float64, diedAt float64) {
	killer := join(m, entrain.ClientConfig{})
	victim := join(m, entrain.ClientConfig{History: recipes.KillCamHistory})
	m.Server().OnTick(func(w *recipes.ShootingWorld, _ uint64, _ []entrain.Event) {
		if y := first(t, w.Soldiers.Owned(victim.Player())).At.Y.Float(); len(replay) == 0 {
			diedAt = max(diedAt, y)
		}
	})
	victim.SetInput(recipes.ShootingInput{Strafe: 1})
	var cam recipes.KillCam
	frame := 0
	m.Run(time.Duration(frames)*time.Second/60+3*time.Second, func() {
		frame++
		view := killer.View()
		target := first(t, view.Soldiers.Owned(victim.Player())).At
		if killer.Mode() == entrain.Lockstep { // there is no lag compensation, so lead by the input's delay
			target.Y += fixed.FromFloat(12 * strafeSpeed)
		}
		killer.SetInput(recipes.ShootingInput{Aim: aimAt(first(t, view.Soldiers.Owned(killer.Player())).At, target), Fire: frame == frames})

		drawn := cam.View(victim.Client, time.Second/60)
		if cam.Killer == killer.Player() {
			for _, s := range drawn.Soldiers.Owned(victim.Player()) {
				replay = append(replay, s.At.Y.Float())
			}
		} else if drawn != victim.View() {
			t.Fatalf("outside a replay, frame %d is not the live view", frame)
		}
	})
	if len(replay) == 0 || cam.Killer != 0 {
		t.Fatalf("the replay had %d frames, and now follows player %d", len(replay), cam.Killer)
	}
	return replay, diedAt
}

func TestAKillCamReplaysTheLastTwoSeconds(t *testing.T) {
	inModes(t, recipes.ShootingGame, everyMode, func(t *testing.T, m *shootingMatch) {
		replay, diedAt := replayOfADeath(t, m, 180)
		if len(replay) != 121 {
			t.Fatalf("the replay has %d frames, want 120 and the last", len(replay))
		}
		for i, y := range replay {
			margin := 0.01
			if i > 120-3 {
				margin = lastSnapshot
			}
			if want := diedAt - float64(120-i)*strafeSpeed; math.Abs(y-want) > margin {
				t.Errorf("frame %d has the victim at %.2f, want %.2f", i, y, want)
			}
		}
	})
}

func TestAKillCamIsShorterForAPlayerWhoHasJustJoined(t *testing.T) {
	inModes(t, recipes.ShootingGame, everyMode, func(t *testing.T, m *shootingMatch) {
		replay, diedAt := replayOfADeath(t, m, 40)
		if last := replay[len(replay)-1]; len(replay) < 40 || len(replay) > 120 || replay[0] != 0 || math.Abs(last-diedAt) > lastSnapshot {
			t.Errorf("the victim died at %.2f, and the replay is %.2f", diedAt, replay)
		}
	})
}
