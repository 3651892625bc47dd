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
	c             *session.Client
	cadence       pace.Cadence
	store         *history.Store
	receiver      *delta.Receiver
	interpolator  *present.Interpolator
	authoritative *present.Interpolator // made when first asked for
	fader         present.Fader
	predictor     *predictor // nil if this client predicts nothing

	first        uint64     // the first snapshot received
	mispredicted uint64     // the last in which the server said that the prediction was wrong
	wait         pace.Gauge // from one snapshot's time to the next's arrival
	age          pace.Gauge // from a snapshot's time to its arrival
	clock        pace.Clock // the time that others are drawn at
}

// NewViewer returns the engine for a client that has been welcomed.
func NewViewer(c *session.Client) session.Viewer {
	cadence, predicting := pace.Cadence{Rate: c.Rate, SendRate: c.Terms.SendRate}, c.Terms.Mode == wire.Predicted
	store := history.NewStore(c.Plan, cadence, predicting)
	v := &Viewer{c: c, cadence: cadence, store: store, receiver: delta.NewReceiver(store, c.Hooks.Meter), interpolator: present.NewInterpolator(store, c.Prepared)}
	v.interpolator.Succeed(c.Attempt())
	if predicting && c.Terms.Player != 0 {
		v.predictor = newPredictor(c, store)
	}
	return v
}

// A header is the part of a snapshot's first packet that is not a report.
type header struct {
	applied      uint64 // commands, plus one, or 0
	mispredicted bool
	progress     float64
	unsettled    uint64 // how many of the last ticks may have events still to come
}

// Policy implements session.Viewer.
func (*Viewer) Policy() session.Policy { return Policy }

// Packet implements session.Viewer.
func (v *Viewer) Packet(r *bits.Reader, at time.Duration) bool {
	c, before := v.c, v.receiver.Latest
	snapshot := r.Serial(before, numberBits)
	if snapshot == 0 || snapshot > core.MaxTick || v.cadence.Tick(snapshot) > core.MaxTick {
		return false
	}
	tick, first := v.cadence.Tick(snapshot), r.Flag()
	var h header
	if first {
		c.ReadReport(r, tick, at)
		h = readHeader(r)
	}
	for r.Flag() {
		from := r.Pos()
		if e := rules.ReadEvent(r, c.Plan, tick); !r.Failed() && !e.Final {
			c.Confirm(e, r.Pos()-from)
		}
	}
	if r.Flag() && !v.receiver.Read(r, snapshot) || r.Failed() {
		return false
	}
	if first {
		v.applyHeader(h, snapshot)
	}
	if v.receiver.Latest > before {
		v.arrived(before, at)
	}
	return true
}

func readHeader(r *bits.Reader) (h header) {
	if r.Flag() {
		h.applied = r.Wide() + 1
	}
	h.mispredicted, h.progress = r.Flag(), 1
	if r.Flag() {
		h.progress = float64(r.Read(progressBits)) / (1 << progressBits)
	}
	if !r.Flag() {
		h.unsettled = min(r.Wide(), core.MaxTick) + 1
	}
	return h
}

func (v *Viewer) applyHeader(h header, snapshot uint64) {
	c, tick := v.c, v.cadence.Tick(snapshot)
	c.Progress = max(c.Progress, h.progress)
	if h.applied != 0 {
		c.Outbox.Applied(h.applied-1, tick)
	}
	if h.mispredicted {
		v.mispredicted = max(v.mispredicted, snapshot)
	}
	if h.unsettled <= tick {
		c.Events.Settle(tick - h.unsettled)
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
	case wire.OversizeRow:
		v.receiver.ReadOversizeRow(r)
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
	frame := present.Frame{ViewTime: v.viewTime(), Still: c.Hooks.Lesson.NoInterpolation, Fader: &v.fader}
	viewTick := frame.ViewTime.At / core.Subticks
	tick, predicted, ahead := float64(frame.ViewTime.At)/core.Subticks, uint64(0), core.Player(0)

	if now, ok := v.makeInputs(); ok && v.predictor != nil && !c.Hooks.Lesson.NoPrediction {
		if err := v.predict(now - c.Terms.InputDelay); err != nil {
			return err
		}
	} else if v.predictor != nil {
		v.predictor.tick = 0
	}
	if g := v.predictor; g != nil && g.tick != 0 {
		frame.Over, tick, predicted, ahead = g.tween(), float64(g.tick-1)+g.fraction, g.tick, c.Terms.Player
	}
	v.interpolator.Show(frame)
	v.fader.Apply(v.interpolator.Canvas, elapsed)

	c.ViewTime = frame.ViewTime
	if c.Hooks.Lesson.NoLagCompensation {
		c.ViewTime = core.ViewTime{}
	}
	keep := min(v.cadence.Snapshot(viewTick), latest)
	if predicted != 0 {
		keep = min(keep, latest-min(latest, present.RewindDepth(v.cadence, c.Terms.MaxRewind)))
		c.Outbox.Show(v.predictor.known, predicted)
	} else {
		c.Outbox.Show(viewTick, 0)
	}
	v.receiver.Keep = keep - min(keep, present.MaxGap)
	c.Events.Reveal(viewTick, ahead)
	c.Seated() // snapshots begin only then
	c.Show(v.interpolator.World, tick, frame.ViewTime.At > v.cadence.Tick(latest)*core.Subticks)
	return nil
}

// viewTime returns the moment that others are to be drawn at.
func (v *Viewer) viewTime() core.ViewTime {
	latest := v.receiver.Latest
	if v.c.Hooks.Lesson.NoInterpolation {
		return v.newest()
	}
	whole, fraction := v.c.Rate.Split(v.clock.Time)
	g := core.ViewTime{At: max(whole*core.Subticks+uint64(fraction*core.Subticks), v.cadence.Tick(v.first)*core.Subticks)}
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
func (v *Viewer) newest() core.ViewTime {
	return core.ViewTime{At: v.cadence.Tick(v.receiver.Latest) * core.Subticks, Dry: true}
}

// makeInputs returns the time of the input clock, once there is one.
func (v *Viewer) makeInputs() (time.Duration, bool) {
	c := v.c
	lead, ok := c.Lead()
	if !ok {
		return 0, false
	}
	if v.predictor != nil {
		c.Totals.InputDelay = c.Terms.InputDelay
		return c.MakeInputs(lead), true
	}
	now := c.MakeInputs(max(lead, v.clock.Offset+c.Terms.InputDelay))
	c.Totals.InputDelay = now - v.clock.Time
	return now, true
}

// predict reconciles with any new snapshot, and predicts up to a time.
func (v *Viewer) predict(to time.Duration) error {
	g := v.predictor
	if whole := v.receiver.Whole(); whole != 0 && (g.tick == 0 || v.cadence.Tick(whole) > g.known) {
		shown := g.tick
		corrected, err := g.reconcile(whole, v.mispredicted == whole)
		if err != nil {
			return err
		}
		if corrected && g.tick == shown && !v.c.Hooks.Lesson.NoReconciliation {
			v.fader.Correct(v.interpolator.Canvas, g.tween())
		}
	}
	return g.advance(v.c.Rate.Split(to))
}

// Trailer implements session.Viewer.
func (v *Viewer) Trailer(w *bits.Writer) {
	if c := v.predictor.predictionHash(); w.Flag(c.snapshot > v.receiver.Latest) {
		w.Low(c.snapshot, hashedSnapshotBits)
		w.Write(uint64(c.hash), hashBits)
	}
}

// Finish implements session.Viewer.
func (v *Viewer) Finish() error {
	if v.receiver.Latest != 0 {
		v.interpolator.Show(present.Frame{ViewTime: v.newest(), Still: true})
		v.c.Show(v.interpolator.World, float64(v.cadence.Tick(v.receiver.Latest)), false)
		v.c.Outbox.Show(core.MaxTick, core.MaxTick)
	}
	v.c.Events.Settle(core.MaxTick)
	return nil
}

// Authoritative implements session.Viewer.
func (v *Viewer) Authoritative() *schema.World {
	if v.receiver.Latest == 0 {
		return nil
	}
	if v.authoritative == nil {
		v.authoritative = present.NewInterpolator(v.store, v.c.Prepared)
	}
	v.authoritative.Show(present.Frame{ViewTime: v.newest(), Still: true})
	return v.authoritative.World
}

// Received returns the rows as they were decoded, and the latest snapshot, for checks.
func (v *Viewer) Received() (*history.Store, uint64) { return v.store, v.receiver.Latest }
