package main

import (
	"runtime"
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/statesync"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

// A meter reads a total that grows with work.
type meter func() float64

var born = time.Now()

func microseconds() float64 { return float64(cpuTime()) / 1e3 }

func allocations() float64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.Mallocs)
}

// A cost is what a meter counted from one snapshot to the next.
type cost struct {
	server float64 // in Update, less what the rules took
	decode float64 // by the first client, in reading packets
	frames float64 // by it in its three frames
}

// A rig runs a scene at 60 ticks and 20 snapshots a second on a virtual clock, and
// meters the server and one client apart. The other clients are extras. All are on the
// clean link.
type rig[R comparable] struct {
	t       *trial
	meter   meter
	cost    cost
	server  *entrain.Server[stage[R], pad]
	clients []*session.Client
	now     time.Time
	ticks   uint64
}

func newRig[R comparable](t *trial, g sim.Game[stage[R], pad], clients int, m meter) *rig[R] {
	r, step := &rig[R]{t: t, meter: m, now: born}, g.Step
	g.Step = func(w *stage[R], t *sim.Tick[stage[R], pad]) {
		if !t.Partial() {
			r.cost.server += m()
			step(w, t)
			r.cost.server -= m()
		}
	}
	var err error
	r.server, err = entrain.NewServer(g, entrain.ServerConfig{MaxPlayers: clients, Bandwidth: uncapped})
	t.check(err)
	plan := (*driver.Server)(r.server).Plan()
	r.clients = append(r.clients, dial(plan, r, 0, seatData(0), func(c *session.Client) session.Viewer {
		return meteredViewer{statesync.NewViewer(c), m, &r.cost}
	}))
	for i := 1; i < clients; i++ {
		r.clients = append(r.clients, newExtra(plan, r, i, seatData(i)))
	}
	return r
}

// Dial implements transport.Dialer.
func (r *rig[R]) Dial(hello []byte) transport.Conn {
	client, server := netsim.Pipe(clean, 1, hello)
	(*driver.Server)(r.server).AddConnAt(r.now, server)
	return client
}

// run plays some snapshots, and returns the cost of each.
func (r *rig[R]) run(snapshots int) []cost {
	costs := make([]cost, snapshots)
	for i := range 3 * snapshots {
		r.now = born.Add(pace.Rate(60).Time(r.ticks))
		r.ticks++
		r.cost.server -= r.meter()
		err := r.server.Update(r.now)
		r.cost.server += r.meter()
		r.t.check(err)
		for _, c := range r.clients {
			r.t.check(mash(c, r.now.Add(5*time.Millisecond)))
		}
		if i%3 == 2 {
			costs[i/3], r.cost = r.cost, cost{}
		}
	}
	return costs
}

// settle plays on, once the scene is over, until its end has arrived. It returns the
// rows of the server, and those of the first client.
func (r *rig[R]) settle() (sent, got []entry[R]) {
	r.run(10)
	r.server.Read(func(w *stage[R], _ uint64) { sent = w.entries() })
	want := r.clients[0].Totals.Snapshots
	if want+20 < r.ticks/3 || slices.ContainsFunc(r.clients, func(c *session.Client) bool { return c.Totals.Snapshots+10 < want }) {
		r.t.Fatalf("some clients were not sent every snapshot")
	}
	return sent, schema.As[stage[R]](r.clients[0].Authoritative()).entries()
}

type meteredViewer struct {
	session.Viewer
	meter meter
	cost  *cost
}

func (v meteredViewer) Packet(r *bits.Reader, at time.Duration) bool {
	defer v.count(&v.cost.decode, v.meter())
	return v.Viewer.Packet(r, at)
}

func (v meteredViewer) Message(kind wire.Kind, r *bits.Reader, at time.Duration) {
	defer v.count(&v.cost.decode, v.meter())
	v.Viewer.Message(kind, r, at)
}

func (v meteredViewer) Frame(elapsed time.Duration) error {
	defer v.count(&v.cost.frames, v.meter())
	return v.Viewer.Frame(elapsed)
}

func (v meteredViewer) count(total *float64, from float64) { *total += v.meter() - from }

// typical returns the mean cost of a snapshot over several passes of one scene. It takes
// each snapshot's median, so that being interrupted in one pass does not count.
func typical(passes int, pass func() []cost) (mean cost) {
	all := make([][]cost, passes)
	for i := range all {
		all[i] = pass()
	}
	for i := range all[0] {
		var server, decode, frames []float64
		for _, costs := range all {
			server, decode, frames = append(server, costs[i].server), append(decode, costs[i].decode), append(frames, costs[i].frames)
		}
		n := float64(len(all[0]))
		mean = cost{mean.server + quantile(server, 0.5)/n, mean.decode + quantile(decode, 0.5)/n, mean.frames + quantile(frames, 0.5)/n}
	}
	return mean
}

// quantile sorts values, and returns the one that a share of them come before.
func quantile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[min(int(share*float64(len(values))), len(values)-1)]
}

// passes returns how many times to repeat a timed scene.
func (t *trial) passes() int {
	if t.short {
		return 3
	}
	return 9
}
