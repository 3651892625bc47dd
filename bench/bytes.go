package main

import (
	"math"
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// headerBytes is what a figure without headers leaves out of each packet.
const headerBytes = 10

func bytesWorkloads() []workload {
	synthetic := func(m motion, mark float64) func(*trial) {
		return func(t *trial) { watch(t, motionScene(t.seed, m), clean, 3, pose.near).noteRow(t, mark) }
	}
	swarm := func(link netsim.Link, mark float64) func(*trial) {
		return func(t *trial) {
			t.note("a snapshot", watch(t, swarmScene(1000), link, 3, equal).perSnapshot(0), "B").atMost(mark)
		}
	}
	return []workload{
		{"bytes/swarm", swarm(clean, 1370)},
		{"bytes/swarm-reliable", swarm(netsim.Link{RTT: clean.RTT, Reliable: true}, 910)},
		{"bytes/crowd", func(t *trial) { watch(t, crowdScene(t), clean, 3, equal).noteRow(t, 1.95) }},
		{"bytes/rocketleague", func(t *trial) { watch(t, rocketLeagueScene(t), clean, 3, equal).noteRow(t, 20.5) }},
		{"bytes/movey", synthetic(movey, 0.85)},
		{"bytes/allaxis", synthetic(allaxis, 4.1)},
		{"bytes/wander", synthetic(wander, 6.2)},
		{"bytes/cubes", func(t *trial) {
			t.note("a snapshot, without headers", watch(t, cubesScene(t), clean, 6, equal).perSnapshot(headerBytes), "B").atMost(350)
		}},
		{"bytes/rest", atRest},
		{"bytes/melee", meleeUpload},
	}
}

// atRest compares rows that never move, once they have arrived, with no rows at all.
func atRest(t *trial) {
	steady := func(rows int) float64 {
		s := swarmScene(rows)
		play := s.play
		s.ticks, s.play = 1200, func(rows *sim.Table[mote], tick uint64) {
			if tick == 0 {
				play(rows, 0)
			}
		}
		return watch(t, s, clean, 3, equal).settled.perSnapshot(0)
	}
	full := steady(10_000)
	t.note("a snapshot of 10,000 rows", full, "B")
	t.note("beyond that of an empty world", full-steady(0), "B").atMost(0)
}

// traffic is what a client was sent.
type traffic struct{ bytes, packets, snapshots, rows float64 }

func (f traffic) perSnapshot(header float64) float64 {
	return (f.bytes - header*f.packets) / f.snapshots
}

func (f traffic) noteRow(t *trial, mark float64) {
	t.note("a row, without headers", (f.bytes-headerBytes*f.packets)/f.rows, "B").atMost(mark)
}

// A viewing is one player watching a scene.
type viewing[R any] struct {
	traffic         // from the first packet on
	settled traffic // in the scene's second half

	t      *trial
	scene  scene[R]
	match  *gametest.Match[stage[R], pad]
	peer   *gametest.Peer[stage[R], pad]
	same   func(sent, got R) bool
	oneWay time.Duration

	flying []snapshot[R] // sent, and not yet due
	shown  uint64        // the tick of the last that was due
	last   entrain.ClientStats
	ages   float64 // the sum of the snapshots' baselines'
}

type snapshot[R any] struct {
	tick uint64
	at   time.Time
	rows []entry[R]
}

// watch plays a scene to one player over a lossless link, and checks every snapshot.
// Each is acknowledged in time to be the baseline of the one that is age later.
func watch[R any](t *trial, s scene[R], link netsim.Link, age int, same func(sent, got R) bool) *viewing[R] {
	// Where a round trip is a whole number of snapshots, the age hangs on a hair. If it
	// is the age, frames fall as snapshots arrive; if not, they fall a little after.
	interval, lag := time.Second/time.Duration(s.sendRate), 5*time.Millisecond
	if time.Duration(age)*interval <= link.RTT {
		link.RTT, lag = link.RTT-10*time.Microsecond, 0
	}
	m := gametest.NewMatch(t, s.game(), entrain.ServerConfig{SendRate: s.sendRate, MinPlayers: 1, Bandwidth: uncapped})
	v := &viewing[R]{t: t, scene: s, match: m, peer: m.Join(link, entrain.ClientConfig{}), same: same, oneWay: link.RTT / 2}
	m.Server().OnTick(func(w *stage[R], tick uint64, _ []entrain.Event) {
		if tick%uint64(s.tickRate/s.sendRate) == 0 {
			v.flying = append(v.flying, snapshot[R]{tick, m.Now(), w.entries()})
		}
	})
	for len(v.flying) == 0 {
		m.Run(time.Millisecond, nil)
		t.check(v.peer.Err())
	}
	m.Run(v.flying[0].at.Add(time.Second/60+lag).Sub(m.Now()), nil)
	m.SetFrameRate(60)
	for v.shown < s.ticks {
		m.Run(time.Second, v.frame)
		t.check(v.peer.Err())
	}
	if mean := v.ages / v.snapshots; math.Abs(mean-float64(age)) > 0.02 {
		t.Fatalf("snapshots were acknowledged %.2f snapshots later, and the workload says %d", mean, age)
	}
	return v
}

func (v *viewing[R]) frame() {
	now := v.match.Now()
	if len(v.flying) == 0 || v.flying[0].at.Add(v.oneWay).After(now) || v.shown >= v.scene.ticks {
		return
	}
	due, stats := v.flying[0], v.peer.Stats()
	v.flying, v.shown = v.flying[1:], due.tick
	secondHalf := due.tick > v.scene.ticks/2
	// A large first state is spread over the first moments.
	if secondHalf || due.tick > 2*uint64(v.scene.tickRate) && v.peer.Status() == entrain.Playing {
		same := func(a, b entry[R]) bool { return a.ID == b.ID && v.same(a.Row, b.Row) }
		if stats.Snapshots != v.last.Snapshots+1 || !slices.EqualFunc(due.rows, truth(v.peer.Client).entries(), same) {
			v.t.Fatalf("the client does not hold the server's rows of tick %d", due.tick)
		}
	}
	if stats.Snapshots == v.last.Snapshots {
		return
	}
	v.add(v.last, stats, len(due.rows))
	if secondHalf {
		v.settled.add(v.last, stats, len(due.rows))
	}
	v.ages += math.Ceil(now.Add(v.oneWay).Sub(due.at).Seconds() * float64(v.scene.sendRate))
	v.last = stats
}

func (f *traffic) add(before, after entrain.ClientStats, rows int) {
	f.bytes += float64(after.BytesIn - before.BytesIn)
	f.packets += float64(after.PacketsIn - before.PacketsIn)
	f.snapshots++
	f.rows += float64(rows)
}

// truth returns the newest state that a client is sure of.
func truth[W, I any](c *entrain.Client[W, I]) *W {
	return schema.As[W]((*driver.Client)(c).Session().Authoritative())
}
