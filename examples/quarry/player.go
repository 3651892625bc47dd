package quarry

import (
	"cmp"
	"math"

	"github.com/entrain/entrain/sim"
)

// A Team is one of the two sides. It is numbered as a queue numbers them.
type Team uint8

// The teams.
const (
	NoTeam Team = iota
	Red
	Blue
)

func (t Team) enemy() Team  { return Red + Blue - t }
func (t Team) brick() Block { return RedBrick + Block(t-Red) }

// facing returns the yaw from a team's base to the enemy's.
func (t Team) facing() float64 { return [...]float64{Red: -math.Pi / 2, Blue: math.Pi / 2}[t] }

// A Player is a line of the scoreboard. It has no position, so everyone is sent it.
type Player struct {
	Name string `net:"max=48"`
	Team Team
	// Kills and Deaths are those of this round.
	Kills, Deaths int
	Totals        Totals `net:"owner"`
}

// Totals is the profile: what an account has done in all its matches.
type Totals struct{ Kills, Headshots, Deaths, Wins, Dug int }

func keep(w *World, p sim.Player) any {
	if player := owned(&w.Players, p); player != nil {
		return player.Totals
	}
	return nil
}

func join(w *World, t *tick, p sim.Player) {
	team := cmp.Or(Team(t.Team(p)), w.smallerTeam())
	w.Players.AddFor(p, Player{Name: cmp.Or(t.Identity(p).Name, "Guest"), Team: team, Totals: t.Profile(p).(Totals)})
	w.Soldiers.AddFor(p, Soldier{Team: team})
	w.sendHome(t, p, startTicks)
}

func leave(w *World, p sim.Player) {
	w.alight(p)
	for id := range w.Trucks.Owned(p) {
		w.Trucks.SetOwner(id, 0)
	}
	w.Players.RemoveOwned(p)
	w.Soldiers.RemoveOwned(p)
	w.Grenades.RemoveOwned(p)
}

func (w *World) smallerTeam() Team {
	var size [Blue + 1]int
	for _, player := range w.Players.All() {
		size[player.Team]++
	}
	if size[Blue] < size[Red] {
		return Blue
	}
	return Red
}
