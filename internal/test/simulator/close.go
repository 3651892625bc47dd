package simulator

import (
	"compress/flate"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/format/record"
	"github.com/entrain/entrain/internal/wire"
)

// close is the last act: either the rules end the match, or everyone leaves it.
func (r *run) close() {
	r.checkBounds()
	if r.chance(0.1) {
		r.checkMemory()
	}
	r.checkCounters()
	r.counts[slowTicks] = r.server.Stats().SlowTicks
	if m := r.match; m.Started && r.chance(0.5) {
		r.endTick = m.Rate.Ticks(m.Time() + 700*ms)
		r.logf("the rules will end the match in tick %d", r.endTick)
		r.await("the match has not ended", func() bool { return r.serverErr != nil })
		r.await("a client has not heard of the end", func() bool {
			return !slices.ContainsFunc(r.actors, func(a *actor) bool { return a.settled })
		})
	}
	r.dismiss()
	if err := r.server.Shutdown(&wire.Ending{Code: wire.Closed}); err != nil {
		r.failf("the recording failed: %v", err)
	}
	for _, l := range r.lines {
		l.count(&r.counts)
		if !l.server.closed {
			r.failf("the server has left a connection of client %d open", l.actor.name)
		}
	}
	r.mix(r.match.World.Hash())
	if r.err == nil {
		r.checkReplay()
	}
}

// dismiss has every client leave, and gives the server time to hear of it.
func (r *run) dismiss() {
	for len(r.actors) > 0 {
		_ = r.actors[0].client.Close()
		r.actors[0].retire()
	}
	r.play(r.now + 200*ms)
}

func (r *run) await(fault string, done func() bool) {
	for end := r.now + 20*time.Second; r.err == nil && !done(); r.play(r.now + 50*ms) {
		if r.now > end {
			r.failf("%s", fault)
		}
	}
}

func (r *run) checkReplay() {
	var p *record.Playback
	f, err := record.Parse(r.recording.Bytes())
	if err == nil {
		p, err = record.Open(f, r.plan, flate.NewReader)
	}
	if err == nil {
		err = p.Verify()
	}
	switch {
	case err != nil:
		r.failf("the replay does not verify: %v", err)
	case !f.Complete || p.Tick() != r.match.Tick() || p.World.Hash() != r.match.World.Hash():
		r.failf("the replay ends in tick %d, not with the match's last state", p.Tick())
	}
	r.counts[replays]++
}

// checkCounters checks that the server holds nothing against an honest client.
func (r *run) checkCounters() {
	for _, p := range r.server.Stats().Players {
		if s, c := r.seats[p.Player], p.Counters; s != nil && c.BadPackets+c.ClampedInputs+c.RefusedCommands > 0 {
			s.holder.failf("is taken for a cheat: %+v", c)
		}
	}
}
