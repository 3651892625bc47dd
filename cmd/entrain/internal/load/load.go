// Package load plays bots against a server, and reports what they saw.
package load

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/cmd/entrain/internal/exit"
	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
)

// minFrameRate is that of a screen. A game that ticks faster gets a frame a tick.
const minFrameRate = 60

// Run does a load test, with progress on stderr and the report on stdout. If ctx
// ends first, it reports on the time so far.
func Run[W, I any](ctx context.Context, g sim.Game[W, I], j job.Load, stdout, stderr io.Writer) error {
	dialer := func() transport.Dialer {
		return auto.DialConfig{Transport: j.Transport, Insecure: j.Insecure}.Dialer(j.URL)
	}
	r, err := measure(ctx, g, j, dialer, stderr)
	switch {
	case err != nil:
		return err
	case r.Played == 0 && len(r.Failures) > 0:
		return fmt.Errorf("no bot could join %s: %s", j.URL, r.Failures[0].Reason)
	case r.Played == 0:
		return fmt.Errorf("no bot had joined %s after %.0f s: is the game's server there?", j.URL, r.Seconds)
	case j.JSON:
		err = output.JSON(stdout, r)
	default:
		err = r.print(stdout)
	}
	if err == nil && len(r.Failures) > 0 {
		return exit.Found
	}
	return err
}

// gameClient gives a game's client random input.
type gameClient[W, I any] struct {
	*entrain.Client[W, I]
	input *schema.Input
}

func (c gameClient[W, I]) randomInput(rng *rand.Rand) {
	var in I
	c.input.Randomize(schema.RefOf(&in), rng)
	c.SetInput(in)
}

func measure[W, I any](ctx context.Context, g sim.Game[W, I], j job.Load, dialer func() transport.Dialer, progress io.Writer) (*report, error) {
	plan, err := schema.Compile(g)
	if err != nil {
		return nil, err
	}
	link, err := j.Link.Parse()
	if err != nil {
		return nil, err
	}
	s := newSwarm(plan, j)
	for i, b := range s.bots {
		config := entrain.ClientConfig{Data: fmt.Appendf(nil, "Load %d", i+1)}
		if j.Tickets != nil {
			config.Ticket = j.Tickets[i]
		}
		b.join = func() (client, *meter, error) {
			d := dialer()
			if j.Link.Given() {
				d = netsim.WrapDialer(d, link, b.rng.Uint64())
			}
			c, err := entrain.NewClient(g, d, config)
			if err != nil {
				return nil, nil, err
			}
			m := newMeter(plan)
			(*driver.Client)(c).Session().Hooks.Meter = m
			return gameClient[W, I]{c, plan.Input}, m, nil
		}
	}
	return s.run(ctx, progress), nil
}

// A swarm is all the bots, with a worker for each processor.
type swarm struct {
	plan       *schema.Plan
	bots       []*bot
	workers    []*worker
	start, end time.Time
	samples    samples
}

// A worker holds the bots that one goroutine drives.
type worker struct {
	mu     sync.Mutex // held for a frame
	bots   []*bot
	frames int
}

func newSwarm(plan *schema.Plan, j job.Load) *swarm {
	s := &swarm{plan: plan, start: time.Now()}
	for range min(j.Bots, runtime.GOMAXPROCS(0)) {
		s.workers = append(s.workers, new(worker))
	}
	for i := range j.Bots {
		b := &bot{rng: rand.New(rand.NewPCG(j.Seed, uint64(i))), joinAt: s.start.Add(time.Duration(float64(i) / j.JoinRate * float64(time.Second)))}
		c := s.workers[i%len(s.workers)]
		s.bots, c.bots, s.end = append(s.bots, b), append(c.bots, b), b.joinAt.Add(j.For)
	}
	return s
}

func (s *swarm) frameRate() int { return max(s.plan.TickRate, minFrameRate) }

func (s *swarm) run(ctx context.Context, progress io.Writer) *report {
	ctx, cancel := context.WithDeadline(ctx, s.end)
	defer cancel()
	var wg sync.WaitGroup
	for _, c := range s.workers {
		wg.Go(func() { every(ctx, time.Second/time.Duration(s.frameRate()), c.frame) })
	}
	var before census
	every(ctx, time.Second, func() {
		now := s.census()
		fmt.Fprintln(progress, now.progress(before, len(s.bots)))
		before = now
		if now.failed == len(s.bots) {
			cancel()
		}
	})
	wg.Wait()
	return s.report(s.census())
}

// every calls f at a steady rate until ctx ends, skipping what it has no time for.
func every(ctx context.Context, period time.Duration, f func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			f()
		}
	}
}

func (c *worker) frame() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.bots {
		b.frame(time.Now())
	}
	c.frames++
}
