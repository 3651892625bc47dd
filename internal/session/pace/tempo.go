package pace

import (
	"math"
	"time"
)

// A Tempo is what a client knows of its server's [Governor]. It converts between the match's time
// and the server's real time, which is the match's plus what has been lost. A link's delays are
// measured in real time, and so stay as they are when the speed changes. The zero value is a match
// that has never slowed.
type Tempo struct {
	at, lost time.Duration // by this time of the match, so much had been lost
	speed    float64       // since then, or 0 if it has always been 1

	changed time.Duration // when the speed last did
	gain    float64       // by what factor
}

// Note records what had been lost by a time of the match, and its speed then, unless it knows of a later time.
func (t *Tempo) Note(at, lost time.Duration, speed float64) {
	if at < t.at {
		return
	}
	if speed != t.Speed() {
		t.changed, t.gain = at, speed/t.Speed()
	}
	t.at, t.lost, t.speed = at, lost, speed
}

// NoteFullSpeed is Note for a server that says only that it runs at full speed.
func (t *Tempo) NoteFullSpeed(at time.Duration) {
	if t.Speed() < 1 {
		t.Note(at, t.lost, 1)
	}
}

// Speed returns the match's time that passes in a unit of real time.
func (t Tempo) Speed() float64 {
	if t.speed == 0 {
		return 1
	}
	return t.speed
}

// Real returns the real time at a time of the match.
func (t Tempo) Real(match time.Duration) time.Duration {
	return match + t.lost + time.Duration(float64(match-t.at)*(1/t.Speed()-1))
}

// Match undoes Real.
func (t Tempo) Match(real time.Duration) time.Duration {
	return real - t.lost - time.Duration(float64(real-t.lost-t.at)*(1-t.Speed()))
}

// Results returns the tempo at which the results of ticks leave the server: a slowed tick takes longer.
func (t Tempo) Results(r Rate) Tempo {
	t.lost += time.Duration(float64(r.Time(1)) * (1/t.Speed() - 1))
	return t
}

// Expected returns the tempo to make inputs by. A speed that has just risen is taken to rise on,
// or they would be late until the client had heard of each step.
func (t Tempo) Expected() Tempo {
	if t.gain > 1 && t.at-t.changed < 2*speedWindow {
		t.speed = min(t.speed*t.gain*t.gain, 1)
	}
	return t
}

const (
	// A Follower makes up a difference from its tempo in about followTime, at no less than
	// slowest and no more than fastest times the match's speed.
	followTime       = 150 * time.Millisecond
	slowest, fastest = 0.25, 1.5
)

// A Follower is a Clock that shows the match's time. It moves evenly, though each report corrects the tempo.
type Follower struct {
	Clock
	// Match is what it showed last.
	Match time.Duration
}

// Follow steers the clock in real time, and returns the match's time there. lag is the part of the
// clock's delay that is a number of ticks, and so grows as the match slows.
func (f *Follower) Follow(now, target time.Duration, t Tempo, lag time.Duration) time.Duration {
	before, running, even := f.Time, f.running, float64(now-f.steered)*t.Speed()
	elapsed := f.Steer(now, target) - before
	goal, step := t.Match(f.Time+lag)-lag, float64(elapsed)*t.Speed()
	miss := goal - f.Match - time.Duration(step)
	if t.speed == 0 || !running || elapsed < 0 || miss > 2*maxError || miss < -maxStandstill {
		f.Match = goal
		return goal
	}
	eased := step + float64(miss)*min(1, float64(elapsed)/float64(followTime))
	if max(math.Abs(eased-step), math.Abs(step-even)) <= maxSlew*even { // two small corrections do not add up
		eased = min(max(eased, (1-maxSlew)*even), (1+maxSlew)*even)
	}
	f.Match += time.Duration(min(max(eased, slowest*step), fastest*step))
	return f.Match
}
