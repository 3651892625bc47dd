//go:build js && wasm

package main

import (
	"cmp"
	"math"
	"strconv"

	"github.com/entrain/entrain/examples/tumble"
)

const help = "Knock blocks and rivals into the sea!   A D roll · W jump · S drop · Space dash · M mute"

func nameOf(p *tumble.Player) string { return cmp.Or(p.Name, "Player "+strconv.Itoa(p.Seat+1)) }

// drawHUD draws the scores, the clock and the result of a round.
func (g *game) drawHUD(w *tumble.World) {
	const card = 190
	x, leader := float64(width-card*w.Players.Len())/2, w.Leader()
	for id, player := range w.Players.All() {
		p, ink := w.Players.Owner(id), "white"
		if p == leader {
			ink = gold
		}
		g.Line(x+28, 88, x+card-28, 88, 48, "#10143399")
		g.Circle(x+28, 88, 18, paintOf(w, p, unpainted).light)
		g.Text(strconv.Itoa(player.Score), x+28, 89, 20, 0.5, "#101433")
		g.Text(nameOf(player), x+54, 80, 16, 0, ink)
		g.Text("★ "+strconv.Itoa(player.Wins), x+54, 99, 14, 0, "#ffd43bcc")
		x += card
	}
	g.Text(help, width/2, height-20, 20, 0.5, "#fffd")

	seconds := strconv.Itoa(int(math.Ceil(max(float64(w.Round.Ends)-g.client.Tick(), 0) / tumble.TickRate)))
	if !w.Round.Over {
		g.Text("Round "+strconv.Itoa(w.Round.Number)+" · "+seconds+" s", width/2, 34, 30, 0.5, "white")
		return
	}
	g.Text("Next round in "+seconds, width/2, 34, 30, 0.5, "white")
	if g.verdict.Round == w.Round.Number {
		result := "A draw"
		if winner := w.Player(g.verdict.Winner); winner != nil {
			result = nameOf(winner) + " wins!"
		}
		g.Rect(0, 170, width, 110, "#101433bb")
		g.Text(result, width/2, 228, 68, 0.5, paintOf(w, g.verdict.Winner, unpainted).light)
	}
}
