package physics_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/format/save"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/physics/testdata/busy"
)

// busyHash is the same on every processor. It changes with any change to the results of a step.
const (
	busyTicks        = 100_000
	busyHash  uint64 = 18227121042101597071
)

type busyRun struct {
	*testing.T
	runner *rules.Runner
	world  *schema.World
	turn   core.Turn
}

func (r *busyRun) ok(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

func (r *busyRun) state() *busy.World { return schema.As[busy.World](r.world) }

func (r *busyRun) step(push int8) {
	r.world.Plan.Input.Pack(r.turn.Input(0), schema.RefOf(&busy.Input{Push: push}))
	r.ok(r.runner.Step(r.world, &r.turn))
	r.turn.Next()
}

// playBusy checks the hash of a long match, in which meddle is called after each tick.
func playBusy(t *testing.T, meddle func(*busyRun)) {
	plan, err := schema.Compile(busy.Game)
	if err != nil {
		t.Fatal(err)
	}
	r := &busyRun{T: t, runner: rules.NewRunner(plan, core.KeyOf(1)), world: plan.NewWorld()}
	r.ok(r.runner.Init(r.world))
	r.turn.Next()
	r.turn.Seat(core.Member{Player: 1}, slices.Clone(plan.Input.Neutral))
	r.turn.Joined = []core.Player{1}
	var hash uint64
	for tick := range busyTicks {
		r.step(int8(tick/150%3) - 1)
		meddle(r)
		if (tick+1)%100 == 0 {
			hash = hash*31 + r.world.Hash()
		}
	}
	w := r.state()
	if hash != busyHash {
		t.Errorf("the hash is %d, want %d", hash, busyHash)
	}
	if w.Began < busyTicks/4 || min(w.Sensed, w.Slept, w.Hits) < 1000 || w.Began-w.Ended != int64(w.Space.Contacts.Len()) {
		t.Errorf("%d contacts began and %d ended, and %d are left; %d were sensed; %d sleepers and %d overlaps were seen",
			w.Began, w.Ended, w.Space.Contacts.Len(), w.Sensed, w.Slept, w.Hits)
	}
	for id, b := range w.Space.Bodies.All() {
		if c := b.Center(); c.X < -12 || c.X > 12 || c.Y < -0.5 || c.Y > 9 {
			t.Errorf("body %d has left the room, and is at %v", id, c)
		}
	}
}

func TestPortableABusySceneGivesOneHash(t *testing.T) {
	t.Parallel()
	playBusy(t, func(*busyRun) {})
}

func TestRollbacksAtRandomLeaveThatHash(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	var saved *schema.World
	playBusy(t, func(r *busyRun) {
		if rng.IntN(20) > 0 {
			return
		}
		if saved == nil {
			saved = r.world.Sibling()
		}
		saved.Set(r.world)
		tick := r.turn.Tick
		r.turn.Tick += uint64(rng.IntN(2)) // with other random numbers, so other rows get the same IDs
		for range 1 + rng.IntN(12) {
			r.step(int8(rng.IntN(3)) - 1)
		}
		r.world.Set(saved)
		r.turn.Tick = tick
	})
}

func TestSavesInMidCollisionLeaveThatHash(t *testing.T) {
	t.Parallel()
	var began int64
	var saves int
	playBusy(t, func(r *busyRun) {
		struck := r.state().Began > began
		began = r.state().Began
		if !struck || r.turn.Tick%50 != 0 {
			return
		}
		var file bytes.Buffer
		r.ok(save.Write(&file, &save.Match{Tick: r.turn.Tick - 1, Seed: 1, World: r.world, Generations: []int{1}}))
		m, err := save.Read(&file, r.world.Plan)
		r.ok(err)
		r.world, saves = m.World, saves+1
	})
	if saves < 500 {
		t.Errorf("it was saved only %d times", saves)
	}
}
