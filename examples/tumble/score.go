package tumble

import (
	"cmp"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// What a fall in the sea scores.
const (
	BlockPoints = 1
	GoldPoints  = 5
	ShovePoints = 3
)

const (
	thudSpeed  = 4 // m/s: a slower impact is silent, and is no shove
	shoveTicks = 3 * TickRate
)

// Painter returns the player whose colour a body has, or 0. That player may have left.
func Painter(b *physics.Body) sim.Player { return sim.Player(b.Tag) }

// paint passes colours across contacts. A ball paints blocks and the wrecker, the
// wrecker paints blocks, and a block paints those that have no colour yet.
func (w *World) paint() {
	pass := func(from, to *physics.Body, brush, surface int32) {
		switch {
		case from.Tag == 0:
		case brush == Ball && surface == Wrecker,
			(brush == Ball || brush == Wrecker) && isBlock(surface),
			isBlock(brush) && isBlock(surface) && to.Tag == 0:
			to.Tag = from.Tag
		}
	}
	for _, c := range w.Space.Contacts.All() {
		a, b := w.Space.Bodies.Get(c.BodyA), w.Space.Bodies.Get(c.BodyB)
		if a != nil && b != nil && a.Tag != b.Tag {
			tagA, tagB := w.tagOf(c.ShapeA), w.tagOf(c.ShapeB)
			pass(a, b, tagA, tagB)
			pass(b, a, tagB, tagA)
		}
	}
}

func isBlock(tag int32) bool { return tag == Block || tag == Gold }

// bump makes a hard impact heard, and notes who has shoved whom.
func (w *World) bump(t *tick, hit physics.Impact) {
	if hit.Speed < thudSpeed {
		return
	}
	p, q := w.Space.Bodies.Owner(hit.BodyA), w.Space.Bodies.Owner(hit.BodyB)
	t.Emit(cmp.Or(p, q), Thud{hit.Point, hit.Speed})
	if a, b := w.Player(p), w.Player(q); a != nil && b != nil {
		a.Shover, a.ShovedAt = q, t.Number()
		b.Shover, b.ShovedAt = p, t.Number()
	}
}

// sink scores what has touched the sea. A ball starts again, and a block is gone.
func (w *World) sink(t *tick, sea physics.Touch) {
	id := sea.BodyB
	body := w.Space.Bodies.Get(id)
	splash := Splash{X: body.Pos.X, By: Painter(body), Points: BlockPoints}
	switch w.tagOf(sea.ShapeB) {
	case Ball:
		p := w.Space.Bodies.Owner(id)
		player := w.Player(p)
		splash.By, splash.Points = player.Shover, ShovePoints
		if t.Number() > player.ShovedAt+shoveTicks {
			splash.By = 0
		}
		player.Shover, body.Vel, body.Spin = 0, physics.Vec2{}, 0
		w.Space.Place(id, w.startOf(p), 0)
	case Gold:
		splash.Points = GoldPoints
		fallthrough
	case Block:
		w.Space.Bodies.Remove(id)
		w.Round.Blocks--
	default:
		return
	}
	if scorer := w.Player(splash.By); scorer != nil && !w.Round.Over {
		scorer.Score += splash.Points
	} else {
		splash.By, splash.Points = 0, 0
	}
	t.Emit(0, splash)
}

// referee ends the round, and after the break begins the next.
func (w *World) referee(t *tick) {
	switch r, due := &w.Round, t.Number() >= w.Round.Ends; {
	case r.Over && due:
		w.newRound(t)
	case !r.Over && (due || r.Blocks == 0):
		r.Over, r.Ends = true, t.Number()+BreakTicks
		winner := w.Leader()
		if player := w.Player(winner); player != nil {
			player.Wins++
		}
		t.Announce(0, RoundOver{r.Number, winner})
	}
}

// Leader returns the player who has scored more in this round than any other, or 0.
func (w *World) Leader() (leader sim.Player) {
	best := 0
	for id, player := range w.Players.All() {
		switch {
		case player.Score > best:
			leader, best = w.Players.Owner(id), player.Score
		case player.Score == best:
			leader = 0
		}
	}
	return leader
}

func (w *World) newRound(t *tick) {
	w.Round = Round{Number: w.Round.Number + 1, Ends: t.Number() + RoundTicks}
	w.Space.Bodies.Clear() // the next step removes their shapes, joints and contacts
	w.buildMachines()
	w.buildStacks()
	for id, player := range w.Players.All() {
		player.Score, player.Shover = 0, 0
		w.addBall(w.Players.Owner(id))
	}
}
