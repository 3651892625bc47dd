package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/bench/bound"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/sim"
)

// These workloads time the frames of real clients, each a process that plays on a server on loopback.
// The folder testdata has one in each language. It takes a room's URL, and about 60 times a second it
// updates, adds up all positions, and prints the nanoseconds that those two took. When the match has
// ended it prints the sum of the positions and that of the voxels.

func bindWorkloads() (all []workload) {
	for _, l := range boundLanguages {
		all = append(all, workload{"bind/" + l.name, l.compare})
	}
	return all
}

// A boundScene is a swarm of 1,000, perhaps beside 256 chunks.
type boundScene struct {
	blended, chunks bool
	dug             bool // one chunk changes in each tick
}

var boundScenes = map[string]boundScene{
	"swarm": {}, "blended": {blended: true}, "still": {chunks: true}, "dug": {chunks: true, dug: true},
}

func (s boundScene) game(ticks uint64) sim.Game[bound.World, bound.Input] {
	motes := newSwarm(codecRows, func(m *bound.Mote) *mote { return (*mote)(m) })
	gliders := newSwarm(codecRows, func(g *bound.Glider) *mote { return (*mote)(g) })
	var chunks []sim.ID
	g := bound.Game
	g.Step = func(w *bound.World, t *sim.Tick[bound.World, bound.Input]) {
		if s.blended {
			gliders.play(&w.Gliders, t.Number())
		} else {
			motes.play(&w.Motes, t.Number())
		}
		for s.chunks && len(chunks) < 256 {
			chunks = append(chunks, w.Chunks.Add(bound.Chunk(ground(t.Rand()))))
		}
		if s.dug {
			w.Chunks.Get(chunks[t.Number()%256]).Voxels[t.Rand().IntN(4096)]++
		}
		if t.Number() == ticks {
			t.End()
		}
	}
	g.Init = g.Step
	return g
}

// A boundServer has a room for each scene.
type boundServer struct {
	url     string
	matches sync.Map // by scene
}

func serveBound(ctx context.Context, length time.Duration) *boundServer {
	s := new(boundServer)
	open := func(_ context.Context, r host.Room) (*entrain.Server[bound.World, bound.Input], error) {
		m, err := entrain.NewServer(boundScenes[r.Name].game(uint64(length/frameTime)), r.Server)
		s.matches.Store(r.Name, m)
		return m, err
	}
	s.url = serveHere(ctx, open, host.Config{Server: entrain.ServerConfig{Bandwidth: uncapped}})
	return s
}

// sums returns the last line that a client of a scene should print.
func (s *boundServer) sums(scene string) (line string) {
	if m, ok := s.matches.Load(scene); ok {
		m.(*entrain.Server[bound.World, bound.Input]).Read(func(w *bound.World, _ uint64) { line = fmt.Sprint(w.Positions(), w.Voxels()) })
	}
	return line
}

// compare runs all of a language's clients at once, so that the speed of the machine is the same for each.
func (l boundLanguage) compare(t *trial) {
	w := t.newWorkshop(l.needs)
	defer os.RemoveAll(w.dir)
	subject, native := l.build(w), l.goClient(w)

	ctx, stop := context.WithTimeout(context.Background(), childLife)
	defer stop()
	warm, measure := t.spans()
	server := serveBound(ctx, 2*warm+measure)
	start := func(command []string, scene string) func() float64 {
		wait := w.start(ctx, append(command[:len(command):len(command)], server.url+"?room="+scene)...)
		return func() float64 { return t.frameTime(wait(), server.sums(scene), int(measure/frameTime)) }
	}
	swarm, goSwarm, blended, goBlended := start(subject, "swarm"), start(native, "swarm"), start(subject, "blended"), start(native, "blended")
	still, dug := start(subject, "still"), start(subject, "dug")

	ratio := func(what string, a float64, over string, b, mark float64) {
		t.note(what, a, "µs")
		t.note(over, a/b, "×").atMost(mark)
	}
	ratio("a frame of the swarm", swarm(), "over Go's", goSwarm(), 1.25)
	ratio("with every row blended", blended(), "over Go's, blended", goBlended(), 1.25)
	ratio("with one of 256 chunks changed", dug(), "over none changed", still(), 2)
}

// frameTime returns the microseconds of a client's frame: the median of each second's mean, over its last frames.
// It fails unless the client ended with the sums that are wanted.
func (t *trial) frameTime(output, sums string, frames int) float64 {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	last := len(lines) - 1
	if lines[last] != sums {
		t.Fatalf("a client does not hold the server's rows: its sums are %q, and not %q", lines[last], sums)
	} else if last < frames {
		t.Fatalf("a client drew only %d frames: run again on a quiet machine", last)
	}
	seconds := make([]float64, frames/60)
	for i, line := range lines[last-60*len(seconds) : last] {
		ns, err := strconv.Atoi(line)
		t.check(err)
		seconds[i/60] += float64(ns) / 60e3
	}
	return quantile(seconds, 0.5)
}
