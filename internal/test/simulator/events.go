package simulator

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

// A witness is what an actor has been shown.
type witness struct {
	next  int             // the first announcement that it has not passed
	shown map[uint64]bool // emitted events by ID; false once retracted

	strayTick uint64 // in which its rules last flipped a bit
	flips     uint64
}

// listen starts the actor after the announcement at a position.
func (a *actor) listen(position uint64) {
	log := a.run.announced
	for a.shown = map[uint64]bool{}; a.next < len(log) && log[a.next].Position() <= position; {
		a.next++
	}
}

// checkEvents checks the events of the last frame.
func (a *actor) checkEvents() {
	if a.cheat != honest {
		return
	}
	r := a.run
	for _, e := range a.client.Events.Shown() {
		r.counts[eventsChecked]++
		if e.Final {
			a.checkAnnounced(e)
		} else {
			a.checkEmitted(e)
		}
	}
	for _, e := range a.client.Events.Retracted() {
		h := r.emitted[e.ID()]
		if !a.shown[e.ID()] {
			a.failf("had %s retracted, which it was not being shown", r.describe(e))
		} else if h != nil && r.match.Mode == wire.Rollback && a.flips == 0 && a.isFor(h) {
			a.failf("had %s retracted, which did happen", r.describe(e))
		}
		a.shown[e.ID()] = false
		r.counts[retractions]++
	}
}

func (a *actor) isFor(h *happening) bool {
	return h.everyone || slices.Contains(h.included, a.player())
}

func (a *actor) checkEmitted(e rules.Event) {
	r := a.run
	if _, again := a.shown[e.ID()]; again {
		a.failf("was shown %s twice", r.describe(e))
	}
	a.shown[e.ID()] = true
	mode := r.match.Mode
	if guess := !a.spectator && (mode == wire.Rollback || mode == wire.Predicted && e.Cause == a.player()); guess {
		if !r.game.model.hears(nil, r.plan.Value(e.Data), sim.Player(e.Cause), sim.Player(a.player())) {
			a.failf("guessed %s, which is hidden from it", r.describe(e))
		}
		return
	}
	if h := r.emitted[e.ID()]; h == nil || !bytes.Equal(h.Data, e.Data) || slices.Contains(h.excluded, a.player()) {
		a.failf("was shown %s, which did not happen or is hidden from it", r.describe(e))
	}
}

func (a *actor) checkAnnounced(e rules.Event) {
	r := a.run
	if h := a.missedBefore(e.Position()); h != nil {
		a.failf("was shown %s, but not %s before it", r.describe(e), r.describe(h.Event))
		return
	}
	if a.next == len(r.announced) || r.announced[a.next].ID() != e.ID() || !bytes.Equal(r.announced[a.next].Data, e.Data) {
		a.failf("was shown %s, which is repeated, out of order or made up", r.describe(e))
		return
	}
	if slices.Contains(r.announced[a.next].excluded, a.player()) {
		a.failf("was shown %s, which is hidden from it", r.describe(e))
	}
	a.next++
}

// missedBefore passes the announcements before a position, unless it returns one that
// the actor is to be shown.
func (a *actor) missedBefore(position uint64) *happening {
	for log := a.run.announced; a.next < len(log) && log[a.next].Position() < position; a.next++ {
		if a.isFor(&log[a.next]) {
			return &log[a.next]
		}
	}
	return nil
}

func (r *run) describe(e rules.Event) string {
	return fmt.Sprintf("the %s of tick %d (cause %d, place %d)", r.plan.Messages[e.Data[0]].Name, e.Tick, e.Cause, e.Place)
}
