package simulator

import (
	"compress/flate"
	"reflect"
	"slices"
	"strings"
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

// Bounds that the games here stay well within, unless something grows without end.
const (
	maxBacklog = 3 << 20
	maxMemory  = 8 << 20 // beyond what is in proportion to the state
)

// checkBounds checks the queues between the server and each client.
func (r *run) checkBounds() {
	for p := range r.match.Peers() {
		if p.Backlog() > maxBacklog {
			r.failf("the server has %d bytes queued for player %d", p.Backlog(), p.Player)
		}
	}
	for _, a := range r.actors {
		if l := a.client.Link; l != nil && l.Backlog() > 128<<10 {
			a.failf("has %d bytes queued", l.Backlog())
		}
	}
}

// checkMemory checks all that the server and each client can reach.
func (r *run) checkMemory() {
	limit := maxMemory + 500*len(r.match.World.AppendState(nil))
	if n := footprint(r.match); n > limit {
		r.failf("the server holds %d bytes", n)
	}
	for _, a := range r.actors {
		if a.viewer != nil && footprint(a.client, a.viewer.Viewer) > limit {
			a.failf("holds %d bytes", footprint(a.client, a.viewer.Viewer))
		}
	}
}

// footprint returns about how many bytes the roots hold, without what is the simulator's.
func footprint(roots ...any) int {
	w := walker{seen: map[uintptr]bool{}}
	for _, root := range roots {
		w.walk(reflect.ValueOf(root))
	}
	return w.bytes
}

type walker struct {
	seen  map[uintptr]bool
	bytes int
}

// first reports whether what v points to is new, and counts n elements of it if so.
func (w *walker) first(v reflect.Value, n int) bool {
	if v.IsNil() || w.seen[v.Pointer()] {
		return false
	}
	w.seen[v.Pointer()], w.bytes = true, w.bytes+n*int(v.Type().Elem().Size())
	return true
}

func (w *walker) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		w.walk(v.Elem())
	case reflect.Pointer:
		path := v.Type().Elem().PkgPath()
		if !strings.HasSuffix(path, "/simulator") && path != "bytes" && path != "reflect" && w.first(v, 1) {
			w.walk(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			w.walk(v.Field(i))
		}
	case reflect.Map:
		for i, first := v.MapRange(), w.first(v, 2*v.Len()); first && i.Next(); {
			w.walk(i.Value())
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Array || w.first(v, v.Cap()) {
			for i := 0; v.Type().Elem().Kind() > reflect.Complex128 && i < v.Len(); i++ {
				w.walk(v.Index(i))
			}
		}
	}
}
