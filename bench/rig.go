package main

import (
	"runtime"
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/inputsync"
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
	rules  float64 // on the server
	client float64 // in the first client's Update, of which:
	decode float64 // in reading packets
	frames float64 // in its three frames
}

// toStructs returns what it takes to get one snapshot into the game's structs: reading it, and one frame.
func (c cost) toStructs() float64 { return c.decode + c.frames/3 }

func (c *cost) parts() []*float64 {
	return []*float64{&c.server, &c.rules, &c.client, &c.decode, &c.frames}
}

// A rig runs a game at 60 ticks and 20 snapshots a second on a virtual clock, and meters
// the server and one client apart. The other clients are extras. All are on the clean link.
type rig[W any] struct {
	t       *trial
	meter   meter
	cost    cost
	server  *entrain.Server[W, pad]
	clients []*session.Client
	now     time.Time
	ticks   uint64
}

func newRig[W any](t *trial, g sim.Game[W, pad], c entrain.ServerConfig, clients int, m meter) *rig[W] {
	plan, err := schema.Compile(g)
	t.check(err)
	r, step := &rig[W]{t: t, meter: m, now: born}, g.Step
	g.Step = func(w *W, t *sim.Tick[W, pad]) {
		from := m()
		step(w, t)
		r.cost.rules += m() - from
	}
	c.MaxPlayers, c.Bandwidth = max(c.MaxPlayers, clients), uncapped
	r.server, err = entrain.NewServer(g, c)
	t.check(err)
	newViewer := statesync.NewViewer
	if c.Mode >= entrain.Lockstep {
		newViewer = inputsync.NewViewer
	}
	r.clients = append(r.clients, dial(plan, r, 0, seatData(0), func(c *session.Client) session.Viewer {
		return meteredViewer{newViewer(c), m, &r.cost}
	}))
	for i := 1; i < clients; i++ {
		r.clients = append(r.clients, newExtra(plan, r, i, seatData(i)))
	}
	return r
}

// Dial implements transport.Dialer.
func (r *rig[W]) Dial(hello []byte) transport.Conn {
	client, server := netsim.Pipe(clean, 1, hello)
	(*driver.Server)(r.server).AddConnAt(r.now, server)
	return client
}

// run plays some snapshots, and returns the cost of each.
func (r *rig[W]) run(snapshots int) []cost {
	costs := make([]cost, snapshots)
	for i := range 3 * snapshots {
		r.now = born.Add(pace.Rate(60).Time(r.ticks))
		r.ticks++
		r.cost.server -= r.meter()
		err := r.server.Update(r.now)
		r.cost.server += r.meter()
		r.t.check(err)
		r.cost.client -= r.meter()
		for k, c := range r.clients {
			r.t.check(mash(c, r.now.Add(5*time.Millisecond)))
			if k == 0 {
				r.cost.client += r.meter()
			}
		}
		if i%3 == 2 {
			r.cost.server -= r.cost.rules
			costs[i/3], r.cost = r.cost, cost{}
		}
	}
	return costs
}

// settle plays on, once a scene is over, until its end has arrived. It returns the
// rows of the server, and those of the first client.
func settle[R any](r *rig[stage[R]]) (sent, got []entry[R]) {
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
	for part, total := range mean.parts() {
		for i := range all[0] {
			var values []float64
			for _, costs := range all {
				values = append(values, *costs[i].parts()[part])
			}
			*total += quantile(values, 0.5) / float64(len(all[0]))
		}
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
