package main

import (
	"math"

	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// A loadGame is what the matches of a load play.
type loadGame[W, I any] struct {
	// rules returns one match's, which change nothing once stopped reports true.
	rules func(stopped func() bool) sim.Game[W, I]
	// rows returns what is compared between the server and a client.
	rows func(*W) []entry[placedMote]
	// play, if set, gives every client's input. If not, all but the first of a match are extras.
	play func(view *W, p sim.Player) I
}

// sides starts either process of a load.
type sides interface {
	startServer(brief) side
	startClients(brief) side
}

func (l load) sides() sides {
	if l.Arena {
		return loadGame[arena.World, arena.Input]{rules: arenaRules, rows: fighters, play: arena.Bot}
	}
	return loadGame[stage[placedMote], pad]{rules: l.game, rows: (*stage[placedMote]).entries}
}

// game returns one match's game, whose swarm moves until stopped reports true.
func (l load) game(stopped func() bool) sim.Game[stage[placedMote], pad] {
	s := placedSwarmScene(l.Rows)
	s.ticks = math.MaxUint64
	g, follows := s.game(), map[sim.Player]sim.ID{}
	move := g.Step
	g.Step = func(w *stage[placedMote], t *sim.Tick[stage[placedMote], pad]) {
		for p := range t.Joined() {
			follows[p] = w.nth(seatNumber(t.Identity(p).Data))
		}
		if !stopped() {
			move(w, t)
		}
	}
	if l.Radius > 0 {
		g.Sight = func(w *stage[placedMote], p sim.Player) sim.Sight {
			m := w.Rows.Get(follows[p])
			return sim.Sight{X: float64(m.X), Y: float64(m.Y), Radius: l.Radius}
		}
	}
	return g
}

func arenaRules(stopped func() bool) sim.Game[arena.World, arena.Input] {
	g := arena.Game
	g.Step = func(w *arena.World, t *sim.Tick[arena.World, arena.Input]) {
		if !stopped() {
			arena.Game.Step(w, t)
		}
	}
	return g
}

// fighters returns their health, and their places in the steps that are sent.
func fighters(w *arena.World) (rows []entry[placedMote]) {
	steps := func(n fixed.Num) uint16 { return uint16(int(math.Round(16 * n.Float()))) }
	for id, f := range w.Fighters.All() {
		rows = append(rows, entry[placedMote]{id, placedMote{X: steps(f.Pos.X), Y: steps(f.Pos.Y), HP: f.Health}})
	}
	return rows
}
