package statesync

import (
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/view/present"
	"github.com/entrain/entrain/internal/wire"
)

// bufferSlack is how much later than the link's usual worst a snapshot may come.
const bufferSlack = 4 * time.Millisecond

// A Viewer is the engine's side of a client.
type Viewer struct {
	c        *session.Client
	cadence  pace.Cadence
	store    *history.Store
	receiver *delta.Receiver
	stage    *present.Stage
	truth    *present.Stage // made when first asked for
	fader    present.Fader
	guesser  *predictor // nil if this client predicts nothing

	first  uint64     // the first snapshot received
	missed uint64     // the last in which the server said that the prediction was wrong
	wait   pace.Gauge // from one snapshot's time to the next's arrival
	age    pace.Gauge // from a snapshot's time to its arrival
	clock  pace.Clock // the time that others are drawn at
}

// NewViewer returns the engine for a client that has been welcomed.
func NewViewer(c *session.Client) session.Viewer {
	cadence, predicting := pace.Cadence{Rate: c.Rate, SendRate: c.Terms.SendRate}, c.Terms.Mode == wire.Predicted
	store := history.NewStore(c.Plan, cadence, predicting)
	v := &Viewer{c: c, cadence: cadence, store: store, receiver: delta.NewReceiver(store, c.Meter), stage: present.NewStage(store, c.Prepared)}
	v.stage.Succeed(c.Attempt())
	if predicting && c.Terms.Player != 0 {
		v.guesser = newPredictor(c, store)
	}
	return v
}

// A heading is the part of a snapshot's first packet that is not a report.
type heading struct {
	applied          uint64 // commands, plus one, or 0
	missed, complete bool
	progress         float64
}

// Packet implements session.Viewer.
func (v *Viewer) Packet(r *bits.Reader, at time.Duration) bool {
	c, before := v.c, v.receiver.Latest
	snapshot := r.Serial(before, numberBits)
	if snapshot == 0 || snapshot > core.MaxTick || v.cadence.Tick(snapshot) > core.MaxTick {
		return false
	}
	tick, first := v.cadence.Tick(snapshot), r.Flag()
	var h heading
	if first {
		c.ReadReport(r, tick, at)
		h = readHeading(r)
	}
	for r.Flag() {
		from := r.Pos()
		if e := rules.ReadEvent(r, c.Plan, tick); !r.Failed() && !e.Final {
			c.Meter.Event(e.Data, r.Pos()-from)
			c.Ledger.Confirm(e)
		}
	}
	if r.Flag() && !v.receiver.Read(r, snapshot) || r.Failed() {
		return false
	}
	if first {
		v.heed(h, snapshot)
	}
	if v.receiver.Latest > before {
		v.arrived(before, at)
	}
	return true
}

func readHeading(r *bits.Reader) (h heading) {
	if r.Flag() {
		h.applied = r.Wide() + 1
	}
	h.missed, h.progress = r.Flag(), 1
	if r.Flag() {
		h.progress = float64(r.Read(progressBits)) / (1 << progressBits)
	}
	h.complete = r.Flag()
	return h
}

func (v *Viewer) heed(h heading, snapshot uint64) {
	c, tick := v.c, v.cadence.Tick(snapshot)
	c.Progress = max(c.Progress, h.progress)
	if h.applied != 0 {
		c.Outbox.Applied(h.applied-1, tick)
	}
	if h.missed {
		v.missed = max(v.missed, snapshot)
	}
	if h.complete {
		c.Ledger.Settle(tick)
	}
}

// arrived times the latest snapshot. The view runs dry if it passes the one before
// first, so that is what the wait is measured from.
func (v *Viewer) arrived(before uint64, at time.Duration) {
	latest := v.receiver.Latest
	v.c.Known = v.cadence.Tick(latest)
	v.c.Totals.Snapshots++
	if before == 0 {
		v.first, before = latest, latest-1
	}
	v.wait.Add(at, at-v.c.Rate.Time(v.cadence.Tick(before)))
	v.age.Add(at, at-v.c.Rate.Time(v.cadence.Tick(latest)))
}

// Message implements session.Viewer.
func (v *Viewer) Message(kind wire.Kind, r *bits.Reader, _ time.Duration) {
	switch kind {
	case wire.Model:
		v.receiver.ReadModel(r)
	case wire.Parcel:
		v.receiver.ReadParcel(r)
	default:
		r.Fail()
	}
}

// Frame implements session.Viewer.
func (v *Viewer) Frame(elapsed time.Duration) error {
	c, latest := v.c, v.receiver.Latest
	if latest == 0 {
		return nil
	}
	v.clock.Steer(c.Now, -v.wait.High(c.Now)-bufferSlack)
	c.Totals.ViewDelay = -v.clock.Offset - v.age.Median(c.Now) + c.Link.RTT/2
	scene := present.Scene{Saw: v.glance(), Still: c.Lesson.NoInterpolation, Fader: &v.fader}
	viewTick := scene.Saw.At / core.Subticks
	tick, predicted, ahead := float64(scene.Saw.At)/core.Subticks, uint64(0), core.Player(0)

	if now, ok := v.makeInputs(); ok && v.guesser != nil && !c.Lesson.NoPrediction {
		if err := v.predict(now - c.Terms.InputDelay); err != nil {
			return err
		}
	} else if v.guesser != nil {
		v.guesser.tick = 0
	}
	if g := v.guesser; g != nil && g.tick != 0 {
		scene.Over, tick, predicted, ahead = g.tween(), float64(g.tick-1)+g.fraction, g.tick, c.Terms.Player
	}
	v.stage.Show(scene)
	v.fader.Apply(v.stage.Canvas, elapsed)

	c.Saw = scene.Saw
	if c.Lesson.NoLagCompensation {
		c.Saw = core.Glance{}
	}
	keep := min(v.cadence.Snapshot(viewTick), latest)
	if predicted != 0 {
		keep = min(keep, latest-min(latest, present.RewindDepth(v.cadence, c.Terms.MaxRewind)))
		c.Outbox.Show(v.guesser.known, predicted)
	} else {
		c.Outbox.Show(viewTick, 0)
	}
	v.receiver.Keep = keep - min(keep, present.MaxGap)
	c.Ledger.Reveal(viewTick, ahead)
	c.Show(v.stage.World, tick, scene.Saw.At > v.cadence.Tick(latest)*core.Subticks)
	return nil
}

// glance returns the moment that others are to be drawn at.
func (v *Viewer) glance() core.Glance {
	latest := v.receiver.Latest
	if v.c.Lesson.NoInterpolation {
		return v.newest()
	}
	whole, fraction := v.c.Rate.Split(v.clock.Time)
	g := core.Glance{At: max(whole*core.Subticks+uint64(fraction*core.Subticks), v.cadence.Tick(v.first)*core.Subticks)}
	n := v.cadence.Snapshot(g.At / core.Subticks)
	if n >= latest {
		g.Behind, g.Dry = uint8(min(n-latest, 255)), true
		return g
	}
	for g.Behind < present.MaxGap && !v.receiver.Has(n-uint64(g.Behind)) {
		g.Behind++
	}
	for g.Ahead < present.MaxGap && !v.receiver.Has(n+1+uint64(g.Ahead)) {
		g.Ahead++
	}
	return g
}

// newest returns the moment of the latest snapshot.
func (v *Viewer) newest() core.Glance {
	return core.Glance{At: v.cadence.Tick(v.receiver.Latest) * core.Subticks, Dry: true}
}

// makeInputs returns the time of the input clock, once there is one.
func (v *Viewer) makeInputs() (time.Duration, bool) {
	c := v.c
	lead, ok := c.Lead()
	if !ok {
		return 0, false
	}
	if v.guesser != nil {
		c.Totals.InputDelay = c.Terms.InputDelay
		return c.MakeInputs(lead), true
	}
	now := c.MakeInputs(max(lead, v.clock.Offset+c.Terms.InputDelay))
	c.Totals.InputDelay = now - v.clock.Time
	return now, true
}

// predict reconciles with any new snapshot, and predicts up to a time.
func (v *Viewer) predict(to time.Duration) error {
	g := v.guesser
	if whole := v.receiver.Whole(); whole != 0 && (g.tick == 0 || v.cadence.Tick(whole) > g.known) {
		shown := g.tick
		corrected, err := g.reconcile(whole, v.missed == whole)
		if err != nil {
			return err
		}
		if corrected && g.tick == shown && !v.c.Lesson.NoReconciliation {
			v.fader.Correct(v.stage.Canvas, g.tween())
		}
	}
	return g.advance(v.c.Rate.Split(to))
}

// Trailer implements session.Viewer.
func (v *Viewer) Trailer(w *bits.Writer) {
	if c := v.guesser.claim(); w.Flag(c.snapshot > v.receiver.Latest) {
		w.Low(c.snapshot, claimBits)
		w.Write(uint64(c.hash), hashBits)
	}
}

// Finish implements session.Viewer.
func (v *Viewer) Finish() error {
	if v.receiver.Latest != 0 {
		v.stage.Show(present.Scene{Saw: v.newest(), Still: true})
		v.c.Show(v.stage.World, float64(v.cadence.Tick(v.receiver.Latest)), false)
		v.c.Outbox.Show(core.MaxTick, core.MaxTick)
	}
	v.c.Ledger.Settle(core.MaxTick)
	return nil
}

// Truth implements session.Viewer.
func (v *Viewer) Truth() *schema.World {
	if v.receiver.Latest == 0 {
		return nil
	}
	if v.truth == nil {
		v.truth = present.NewStage(v.store, v.c.Prepared)
	}
	v.truth.Show(present.Scene{Saw: v.newest(), Still: true})
	return v.truth.World
}

// Received returns the rows as they were decoded, and the latest snapshot, for checks.
func (v *Viewer) Received() (*history.Store, uint64) { return v.store, v.receiver.Latest }
