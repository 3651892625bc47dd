package host

import (
	"context"
	"fmt"
	"math"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain"
)

// watch runs the match until it is over, or stuck.
func (r *room) watch() (why cause, err error) {
	n := r.node
	served := make(chan error, 1)
	go pprof.Do(context.Background(), pprof.Labels("room", r.name), func(ctx context.Context) {
		served <- contain(func() error { return r.match.Serve(ctx, nil) })
	})
	meter := n.metrics.Meter(r.spec.Kind)
	defer func() { meter.Observe(r.match.stats()) }()
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	watchdog := watchdog{limit: n.config.Stuck}
	var overload overloadWatch
	for {
		select {
		case err := <-served:
			if err != nil {
				return failed, err
			}
			return ended, nil
		case <-ticker.C:
			stats := r.match.stats()
			meter.Observe(stats)
			r.pulse.look(stats)
			if overload.began(stats, time.Now()) {
				r.log.Warn("ticks take longer than they may, so the match runs in slow motion", "speed", math.Round(stats.Speed*100)/100)
			}
			if watchdog.expired(r.match.StuckFor(time.Now())) {
				return stuck, nil
			}
		}
	}
}

// A pulse notices that a match has stopped ticking. Like a watchdog, it counts its own looks.
type pulse struct {
	ticks uint64       // at the last look
	still atomic.Int64 // looks since that changed
}

func (p *pulse) look(s entrain.ServerStats) {
	if s.Started && s.Ticks == p.ticks {
		p.still.Add(1)
	} else {
		p.still.Store(0)
	}
	p.ticks = s.Ticks
}

// sinceTick is safe from any goroutine.
func (p *pulse) sinceTick() time.Duration { return time.Duration(p.still.Load()) * lookEvery }

// overloadQuiet is how long a room must have run at full speed before its slowing is news again.
const overloadQuiet = time.Minute

// An overloadWatch tells one spell of slow motion from the next.
type overloadWatch struct{ seenAt time.Time }

// began reports whether the stats are the first to show a spell.
func (w *overloadWatch) began(s entrain.ServerStats, now time.Time) bool {
	if s.Speed == 1 {
		return false
	}
	last := w.seenAt
	w.seenAt = now
	return now.Sub(last) > overloadQuiet
}

// A watchdog notices a step that does not return. It counts its own looks as
// well as the step's time, so a debugger or a suspended machine does not fool it.
type watchdog struct {
	limit time.Duration
	seen  time.Duration
}

func (w *watchdog) expired(stuckFor time.Duration) bool {
	w.seen = min(w.seen+lookEvery, stuckFor)
	return w.limit > 0 && w.seen >= w.limit
}

// abandon gives up a match that is stuck. Its goroutine cannot be stopped, so the
// process has to be.
func (r *room) abandon() {
	r.match.Abandon(r.farewell(stuck))
	r.log.Error("a step has not returned: the room is given up and the node drains", "stack", r.stack())
	r.node.fail(fmt.Errorf("a step in room %q never returned", r.name))
}

// stack returns the stacks of the room's goroutines, which watch labelled.
func (r *room) stack() string {
	var all, own strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&all, 1) // a Builder takes everything
	for stack := range strings.SplitSeq(all.String(), "\n\n") {
		if strings.Contains(stack, fmt.Sprintf("%q:%q", "room", r.name)) {
			own.WriteString(stack + "\n")
		}
	}
	return own.String()
}
