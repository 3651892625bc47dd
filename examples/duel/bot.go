package duel

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// Bot plays for p, as the computer plays a free corner. Give it to Server.AddBot.
func Bot(w *World, p sim.Player) Input {
	for _, f := range w.Fighters.Owned(p) {
		return think(w, f.Corner)
	}
	return Input{}
}

// moodTicks is how long the bot sticks to a plan.
const moodTicks = 32

// think chooses an input from the world alone, so that it can be rolled back.
func think(w *World, corner int8) Input {
	fighters := w.Corners()
	me, foe := fighters[corner], fighters[1-corner]
	if me == nil || foe == nil {
		return Input{}
	}
	gap := (foe.Pos.X - me.Pos.X).Abs().Int()
	mood := roll(w.Bout, corner)
	toward, alert := me.Facing, mood%2 == 0
	switch {
	case me.Action == Jump:
		return Input{Kick: me.Vel.Y < 0 && gap < 200}
	case me.Action == Jab && me.Spent:
		return Input{Kick: alert}
	case alert && w.fireballNear(me):
		return Input{X: -toward}
	case alert && foe.airborne() && foe.Action != Down && gap < 170:
		return Input{Y: -1, Punch: true}
	case alert && foe.Action >= Jab && gap < 260:
		if foe.Low {
			return Input{X: -toward, Y: -1}
		}
		return Input{X: -toward}
	}
	return offence(toward, gap, mood/2%10, w.Bout.Timer%moodTicks == 0)
}

// offence follows one of ten plans. It presses buttons only on the beat, which
// leaves a person time to answer.
func offence(toward int8, gap int, plan uint32, beat bool) Input {
	switch {
	case plan == 0:
		return Input{X: -toward}
	case plan == 1:
		return Input{}
	case gap > 420:
		return Input{X: toward, Special: beat && plan < 5}
	case gap > 230 && plan == 2:
		return Input{X: toward, Y: 1}
	case gap > 230, gap > 180 && plan > 6:
		return Input{X: toward}
	case plan < 4:
		return Input{Y: -1, Kick: beat}
	case plan < 7:
		return Input{Kick: beat}
	default:
		return Input{Punch: beat}
	}
}

// roll returns a number that looks random and changes every moodTicks.
func roll(b Bout, corner int8) uint32 {
	x := (uint32(b.Timer/moodTicks)<<8 | uint32(uint8(b.Round))<<1 | uint32(corner)) * 0x9e3779b1
	return (x ^ x>>15) * 0x85ebca6b >> 16
}

func (w *World) fireballNear(f *Fighter) bool {
	for _, b := range w.Fireballs.All() {
		if b.Corner != f.Corner && (b.Pos.X-f.Pos.X).Abs() < 240*fixed.One {
			return true
		}
	}
	return false
}
