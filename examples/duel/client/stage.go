//go:build js && wasm

package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/entrain/entrain/browser"
	"github.com/entrain/entrain/examples/duel"
)

const horizon = floor - 50

var (
	sky    = [...]string{"#241640", "#33194c", "#481d57", "#63225e", "#822a61", "#a3365f", "#c2485a", "#db6155", "#ec7f54"}
	ridges = [...]struct {
		colour  string
		outline []float64
	}{{"#7a2c5c", ridge(200, 1)}, {"#54214f", ridge(125, 4)}, {"#35193f", ridge(55, 9)}}
)

// ridge returns the outline of a range of hills.
func ridge(rise, phase float64) []float64 {
	outline := []float64{width, horizon, 0, horizon}
	for x := 0.0; x <= width; x += 80 {
		outline = append(outline, x, horizon-rise*(1+0.35*math.Sin(x/170+phase)+0.2*math.Sin(x/53*phase)))
	}
	return outline
}

func drawStage(canvas *browser.Canvas) {
	for i, colour := range sky {
		canvas.Rect(0, float64(i)*66, width, 200, colour)
	}
	canvas.Circle(width/2, 470, 215, "#ffb56b33")
	canvas.Circle(width/2, 470, 170, "#ffc27a")
	for _, r := range ridges {
		canvas.Polygon(r.colour, r.outline...)
	}
	for _, x := range [...]float64{60, width - 60} { // a lantern at each end
		canvas.Rect(x-6, 430, 12, horizon-430, ink)
		canvas.Circle(x, 410, 48, "#ffb56b30")
		canvas.Rect(x-20, 385, 40, 50, "#ffd58a")
		canvas.Polygon(ink, x-38, 388, x, 360, x+38, 388)
	}
	canvas.Rect(0, horizon, width, height-horizon, "#4a2c3a")
	for x := -800.0; x <= 800; x += 100 {
		canvas.Line(width/2+x, horizon, width/2+1.5*x, height, 2, "#38202f")
	}
	canvas.Rect(0, horizon-4, width, 8, ink)
}

func drawFireball(canvas *browser.Canvas, b *duel.Fireball, tick float64) {
	x, y := onCanvas(b.Pos)
	r, colour := duel.FireballRadius.Float(), outfits[b.Corner].band
	for i := range 5 {
		n := float64(i)
		canvas.Circle(x-20*n*float64(b.Facing), y+2*n*math.Sin(tick/2+n), r+8-6*n, colour+"88")
	}
	canvas.Circle(x, y, r-8, "#fff")
}

// A spark is the flash of a hit.
type spark struct {
	duel.Hit
	id  uint64
	age float64 // from 0 to 1
}

type sparks []spark

func (s *sparks) cancel(id uint64) {
	*s = slices.DeleteFunc(*s, func(k spark) bool { return k.id == id })
}

func (s *sparks) draw(canvas *browser.Canvas, dt float64) {
	const seconds = 0.3
	for i := range *s {
		k := &(*s)[i]
		k.draw(canvas)
		k.age += dt / seconds
	}
	*s = slices.DeleteFunc(*s, func(k spark) bool { return k.age >= 1 })
}

func (k *spark) draw(canvas *browser.Canvas) {
	x, y := onCanvas(k.At)
	if k.Blocked {
		canvas.Arc(x, y, 24+50*k.age, 0, 360, 12*(1-k.age), "#aee9ff")
		return
	}
	reach := (60 + 6*float64(k.Damage)) * math.Sqrt(k.age+0.1)
	for i := range 9 {
		sin, cos := math.Sincos(0.7*float64(i) + float64(k.id%7))
		canvas.Line(x+cos*reach/2, y+sin*reach/2, x+cos*reach, y+sin*reach, 10*(1-k.age), "#fff3b0")
	}
	canvas.Circle(x, y, 30*(1-k.age), "#fff")
	canvas.Text(fmt.Sprint(k.Damage), x, y-70-50*k.age, 36, 0.5, "#fff")
}
