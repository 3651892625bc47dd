package siege

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

const (
	startGold    = 250
	startReserve = 4000
	musterRate   = 4 // soldiers that a keep or barracks sends out in a tick

	// What comes in each second.
	keepGold        = 3
	mineGold        = 3
	barracksRecruit = 2
)

// deploy sets up a battle: on each side a keep, and a block of troops in each lane.
func (w *World) deploy(random *sim.Rand) {
	w.Units.Clear()
	w.Mines = [Lanes]Mine{}
	for team := range Team(2) {
		w.Sides[team] = Side{Gold: startGold, Reserve: startReserve, Wins: w.Sides[team].Wins}
		w.add(Unit{Kind: Keep, Team: team, Pos: w.Land.Keeps[team]})
		for i := range Army {
			const files = 22
			lane, rank, file := i%Lanes, i/Lanes/files, i/Lanes%files
			behind := (300 + 9*rank) * (2*int(team) - 1)
			pos := w.Land.Mines[lane].Add(fixed.V2(behind, 9*file-9*files/2))
			w.addSoldier(random, kindAt(i*100/Army), team, pos, lane)
		}
	}
}

// kindAt returns who stands so many percent of the way back in an army.
func kindAt(percent int) Kind {
	switch {
	case percent < 13:
		return Knight
	case percent < 66:
		return Spearman
	default:
		return Archer
	}
}

func (w *World) addSoldier(random *sim.Rand, kind Kind, team Team, pos fixed.Vec2, lane int) {
	goal := w.Land.Mines[lane].Add(fixed.V2(0, random.IntN(201)-100))
	w.add(Unit{Kind: kind, Team: team, Pos: pos, Goal: goal})
}

// earn settles, once a second, who holds each mine, and pays both sides.
func (w *World) earn(g *grid) {
	if w.now()%TickRate != 0 {
		return
	}
	for i, at := range w.Land.Mines {
		mine := &w.Mines[i]
		for team := range Team(2) {
			if g.nearest(team, at, MineRadius) != 0 && g.nearest(team.Enemy(), at, MineRadius) == 0 {
				*mine = Mine{Held: true, Team: team}
			}
		}
		if mine.Held {
			w.Sides[mine.Team].Gold += mineGold
		}
	}
	for _, u := range w.Units.All() {
		switch {
		case u.Kind == Keep:
			w.Sides[u.Team].Gold += keepGold
		case w.trains(u):
			w.Sides[u.Team].Reserve += barracksRecruit
		}
	}
}

func (w *World) trains(u *Unit) bool { return u.Kind == Barracks && w.now() >= u.Ready }

// reinforce replaces the fallen from the reserve, at the newest barracks if there
// is one, and otherwise at the keep.
func (w *World) reinforce(random *sim.Rand) {
	var gates [2]*Unit
	for _, u := range w.Units.All() {
		if u.Kind == Keep || w.trains(u) {
			gates[u.Team] = u
		}
	}
	for team, gate := range gates {
		side := &w.Sides[team]
		for n := 0; gate != nil && n < musterRate && side.Troops < Army && side.Reserve > 0; n++ {
			side.Reserve--
			door := fixed.Polar(traits[gate.Kind].Radius+closeEnough, fixed.FromInt(random.IntN(360)))
			w.addSoldier(random, kindAt(random.IntN(100)), gate.Team, gate.Pos.Add(door), random.IntN(Lanes))
		}
	}
}
