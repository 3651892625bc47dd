// Package siege is a strategy game with 2,000 units, made for Lockstep: only
// orders cross the network. Its state is integers and fixed numbers, so it is the
// same on every processor.
//
// Two sides each field a thousand troops, who march and fight by themselves until
// they are given orders. Mines pay for towers and barracks, and a side wins by
// razing the other's keep or routing its army. Allies share one army, and a side
// that has no player is led by the computer.
package siege

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// Game is the rules. A match's setup is any text, and picks the map.
var Game = sim.Game[World, Input]{
	Name:     "siege",
	Version:  "1",
	TickRate: TickRate,
	Commands: []any{Move{}, Build{}},
	Events:   []any{Fell{}, Won{}},
	Prepare:  prepare,
	Init:     start,
	Step:     step,
}

const (
	// TickRate is low, as is usual for strategy games. The view blends between ticks.
	TickRate = 20
	// Army is the number of troops that a side fields while its reserve lasts.
	Army = 1000
	// MaxBuildings is the most that a side can have, its keep included.
	MaxBuildings = 16

	routed     = 50           // a side with fewer troops, its reserve included, gives up
	truceTicks = 6 * TickRate // from a victory to the next battle
)

// World is the whole state.
//
// Units belong to the server, not to players. A client under state sync predicts
// the rows that it owns, and could never guess a thousand soldiers right.
type World struct {
	Land *Land `net:"-"`

	Clock      fixed.Num // ticks since the match began; it blends, for animation
	Truce      int16     // ticks until the next battle; 0 during one
	Winner     Team      `net:"min=0,max=1"` // of the last battle
	Sides      [2]Side
	Mines      [Lanes]Mine
	Units      sim.Table[Unit]
	Commanders sim.Table[Commander]
}

// A Team is 0, in the west, or 1, in the east.
type Team uint8

// Enemy returns the other team.
func (t Team) Enemy() Team { return 1 - t }

// A Side is what a team's players share.
type Side struct {
	Gold      int32
	Reserve   int32 // troops who wait to replace the fallen
	Troops    int16 // in the field
	Buildings int16
	Wins      int16
}

// A Mine pays the team that last had it to itself.
type Mine struct {
	Held bool
	Team Team `net:"min=0,max=1"`
}

// A Commander belongs to a player, and says which side the player is on.
type Commander struct {
	Team   Team       `net:"min=0,max=1"`
	Flag   fixed.Vec2 `net:"snap"` // where the last order pointed
	Orders uint32     // how many have been carried out
}

// Input is two hotkeys. Orders that name units are commands, but a bot has only
// input, and can play with these.
type Input struct {
	X       int16 `net:"min=0,max=1600"`
	Y       int16 `net:"min=0,max=900"`
	Charge  bool  `net:"press"` // the whole army fights its way to X, Y
	Fortify bool  `net:"press"` // build a tower at X, Y
}

// Fell is emitted when a unit is destroyed.
type Fell struct {
	At   fixed.Vec2
	Kind Kind
	Team Team
}

// Won is announced when a battle is decided.
type Won struct{ Team Team }

type tick = sim.Tick[World, Input]

// Commander returns p's commander, or nil if p has none.
func (w *World) Commander(p sim.Player) *Commander {
	for _, c := range w.Commanders.Owned(p) {
		return c
	}
	return nil
}

// Players returns how many players each team has.
func (w *World) Players() (count [2]int) {
	for _, c := range w.Commanders.All() {
		count[c.Team]++
	}
	return count
}

func (w *World) now() int32 { return int32(w.Clock.Int()) }

func start(w *World, t *tick) { w.deploy(t.Rand()) }

func step(w *World, t *tick) {
	w.enlist(t)
	if w.Truce == 0 {
		w.takeOrders(t)
	}
	if t.Partial() {
		return // a predicting client shows only its own commander from this step
	}
	w.Clock += fixed.One
	if w.Truce > 0 {
		w.Truce--
		if w.Truce == 0 {
			w.deploy(t.Rand())
		}
		return
	}
	var g grid // on the stack: it is rebuilt each tick, so it is not state
	g.fill(&w.Units)
	w.fight(&g)
	w.jostle(&g)
	w.bury(t)
	w.earn(&g)
	w.reinforce(t.Rand())
}

// enlist puts each new player on the side that has fewer.
func (w *World) enlist(t *tick) {
	for p := range t.Left() {
		w.Commanders.RemoveOwned(p)
	}
	for p := range t.Joined() {
		var team Team
		if count := w.Players(); count[1] < count[0] {
			team = 1
		}
		w.Commanders.AddFor(p, Commander{Team: team})
	}
}
