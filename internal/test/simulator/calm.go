package simulator

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

const (
	// Screens are watched for watchTime, once clocks have had settleTime to fit their links.
	settleTime, watchTime = 4 * time.Second, 10 * time.Second
	// fadeTime is how long a correction may take to vanish from a screen.
	fadeTime = 1500 * ms
)

// calm is the third act, of the gallery alone. Everyone leaves, honest clients join on steady
// links, and all that their screens show is checked.
func (r *run) calm() {
	if r.game != galleryGame {
		return
	}
	r.dismiss()
	r.lossy, r.busy = r.chance(0.4), 0
	// A slowed match cannot make up for a tick that it has held, so loss would make it uneven.
	if holds := r.match.Mode.SyncsInputs(); !holds || !r.lossy {
		r.overload(pick(r.dice, 0, 0, 0, 1.02, 1.5))
	}
	onset, settleTime := min(r.tickCost*200, 20*time.Second), r.slowed(settleTime)
	if r.match.Started {
		r.play(r.now + onset)
	} else { // it slows only once these players have started it
		settleTime += onset
	}
	for i := range min(max(r.crowd, 2), 4) {
		a := r.join(i > 0 && r.chance(0.2), honest, wire.Secret{})
		if r.tickCost == 0 || !r.match.Mode.SyncsInputs() { // or held ticks may be taken for more drift
			a.drift = pick(r.dice, 0, 0, -0.01, 0.01)
		}
		a.screen = &screen{actor: a, from: r.now + settleTime, shots: map[uint16]shot{}}
	}
	r.play(r.now + settleTime)
	if !r.match.Started { // cheats have left the seats held
		r.dismiss()
	}
	r.logf("the screens are watched")
	for end := r.now + watchTime; r.now < end && r.err == nil; r.play(r.now + watchTime/2) {
		r.decree(shove{})
	}
	for _, a := range r.actors {
		a.screen.checkTotals()
		a.screen = nil
		a.convergence = convergence{clearLine: a.line, settled: true}
	}
	r.overload(0)
}

// steer gives the inputs of calm play: turns, pauses and shots.
func (s *screen) steer() {
	in := schema.At[galleryInput](s.client.InputBuffer())
	switch {
	case s.spectator:
		return
	case in.Fire:
		in.Fire = false
	case s.run.now < s.deedAt:
		return
	case s.chance(0.5):
		in.Shot, in.Fire = in.Shot+1, true
		s.aim(in.Shot)
	default:
		in.DX = int8(pick(s.dice, 0, 1, 1) * (s.IntN(201) - 100))
		s.turns = append(s.turns, turn{s.run.now, in.DX})
	}
	s.deedAt = s.run.now + s.between(200*ms, 600*ms)
	s.takeInput()
}

// observe notes what the server's tick did to the screen's player.
func (s *screen) observe(w *gallery, t *core.Turn) {
	i, joined := t.Find(s.player())
	if !joined || s.client.Source == nil {
		return
	}
	made := s.run.words[0]
	if _, ok := s.client.Source.Peek(t.Tick, made); !ok || !slices.Equal(made, t.Input(i)) {
		s.disturbedAt = s.run.now // its input was late
	}
	for _, me := range w.Shooters.Owned(sim.Player(s.player())) {
		if me.Shoves != s.truth.Shoves {
			s.disturbedAt, s.shovedAt, s.shoveTick = s.run.now, s.run.now, t.Tick
		}
		s.checkPath(me, t.Tick)
		if me.Shot != s.truth.Shot {
			s.checkShot(w, me, t.Tick)
		}
		s.truth = *me
	}
}
