package simulator

import (
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/inputsync"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/statesync"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/wire"
)

// A viewer is a client's engine, with a check after all that it does.
type viewer struct {
	session.Viewer
	*actor
	line  *line
	state *statesync.Viewer // nil under input sync

	base    uint64 // the tick of the last whole state that it loaded
	loaded  bool
	checked uint64 // the last tick whose hash was compared
	desyncs uint64 // before that state
	scratch history.Version
	redraws redraws

	level *moment // that the last level began with, or nil
}

func (a *actor) newViewer(c *session.Client) session.Viewer {
	v := &viewer{actor: a, line: a.line, desyncs: c.Totals.Desyncs}
	if c.Terms.Mode.SyncsInputs() {
		v.Viewer = inputsync.NewViewer(c)
	} else {
		v.Viewer = statesync.NewViewer(c)
		v.state = v.Viewer.(*statesync.Viewer)
	}
	if a.viewer == nil {
		a.listen(c.Terms.Announced)
	} else {
		a.pressesLost = true
	}
	a.viewer = v
	if c.Terms.Player != 0 {
		a.sit()
	}
	return v
}

func (v *viewer) Packet(r *bits.Reader, at time.Duration) bool {
	if v.cheat == bluffer && v.chance(0.1) {
		v.run.counts[falseAcks]++
		return true
	}
	ok := v.Viewer.Packet(r, at)
	if r.Failed() {
		v.failf("could not read a packet")
	}
	if ok && v.state != nil && v.cheat == honest {
		v.checkRows()
	}
	return ok
}

func (v *viewer) Message(kind wire.Kind, r *bits.Reader, at time.Duration) {
	v.Viewer.Message(kind, r, at)
	if r.Failed() {
		v.failf("could not read a message of kind %d", kind)
	}
	switch c, counts := v.client, &v.run.counts; kind {
	case wire.OversizeRow:
		counts[oversizeRows]++
	case wire.State:
		if c.Totals.Desyncs > v.desyncs {
			counts[heals]++
		} else if v.loaded {
			counts[resyncs]++
		}
		v.base, v.loaded, v.desyncs = c.Known, true, c.Totals.Desyncs
		v.logf("loads the state of tick %d", v.base)
	}
}

func (v *viewer) Load(tick uint64, r *bits.Reader) error {
	err := v.Viewer.Load(tick, r)
	v.level, v.loaded = v.run.levels[tick], v.loaded && v.Authoritative() != nil
	v.run.counts[levelsLoaded]++
	v.logf("loads the level of tick %d", tick)
	switch {
	case v.level == nil || r != nil && r.Failed():
		v.failf("could not read the level of tick %d", tick)
	case v.state != nil && v.cheat == honest:
		v.checkRows()
		if _, latest := v.state.Received(); latest != 0 && v.missingRow(latest) != "" {
			v.failf("has loaded a level without %s", v.missingRow(latest))
		}
	}
	return err
}

// moment returns the state that the client is to have for a snapshot, or nil. A level's own takes the place of the next.
func (v *viewer) moment(snapshot uint64) *moment {
	if v.level != nil && v.run.cadence.Snapshot(v.level.turn.Tick-1)+1 == snapshot {
		return v.level
	}
	return v.run.moment(snapshot)
}

func (v *viewer) Frame(elapsed time.Duration) error {
	c := v.client
	steps := c.Totals.Replayed
	err := v.Viewer.Frame(elapsed)
	steps = c.Totals.Replayed - steps
	if steps > 2*(c.Rate.Ticks(time.Second)+2) { // a correction, and getting on a carrier
		v.failf("ran %d ticks again in one frame", steps)
	}
	if err == nil && v.cheat == honest {
		v.checkRedraws()
	}
	switch audit := v.run.game.audit; {
	case err != nil:
	case v.loaded:
		v.checkHash()
		if w, ok := c.View().Value.(*zoo); ok && v.flips == 0 && w.Level != 0 && w.Level != w.Habits.seed {
			v.failf("is shown the state of one level in another")
		}
	case v.state != nil && audit != nil && v.chance(0.1):
		if secret := audit(c.View(), v.player()); secret != "" {
			v.failf("is shown %s", secret)
		}
		if past := c.ViewAt(c.Tick() - v.Float64()*2*float64(v.run.rate)); past != nil && audit(past, v.player()) != "" {
			v.failf("has in its history %s", audit(past, v.player()))
		}
	}
	return err
}

// astray reports whether the client's sealed state may hold a bit that was flipped on purpose.
func (a *actor) astray() bool {
	return a.viewer != nil && a.viewer.base < a.strayTick && a.strayTick <= a.client.Known
}

// checkHash compares the sealed state with the server's. The engine compares 16 bits in
// every tick, and a difference lasts, so all 64 need a look only now and then.
func (v *viewer) checkHash() {
	c, r := v.client, v.run
	if c.Totals.Desyncs > v.flips {
		v.failf("has a desync that no one caused: %s", c.Totals.Desync)
	}
	if c.Known < v.checked+8 {
		return
	}
	v.checked = c.Known
	r.counts[hashesChecked]++
	switch {
	case c.Known >= uint64(len(r.hashes)):
		v.failf("has sealed tick %d, which the server has not run", c.Known)
	case v.Authoritative().Hash() == r.hashes[c.Known]:
	case !v.astray():
		v.failf("has another state than the server after tick %d", c.Known)
	case c.Totals.Desyncs == v.desyncs && c.Known > v.strayTick+8:
		v.failf("has not noticed its desync in tick %d", v.strayTick)
	}
}

// oldestSnapshot returns the first snapshot that the actor may still have a use for.
func (a *actor) oldestSnapshot(next uint64) uint64 {
	if a.client.Link == nil || a.cheat != honest {
		return next
	}
	if v := a.viewer; v != nil && v.line == a.line {
		if _, latest := v.state.Received(); latest != 0 {
			return latest
		}
	}
	return a.line.snapshot
}
