package simulator

import (
	"math"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

// A screen checks what an actor draws of the gallery in calm play, frame by frame.
type screen struct {
	*actor
	from time.Duration // when the checks begin

	last              frame
	frames, dryFrames int
	dryAt             time.Duration // when it last showed a time past all that it had been sent
	heldAt            time.Duration // when it last had cause to hold still
	totals            session.ClientStats

	ownRow
	shots map[uint16]shot
}

// A frame is when a screen was drawn, and what times it showed, in ticks.
type frame struct {
	at          time.Duration
	others, own float64
	known       float64 // the newest tick that it had been sent
}

const (
	// maxSlew is how much faster or slower than its own clock a client may draw.
	maxSlew = 0.05
	// extrapolation is how long rows go on moving past the last snapshot.
	extrapolation = 100 * ms
	// tolerance covers a step of 0.001, and a view time's rounding to 1/256 of a tick.
	tolerance = 0.01
)

func (s *screen) ticks(d time.Duration) float64 {
	return d.Seconds() * float64(s.run.rate) * s.run.speed()
}

func (s *screen) stateSync() bool { return !s.run.match.Mode.SyncsInputs() }

func (s *screen) watched() bool { return s.run.now >= s.from }

// check follows each frame.
func (s *screen) check() {
	r, c := s.run, s.client
	w := schema.As[gallery](c.View())
	f := frame{r.now, w.Clock, w.Ahead, float64(c.Known)}
	dry := c.Totals.DryFrames > s.totals.DryFrames
	held := dry
	if s.stateSync() {
		due := s.last.others + s.ticks(f.at-s.last.at)*(1+maxSlew+s.drift)
		dry, held = f.others >= f.known, due >= s.last.known+max(1, math.Floor(s.ticks(extrapolation)))
	}
	if dry {
		s.dryAt = r.now
	}
	if held {
		s.heldAt = r.now
	}
	if s.watched() {
		s.frames++
		if dry {
			s.dryFrames++
		}
		s.checkMotion(f)
		s.checkTargets(w, f.others)
		s.checkEvents(f)
		s.checkRiders(w)
		s.checkHistory(f)
	}
	s.checkOwnRow(w, f)
	s.last, s.totals = f, c.Totals
}

// checkMotion checks that time passes evenly on the screen.
func (s *screen) checkMotion(f frame) {
	if s.client.Status() != session.Playing {
		s.failf("is not playing")
	}
	if f.at-s.heldAt < fadeTime {
		return
	}
	step := s.ticks(f.at-s.last.at) * (1 + s.drift)
	check := func(moved float64) {
		if math.Abs(moved-step) > maxSlew*step+tolerance {
			s.failf("moved by %.3f ticks in a frame of %.3f, from %+v to %+v", moved, step, s.last, f)
		}
	}
	s.run.counts[framesChecked]++
	check(f.others - s.last.others)
	check(f.own - s.last.own)
	if math.Abs(f.own-s.client.Tick()) > tolerance {
		s.failf("shows its own rows at tick %.3f, and says %.3f", f.own, s.client.Tick())
	}
}

// samples returns the ticks that a moment is to be drawn between, if nothing is lost.
func (s *screen) samples(at float64) (before, after uint64) {
	rate, sendRate := uint64(s.run.rate), uint64(s.run.rate)
	if s.stateSync() {
		sendRate = uint64(s.run.match.SendRate)
	}
	n := uint64(at) * sendRate / rate
	for (n+1)*rate/sendRate <= uint64(at) {
		n++
	}
	return n * rate / sendRate, (n + 1) * rate / sendRate
}

// checkTargets checks that the targets are those of the moment shown, each in its place.
func (s *screen) checkTargets(w *gallery, at float64) {
	if s.run.now-s.dryAt < fadeTime {
		return
	}
	rate := uint64(s.run.rate)
	life := targetLife*rate + 1
	before, after := s.samples(at)
	wantY := lerp(zigzag(before), zigzag(after), (at-float64(before))/float64(after-before))
	lossy := s.run.lossy && s.stateSync()
	if lossy { // any of the snapshots near by may be missing
		before, after, wantY = before-min(before, rate), after+rate, math.NaN()
	}
	// near reports whether something that happens in a tick may or may not be shown yet.
	near := func(tick uint64) bool { return before <= tick && tick <= after }
	drawn := map[uint64]bool{}
	for _, t := range w.Targets.All() {
		drawn[t.Born] = true
		leapAt, x := t.Born+targetLife*rate/2, t.X
		if t.Leapt {
			x -= leap
		}
		_, turn := math.Modf(turnRate*at/float64(rate) - t.Turn + 1.5)
		switch {
		case near(t.Born) || near(leapAt) || near(t.Born+life):
			if s.stateSync() && !lossy && !near(leapAt) && math.Abs(x-at) > tolerance {
				s.failf("draws the target %+v unevenly at an end of its life, at tick %.3f", *t, at)
			}
			if x < float64(before)-tolerance || x > float64(after)+tolerance {
				s.failf("draws the target %+v off its path at tick %.3f", *t, at)
			}
		case t.Leapt != (at > float64(leapAt)) || math.Abs(x-at) > tolerance || math.Abs(t.Y-wantY) > tolerance || math.Abs(turn-0.5) > tolerance:
			s.failf("draws the target %+v at tick %.3f, where Y is %.3f", *t, at, wantY)
		}
	}
	for born := uint64(1); born <= after+targetLife*rate; born += targetPeriod * rate {
		gone := born + life
		// Where ticks are blended, rows are those of the tick that the moment leads to.
		unsure := lossy && near(gone) || !s.stateSync() && (near(born) || near(gone))
		if alive := float64(born) <= at && at < float64(gone); drawn[born] != alive && !unsure {
			s.failf("is wrong about whether the target of tick %d is there at tick %.3f", born, at)
		}
	}
}

// checkRiders checks that every shooter is drawn on its lift.
func (s *screen) checkRiders(w *gallery) {
	if s.run.now-max(s.dryAt, s.heldAt) < fadeTime {
		return
	}
	for id, who := range w.Shooters.All() {
		if float64(core.ID(id).Birth())+s.ticks(time.Second) > w.Clock || schema.As[gallery](s.run.match.World).Shooters.Get(id) == nil {
			continue // at the ends of its life it rests or goes straight, which its lift does not
		}
		s.run.counts[ridersChecked]++
		if slip := w.slip(who); math.Abs(slip) > tolerance || who.Lift != 0 && w.Lifts.Get(who.Lift) == nil {
			s.failf("draws the shooter %d of player %d %.3f above its lift %d", id, w.Shooters.Owner(id), slip, who.Lift)
		}
	}
}

// checkHistory checks a moment of the past, which has one time for all rows.
func (s *screen) checkHistory(f frame) {
	at := min(f.others, f.known) - 1 - s.Float64()*(s.history.Seconds()*float64(s.run.rate)-1)
	if s.history == 0 || s.run.match.Mode == wire.Rollback && at < f.known-s.history.Seconds()*float64(s.run.rate) {
		return
	}
	s.run.counts[pastsChecked]++
	past := s.client.ViewAt(at)
	if past == nil {
		s.failf("cannot show tick %.3f again at tick %.3f", at, f.others)
	} else if w := schema.As[gallery](past); math.Abs(w.Clock-at)+math.Abs(w.Ahead-at) > tolerance {
		s.failf("shows the ticks %.3f and %.3f for tick %.3f of its history", w.Clock, w.Ahead, at)
	}
}

func lerp(a, b, f float64) float64 { return a + (b-a)*f }

// checkEvents checks that the events of others come in the frame that reaches their tick.
func (s *screen) checkEvents(f frame) {
	for _, e := range s.client.Events.Shown() {
		if e.Cause == s.player() && !s.spectator {
			continue
		}
		tick := float64(e.Tick)
		early := tick > f.others+1+tolerance && f.at-s.heldAt > fadeTime
		late := tick+tolerance < s.last.others && f.at-s.dryAt > fadeTime && !s.run.lossy
		unforeseen := s.run.match.Mode == wire.Rollback && e.Cause != 0
		if early || late && !unforeseen {
			s.failf("was shown %s between ticks %.3f and %.3f", s.run.describe(e), s.last.others, f.others)
		}
	}
}

// checkTotals ends the watch. Most checks pass over dry frames, so those must be few.
func (s *screen) checkTotals() {
	r := s.run
	if !r.lossy && r.match.Mode != wire.Rollback && s.dryFrames > s.frames/10 {
		s.failf("ran dry in %d of %d frames on a steady link", s.dryFrames, s.frames)
	}
	var missed *happening
	from := r.match.Tick() - uint64(s.ticks(watchTime))
	for id, h := range r.emitted {
		due := h.Tick > from && float64(h.Tick) < s.last.others-s.ticks(time.Second)
		if due && s.isFor(h) && !s.shown[id] && (missed == nil || h.Position() < missed.Position()) {
			missed = h
		}
	}
	if missed != nil {
		s.failf("was never shown %s", r.describe(missed.Event))
	}
}

// A shot is what a screen showed when its player fired.
type shot struct {
	at        float64 // in ticks
	sightings []sighting
}

// aim notes the screen for a shot, unless a correction may be fading on it.
func (s *screen) aim(number uint16) {
	if s.watched() && s.stateSync() && s.run.now-s.dryAt > fadeTime {
		w := schema.As[gallery](s.client.View())
		s.shots[number] = shot{w.Clock, w.sightings(sim.Player(s.player()))}
	}
}

// checkShot checks that Seen gave what the screen showed, less what has been teleported since.
func (s *screen) checkShot(w *gallery, me *shooter, tick uint64) {
	m := s.run.match
	shot, ok := s.shots[me.Shot]
	if !ok {
		return
	}
	if me.SeenAt != shot.at {
		// The server may cut a rewind short, but not below what any player on this link is allowed.
		allowed := min(m.MaxRewind, s.link.RTT-s.link.Jitter+2*s.run.cadence.Interval()+75*ms)
		if me.SeenAt < shot.at || me.SeenAt > float64(tick)-s.ticks(allowed)+tolerance {
			s.failf("fired at tick %.3f, and in tick %d Seen gave tick %.3f", shot.at, tick, me.SeenAt)
		}
		return
	}
	s.run.counts[shotsChecked]++
	seen := me.Seen
	for _, want := range shot.sightings {
		if t := w.Targets.Get(want.ID); t != nil && t.Leapt && want.X < leap {
			continue
		}
		if s.run.lossy && w.Targets.Get(want.ID) == nil && w.Shooters.Get(want.ID) == nil && len(seen) > 0 && seen[0].ID == want.ID {
			seen = seen[1:] // it is gone, and may have been drawn going on from a snapshot before one that was lost
			continue
		}
		if len(seen) == 0 || seen[0].ID != want.ID || math.Abs(seen[0].X-want.X)+math.Abs(seen[0].Y-want.Y) > 1e-6 {
			s.failf("saw %v when it fired, and in tick %d Seen gave %v", shot.sightings, tick, me.Seen)
			return
		}
		seen = seen[1:]
	}
	if len(seen) > 0 {
		s.failf("did not see %v when it fired, which Seen gave in tick %d", seen, tick)
	}
}
