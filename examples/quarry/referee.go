package quarry

import "github.com/entrain/entrain/sim"

// RespawnTicks is how long a soldier stays dead, which leaves time for the kill-cam.
const RespawnTicks = 4 * TickRate

const (
	breakTicks = 6 * TickRate
	startTicks = TickRate / 2
)

// A Round is won by the team with more kills when its time is up.
type Round struct {
	// Left is the number of ticks until the round ends, or once it is Over until the next.
	Left int
	Over bool
	// Score has each Team's kills.
	Score [Blue + 1]int
	// Winner is NoTeam until the round is over, and after a draw.
	Winner Team
}

// Killed is announced for each death. Its cause is the killer.
type Killed struct {
	Victim   sim.Player
	Headshot bool
}

func start(w *World, t *tick) {
	w.addChunks()
	beginRound(w, t, w.Setup)
}

// referee does all that only the server decides.
func referee(w *World, t *tick) {
	for p := range t.Left() {
		leave(w, p)
	}
	for p := range t.Joined() {
		join(w, t, p)
	}
	for p, in := range t.Inputs() {
		s := w.Soldier(p)
		s.Health, s.wounds = s.Health-s.wounds, 0
		switch {
		case s.Respawn > 1:
			s.Respawn--
		case s.Respawn == 1:
			s.Respawn, s.Health = 0, MaxHealth
		case !s.Alive():
			bury(w, t, p)
		case in.Use && s.Busy <= rifleTicks:
			w.changeSeat(p)
		}
	}

	w.Round.Left--
	if w.Round.Left == 0 && w.Round.Over {
		nextRound(w, t)
	} else if w.Round.Left == 0 {
		endRound(w)
	}
}

func bury(w *World, t *tick, p sim.Player) {
	s, victim := w.Soldier(p), owned(&w.Players, p)
	t.Announce(s.killer, Killed{Victim: p, Headshot: s.headshot})
	if !w.Round.Over {
		victim.Deaths++
		victim.Totals.Deaths++
		w.Round.Score[s.Team.enemy()]++
		if killer := owned(&w.Players, s.killer); killer != nil && killer != victim {
			killer.Kills++
			killer.Totals.Kills++
			if s.headshot {
				killer.Totals.Headshots++
			}
		}
	}
	w.sendHome(t, p, RespawnTicks)
}

func endRound(w *World) {
	r := &w.Round
	r.Over, r.Left = true, breakTicks
	for team := Red; team <= Blue; team++ {
		if r.Score[team] > r.Score[team.enemy()] {
			r.Winner = team
		}
	}
	for _, player := range w.Players.All() {
		if player.Team == r.Winner {
			player.Totals.Wins++
		}
	}
}

// nextRound changes the map. The match then waits for its players to get the chunks around them.
func nextRound(w *World, t *tick) {
	next := w.Setup
	next.Map = (next.Map + 1) % uint16(len(maps))
	t.Load(next.Bytes())
	beginRound(w, t, next)
}

func beginRound(w *World, t *tick, s Setup) {
	w.landscape(maps[s.Map], t.Rand())
	w.Round = Round{Left: int(s.Seconds) * TickRate}
	w.Grenades.Clear()
	for id, player := range w.Players.All() {
		player.Kills, player.Deaths = 0, 0
		w.sendHome(t, w.Players.Owner(id), startTicks)
	}
}
