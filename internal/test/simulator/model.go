package simulator

import (
	"math"
	"slices"

	"github.com/entrain/entrain/examples/tumble"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// A model says who may see a game's rows and events. It is written from the manual, against
// the game's own types, and calls nothing of the engines, the schema's tags and hooks included.
type model interface {
	// row is asked about a row that p does not own. The world's own fields are a table with
	// the name of its first field.
	row(w *schema.World, table string, id sim.ID, p sim.Player) access
	// hears reports whether p is to get an event. w is nil where sight does not count.
	hears(w *schema.World, event any, cause, p sim.Player) bool
	// public reports whether an event is for all, even for a player who has yet to join.
	public(event any, sighted bool) bool
}

// An access is what a player gets of a row, as distances in radii of its sight. One is 0 if sight
// does not matter, and infinite if no sight would do.
type access struct {
	drawn, predicted float64
	byAll            bool // it is predicted by all, and so is sent only for that
}

var (
	never          = math.Inf(1)
	hidden         = access{drawn: never, predicted: never}
	drawn          = access{predicted: never}
	predictedByAll = access{byAll: true}
)

// sightMargin is how many radii away a row that was in sight may still be sent.
const sightMargin = 1.1

// An openModel is that of a game that hides nothing. It names the tables that all predict.
type openModel map[string]bool

func (m openModel) row(_ *schema.World, table string, _ sim.ID, _ sim.Player) access {
	if m[table] {
		return predictedByAll
	}
	return drawn
}

func (openModel) hears(*schema.World, any, sim.Player, sim.Player) bool { return true }

func (openModel) public(any, bool) bool { return true }

var duelModel = openModel{"Bout": true, "Fighters": true, "Fireballs": true}

// tumbleModel has a player predict the bodies near its ball, and the contacts and joints that act on those.
type tumbleModel struct{ openModel }

func (m tumbleModel) row(world *schema.World, table string, id sim.ID, p sim.Player) access {
	s, ends := &schema.As[tumble.World](world).Space, []sim.ID(nil)
	switch table {
	case "Space.Bodies":
		ends = []sim.ID{id}
	case "Space.Contacts":
		ends = []sim.ID{s.Contacts.Get(id).BodyA, s.Contacts.Get(id).BodyB}
	case "Space.Joints":
		ends = []sim.ID{s.Joints.Get(id).A, s.Joints.Get(id).B}
	}
	// The lift gives way to nothing, so it counts only where no end does.
	yields := func(id sim.ID) bool { return s.Bodies.Get(id) != nil && s.Bodies.Get(id).Kind == physics.Dynamic }
	for _, end := range ends {
		if p != 0 && (yields(end) || !slices.ContainsFunc(ends, yields)) && m.near(s, end, p) {
			return access{}
		}
	}
	return drawn
}

// near reports whether there are at most 4 m between the circles that hold a body and p's ball.
func (m tumbleModel) near(s *physics.Space, id sim.ID, p sim.Player) bool {
	for own, ball := range s.Bodies.Owned(p) {
		if b := s.Bodies.Get(id); b != nil && math.Hypot(b.Pos.X-ball.Pos.X, b.Pos.Y-ball.Pos.Y) <= 4+m.radius(s, id)+m.radius(s, own) {
			return true
		}
	}
	return false
}

// radius returns how far a body's shapes reach from its origin.
func (tumbleModel) radius(s *physics.Space, body sim.ID) (r float64) {
	for _, shape := range s.Shapes.All() {
		for i := 0; shape.Body == body && i < shape.Count; i++ {
			r = max(r, math.Hypot(shape.Points[i].X, shape.Points[i].Y)+shape.Radius)
		}
	}
	return r
}

type zooModel struct{}

func (m zooModel) row(world *schema.World, table string, id sim.ID, p sim.Player) access {
	switch w := schema.As[zoo](world); table {
	case "Hands", "Deck":
		return hidden
	case "Pawns":
		at := w.Pawns.Get(id)
		return access{drawn: m.distance(w, p, float64(at.X), float64(at.Y)), predicted: never}
	case "Beasts":
		return m.beast(w, id, p)
	}
	return openModel{"Wind": true, "Balls": true}.row(world, table, id, p)
}

// beast has a player predict the beasts that it rides, and all that lie under what it predicts.
func (m zooModel) beast(w *zoo, id sim.ID, p sim.Player) access {
	shown := func(id sim.ID) bool {
		b := w.Beasts.Get(id)
		return b != nil && (p != 0 && w.Beasts.Owner(id) == p || b.VisibleTo(w, p))
	}
	distance := func(b *beast) float64 {
		return m.distance(w, p, float64(b.At.X)/float64(fixed.One), float64(b.At.Y)/float64(fixed.One))
	}
	if !shown(id) {
		return hidden
	}
	a := access{drawn: distance(w.Beasts.Get(id)), predicted: never}
	descend := func(from sim.ID, by access) {
		for n := w.Beasts.Len(); p != 0 && n > 0 && shown(from); n, from = n-1, w.Beasts.Get(from).Under {
			if from == id {
				a.drawn, a.predicted = min(a.drawn, by.drawn), min(a.predicted, by.predicted)
			}
		}
	}
	for _, me := range w.Pawns.Owned(p) {
		descend(me.Mount, access{})
	}
	for top, b := range w.Beasts.All() {
		if w.Beasts.Owner(top) == p {
			descend(top, access{})
		} else if b.Rider == p {
			descend(top, access{drawn: never, predicted: distance(b)})
		}
	}
	return a
}

func (zooModel) distance(w *zoo, p sim.Player, x, y float64) float64 {
	s := zooSight(w, p)
	if s.Radius <= 0 {
		return never
	}
	return math.Sqrt((x-s.X)*(x-s.X)+(y-s.Y)*(y-s.Y)) / s.Radius
}

func (m zooModel) hears(w *schema.World, event any, cause, p sim.Player) bool {
	switch e := event.(type) {
	case whisper:
		return e.VisibleTo(nil, p)
	case bang:
		return w == nil || p != 0 && p == cause || m.distance(schema.As[zoo](w), p, float64(e.X), float64(e.Y)) <= 1
	}
	return true
}

func (zooModel) public(event any, sighted bool) bool {
	_, secret := event.(whisper)
	_, placed := event.(bang)
	return !secret && (!placed || !sighted)
}

type galleryModel struct{ openModel }

func (m galleryModel) row(w *schema.World, table string, id sim.ID, p sim.Player) access {
	for _, me := range schema.As[gallery](w).Shooters.Owned(p) {
		if table == "Lifts" && me.Lift == id {
			return access{}
		}
	}
	return m.openModel.row(w, table, id, p)
}

func (galleryModel) public(event any, _ bool) bool {
	_, secret := event.(beep)
	return !secret
}

func (galleryModel) hears(_ *schema.World, event any, _, p sim.Player) bool {
	e, secret := event.(beep)
	return !secret || e.VisibleTo(nil, p)
}
