package scenarios

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

// In the treadmill, the server's Step takes a time that the test sets.
type (
	treadmill struct {
		Clock   float64
		Runners sim.Table[runner]
	}
	runner struct{ Stamp int32 }
	stamp  struct{ N int32 }
)

// A servedMatch is a treadmill under Serve, with one client, on the clock of a synctest bubble.
type servedMatch struct {
	t      *testing.T
	server *entrain.Server[treadmill, stamp]
	client *entrain.Client[treadmill, stamp]
	cost   atomic.Pointer[func(tick uint64) time.Duration]
	stamps []float64 // the view's clock when each input was given
}

func serveTreadmill(t *testing.T, mode entrain.Mode) *servedMatch {
	m := &servedMatch{t: t}
	m.setCost(0)
	g := sim.Game[treadmill, stamp]{Name: "treadmill", Step: func(w *treadmill, t *sim.Tick[treadmill, stamp]) {
		w.Clock = float64(t.Number())
		for p := range t.Joined() {
			w.Runners.AddFor(p, runner{})
		}
		for p, in := range t.Inputs() {
			for _, r := range w.Runners.Owned(p) {
				r.Stamp = in.N
			}
		}
	}}
	slow := g
	slow.Step = func(w *treadmill, t *sim.Tick[treadmill, stamp]) {
		time.Sleep((*m.cost.Load())(t.Number()))
		g.Step(w, t)
	}
	var err error
	m.server, err = entrain.NewServer(slow, entrain.ServerConfig{Mode: mode})
	if err != nil {
		t.Fatal(err)
	}
	m.client, err = entrain.NewClient(g, dialFunc(func(hello []byte) transport.Conn {
		near, far := netsim.Pipe(clean, 1, hello)
		m.server.AddConn(wallConn{far})
		return near
	}), player)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- m.server.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		wantError(t, <-done, context.Canceled)
	})
	return m
}

// A wallConn sends when it is called, as a socket does, and not at the start of the Update.
type wallConn struct{ *netsim.Conn }

func (c wallConn) Send(_ time.Time, packets [][]byte) error { return c.Conn.Send(time.Now(), packets) }

func (m *servedMatch) setCost(costs ...time.Duration) {
	cost := func(tick uint64) time.Duration { return costs[tick%uint64(len(costs))] }
	m.cost.Store(&cost)
}

// A spell is what a client saw for some time.
type spell struct {
	ticks, least, most float64 // that the view moved: in all, and in a frame
	lag                float64 // the most ticks from an input to its effect on the view
	snapshots, late    uint64
}

func (m *servedMatch) watch(d time.Duration) (s spell) {
	c := m.client
	before, start := c.Stats(), c.View().Clock
	s.least = math.Inf(1)
	for range d * 60 / second {
		last := c.View().Clock
		c.SetInput(stamp{int32(len(m.stamps))})
		m.stamps = append(m.stamps, last)
		time.Sleep(second / 60)
		if err := c.Update(time.Now()); err != nil {
			m.t.Fatal(err)
		}
		w := c.View()
		s.least, s.most = min(s.least, w.Clock-last), max(s.most, w.Clock-last)
		s.lag = max(s.lag, w.Clock-m.stamps[first(w.Runners.All()).Stamp])
	}
	s.ticks, s.snapshots, s.late = c.View().Clock-start, c.Stats().Snapshots-before.Snapshots, c.Stats().LateInputs-before.LateInputs
	return s
}

func TestAnOverloadedServerRunsInEvenSlowMotionAndRecovers(t *testing.T) {
	for _, costs := range [][]time.Duration{{17 * ms}, {25 * ms}, {50 * ms}, {10 * ms, 10 * ms, 70 * ms}} {
		t.Run(fmt.Sprint(costs), func(t *testing.T) {
			eachMode(t, func(t *testing.T, mode entrain.Mode) {
				synctest.Test(t, func(t *testing.T) {
					m := serveTreadmill(t, mode)
					m.watch(4 * second)
					normal := m.watch(2 * second)
					var sum time.Duration
					for _, c := range costs {
						sum += c
					}
					speed := float64(len(costs)) / 60 / sum.Seconds()

					m.setCost(costs...)
					onset := m.watch(4 * second)
					slow := m.watch(10 * second)
					t.Logf("speed %.2f\nnormal %+v\nonset %+v\nslow %+v", speed, normal, onset, slow)
					within(t, "the view's least move as it slows", onset.least, 0, 1)
					within(t, "the speed on the screen", slow.ticks/600/speed, 0.95, 1.01)
					within(t, "the slowest frame", slow.least/speed, 0.8, 1)
					within(t, "the fastest", slow.most/speed, 0.95, 1.2)
					within(t, "ticks of lag", slow.lag, 0, normal.lag+3)
					within(t, "late inputs", slow.late, 0, 2)
					if mode < entrain.Lockstep {
						within(t, "ticks for each snapshot", slow.ticks/float64(slow.snapshots), 2.95, 3.05)
					}
					within(t, "the speed in the client's stats", m.client.Stats().Speed/speed, 0.95, 1)
					stats := m.server.Stats()
					within(t, "and in the server's", stats.Speed/speed, 0.95, 1)
					within(t, "slow ticks", float64(stats.SlowTicks), slow.ticks, slow.ticks+onset.ticks+10)

					m.setCost(ms)
					rising := m.watch(3 * second)
					after := m.watch(3 * second)
					t.Logf("rising %+v\nafter %+v", rising, after)
					within(t, "the view's least move as it hastens", rising.least/speed, 0.7, 1.05)
					within(t, "its greatest", rising.most, 0.99, 1.5)
					within(t, "late inputs meanwhile", rising.late, 0, 5)
					within(t, "ticks at full speed", after.ticks, 178, 184)
					equal(t, "late inputs then", after.late, 0)
					equal(t, "the speed then", m.server.Stats().Speed, 1)
					equal(t, "and for the client", m.client.Stats().Speed, 1)
				})
			})
		})
	}
}

func TestASlowedMatchDoesNotStayBehindAfterItHasWaitedForAPlayer(t *testing.T) {
	eachInputMode(t, func(t *testing.T, mode entrain.Mode) {
		synctest.Test(t, func(t *testing.T) {
			m := serveTreadmill(t, mode)
			m.watch(4 * second)
			m.setCost(17 * ms)
			time.Sleep(second) // the client stands still
			m.watch(8 * second)
			after := m.watch(4 * second)
			within(t, "the speed", m.server.Stats().Speed, 0.95, 0.97)
			within(t, "ticks of lag", after.lag, 0, 13)
			within(t, "the slowest frame", after.least, 0.8, 1)
		})
	})
}

func TestOneLongTickIsMadeUpForAndSlowsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := serveTreadmill(t, entrain.Predicted)
		costs := make([]time.Duration, 120)
		for i := range costs {
			costs[i] = 12 * ms
		}
		costs[60] = 150 * ms
		m.setCost(costs...)
		m.watch(10 * second)
		stats := m.server.Stats()
		equal(t, "slow ticks", stats.SlowTicks, 0)
		within(t, "ticks", stats.Ticks, 597, 600)
	})
}
