package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/netsim"
)

const (
	warmUp    = 10 * time.Second
	frameTime = time.Second / 60
	// feelRuns is how many runs a link gets. They differ in what is lost, in where a
	// recording starts, and in when frames fall between ticks.
	feelRuns = 8
)

// A feel is the percent of inputs that were late and of frames that ran dry, each with
// the mean milliseconds of delay, beyond the link's median one way, that bought it.
type feel struct{ late, inputDelay, dry, viewDelay float64 }

var (
	urbanMarks = feel{1, 22, 0.75, 72}
	roughMarks = feel{0.6, 36, 0.6, 115}
)

func feelWorkloads() []workload {
	recorded := func(name string, marks feel) workload {
		return workload{"feel/" + name, func(t *trial) {
			probes := t.table("links/"+name+".csv.gz", "send_ms", "rtt_ms")
			t.feelRuns(marks, func(run uint64, r *rand.Rand) feel {
				trace := t.trace(probes, r.IntN(len(probes)))
				return newSitting(t, run, netsim.Link{Trace: trace}).measure(trace.Duration(), trace.Median()/2)
			})
		}}
	}
	modelled := func(name string, link netsim.Link, marks feel) workload {
		return workload{"feel/" + name, func(t *trial) {
			t.feelRuns(marks, func(run uint64, _ *rand.Rand) feel {
				return newSitting(t, run, link).measure(2*time.Minute, link.RTT/2)
			})
		}}
	}
	drifting := func(name string, drift float64) workload {
		return workload{"feel/" + name, func(t *trial) {
			s := newSitting(t, 0, rough)
			s.peer.SetDrift(drift)
			t.noteFeel(roughMarks, s.measure(10*time.Minute, rough.RTT/2))
		}}
	}
	return []workload{
		recorded("5g_urban_n78", urbanMarks),
		recorded("5g_urban_n8", urbanMarks),
		recorded("5g_weak2strong_n78", urbanMarks),
		recorded("5g_arterial_n78", feel{2, 25, 1.5, 75}),
		recorded("5g_weak2strong_n8", feel{2.5, 55, 2, 105}),
		{"feel/5g_rural_n8", outages},
		modelled("rough", rough, roughMarks),
		modelled("awful", awful, feel{1, 58, 1.5, 155}),
		drifting("fast-clock", 0.01),
		drifting("slow-clock", -0.01),
	}
}

// feelRuns records the mean of the runs, and the worst.
func (t *trial) feelRuns(marks feel, play func(run uint64, r *rand.Rand) feel) {
	var runs []feel
	r := rand.New(rand.NewPCG(t.seed, 0))
	for run := range uint64(feelRuns) {
		runs = append(runs, play(run, r))
	}
	t.noteFeel(marks, runs...)
}

func (t *trial) noteFeel(marks feel, runs ...feel) {
	note := func(what, unit string, of func(feel) float64) {
		var all mean
		worst := of(runs[0])
		for _, run := range runs {
			all.add(of(run))
			worst = max(worst, of(run))
		}
		f := t.note(what, all.value(), unit)
		f.atMost(of(marks))
		if len(runs) > 1 {
			f.Worst = &worst
		}
	}
	note("late inputs", "%", func(f feel) float64 { return f.late })
	note("input delay", "ms", func(f feel) float64 { return f.inputDelay })
	note("dry frames", "%", func(f feel) float64 { return f.dry })
	note("view delay", "ms", func(f feel) float64 { return f.viewDelay })
}

// trace returns a recorded link that starts at one of its probes, and goes round.
func (t *trial) trace(probes [][]int32, from int) *netsim.Trace {
	var text bytes.Buffer
	last := probes[len(probes)-1][0]
	lap := last + last/int32(len(probes))
	for i := range probes {
		p := probes[(from+i)%len(probes)]
		fmt.Fprintf(&text, "%d,%d\n", (p[0]-probes[from][0]+lap)%lap, p[1])
	}
	trace, err := netsim.ReadTrace(&text)
	t.check(err)
	return trace
}

// A sitting is one busy player in a small swarm, at 60 frames a second.
type sitting struct {
	t     *trial
	match *gametest.Match[stage[mote], pad]
	peer  *gametest.Peer[stage[mote], pad]
	began time.Time // tick 0
	input pad

	made        map[uint64]time.Time // when the inputs of coming ticks were
	newest      uint64
	inputs      mean // from an input's making to its tick
	views       mean // from a moment to its showing
	behind      time.Duration
	dry, missed bool // the last frame, and the last tick's input
	client      entrain.ClientStats
	server      entrain.Counters
}

type mean struct{ sum, n float64 }

func (m *mean) add(v float64) { m.sum, m.n = m.sum+v, m.n+1 }
func (m mean) value() float64 { return m.sum / m.n }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func newSitting(t *trial, run uint64, link netsim.Link) *sitting {
	scene := swarmScene(10)
	scene.ticks = core.MaxTick
	m := gametest.NewMatch(t, scene.game(), entrain.ServerConfig{Seed: t.seed*feelRuns + run})
	s := &sitting{t: t, match: m, began: m.Now(), made: map[uint64]time.Time{}}
	m.Run(frameTime*time.Duration(2*run+1)/(2*feelRuns), nil)
	m.SetFrameRate(60)
	s.peer = m.Join(link, entrain.ClientConfig{})
	m.Server().OnTick(func(_ *stage[mote], tick uint64, _ []entrain.Event) {
		if at, ok := s.made[tick]; ok {
			s.inputs.add(milliseconds(m.Now().Sub(at)))
			delete(s.made, tick)
		}
	})
	return s
}

func (s *sitting) frame() {
	s.t.check(s.peer.Err())
	s.input.mash()
	s.peer.SetInput(s.input)
	c, now := (*driver.Client)(s.peer.Client).Session(), s.match.Now()
	for c.Source != nil && s.newest < c.Source.Newest {
		s.newest++
		if _, ok := c.Source.MadeAt(s.newest); ok {
			s.made[s.newest] = now
		}
	}
	s.behind = now.Sub(s.began) - time.Duration(float64(c.ViewTime.At)/core.Subticks/60*float64(time.Second))
	s.views.add(milliseconds(s.behind))
	client, server := s.peer.Stats(), s.match.Server().Stats().Total
	s.dry, s.missed = client.DryFrames > s.client.DryFrames, server.LateInputs > s.server.LateInputs
	s.client, s.server = client, server
}

// measure plays for d after the warm-up, on a link with the given median one way.
func (s *sitting) measure(d, oneWay time.Duration) feel {
	s.match.Run(warmUp, s.frame)
	client, server := s.client, s.server
	s.inputs, s.views = mean{}, mean{}
	s.match.Run(d, s.frame)
	frames, inputs := float64(s.client.Frames-client.Frames), float64(s.server.Inputs-server.Inputs)
	if want := 60*d.Seconds() - 2; frames < want || inputs < want {
		s.t.Fatalf("the client did not play throughout")
	}
	return feel{
		late: 100 * float64(s.server.LateInputs-server.LateInputs) / inputs, inputDelay: s.inputs.value() - milliseconds(oneWay),
		dry: 100 * float64(s.client.DryFrames-client.DryFrames) / frames, viewDelay: s.views.value() - milliseconds(oneWay),
	}
}

// outages measures how soon play is back after each time that a round trip takes over a
// second: inputs on time, and a view that is neither dry nor half a second old. An
// outage is over once a round trip takes less than a quarter of a second.
func outages(t *trial) {
	probes := t.table("links/5g_rural_n8.csv.gz", "send_ms", "rtt_ms")
	s := newSitting(t, 0, netsim.Link{})
	s.match.Run(warmUp, s.frame)
	player, start := s.peer.Player(), s.match.Now()
	lap := t.trace(probes, 0).Duration()
	s.peer.SetLink(netsim.Link{Trace: t.trace(probes, 0)})
	start = start.Add(lap - warmUp) // a recording plays from the connection's first use
	var slowest time.Duration
	count, down := 0, false
	for _, p := range probes {
		over := down && p[1] < 250
		down = down && !over || p[1] > 1000
		if !over {
			continue
		}
		end := start.Add(time.Duration(p[0]) * time.Millisecond)
		s.match.Run(max(end.Sub(s.match.Now()), 0), s.frame)
		for s.match.Now().Sub(end) < time.Minute && (s.dry || s.missed || s.behind > time.Second/2 || s.peer.Status() != entrain.Playing) {
			s.match.Run(frameTime, s.frame)
		}
		count, slowest = count+1, max(slowest, s.match.Now().Sub(end))
	}
	if s.peer.Player() != player {
		t.Fatalf("the player lost its seat")
	}
	t.note("outages, with the seat kept", float64(count), "").atLeast(1)
	t.note("slowest return to play", milliseconds(slowest), "ms").atMost(1000)
}
