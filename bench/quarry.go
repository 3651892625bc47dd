package main

import (
	"fmt"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/quarry"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

// killCam is the History that quarry's page asks for.
const killCam = 3500 * time.Millisecond

func quarryWorkloads() []workload {
	with := func(players int) workload {
		return workload{fmt.Sprint("quarry/", players), func(t *trial) { playQuarry(t, players) }}
	}
	return []workload{with(16), with(100), {"quarry/browser", quarryInChromium}}
}

// A quarryMatch is the example with a whole client for each player, on the rough link and a virtual clock.
type quarryMatch struct {
	t       *trial
	server  *entrain.Server[quarry.World, quarry.Input]
	players []*quarryPlayer
	now     time.Time
	frames  uint64
	dials   uint64

	serverTime, clientTime float64 // microseconds
	shots                  shotCheck
	riders                 riderCheck
	digs                   digCheck
	paths                  pathCheck
}

type quarryPlayer struct {
	*entrain.Client[quarry.World, quarry.Input]
	play func(*quarryPlayer) quarry.Input
}

func playQuarry(t *trial, players int) {
	length := 2 * time.Minute
	if t.short {
		length = time.Minute
	}
	m := newQuarryMatch(t, players)
	m.run(warmUp)
	m.serverTime, m.clientTime = 0, 0
	m.shots.tally, m.riders.tally, m.digs.tally, m.paths.tally = shotTally{}, riderTally{}, digTally{}, pathTally{}
	before := m.totals()
	m.run(length)
	after := m.totals()

	each := float64(players) * length.Seconds()
	t.note("sent to a client", float64(after.BytesIn-before.BytesIn)/each, "B/s")
	t.note("sent by it", float64(after.BytesOut-before.BytesOut)/each, "B/s")
	t.note("server CPU, without sockets", m.serverTime/float64(length.Microseconds()), "cores")
	t.note("a native client's frame", m.clientTime/each/60, "µs")
	t.note("corrections", float64(after.Corrections-before.Corrections)/each, "/s")
	t.note("ticks run again for them", float64(after.Replayed-before.Replayed)/each, "/s")
	m.paths.report(t)
	m.shots.report(t)
	m.digs.report(t)
	m.riders.report(t)
	m.checkChunks()
}

func newQuarryMatch(t *trial, players int) *quarryMatch {
	m := &quarryMatch{
		t: t, now: born,
		shots:  shotCheck{aims: map[sim.Player][]perfectAim{}, alive: map[sim.Player]bool{}},
		digs:   digCheck{pending: map[sim.Player]dig{}},
		riders: riderCheck{rides: map[rideKey]*ride{}},
		paths:  pathCheck{seen: map[sim.Player][]sighting{}, last: map[sim.Player]vec3{}},
	}
	var err error
	m.server, err = entrain.NewServer(quarry.Game, entrain.ServerConfig{Seed: t.seed, MaxPlayers: players})
	t.check(err)
	m.server.OnTick(func(w *quarry.World, tick uint64, events []entrain.Event) {
		m.shots.judge(w, events)
		m.paths.judge(w, tick)
	})
	for i := range players {
		c, err := entrain.NewClient(quarry.Game, m, entrain.ClientConfig{History: killCam})
		t.check(err)
		m.players = append(m.players, &quarryPlayer{c, m.role(i)})
	}
	return m
}

// Dial implements transport.Dialer.
func (m *quarryMatch) Dial(hello []byte) transport.Conn {
	m.dials++
	client, server := netsim.Pipe(rough, m.t.seed<<16+m.dials, hello)
	(*driver.Server)(m.server).AddConnAt(m.now, server)
	return client
}

// run plays at 60 frames a second. Each client's frames fall at another point between the ticks.
func (m *quarryMatch) run(d time.Duration) {
	for range d / frameTime {
		m.now = born.Add(pace.Rate(60).Time(m.frames))
		m.frames++
		m.serverTime += m.timed(m.server.Update, m.now)
		for i, p := range m.players {
			m.clientTime += m.timed(p.Update, m.now.Add(frameTime*time.Duration(i)/time.Duration(len(m.players))))
			if p.Status() == entrain.Playing {
				m.riders.look(p, m.frames)
				m.paths.look(p)
				p.SetInput(p.play(p))
			}
		}
	}
}

func (m *quarryMatch) timed(update func(time.Time) error, now time.Time) float64 {
	from := microseconds()
	m.t.check(update(now))
	return microseconds() - from
}

func (m *quarryMatch) totals() (sum entrain.ClientStats) {
	for _, p := range m.players {
		s := p.Stats()
		sum.BytesIn, sum.BytesOut = sum.BytesIn+s.BytesIn, sum.BytesOut+s.BytesOut
		sum.Corrections, sum.Replayed = sum.Corrections+s.Corrections, sum.Replayed+s.Replayed
	}
	return sum
}

// checkChunks lets the match come to rest, and then wants each client to hold the server's chunks
// within its sight, and none far beyond it.
func (m *quarryMatch) checkChunks() {
	for _, p := range m.players {
		p.play = func(*quarryPlayer) quarry.Input { return quarry.Input{} }
	}
	m.run(5 * time.Second)
	m.server.Read(func(w *quarry.World, _ uint64) {
		for _, p := range m.players {
			at := w.Soldier(p.Player()).Body.Pos
			for id, want := range w.Chunks.All() {
				far := at.Dist(vec3{X: float64(want.Center.X), Y: float64(want.Center.Y), Z: float64(want.Center.Z)}) / quarry.SightRadius
				if got := p.View().Chunks.Get(id); got == nil && far < 0.99 || got != nil && (far > 1.15 || *got != *want) {
					m.t.Fatalf("a client does not hold the server's chunk at %v, which is %.2f of its sight away", want.Center, far)
				}
			}
		}
	})
}
