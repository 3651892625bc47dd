//go:build js && wasm

package main

import (
	"math"
	"slices"
	"time"

	"github.com/entrain/entrain/examples/siege"
)

const (
	grass = "#33502f"
	dirt  = "#4b5735"
	stone = "#b9b4a6"
	ink   = "#151b17"
	paper = "#f6f1e1"
	gold  = "#ffd23f"
)

// colours are by team, and then for spearmen, archers and knights.
var colours = [2][3]string{{"#4aa3ff", "#a5dcff", "#2b62f0"}, {"#ff6250", "#ffbc9c", "#d61f3c"}}

func teamColour(t siege.Team) string { return colours[t][siege.Spearman] }

func (g *game) drawLand(w *siege.World) {
	canvas := g.page.Canvas
	for _, mine := range w.Land.Mines {
		x, y := mine.Floats()
		for _, keep := range w.Land.Keeps {
			canvas.Line(keep.X.Float(), keep.Y.Float(), x, y, 30, dirt)
		}
	}
	for _, lake := range w.Land.Lakes {
		x, y := lake.Center.Floats()
		r := lake.Radius.Float()
		canvas.Circle(x, y, r+5, "#8b8657")
		canvas.Circle(x, y, r, "#2f7287")
		canvas.Circle(x+2, y+2, r*0.7, "#28647c")
	}
	for i, mine := range w.Mines {
		x, y := w.Land.Mines[i].Floats()
		ring := stone
		if mine.Held {
			ring = teamColour(mine.Team)
		}
		canvas.Circle(x, y, siege.MineRadius.Float(), dirt)
		canvas.Arc(x, y, siege.MineRadius.Float(), 0, 360, 3, ring)
		canvas.Polygon("#b98a1c", x-20, y+12, x-10, y-8, x+2, y-18, x+20, y+12)
		canvas.Polygon(gold, x-10, y+12, x+2, y-18, x+11, y+12)
	}
}

// A casualty is the mark that a unit leaves for a while.
type casualty struct {
	siege.Fell
	when time.Time
}

func (g *game) drawFallen() {
	for e := range g.client.Events() {
		if fell, ok := e.Value.(siege.Fell); ok {
			g.fallen = append(g.fallen, casualty{fell, g.now})
		}
	}
	g.fallen = slices.DeleteFunc(g.fallen, func(c casualty) bool { return g.now.Sub(c.when) > 6*time.Second })
	for _, c := range g.fallen {
		x, y := c.At.Floats()
		g.batches.marks.line(x-3, y-2, 6, 4)
		if age := g.now.Sub(c.when).Seconds(); c.Kind.Building() && age < 1 {
			g.page.Canvas.Arc(x, y, c.Kind.Traits().Radius.Float()*(1+3*age), 0, 360, 20*(1-age), "#ffb347")
		}
	}
	g.batches.marks.flush(g.page.Canvas, 3, "butt", "#2a2a20")
}

func (g *game) drawUnits(w *siege.World) {
	canvas, b := g.page.Canvas, &g.batches
	for _, id := range g.selected {
		if u := w.Units.Get(id); u != nil {
			b.marks.dot(u.Pos.Floats())
		}
	}
	b.marks.flush(canvas, 9, "square", "#ffffff70")

	for _, u := range w.Units.All() {
		if u.Kind.Building() {
			g.drawBuilding(w, u)
		} else {
			b.soldiers[u.Team][u.Kind].dot(u.Pos.Floats())
		}
		b.addAttack(w, u)
	}
	for team := range b.soldiers {
		for kind, size := range [...]float64{siege.Spearman: 5.5, siege.Archer: 4.5, siege.Knight: 7} {
			b.soldiers[team][kind].flush(canvas, size, "square", colours[team][kind])
		}
	}
	b.weapons.flush(canvas, 1.5, "butt", "#fff")
	b.arrows.flush(canvas, 1, "butt", "#ffe9a8")
}

// addAttack draws a blow that was struck a moment ago. The state says when and at
// whom, so no event is needed for each.
func (b *batches) addAttack(w *siege.World, u *siege.Unit) {
	const ticks = 5
	if u.Foe == 0 {
		return
	}
	share := (w.Clock.Float() - float64(u.Ready-u.Kind.Traits().Reload)) / ticks
	if share < 0 || share > 1 {
		return
	}
	foe := w.Units.Get(u.Foe)
	if foe == nil {
		return
	}
	x, y := u.Pos.Floats()
	dx, dy := foe.Pos.Sub(u.Pos).Floats()
	length := max(math.Hypot(dx, dy), 1)
	if u.Kind == siege.Archer || u.Kind.Building() {
		b.arrows.line(x+dx*share, y+dy*share, -9*dx/length, -9*dy/length)
	} else {
		b.weapons.line(x, y, 10*dx/length, 10*dy/length)
	}
}

func (g *game) drawBuilding(w *siege.World, u *siege.Unit) {
	canvas, traits := g.page.Canvas, u.Kind.Traits()
	x, y := u.Pos.Floats()
	r, colour := traits.Radius.Float(), teamColour(u.Team)
	if left := float64(u.Ready) - w.Clock.Float(); left > float64(traits.Reload)+1 {
		canvas.Circle(x, y, r, "#0005")
		canvas.Arc(x, y, r, -90, 270-360*left/siege.BuildTicks, 4, colour)
		return
	}
	canvas.Circle(x+3, y+4, r+1, "#0005")
	switch u.Kind {
	case siege.Barracks:
		canvas.Rect(x-r, y-0.7*r, 2*r, 1.4*r, stone)
		canvas.Rect(x-r+3, y-0.7*r+3, 2*r-6, 0.7*r-3, colour)
		canvas.Rect(x-r+3, y, 2*r-6, 0.7*r-3, colours[u.Team][siege.Knight])
	case siege.Keep:
		d := 0.68 * r
		canvas.Rect(x-d, y-d, 2*d, 2*d, stone)
		canvas.Rect(x-d+6, y-d+6, 2*d-12, 2*d-12, "#6d6a62")
		for _, turret := range [...][3]float64{{-d, -d, 11}, {d, -d, 11}, {-d, d, 11}, {d, d, 11}, {0, 0, 16}} {
			g.drawTurret(x+turret[0], y+turret[1], turret[2], colour)
		}
	default:
		g.drawTurret(x, y, r, colour)
	}
	if u.Health < traits.Health {
		canvas.Rect(x-r-1, y-r-12, 2*r+2, 6, ink)
		canvas.Rect(x-r, y-r-11, 2*r*float64(u.Health)/float64(traits.Health), 4, "#8fe36b")
	}
}

func (g *game) drawTurret(x, y, r float64, colour string) {
	g.page.Canvas.Circle(x, y, r, stone)
	g.page.Canvas.Circle(x, y, 0.72*r, ink)
	g.page.Canvas.Circle(x, y, 0.6*r, colour)
}
