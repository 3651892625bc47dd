package main

import (
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/netsim"
)

func throttleWorkloads() []workload {
	return []workload{
		{"link/narrow", func(t *trial) { narrow(t, clean) }},
		{"link/narrow-rough", func(t *trial) { narrow(t, rough) }},
		{"link/narrow-reliable", func(t *trial) { narrow(t, netsim.Link{RTT: clean.RTT, Reliable: true}) }},
		{"link/rough", func(t *trial) { unthrottled(t, rough, rough) }},
		{"link/awful", func(t *trial) { unthrottled(t, awful, awful) }},
		{"link/longer", func(t *trial) { unthrottled(t, clean, netsim.Link{RTT: 3 * clean.RTT}) }},
		{"link/wild", func(t *trial) { wild(t, wildLink) }},
	}
}

const keptSnapshots = 20

// A feed is a swarm being sent to one player, whose link is changed.
type feed struct {
	t      *trial
	match  *gametest.Match[stage[mote], pad]
	peer   *gametest.Peer[stage[mote], pad]
	recent [][]entry[mote] // the last snapshots
	input  pad
}

// A spell is how a feed went for a while.
type spell struct {
	bytes, whole float64   // a second: bytes, and snapshots that had every row up to date
	trips        []float64 // milliseconds
	age          mean      // in each frame: the milliseconds since the server had the rows that the client holds
}

func newFeed(t *trial, rows int, link netsim.Link) *feed {
	scene := swarmScene(rows)
	scene.ticks = core.MaxTick
	m := gametest.NewMatch(t, scene.game(), entrain.ServerConfig{Seed: t.seed})
	f := &feed{t: t, match: m, peer: m.Join(link, entrain.ClientConfig{})}
	m.Server().OnTick(func(w *stage[mote], tick uint64, _ []entrain.Event) {
		if tick%3 == 0 {
			f.recent = append(f.recent[max(len(f.recent)-keptSnapshots, 0):], w.entries())
		}
	})
	f.run(5 * time.Second)
	return f
}

func (f *feed) run(d time.Duration) (s spell) {
	last, counted, held := f.peer.Stats(), -1, truth(f.peer.Client).entries()
	f.match.Run(d, func() {
		f.t.check(f.peer.Err())
		f.input.mash()
		f.peer.SetInput(f.input)
		stats := f.peer.Stats()
		if stats.PacketsIn > last.PacketsIn {
			held = truth(f.peer.Client).entries()
		}
		s.age.add(f.age(held))
		if stats.PacketsIn == last.PacketsIn {
			return
		}
		if trip := (*driver.Client)(f.peer.Client).Session().Link.Sample; trip > 0 {
			s.trips = append(s.trips, milliseconds(trip))
		}
		if counted != int(stats.Snapshots) && slices.ContainsFunc(f.recent, func(sent []entry[mote]) bool { return slices.Equal(sent, held) }) {
			s.whole, counted = s.whole+1/d.Seconds(), int(stats.Snapshots)
		}
		s.bytes, last = s.bytes+float64(stats.BytesIn-last.BytesIn)/d.Seconds(), stats
	})
	return s
}

// age returns how long ago the server last had the value of a row that is held, in the mean of
// all rows. One that is missing, or older than the snapshots kept, counts as that old.
func (f *feed) age(held []entry[mote]) float64 {
	var age mean
	newest := len(f.recent) - 1
	for i := 0; newest >= 0 && i < len(f.recent[newest]); i++ {
		back := len(f.recent)
		if len(held) > 0 && held[0].ID == f.recent[newest][i].ID {
			back = 0
			for back <= newest && f.recent[newest-back][i] != held[0] {
				back++
			}
			held = held[1:]
		}
		age.add(float64(back) * milliseconds(3*frameTime))
	}
	return age.value()
}

// narrow limits a link that carries over twice as much to 10 kB/s, and lets it go.
func narrow(t *trial, link netsim.Link) {
	const settling = 2 * time.Second
	rows := 1000
	if link.Reliable {
		rows = 1500
	}
	f, narrowed := newFeed(t, rows, link), link
	before := f.run(5 * time.Second)
	narrowed.Rate = 10_000
	f.peer.SetLink(narrowed)
	first, rest := f.run(settling), f.run(30*time.Second)
	f.peer.SetLink(link)
	var recovery time.Duration
	for ; recovery < 30*time.Second && f.run(time.Second/2).whole < 0.8*before.whole; recovery += time.Second / 2 {
		continue
	}
	t.note("sent while it is wide", before.bytes, "B/s").atLeast(20_000)
	t.note("queueing in the first 2 s, at worst", quantile(first.trips, 1)-milliseconds(link.RTT), "ms")
	t.note("queueing after that, at worst", quantile(rest.trips, 1)-milliseconds(link.RTT), "ms").atMost(150)
	t.note("received while it is narrow", rest.bytes, "B/s").atLeast(7000)
	t.note("back to whole snapshots after", recovery.Seconds(), "s").atMost(5)
}

// unthrottled checks that a link with room gets whole snapshots, whatever else is wrong with it.
func unthrottled(t *trial, first, then netsim.Link) {
	f := newFeed(t, 300, first)
	f.peer.SetLink(then)
	f.run(3 * time.Second)
	t.note("whole snapshots, of those not lost", 100*f.run(time.Minute).whole/(20*(1-then.Loss)), "%").atLeast(90)
}

var wildLink = netsim.Link{RTT: 300 * time.Millisecond, Jitter: 100 * time.Millisecond, Loss: 0.02}

// wild checks that jitter which reorders whole snapshots does not starve a large world. Rows
// may be as old as the slowest packet and a snapshot's interval. Baselines are older than on the
// clean link, so it needs more bytes, but sending more can only count against it.
func wild(t *trial, link netsim.Link) {
	f := newFeed(t, 2500, clean)
	before := f.run(2 * time.Second).bytes
	f.peer.SetLink(link)
	f.run(6 * time.Second)
	var oldest, most float64
	for range 8 {
		s := f.run(2 * time.Second)
		oldest, most = max(oldest, s.age.value()), max(most, s.bytes)
	}
	t.note("age of the client's rows, in the worst 2 s", oldest, "ms").atMost(milliseconds(link.RTT/2+link.Jitter) + 50)
	t.note("bytes at most, of those on a clean link", 100*most/before, "%").atMost(250)
}
