package arena

import (
	"strconv"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// The measures of a round.
const (
	KillsToWin   = 10
	RespawnTicks = 2 * TickRate

	shieldTicks  = 2 * TickRate // after a spawn, or until the first shot
	medkitTicks  = 10 * TickRate
	medkitHealth = 50
	medkitReach  = Radius + 12*fixed.One
)

// A Medkit heals whoever walks over it, and comes back after a while.
type Medkit struct {
	Pos   fixed.Vec2
	Taken uint16 // ticks until it is back
}

// Killed is announced when a fighter dies. Killer is zero if that player has left.
type Killed struct {
	Killer, Victim Badge
	At             fixed.Vec2 `net:"step=0.25"`
}

// Won is announced when a round ends. The next begins at once.
type Won struct{ Winner Badge }

func placeMedkits(w *World, _ *tick) {
	for _, at := range medkitPlaces {
		w.Medkits.Add(Medkit{Pos: at})
	}
}

func join(w *World, t *tick, p sim.Player) {
	badge := Badge{Name: tidy(t.Identity(p).Name, maxNameBytes), Colour: freeColour(w)}
	if badge.Name == "" {
		badge.Name = "Player " + strconv.Itoa(int(badge.Colour)+1)
	}
	w.Fighters.AddFor(p, Fighter{Badge: badge, Pos: safestSpawn(w, t), Health: MaxHealth, Shield: shieldTicks})
}

func freeColour(w *World) uint8 {
	var taken [256]bool
	for _, f := range w.Fighters.All() {
		taken[f.Colour] = true
	}
	for colour, used := range taken {
		if !used {
			return uint8(colour)
		}
	}
	return 0
}

// safestSpawn returns the spawn point farthest from the living, give or take some luck.
func safestSpawn(w *World, t *tick) fixed.Vec2 {
	best, bestRoom := spawns[0], fixed.Num(0)
	for _, at := range spawns {
		room := Width * fixed.One
		for _, f := range w.Fighters.All() {
			if f.Alive() {
				room = min(room, at.Dist(f.Pos))
			}
		}
		room += fixed.FromInt(t.Rand().IntN(100))
		if room > bestRoom {
			best, bestRoom = at, room
		}
	}
	return best
}

// referee settles deaths, respawns, medkits and the round.
func referee(w *World, t *tick) {
	for id, f := range w.Fighters.All() {
		f.Away = !t.Connected(w.Fighters.Owner(id))
		switch {
		case f.Respawn == 1:
			f.Pos = safestSpawn(w, t)
			f.Respawn, f.Health, f.Shield = 0, MaxHealth, shieldTicks
			w.Fighters.Teleport(id) // or it would be seen, and could be shot, sliding there
		case f.Alive() && f.Health == 0:
			kill(w, t, id, f)
		}
	}
	for _, kit := range w.Medkits.All() {
		offer(w, kit)
	}
	for id, f := range w.Fighters.All() {
		if f.Kills >= KillsToWin {
			t.Announce(w.Fighters.Owner(id), Won{Winner: f.Badge})
			clearScores(w)
		}
	}
}

func kill(w *World, t *tick, id sim.ID, f *Fighter) {
	f.Respawn, f.Vel, f.Dig = RespawnTicks, fixed.Vec2{}, 0
	f.Deaths++
	event := Killed{Victim: f.Badge, At: f.Pos}
	if killer := w.Fighters.Get(f.HurtBy); killer != nil {
		killer.Kills++
		event.Killer = killer.Badge
	}
	t.Announce(w.Fighters.Owner(id), event)
}

func offer(w *World, kit *Medkit) {
	if kit.Taken > 0 {
		kit.Taken--
		return
	}
	for _, f := range w.Fighters.All() {
		if f.Alive() && f.Health < MaxHealth && f.Pos.Within(kit.Pos, medkitReach) {
			f.Health, kit.Taken = min(f.Health+medkitHealth, MaxHealth), medkitTicks
			return
		}
	}
}

func clearScores(w *World) {
	for _, f := range w.Fighters.All() {
		f.Kills, f.Deaths = 0, 0
	}
}
