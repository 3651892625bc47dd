package present

import (
	"math"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/sim"
)

type (
	world struct{ Dots sim.Table[dot] }
	dot   struct {
		X     float64
		Score int32
		Gold  int32 `net:"owner"`
		Fate  int32 `net:"server"`
	}
)

// A snapshot comes every third tick, or 50 ms.
var cadence = pace.Cadence{Rate: 60, SendRate: 20}

// A rig is a world, and the history of its snapshots.
type rig struct {
	*world
	t     *testing.T
	w     *schema.World
	store *history.Store
	tick  uint64
}

func newRig(t *testing.T) *rig {
	plan, err := schema.Compile(sim.Game[world, struct{}]{Name: "dots", Step: func(*world, *sim.Tick[world, struct{}]) {}})
	if err != nil {
		t.Fatal(err)
	}
	w := plan.NewWorld()
	return &rig{world: schema.As[world](w), t: t, w: w, store: history.NewStore(plan, cadence, true)}
}

// snapshot changes the world, and captures the next snapshot of it.
func (r *rig) snapshot(change func()) {
	r.tick += 3
	r.w.Begin(r.tick)
	change()
	if err := r.w.Settle(r.tick); err != nil {
		r.t.Fatal(err)
	}
	for _, l := range r.store.Lanes[r.store.Group:] {
		r.store.CaptureTable(l, r.w, r.tick/3, 0)
	}
}

// path adds a dot, and captures a snapshot with it at each of some places.
func (r *rig) path(places ...float64) (id sim.ID) {
	for i, x := range places {
		r.snapshot(func() {
			if i == 0 {
				id = r.Dots.Add(dot{})
			}
			*r.Dots.Get(id) = dot{X: x, Score: int32(i)}
		})
	}
	return id
}

// copyWorld returns the world as it is now.
func (r *rig) copyWorld() *schema.World {
	w := r.w.Sibling()
	w.Set(r.w)
	return w
}

func at(tick float64) core.ViewTime { return core.ViewTime{At: uint64(tick * core.Subticks)} }

// absent is the place of a dot that is not drawn.
var absent = math.Inf(-1)

func wantX(t *testing.T, what string, w *schema.World, id sim.ID, want float64) {
	t.Helper()
	got := absent
	if d := schema.As[world](w).Dots.Get(id); d != nil {
		got = d.X
	}
	if got != want && !(math.Abs(got-want) < 1e-9) {
		t.Errorf("%s: X is %v, want %v", what, got, want)
	}
}
