package statesync

import (
	"cmp"
	"slices"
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
	bridge        *present.Bridge // nil if this client predicts nothing, and no row can ride
	predictor     *predictor      // nil if this client predicts nothing

	level        uint64        // snapshots up to this one are of an earlier level
	first        uint64        // the first snapshot received
	eventTick    uint64        // of the newest event that the view has reached
	mispredicted uint64        // the last in which the server said that the prediction was wrong
	whole        []uint64      // the snapshots that could be reconciled with, and have not been
	wait         pace.Gauge    // from one snapshot's time to the next's arrival
	age          pace.Gauge    // from a snapshot's time to its arrival
	clock        pace.Follower // the time that others are drawn at
}

// NewViewer returns the engine for a client that has been welcomed.
func NewViewer(c *session.Client) session.Viewer {
	v := &Viewer{c: c}
	v.reset()
	return v
}

// reset starts with no history, and with the client's static data.
func (v *Viewer) reset() {
	c := v.c
	cadence, predicting := pace.Cadence{Rate: c.Rate, SendRate: c.Terms.SendRate}, c.Terms.Mode == wire.Predicted
	store := history.NewStore(c.Plan, cadence, predicting)
	*v = Viewer{c: c, cadence: cadence, store: store, receiver: delta.NewReceiver(store, c.Hooks.Meter), interpolator: present.NewInterpolator(store, c.Prepared)}
	v.interpolator.Succeed(c.NextCanvas())
	if predicting && c.Terms.Player != 0 {
		v.predictor = newPredictor(c, store)
	}
	if v.predictor != nil || c.Plan.Riding {
		v.bridge = present.NewBridge(v.interpolator.Canvas, v.interpolator, &v.fader)
	}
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
	if snapshot <= v.level || snapshot > core.MaxTick || v.cadence.Tick(snapshot) > core.MaxTick {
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
	piece := r.Flag()
	for ; !piece && r.Flag(); piece = r.Flag() {
		v.receiver.ReadNote(r, snapshot)
	}
	if piece && !v.receiver.Read(r, snapshot) || r.Failed() {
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
	c.Progress, c.Unstarted = max(c.Progress, h.progress), c.Unstarted && h.progress < 1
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
	if !v.age.Ready() {
		v.first, before = cmp.Or(v.first, latest), latest-1
	}
	due := v.c.Rate.Time(v.cadence.Tick(latest))
	age := at - v.c.Tempo.Results(v.c.Rate).Real(due)
	// The view's clock counts one interval in the match's time, and any more in real time.
	more := due - v.c.Rate.Time(v.cadence.Tick(before)) - v.cadence.Interval()
	v.wait.Add(at, age+v.cadence.Interval()+time.Duration(float64(more)/v.c.Tempo.Speed()))
	v.age.Add(at, age)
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
	if v.age.Ready() {
		v.clock.Follow(c.Now, -v.wait.High(c.Now)-bufferSlack, c.Tempo.Results(c.Rate), v.cadence.Interval())
		c.Totals.ViewDelay = -v.clock.Offset - v.age.Median(c.Now) + c.Link.RTT/2
	}
	frame := present.Frame{ViewTime: v.viewTime(), Still: c.Hooks.Lesson.NoInterpolation, Fader: &v.fader}
	viewTick, past := frame.ViewTime.At/core.Subticks, float64(frame.ViewTime.At)/core.Subticks
	tick, predicted, ahead := past, uint64(0), core.Player(0)

	if now, ok := v.makeInputs(); ok && v.predictor != nil && !c.Hooks.Lesson.NoPrediction {
		if err := v.predict(now - c.Terms.InputDelay); err != nil {
			return err
		}
	} else if v.predictor != nil {
		v.predictor.tick = 0
	}
	if p := v.predictor; p != nil && p.tick != 0 {
		frame.Over, tick, predicted, ahead = p.tween(), float64(p.tick-1)+p.fraction, p.tick, c.Terms.Player
		frame.Known, frame.Steered = p.snapshot, p.steered
	}
	v.reveal(&frame.ViewTime, ahead)
	if v.bridge != nil {
		v.bridge.Show(frame, tick-past, elapsed)
	} else {
		v.interpolator.Show(frame)
		v.fader.Apply(v.interpolator.Canvas, elapsed)
	}

	c.ViewTime = frame.ViewTime
	if c.Hooks.Lesson.NoLagCompensation {
		c.ViewTime = core.ViewTime{}
	}
	keep := min(v.cadence.Snapshot(viewTick), latest)
	switch {
	case predicted != 0:
		keep = min(keep, v.predictor.snapshot, latest-min(latest, present.RewindDepth(v.cadence, c.Terms.MaxRewind)))
		c.Outbox.Show(v.predictor.known, predicted)
	case frame.ViewTime.Next:
		c.Outbox.Show(v.cadence.Tick(v.cadence.Snapshot(viewTick)+1+uint64(frame.ViewTime.Ahead)), 0)
	default:
		c.Outbox.Show(viewTick, 0)
	}
	v.receiver.Keep = keep - min(keep, present.MaxGap)
	c.Seated() // snapshots begin only then
	c.Show(v.interpolator.World, tick, frame.ViewTime.At > v.cadence.Tick(latest)*core.Subticks)
	return nil
}

// reveal shows the events up to a view time, as far as snapshots have come. An event is to find
// its effects, so once one has been shown, the view time takes what does not blend from the next snapshot.
func (v *Viewer) reveal(vt *core.ViewTime, ahead core.Player) {
	tick := min(vt.At/core.Subticks, v.cadence.Tick(v.receiver.Latest))
	v.c.Events.Reveal(tick, ahead)
	v.archive(tick)
	v.eventTick = v.lastEvent(tick)
	vt.Next = v.pastSnapshot(*vt, v.eventTick)
}

// lastEvent returns the tick of the newest event that has been shown, up to a tick that this frame has passed.
func (v *Viewer) lastEvent(tick uint64) uint64 {
	last := v.eventTick
	for _, e := range v.c.Events.Shown() {
		if e.Tick <= tick {
			last = max(last, e.Tick)
		}
	}
	return last
}

// pastSnapshot reports whether a tick is after the first of two snapshots that a view time lies between.
func (v *Viewer) pastSnapshot(vt core.ViewTime, tick uint64) bool {
	return !vt.Dry && tick > v.cadence.Tick(v.cadence.Snapshot(vt.At/core.Subticks)-uint64(vt.Behind))
}

// archive adds the ticks up to one to the client's history, if it keeps one, as far as snapshots have come.
func (v *Viewer) archive(to uint64) {
	a, latest := v.c.Archive, v.receiver.Latest
	if a == nil {
		return
	}
	from := max(a.Last()+1, v.cadence.Tick(max(v.first, latest-min(latest, history.Window-present.MaxGap))))
	for tick := from; tick <= min(to, v.cadence.Tick(latest)); tick++ {
		vt := v.viewTimeAt(tick * core.Subticks)
		vt.Next = v.pastSnapshot(vt, v.lastEvent(tick))
		a.Add(v.drawCertain(present.Frame{ViewTime: vt}), tick)
	}
}

// viewTime returns the moment that others are to be drawn at.
func (v *Viewer) viewTime() core.ViewTime {
	if v.c.Hooks.Lesson.NoInterpolation {
		return v.newest()
	}
	whole, fraction := v.c.Rate.Split(v.clock.Match)
	return v.viewTimeAt(max(whole*core.Subticks+uint64(fraction*core.Subticks), v.cadence.Tick(v.first)*core.Subticks))
}

// viewTimeAt returns a time in subticks, with the snapshots that are missing around it.
func (v *Viewer) viewTimeAt(at uint64) core.ViewTime {
	vt, n, latest := core.ViewTime{At: at}, v.cadence.Snapshot(at/core.Subticks), v.receiver.Latest
	if n >= latest {
		vt.Behind, vt.Dry = uint8(min(n-latest, 255)), true
		return vt
	}
	for vt.Behind < present.MaxGap && !v.receiver.Has(n-uint64(vt.Behind)) {
		vt.Behind++
	}
	for vt.Ahead < present.MaxGap && !v.receiver.Has(n+1+uint64(vt.Ahead)) {
		vt.Ahead++
	}
	return vt
}

// newest returns the moment of the latest snapshot.
func (v *Viewer) newest() core.ViewTime {
	return core.ViewTime{At: v.cadence.Tick(v.receiver.Latest) * core.Subticks, Dry: true}
}

// makeInputs returns the time of the input clock, once there is one.
func (v *Viewer) makeInputs() (time.Duration, bool) {
	c := v.c
	lead, ok := c.Lead()
	if !ok || !v.age.Ready() {
		return 0, false
	}
	if v.predictor != nil {
		c.Totals.InputDelay = c.Terms.InputDelay
		return c.MakeInputs(lead), true
	}
	now := c.MakeDelayedInputs(v.clock.Offset)
	c.Totals.InputDelay = now - v.clock.Match
	return now, true
}

// predict reconciles with any new snapshot, and predicts up to a time.
func (v *Viewer) predict(to time.Duration) error {
	p := v.predictor
	tick, fraction := v.c.Rate.Split(to)
	shown, shownFraction := p.tick, p.fraction
	if snapshot := v.dueSnapshot(tick); snapshot != 0 {
		corrected, err := p.reconcile(snapshot, v.mispredicted == snapshot)
		if err != nil {
			return err
		}
		if corrected && p.tick == shown && !v.c.Hooks.Lesson.NoReconciliation {
			v.bridge.Correct(p.tween())
		}
	}
	if err := p.advance(tick, fraction); err != nil || !p.boarded {
		return err
	}
	// The carrier was not where it will be. Running all again from the snapshot puts it there.
	p.fraction = shownFraction
	if err := p.replay(shown, true); err != nil {
		return err
	}
	if p.tick == shown {
		v.bridge.Correct(p.tween())
	}
	return p.advance(tick, fraction)
}

// dueSnapshot returns the newest snapshot to reconcile with before a tick is drawn, or 0. With an
// InputDelay near the round trip, snapshots come before the prediction reaches them, and wait.
func (v *Viewer) dueSnapshot(tick uint64) (due uint64) {
	p, whole := v.predictor, v.receiver.Whole()
	if n := len(v.whole); whole != 0 && (p.tick == 0 || whole > p.snapshot) && (n == 0 || whole > v.whole[n-1]) {
		v.whole = append(v.whole, whole)
	}
	oldest := v.receiver.Latest - min(v.receiver.Latest, history.Window-present.MaxGap)
	for len(v.whole) > 0 {
		next := v.whole[0]
		// A correction can be faded only if the last frame had passed the snapshot.
		reached := v.cadence.Tick(next) < p.tick || v.cadence.Tick(next) < tick && (p.held || tick > p.tick+v.c.Rate.Ticks(session.MaxCatchUp))
		if !reached && next > oldest && (p.tick != 0 || due != 0) {
			break
		}
		due, v.whole = next, slices.Delete(v.whole, 0, 1)
	}
	return due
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
		v.archive(core.MaxTick)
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
	return v.drawCertain(present.Frame{ViewTime: v.newest(), Still: true})
}

// drawCertain draws a frame with nothing predicted, beside the view.
func (v *Viewer) drawCertain(f present.Frame) *schema.World {
	if v.authoritative == nil {
		v.authoritative = present.NewInterpolator(v.store, v.c.Prepared)
	}
	v.authoritative.Show(f)
	return v.authoritative.World
}

// Received returns the rows as they were decoded, and the latest snapshot, for checks.
func (v *Viewer) Received() (*history.Store, uint64) { return v.store, v.receiver.Latest }

// Predicted returns the rows that are run ahead of the server, or nil if none are.
func (v *Viewer) Predicted() *schema.World {
	if v.predictor == nil || v.predictor.tick == 0 {
		return nil
	}
	return v.predictor.after
}
