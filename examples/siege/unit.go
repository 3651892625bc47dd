package siege

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// A Unit is a soldier, or a building, which is a unit that cannot move.
type Unit struct {
	Pos    fixed.Vec2 `net:"step=0.25"`
	Goal   fixed.Vec2 `net:"step=1,snap"`
	Foe    sim.ID     // whom it is after, or 0
	Ready  int32      // the tick from which it can strike; a new building is unfinished until then
	Health int16
	Kind   Kind `net:"min=0,max=5"`
	Team   Team `net:"min=0,max=1"`
	Stance Stance
}

// A Stance is how a soldier treats its goal.
type Stance uint8

// The stances.
const (
	Advance Stance = iota // no orders: fight through the goal and on to the enemy's keep
	Hold                  // fight to the goal and stay near it
	March                 // ignore enemies until the goal, then hold it
)

// A Kind is a kind of unit.
type Kind uint8

// The kinds. Those from Tower on are buildings.
const (
	Spearman Kind = iota
	Archer
	Knight
	Tower
	Barracks // trains the reserve, and sends it out from nearer the front
	Keep
)

// Traits are what all units of a kind share. Times are in ticks.
type Traits struct {
	Radius, Range, Speed fixed.Num
	Health, Damage       int16
	Reload               int32
	Cost                 int32 // 0 if it cannot be built
}

var traits = [...]Traits{
	Spearman: {Radius: 4 * fixed.One, Range: 8 * fixed.One, Speed: 7 * fixed.One / 4, Health: 110, Damage: 9, Reload: 16},
	Archer:   {Radius: 4 * fixed.One, Range: 64 * fixed.One, Speed: 3 * fixed.One / 2, Health: 50, Damage: 5, Reload: 32},
	Knight:   {Radius: 4 * fixed.One, Range: 8 * fixed.One, Speed: 5 * fixed.One / 2, Health: 200, Damage: 16, Reload: 20},
	Tower:    {Radius: 14 * fixed.One, Range: 120 * fixed.One, Health: 2500, Damage: 30, Reload: 6, Cost: 100},
	Barracks: {Radius: 20 * fixed.One, Health: 3000, Cost: 150},
	Keep:     {Radius: 40 * fixed.One, Range: 140 * fixed.One, Health: 24000, Damage: 55, Reload: 4},
}

// Traits returns the kind's traits.
func (k Kind) Traits() Traits { return traits[k] }

// Building reports whether the kind is a building.
func (k Kind) Building() bool { return k >= Tower }

const (
	sight       = 84 * fixed.One
	lookEvery   = 8 // ticks; units take turns, since the search is most of their cost
	closeEnough = 5 * fixed.One
	passingBy   = 40 * fixed.One
)

// fight lets every unit choose a foe, and strike or move.
func (w *World) fight(g *grid) {
	now := w.now()
	for id, u := range w.Units.All() {
		kind := &traits[u.Kind]
		switch {
		case u.Stance == March || kind.Damage == 0:
			u.Foe = 0
		case (uint64(id)+uint64(now))%lookEvery == 0:
			u.Foe = g.nearest(u.Team.Enemy(), u.Pos, max(sight, kind.Range))
		}
		switch foe := w.foeOf(u); {
		case foe == nil:
			w.walk(u)
		case !u.Pos.Within(foe.Pos, kind.Range+traits[foe.Kind].Radius):
			u.Pos = u.Pos.Toward(foe.Pos, kind.Speed)
		case now >= u.Ready:
			foe.Health = max(foe.Health-kind.Damage, 0)
			u.Ready = now + kind.Reload
		}
	}
}

func (w *World) foeOf(u *Unit) *Unit {
	if u.Foe == 0 {
		return nil
	}
	return w.Units.Get(u.Foe)
}

func (w *World) walk(u *Unit) {
	switch {
	case u.Kind.Building():
	case u.Stance == Advance && u.Pos.Within(u.Goal, passingBy):
		u.Goal = w.Land.Keeps[u.Team.Enemy()]
	case u.Stance == March && u.Pos.Within(u.Goal, passingBy):
		u.Stance = Hold
	case !u.Pos.Within(u.Goal, closeEnough):
		u.Pos = u.Pos.Toward(u.Goal, traits[u.Kind].Speed)
	}
}

// jostle moves soldiers out of each other, and out of lakes and buildings.
func (w *World) jostle(g *grid) {
	for i := range g.count {
		if b := &g.bodies[i]; !b.unit.Kind.Building() {
			b.unit.Pos = inland(b.unit.Pos.Add(g.pressure(b)), traits[b.unit.Kind].Radius)
		}
	}
	for _, lake := range w.Land.Lakes {
		g.evict(lake)
	}
	for _, u := range w.Units.All() {
		if u.Kind.Building() {
			g.evict(u.footprint())
		}
	}
}

func (u *Unit) footprint() fixed.Circle {
	return fixed.Circle{Center: u.Pos, Radius: traits[u.Kind].Radius}
}

// bury removes the fallen. They have all had their turn by now, so it is no
// advantage to come early in the table.
func (w *World) bury(t *tick) {
	for id, u := range w.Units.All() {
		if u.Health > 0 {
			continue
		}
		t.Emit(0, Fell{At: u.Pos, Kind: u.Kind, Team: u.Team})
		w.count(u, -1)
		if u.Kind == Keep {
			w.defeat(t, u.Team)
		}
		w.Units.Remove(id)
	}
	for team, side := range w.Sides {
		if int32(side.Troops)+side.Reserve < routed {
			w.defeat(t, Team(team))
		}
	}
}

func (w *World) defeat(t *tick, loser Team) {
	if w.Truce == 0 {
		w.Winner, w.Truce = loser.Enemy(), truceTicks
		w.Sides[w.Winner].Wins++
		t.Announce(0, Won{w.Winner})
	}
}

func (w *World) add(u Unit) {
	u.Health = traits[u.Kind].Health
	w.count(&u, 1)
	w.Units.Add(u)
}

func (w *World) count(u *Unit, change int16) {
	if u.Kind.Building() {
		w.Sides[u.Team].Buildings += change
	} else {
		w.Sides[u.Team].Troops += change
	}
}
