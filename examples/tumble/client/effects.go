//go:build js && wasm

package main

import (
	"math"
	"slices"
	"strconv"

	"github.com/entrain/entrain/examples/tumble"
	"github.com/entrain/entrain/physics"
)

// An effect is a burst of drops, and perhaps a text that rises from it.
type effect struct {
	event        uint64 // the ID of its cause
	born, life   float64
	at, drift    physics.Vec2
	spread, fall float64 // in m/s and m/s²
	colour       string
	text, ink    string
}

// hear starts the effects and sounds of new events, and stops the effects that a rollback undid.
func (g *game) hear(w *tumble.World) {
	for e := range g.client.Events() {
		fx := effect{event: e.ID, born: g.seconds}
		switch event := e.Value.(type) {
		case tumble.Dashed:
			fx.at, fx.life, fx.spread, fx.colour = event.At, 0.3, 3, paintOf(w, e.Cause, unpainted).light
			g.speaker.play(note{wave: "sawtooth", from: 180, to: 700, volume: 0.04, length: 0.14})
		case tumble.Thud:
			fx.at, fx.life, fx.spread, fx.colour = event.At, 0.25, min(event.Speed/3, 5), "#fff4d6"
			g.speaker.play(note{wave: "triangle", from: 240 - 5*min(event.Speed, 20), to: 60, volume: min(event.Speed/80, 0.2), length: 0.1})
		case tumble.Splash:
			fx.at, fx.life, fx.spread, fx.colour = v(event.X, tumble.SeaLevel), 0.9, 2.2, "#cdeeff"
			fx.drift, fx.fall = v(0, 6), 16
			if event.Points > 0 {
				fx.text, fx.ink = "+"+strconv.Itoa(event.Points), paintOf(w, event.By, unpainted).light
			}
			if event.Points > 0 && event.By == g.client.Player() {
				g.speaker.play(note{wave: "sine", from: 660, to: 880 + 110*float64(event.Points), volume: 0.15, length: 0.2})
			} else {
				g.speaker.play(note{wave: "sine", from: 500, to: 150, volume: 0.06, length: 0.2})
			}
		case tumble.RoundOver:
			g.verdict = event
			g.speaker.play(note{wave: "square", from: 392, to: 784, volume: 0.06, length: 0.7})
		}
		g.effects = append(g.effects, fx)
	}
	for e := range g.client.Retracted() {
		g.effects = slices.DeleteFunc(g.effects, func(fx effect) bool { return fx.event == e.ID })
	}
}

func (g *game) drawEffects() {
	const drops = 7
	g.effects = slices.DeleteFunc(g.effects, func(fx effect) bool { return g.seconds-fx.born >= fx.life })
	for _, fx := range g.effects {
		age := g.seconds - fx.born
		center := fx.at.Add(fx.drift.Mul(age)).Sub(v(0, fx.fall*age*age/2))
		for i := range drops {
			way := v(fx.spread, 0).Rotate(fx.born*40 + float64(i)*2*math.Pi/drops)
			g.disc(center.Add(way.Mul(age)), 0.13*(1-age/fx.life), fx.colour)
		}
		if fx.text != "" {
			x, y := onCanvas(fx.at.Add(v(0, 0.6+2*age)))
			g.Text(fx.text, min(max(x, 60), width-60)+35*math.Sin(fx.born*97), y, 36, 0.5, fx.ink) // scattered, since many fall together
		}
	}
}
