package simulator

import (
	"math"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

// ownRow is what a screen knows of its player's shooter, to check prediction with.
type ownRow struct {
	truth       shooter       // on the server
	disturbedAt time.Duration // when that last differed from what could be predicted
	shovedAt    time.Duration
	shoveTick   uint64

	turns       []turn  // that the player has given
	drawn       []place // for ticks that the server has yet to run
	shoves      float64 // as last drawn
	fading      bool    // a shove that was not predicted is being shown
	corrections uint64  // that the server has counted
}

type turn struct {
	at time.Duration
	dx int8
}

type place struct{ tick, x float64 }

// predicts reports whether the screen shows its own shooter ahead of the server.
func (s *screen) predicts() bool {
	m := s.run.match
	return !s.spectator && (m.Mode == wire.Predicted || m.Mode == wire.Rollback && s.ticks(m.MaxRollback) >= 1)
}

// undisturbed reports whether any correction has had the time to arrive, and to fade.
func (s *screen) undisturbed() bool {
	return s.watched() && s.run.now-max(s.disturbedAt, s.heldAt) > fadeTime+time.Second
}

func (s *screen) checkOwnRow(w *gallery, f frame) {
	if !s.predicts() {
		return
	}
	var me *shooter
	for _, row := range w.Shooters.Owned(sim.Player(s.player())) {
		me = row
	}
	if me == nil {
		if s.watched() {
			s.failf("does not draw its own shooter")
		}
		return
	}
	s.drawn = append(s.drawn, place{f.own, me.X})
	if s.run.match.Mode == wire.Predicted {
		s.checkResponse(me)
		s.checkCorrections()
	}
	s.checkFade(me, f)
	s.shoves = me.Shoves
}

// checkResponse checks that a turn shows without waiting for the server.
func (s *screen) checkResponse(me *shooter) {
	m := s.run.match
	due := s.run.now - s.run.slowed(m.InputDelay+m.Rate.Time(3))*11/10 - 2*s.frameTime
	for len(s.turns) > 1 && s.turns[1].at < due {
		s.turns = s.turns[1:]
	}
	shown := slices.ContainsFunc(s.turns, func(t turn) bool { return t.dx == me.DX })
	if s.watched() && s.run.now-s.disturbedAt > time.Second && len(s.turns) > 0 && s.turns[0].at < due && !shown {
		s.failf("is drawn with the input %d, and has given %v", me.DX, s.turns)
	}
}

// checkCorrections checks that neither side takes a right prediction for a wrong one.
func (s *screen) checkCorrections() {
	counted := s.peer().Counters.Corrections
	if s.undisturbed() && (s.client.Totals.Corrections > s.totals.Corrections || counted > s.corrections) {
		s.failf("was corrected though nothing disturbed it")
	}
	s.corrections = counted
}

// checkPath checks that the shooter was drawn where the server has it in the end.
func (s *screen) checkPath(now *shooter, tick uint64) {
	for ; len(s.drawn) > 0 && s.drawn[0].tick <= float64(tick); s.drawn = s.drawn[1:] {
		p := s.drawn[0]
		if into := p.tick - float64(tick-1); into >= 0 && s.undisturbed() {
			s.run.counts[predictionsChecked]++
			if want := lerp(s.truth.X, now.X, into); math.Abs(p.x-want) > tolerance {
				s.failf("was drawn at %.3f for tick %.3f, and the server has it at %.3f", p.x, p.tick, want)
			}
		}
	}
}

// quickestFade is the least time in which a correction may shrink to 1/e of its size.
const quickestFade = 50 * ms

// checkFade checks that a shove which the screen had passed comes neither in a jump nor never.
func (s *screen) checkFade(me *shooter, f frame) {
	left, was := s.truth.Shoves-me.Shoves, s.truth.Shoves-s.shoves
	s.fading = was == 1 && s.last.own >= float64(s.shoveTick) || s.fading && was > 0 && was < 1
	if !s.watched() || f.at-s.heldAt < fadeTime {
		return
	}
	if s.fading && left < was {
		s.run.counts[fadesChecked]++
		if left+tolerance < was*math.Exp(-float64(f.at-s.last.at)/float64(quickestFade)) {
			s.failf("jumped with a correction, from %.3f to %.3f of it left", was, left)
		}
	}
	if left < 0 || left > max(was, 0) || left > tolerance && f.at-s.shovedAt > fadeTime+time.Second {
		s.failf("has %.3f of a correction left after %v, and had %.3f", left, f.at-s.shovedAt, was)
	}
}
