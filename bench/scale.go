package main

import (
	"math"
	"runtime"

	"github.com/entrain/entrain"
)

// aboutTen is the most that ten times the work may cost.
const aboutTen = 12

func scaleWorkloads() []workload {
	tenfold := func(small, large load) func(*trial) {
		return func(t *trial) {
			a, b := small.footprint(t), large.footprint(t)
			t.note("ten times as many take, in time", b.time/a.time, "×").atMost(aboutTen)
			t.note("in memory", b.heap/a.heap, "×").atMost(aboutTen)
		}
	}
	return []workload{
		{"scale/rows", tenfold(load{Rows: 1000, Clients: 10}, load{Rows: 10_000, Clients: 10})},
		{"scale/clients", tenfold(load{Rows: 1000, Clients: 10}, load{Rows: 1000, Clients: 100})},
		{"scale/sight", sightScale},
	}
}

// sightScale checks that cost follows rows plus rows sent, and not rows times clients.
func sightScale(t *trial) {
	growth := loadHuge.footprint(t).time / loadC.footprint(t).time
	t.note("from c to huge, rows times clients grow", float64(loadHuge.Rows*loadHuge.Clients)/float64(loadC.Rows*loadC.Clients), "×")
	t.note("rows plus rows sent grow", loadHuge.work()/loadC.work(), "×")
	t.note("time grows", growth, "×").atMost(loadHuge.work() / loadC.work() * aboutTen / 10)
}

// work returns rows plus rows sent, for rows that are spread evenly over a square.
func (l load) work() float64 {
	r := l.Radius / (1 << 16)
	seen := math.Pi*r*r - 8*r*r*r/3 + r*r*r*r/2 // the chance that two are within r
	return float64(l.Rows) * (1 + float64(l.Clients)*seen)
}

// A footprint is the microseconds that a server takes for a snapshot, and its bytes of heap.
type footprint struct{ time, heap float64 }

func (l load) footprint(t *trial) (f footprint) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // workers would add the cost of waking them
	stopped := false
	r := newRig(t, l.game(func() bool { return stopped }), entrain.ServerConfig{}, l.Clients, microseconds)
	r.run(80)
	f.time = typical(t.passes(), func() []cost { return r.run(10) }).server
	stopped = true
	sent, got := settle(r)
	l.checkSight(t, sent, got)
	f.heap = liveBytes()
	r.server = nil
	f.heap -= liveBytes()
	runtime.KeepAlive(r)
	return f
}

func liveBytes() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
