package main

import (
	"fmt"
	"image/color"
	"log"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/examples/arena/scene"
)

// A window is the ebiten.Game. All the netcode that it needs is in Update.
type window struct {
	client  *entrain.Client[arena.World, arena.Input]
	scene   *scene.Scene
	painter *painter
	role    string
	quit    <-chan struct{}

	ended  error // why the match is over; its last state stays on show
	status string
}

func newWindow(c *entrain.Client[arena.World, arena.Input], role string, quit <-chan struct{}) (*window, error) {
	p, err := newPainter()
	return &window{client: c, scene: scene.New(c), painter: p, role: role, quit: quit}, err
}

func (w *window) Update() error {
	select {
	case <-w.quit:
		return ebiten.Termination
	default:
	}
	if w.ended != nil {
		return nil
	}
	now := time.Now()
	w.client.SetInput(w.scene.Input(controls()))
	w.ended = w.client.Update(now)
	w.scene.Update(now)

	if status := w.describe(); status != w.status {
		w.status = status
		log.Print(status)
		ebiten.SetWindowTitle("Arena: " + status)
	}
	return nil
}

func (w *window) describe() string {
	switch status := w.client.Status(); status {
	case entrain.Playing:
		return fmt.Sprintf("%s, %v, %d playing", w.role, w.client.Mode(), w.client.View().Fighters.Len())
	case entrain.Closed:
		return "match over: " + entrain.Reason(w.ended)
	default:
		return status.String()
	}
}

func (w *window) Draw(screen *ebiten.Image) {
	p := w.painter
	p.screen = screen
	w.scene.Draw(p)
	if w.client.Status() != entrain.Playing {
		p.Rect(0, arena.Height/2-40, arena.Width, 80, color.NRGBA{A: 200})
		p.Text(w.status, arena.Width/2, arena.Height/2, 26, 0.5, color.NRGBA{R: 255, G: 255, B: 255, A: 255})
	}
}

func (*window) Layout(int, int) (width, height int) { return arena.Width, arena.Height }

func controls() scene.Controls {
	x, y := ebiten.CursorPosition()
	return scene.Controls{
		MoveX:    held(ebiten.KeyD, ebiten.KeyArrowRight) - held(ebiten.KeyA, ebiten.KeyArrowLeft),
		MoveY:    held(ebiten.KeyS, ebiten.KeyArrowDown) - held(ebiten.KeyW, ebiten.KeyArrowUp),
		PointerX: float64(x),
		PointerY: float64(y),
		Fire:     ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft),
		Rocket:   ebiten.IsMouseButtonPressed(ebiten.MouseButtonRight) || ebiten.IsKeyPressed(ebiten.KeySpace),
		Dig:      held(ebiten.KeyShift, ebiten.KeyE) > 0,
	}
}

// held returns 1 if any of the keys is down, and otherwise 0.
func held(keys ...ebiten.Key) float64 {
	if slices.ContainsFunc(keys, ebiten.IsKeyPressed) {
		return 1
	}
	return 0
}
