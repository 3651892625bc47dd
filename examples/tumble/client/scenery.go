//go:build js && wasm

package main

import (
	"math"

	"github.com/entrain/entrain/examples/tumble"
	"github.com/entrain/entrain/physics"
)

var (
	v       = physics.V
	islands = tumble.Islands()
)

// drawScenery draws an evening sky, far hills and the islands.
func (g *game) drawScenery() {
	context := g.Context()
	sky := context.Call("createLinearGradient", 0, 0, 0, height)
	sky.Call("addColorStop", 0, "#1c2357")
	sky.Call("addColorStop", 0.55, "#5d4a8f")
	sky.Call("addColorStop", 0.95, "#f09a7c")
	context.Set("fillStyle", sky)
	context.Call("fillRect", 0, 0, width, height)
	for i := range 30 {
		g.Rect(float64(i*i*397%width), float64(i*131%330), 3, 3, "#fff6")
	}
	g.disc(v(-7, 1.2), 3.3, "#ffd9a022")
	g.disc(v(-7, 1.2), 2.5, "#ffd9a0aa")
	g.wave(0.6, 1.5, 0.33, 4, "#7c5890")
	g.wave(-0.7, 0.9, 0.52, 1, "#654c86")

	for _, outline := range islands {
		g.polygon("#352a4a", outline...)
		g.drawGrass(outline, 0.4, "#2f8567")
		g.drawGrass(outline, 0.22, "#63cf8b")
	}
}

// drawGrass lines the parts of an outline that face up.
func (g *game) drawGrass(outline []physics.Vec2, depth float64, colour string) {
	down := v(0, -depth/2)
	for i, to := range outline[1:] {
		if from := outline[i]; to.Sub(from).Unit().X > 0.8 {
			g.line(from.Add(down), to.Add(down), depth, colour)
		}
	}
}

// drawSea draws the water, in front of what sinks.
func (g *game) drawSea() {
	g.wave(tumble.SeaLevel+0.1, 0.12, 1.1, 1.3*g.seconds, "#4aa8d8aa")
	g.wave(tumble.SeaLevel-0.3, 0.14, 0.8, -g.seconds, "#1f5fa5")
}

// wave fills all that is below a rolling line.
func (g *game) wave(level, swing, frequency, phase float64, colour string) {
	corners := append(make([]physics.Vec2, 0, 64), v(16, -4), v(-16, -4))
	for x := -16.0; x < 16.5; x += 0.64 {
		corners = append(corners, v(x, level+swing*math.Sin(x*frequency+phase)))
	}
	g.polygon(colour, corners...)
}
