package siege

import (
	"errors"
	"iter"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// Move orders soldiers into a formation round a point. Make them with [Moves].
type Move struct {
	Units []sim.ID `net:"max=400"`
	First int16    `net:"min=0,max=999"` // the place in the formation of Units[0]
	To    fixed.Vec2
	March bool // ignore enemies on the way
}

// moveSize is the most units in one Move, which keeps it within a command's 4 KiB.
const moveSize = 400

// Moves yields the commands that send any number of soldiers to one formation.
func Moves(units []sim.ID, to fixed.Vec2, march bool) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		for first := 0; first < min(len(units), Army); first += moveSize {
			if !yield(Move{units[first:min(first+moveSize, len(units))], int16(first), to, march}) {
				return
			}
		}
	}
}

// Build orders a tower or barracks.
type Build struct {
	Kind Kind `net:"min=3,max=4"`
	At   fixed.Vec2
}

// BuildTicks is how long a building takes to finish.
const BuildTicks = 4 * TickRate

const (
	buildRange = 260 * fixed.One // from another of the side's buildings
	buildGap   = 16 * fixed.One  // so that troops can pass
)

// Why a building is refused, in words for the player.
var (
	errKind    = errors.New("that cannot be built")
	errGold    = errors.New("not enough gold")
	errTooMany = errors.New("too many buildings")
	errBlocked = errors.New("something is in the way")
	errTooFar  = errors.New("too far from your buildings")
)

// CheckBuild returns why a team may not build, or nil. The rules decide with it,
// and a client uses it to say no before the order is sent.
func (w *World) CheckBuild(team Team, b Build) error {
	if b.Kind != Tower && b.Kind != Barracks {
		return errKind
	}
	site := fixed.Circle{Center: b.At, Radius: traits[b.Kind].Radius + buildGap}
	switch side := &w.Sides[team]; {
	case side.Gold < traits[b.Kind].Cost:
		return errGold
	case side.Buildings >= MaxBuildings:
		return errTooMany
	case inland(b.At, site.Radius) != b.At, w.Land.wet(site), w.Land.nearMine(site):
		return errBlocked
	}
	err := errTooFar
	for _, u := range w.Units.All() {
		switch {
		case !u.Kind.Building():
		case site.Overlaps(u.footprint()):
			return errBlocked
		case u.Team == team && u.Pos.Within(b.At, buildRange):
			err = nil
		}
	}
	return err
}

// takeOrders carries out the players' commands and hotkeys, and the computer's.
func (w *World) takeOrders(t *tick) {
	for p, command := range t.Commands() {
		if c := w.Commander(p); c != nil {
			switch order := command.(type) {
			case Move:
				w.move(c, order)
			case Build:
				w.build(c, order)
			}
		}
	}
	for p, in := range t.Inputs() {
		if c := w.Commander(p); c != nil {
			w.hotkeys(c, in)
		}
	}
	for team, players := range w.Players() {
		if players == 0 && !t.Partial() {
			w.hotkeys(&Commander{Team: Team(team)}, think(w, Team(team)))
		}
	}
}

func (w *World) hotkeys(c *Commander, in Input) {
	at := fixed.V2(int(in.X), int(in.Y))
	if in.Fortify {
		w.build(c, Build{Kind: Tower, At: at})
	}
	if in.Charge {
		c.point(at)
		place := 0
		for _, u := range w.Units.All() {
			if c.leads(u) {
				w.send(u, at, place, Hold)
				place++
			}
		}
	}
}

// move trusts nothing in the order: it may name the dead, or the enemy.
func (w *World) move(c *Commander, m Move) {
	c.point(inland(m.To, 0))
	stance := Hold
	if m.March {
		stance = March
	}
	for i, id := range m.Units {
		if u := w.Units.Get(id); u != nil && c.leads(u) {
			w.send(u, c.Flag, int(m.First)+i, stance)
		}
	}
}

func (w *World) send(u *Unit, to fixed.Vec2, place int, stance Stance) {
	u.Goal = inland(to.Add(w.Land.formation[place%Army]), traits[u.Kind].Radius)
	u.Stance = stance
}

func (w *World) build(c *Commander, b Build) {
	if w.CheckBuild(c.Team, b) != nil {
		return
	}
	c.point(b.At)
	w.Sides[c.Team].Gold -= traits[b.Kind].Cost
	w.add(Unit{Kind: b.Kind, Team: c.Team, Pos: b.At, Ready: w.now() + BuildTicks})
}

func (c *Commander) leads(u *Unit) bool { return u.Team == c.Team && !u.Kind.Building() }

func (c *Commander) point(at fixed.Vec2) {
	c.Flag = at
	c.Orders++
}
