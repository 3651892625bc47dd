package recipes_test

import (
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/recipes"
	"github.com/entrain/entrain/gametest"
)

type lookMatch = gametest.Match[recipes.LookWorld, recipes.LookInput]

// degreesApart returns the size of the shorter turn between two angles.
func degreesApart(a, b float64) float64 { return math.Abs(math.Remainder(a-b, 360)) }

func TestTheCameraTurnsWithTheMouseInTheSameFrame(t *testing.T) {
	inModes(t, recipes.LookGame, everyMode, func(t *testing.T, m *lookMatch) {
		m.SetFrameRate(144)
		player := join(m, entrain.ClientConfig{})
		var camera recipes.Camera
		var yaw, cameraLag, viewLag float64
		const turn = 2.5 // in each frame, which is a full turn in a second
		m.Run(1250*time.Millisecond, func() {
			yaw += turn
			camera.Turn(turn, 1)
			player.SetInput(camera.Input(0))
			camera.Follow(player.View(), player.Player())
			cameraLag = max(cameraLag, degreesApart(camera.Yaw, yaw))
			viewLag = max(viewLag, degreesApart(first(t, player.View().Walkers.All()).Yaw.Float(), yaw))
		})
		if cameraLag != 0 || viewLag < 360/60 {
			t.Errorf("the camera is up to %.1f° behind the mouse, want 0; the view %.1f°, want a tick's worth or more", cameraLag, viewLag)
		}

		// The mouse has made a turn and a quarter, so a second's walk is 60/16 m along Y.
		m.Run(time.Second, func() { player.SetInput(camera.Input(1)) })
		m.Run(time.Second, func() { player.SetInput(camera.Input(0)) })
		camera.Follow(player.View(), player.Player())
		if math.Hypot(camera.X, camera.Y-60.0/16) > 2.0/16 || camera.Pitch != 89 {
			t.Errorf("the camera ends as %+v", camera)
		}
	})
}

func TestAWalkerKeepsItsAnglesWhileItsInputIsMissing(t *testing.T) {
	inModes(t, recipes.LookGame, everyMode, func(t *testing.T, m *lookMatch) {
		player, camera := join(m, entrain.ClientConfig{}), recipes.Camera{Yaw: 40, Pitch: -20}
		m.Run(time.Second, func() { player.SetInput(camera.Input(0)) })
		player.Freeze(time.Minute)
		m.Run(2*time.Second, nil)
		m.Server().Read(func(w *recipes.LookWorld, _ uint64) {
			if me := first(t, w.Walkers.All()); degreesApart(me.Yaw.Float(), 40) > 0.01 || degreesApart(me.Pitch.Float(), -20) > 0.01 {
				t.Errorf("the walker is %+v", me)
			}
		})
	})
}
