package inputsync

import (
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/present"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// bufferSlack is how much later than the link's usual worst a seal may come.
	bufferSlack = 4 * time.Millisecond
	// After a short stall the view catches up at this many times its normal speed;
	// after one longer than maxStall, as fast as it can.
	catchUpSpeed = 3
	maxStall     = time.Second
)

// A Viewer is the engine's side of a client.
type Viewer struct {
	c *session.Client
	timeline
	canvas *present.Canvas
	fader  present.Fader
	bridge *present.Bridge

	serverTick uint64
	delay      pace.Gauge // from a seal's time to its arrival
	caughtUp   bool       // a seal has come that was not queued behind the first state
	clock      pace.Follower
	shown      time.Duration // the view's time: it blends into the tick that is due then
}

// NewViewer returns the engine for a client that has been welcomed.
func NewViewer(c *session.Client) session.Viewer {
	v := &Viewer{c: c, canvas: present.NewCanvas(c.Prepared)}
	v.canvas.Succeed(c.NextCanvas())
	v.bridge = present.NewBridge(v.canvas, nil, &v.fader)
	var window uint64
	if c.Terms.Mode == wire.Rollback && c.Terms.Player != 0 {
		window = c.Rate.Round(c.Terms.MaxRollback)
	}
	v.init(c, window)
	return v
}

// Policy implements session.Viewer.
func (*Viewer) Policy() session.Policy { return Policy }

// Packet implements session.Viewer.
func (v *Viewer) Packet(r *bits.Reader, at time.Duration) bool {
	c := v.c
	tick := r.Serial(v.serverTick, clockBits)
	if tick > core.MaxTick {
		return false
	}
	v.serverTick = max(v.serverTick, tick)
	c.ReadReport(r, tick, at)
	if c.Link.Ahead() {
		for c.Awaited = c.Awaited[:0]; r.Flag() && len(c.Awaited) < maxAwaited; {
			c.Awaited = append(c.Awaited, core.Player(r.Wide()))
		}
	}
	return !r.Failed()
}

// Message implements session.Viewer.
func (v *Viewer) Message(kind wire.Kind, r *bits.Reader, at time.Duration) {
	switch {
	case kind == wire.State:
		v.readState(r)
	case kind == wire.Evidence:
		v.readEvidence(r)
	case !v.loaded:
		r.Fail()
	case kind == wire.Stale:
		v.ask(0)
	case kind == wire.Preview:
		v.readPreview(r)
	case kind == wire.Seal:
		v.readSeal(r)
		v.c.Totals.Snapshots++
		v.timeSeal(at)
	default:
		r.Fail()
	}
}

// timeSeal measures the delay of the seal just read. Seals that were queued behind a state
// say nothing about the link, so until the first that was not, only the latest counts.
func (v *Viewer) timeSeal(at time.Duration) {
	c := v.c
	if !v.caughtUp {
		v.delay, v.caughtUp = pace.Gauge{}, v.received+1 >= v.serverTick
	}
	if v.received+c.Rate.Ticks(maxStall) >= v.serverTick && c.Status() == session.Playing || !v.delay.Ready() {
		v.delay.Add(at, at-c.Tempo.Results(c.Rate).Real(c.Rate.Time(v.received)))
	}
}

// Frame implements session.Viewer.
func (v *Viewer) Frame(elapsed time.Duration) error {
	c := v.c
	if !v.loaded {
		_, progress := c.Link.Receiving()
		c.Progress = min(progress, 0.99)
		return nil
	}
	target, started := v.steer()
	c.Progress, c.Unstarted = 1, !started
	if behind := target - v.shown; behind < maxStall {
		target = min(target, v.shown+catchUpSpeed*elapsed)
	}
	return v.show(max(target, v.shown), elapsed)
}

// steer has the inputs made, and returns the time that the view should have.
func (v *Viewer) steer() (target time.Duration, started bool) {
	c := v.c
	lead, playing := c.Lead()
	if v.window > 0 && playing {
		// All players share the server's clock, and so the rollbacks. One whose inputs
		// would then miss their seal sends them earlier, and so has more input delay.
		shared := c.ServerOffset() + c.Rate.Time(1)/2
		target = v.clock.Follow(c.Now, shared, c.Tempo, 0)
		delay := c.Rate.Time(c.Rate.Round(c.Terms.InputDelay))
		c.Totals.InputDelay = c.MakeInputs(max(shared+delay, lead-c.Terms.MaxRollback*3/4)) - target
		return min(target, c.Rate.Time(c.Source.Newest+1)-1), true
	}
	if !v.delay.Ready() || v.window > 0 {
		return 0, false
	}
	if c.Terms.Mode == wire.Rollback {
		// Seals wait for inputs and leave in batches, so a slightly sooner input brings them forward by a whole interval.
		v.clock.Slack = time.Second / time.Duration(c.Terms.SendRate)
	}
	target = v.clock.Follow(c.Now, -v.delay.High(c.Now)-bufferSlack, c.Tempo.Results(c.Rate), 0)
	c.Totals.ViewDelay = -v.clock.Offset - v.delay.Median(c.Now) + c.Link.RTT/2 + c.Rate.Time(1)
	if playing {
		c.Totals.InputDelay = c.MakeDelayedInputs(v.clock.Offset) - target
	}
	return target, true
}

// show runs the rules up to a time, as far as the seals allow, and draws that.
func (v *Viewer) show(target, elapsed time.Duration) error {
	c := v.c
	drawn, fraction := c.Rate.Split(v.shown)
	corrected, err := v.rollBack()
	if err != nil {
		return err
	}
	if corrected && drawn == v.head {
		v.bridge.Correct(v.tween(fraction))
	}
	tick, fraction := c.Rate.Split(target)
	if err := v.advance(tick); err != nil {
		return err
	}
	dry := v.head < tick
	v.shown = target
	if v.head != tick {
		v.shown, fraction = c.Rate.Time(v.head+1)-1, 1
	}
	if v.frame(v.head).loads { // its state is for a level that has not come
		return nil
	}
	now := max(0, float64(v.head)-1+fraction)
	if v.window > 0 {
		v.bridge.Draw(v.tween(fraction), now, float64(v.head-v.sealed), elapsed)
		c.Outbox.Show(v.sealed, v.head)
	} else {
		v.canvas.Draw(v.tween(fraction))
		c.Outbox.Show(v.sealed, 0)
	}
	c.Events.Reveal(v.head, 0)
	c.Show(v.canvas.World, now, dry)
	return nil
}

// Trailer implements session.Viewer. Input sync has none.
func (v *Viewer) Trailer(*bits.Writer) {}

// Load implements session.Viewer. The ticks up to the call still belong to the old level.
func (v *Viewer) Load(tick uint64, _ *bits.Reader) error {
	c := v.c
	if err := v.runSeals(); err != nil {
		return err
	}
	for i := range v.frames {
		v.frames[i].world.Share(c.Prepared)
		v.frames[i].loads = false
	}
	v.fader, v.delay, v.caughtUp, v.clock, v.shown = present.Fader{}, pace.Gauge{}, false, pace.Follower{}, c.Rate.Time(v.head+1)-1
	v.bridge, c.Awaited = present.NewBridge(v.canvas, nil, &v.fader), nil
	if v.received != tick { // its seals had stopped, so it has asked for a state
		v.loaded, c.Known = false, 0
	}
	return nil
}

// Finish implements session.Viewer.
func (v *Viewer) Finish() error {
	if !v.loaded {
		return nil
	}
	if err := v.runSeals(); err != nil {
		return err
	}
	v.canvas.Draw(v.tween(1))
	v.c.Events.Settle(core.MaxTick)
	v.c.Outbox.Show(core.MaxTick, core.MaxTick)
	v.c.Show(v.canvas.World, float64(v.head), false)
	if v.desynced {
		return session.EndedUnseen()
	}
	return nil
}

// Authoritative implements session.Viewer.
func (v *Viewer) Authoritative() *schema.World {
	if !v.loaded {
		return nil
	}
	return v.frame(v.sealed).world
}
