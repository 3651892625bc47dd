// Package simulator plays whole matches on a virtual clock, under faults, and checks
// all the while that the engines keep their promises.
//
// One seed picks everything: the game, the mode and rates, who joins and leaves,
// what goes wrong with their links and clocks, and who cheats. A run has four acts.
// First comes the trouble. Then the links heal, and every honest client must
// converge in time. In the gallery, calm play follows, and every frame is checked. Last,
// the match ends, and must leave nothing behind but a replay that verifies.
//
// To run more seeds than the tests do, or one again:
//
//	go run ./internal/test/simulator/simulate -seeds 10000
//	go run ./internal/test/simulator/simulate -from 1234 -seeds 1 -v
package simulator

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/netsim"
)

// Options are what a run depends on beside its seed.
type Options struct {
	// Traces are recorded links. Without any, the seed makes some up.
	Traces []*netsim.Trace
	// Log, if set, is told of each fault and each change in a client's status.
	Log io.Writer
}

// A Result is what became of one seed.
type Result struct {
	Game, Mode string
	Simulated  time.Duration
	Counts     Counts
	// Digest sums up the time and size of every packet, and the last state.
	Digest uint64
	// Err is the first promise that was broken, or nil.
	Err error
}

// Run plays the match that a seed stands for.
func Run(seed uint64, o Options) Result {
	r := newRun(seed, o)
	r.open(r.drawScript())
	for _, act := range []func(){r.trouble, r.heal, r.calm, r.close} {
		if r.err == nil {
			act()
		}
	}
	return Result{r.game.name, modeNames[r.config.Mode], r.now, r.counts, r.digest, r.err}
}

var modeNames = [...]string{"predicted", "delayed", "lockstep", "rollback"}

// A run is one match and all that is known about it.
type run struct {
	Options
	script
	dice

	plan      *schema.Plan
	server    *driver.Server
	match     *session.Match
	serverErr error
	recording bytes.Buffer
	loadTicks map[uint64]bool // in which the rules load the level again
	lastLoad  uint64          // the last of those
	tickCost  time.Duration   // the time that the server takes for a tick
	endTick   uint64          // in which the rules end the match, or 0

	now      time.Duration
	serverAt time.Duration // its next Update
	actors   []*actor      // those that still get frames
	joins    int
	dialling []*line
	lines    []*line // all that ever reached the server
	bots     []core.Player
	healed   bool
	lossy    bool // the links of calm play

	oracle
	counts Counts
	digest uint64
	err    error
}

func newRun(seed uint64, o Options) *run {
	return &run{Options: o, dice: dice{rand.New(rand.NewPCG(seed, 0x5eed))}, loadTicks: map[uint64]bool{}}
}

// epoch is what the virtual clock shows at first.
var epoch = time.Unix(1<<31, 0)

func (r *run) wall() time.Time { return epoch.Add(r.now) }

// open starts the server.
func (r *run) open(s script) {
	r.script, r.plan = s, r.adapt(s.game.plan, s.rate)
	r.config.Record = &r.recording
	var err error
	r.server, err = driver.NewServer(r.plan, r.config)
	if err != nil {
		r.failf("the server did not start: %v", err)
		return
	}
	r.server.Inspect(func(m *session.Match) { r.match = m })
	secrets := rand.NewChaCha8([32]byte{})
	r.match.Entropy = func(b []byte) { _, _ = secrets.Read(b) }
	if s.busy > 0 {
		r.match.Served, r.match.Spread = true, r.spread
	}
	r.server.OnTick(r.observe)
	r.start(r.match)
	r.logf("%s, %s, %d Hz, %+v, polled every %v, busy %v", s.game.name, modeNames[s.config.Mode], s.rate, r.match.Timing, s.poll, s.busy)
	r.logf("%d B/s, MaxWait %v, %d to %d players", r.match.Bandwidth, r.match.MaxWait, r.match.MinPlayers, r.match.MaxPlayers)
}

// adapt returns a game's plan at a tick rate, with rules that call Load in loadTicks and End in endTick.
func (r *run) adapt(game *schema.Plan, rate int) *schema.Plan {
	plan := *game
	plan.TickRate = rate
	plan.Step = func(w *schema.World, t *core.Tick) {
		game.Step(w, t)
		s := core.StepOf(t)
		s.Ended = s.Ended || s.Tick == r.endTick
		if r.loadTicks[s.Tick] {
			s.Loads, s.Setup = true, r.config.Setup
		}
	}
	return &plan
}

// play runs the server and the clients up to a time, or until something fails.
func (r *run) play(until time.Duration) {
	for r.err == nil {
		var next *actor
		at := r.serverAt
		for _, a := range r.actors {
			if a.frameAt < at {
				next, at = a, a.frameAt
			}
		}
		if at > until {
			r.now = max(r.now, until)
			return
		}
		r.now = max(r.now, at)
		if next != nil {
			next.frame()
		} else {
			r.updateServer()
		}
	}
}

func (r *run) updateServer() {
	r.connectLines()
	before := r.match.Tick()
	r.serverErr = r.match.Update(r.wall())
	work := time.Duration(r.match.Tick()-before) * r.tickCost
	r.match.Worked(work)
	if r.serverErr != nil && !r.match.Ended {
		r.failf("the server failed: %v", r.serverErr)
	}
	sleep := r.match.Sleep()
	if r.poll > 0 {
		sleep = min(sleep, r.poll)
	}
	r.serverAt = r.now + max(sleep, work, time.Microsecond)
}

// speed returns that at which the match is to run, given what its ticks cost.
func (r *run) speed() float64 {
	const headroom = 1.02
	return min(1, 1/(headroom*r.tickCost.Seconds()*float64(r.rate)))
}

// slowed returns the real time that some of the match's is to take.
func (r *run) slowed(d time.Duration) time.Duration { return time.Duration(float64(d) / r.speed()) }

// failf ends the run, unless it has failed already.
func (r *run) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("after %v: %s", r.now.Round(time.Millisecond), fmt.Sprintf(format, args...))
	}
}

func (r *run) logf(format string, args ...any) {
	if r.Log != nil {
		_, _ = fmt.Fprintf(r.Log, "%8.3f s  tick %-5d %s\n", r.now.Seconds(), r.match.Tick(), fmt.Sprintf(format, args...))
	}
}

func (r *run) mix(v uint64) { r.digest = (r.digest ^ v) * 0x9E3779B97F4A7C15 }

// Command returns the command that replays a seed, with the recordings in a folder if
// one is named.
func Command(seed uint64, data string) string {
	command := fmt.Sprintf("go run ./internal/test/simulator/simulate -from %d -seeds 1 -v", seed)
	if data != "" {
		command += fmt.Sprintf(" -data %q", data)
	}
	return command
}
