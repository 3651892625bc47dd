package rerun

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
)

const (
	// spanTicks is how many ticks are played before they are run again from a saved state.
	spanTicks = 50
	// partialEvery is the number of ticks from one partial step to the next.
	partialEvery = 3
)

const usualCauses = `The same world and inputs must give the same result. Look for a range over a map, ` +
	`state kept outside the world or in a "-" field, slices that share memory, the clock, or randomness ` +
	`that is not from the tick; "entrain vet" finds most of them.`

// A machine is a world and something to step it, as a server or a client has.
type machine struct {
	world  *schema.World
	runner *rules.Runner
}

// An outcome is all that a step produces.
type outcome struct {
	world  *schema.World
	events []rules.Event
	ended  bool
	load   string // describes its call of Load
}

func (m machine) outcome() outcome {
	o := outcome{m.world, m.runner.Events, m.runner.Ended(), "not called"}
	if setup, loads := m.runner.Loaded(); loads {
		o.load = fmt.Sprintf("given %d bytes, %.40q, with the hash %x", len(setup), setup, xxh3.Hash(setup))
	}
	return o
}

// A take is a tick as it was first played.
type take struct {
	turn   core.Turn
	state  []byte
	events []rules.Event
	ended  bool
	load   string
}

// A trial is one match of the check. Its first machine plays straight through, as
// a server does, and its second, prepared on its own, keeps being restored.
type trial struct {
	generator     *generator
	clock         *otherClock
	clears        clearing
	key           core.Key
	first, second machine
	partial       *partialCheck // or nil

	saved   []byte // the state before the takes
	takes   []take
	decoded *schema.World
}

func newTrial(plan *schema.Plan, c Config, generator *generator, clock *otherClock, clears clearing) (*trial, error) {
	t := &trial{generator: generator, clock: clock, clears: clears, key: core.KeyOf(generator.rng.Uint64()), decoded: plan.NewWorld()}
	for _, m := range [...]*machine{&t.first, &t.second} {
		var err error
		m.world, err = rules.Prepare(plan, c.Setup)
		if err != nil {
			return nil, err
		}
		m.runner = rules.NewRunner(plan, t.key)
		if err := m.runner.Init(m.world); err != nil {
			return nil, fmt.Errorf("in Init: %w", err)
		}
	}
	if !c.SkipPartial {
		t.partial = newPartialCheck(t.second.world, t.key, clears)
	}
	t.saved = t.first.world.AppendState(nil)
	if err := compareOutcomes("Prepare and Init", t.first.outcome(), t.second.outcome()); err != nil {
		return nil, err
	}
	return t, t.load()
}

// load has each machine prepare the level that the last step asked for, if it did.
func (t *trial) load() error {
	setup, loads := t.first.runner.Loaded()
	if !loads {
		return nil
	}
	tick := t.generator.turn.Tick
	if err := cmp.Or(rules.Load(t.first.world, tick, setup), rules.Load(t.second.world, tick, setup)); err != nil {
		return err
	}
	if t.partial != nil {
		t.partial = newPartialCheck(t.second.world, t.key, t.clears)
	}
	return nil
}

// play plays until the match ends, or for so many ticks.
func (t *trial) play(ticks int) error {
	for over := false; !over; {
		if err := t.step(); err != nil {
			return err
		}
		over = t.first.runner.Ended() || t.generator.turn.Tick == uint64(ticks)
		if _, loads := t.first.runner.Loaded(); over || loads || len(t.takes) == spanTicks {
			if err := t.clock.run(t.retake); err != nil {
				return err
			}
			t.saved, t.takes = t.takes[len(t.takes)-1].state, t.takes[:0]
		}
		if err := t.load(); err != nil {
			return err
		}
	}
	return nil
}

// step plays the next tick on both machines.
func (t *trial) step() error {
	if err := t.generator.next(t.first.world); err != nil {
		return err
	}
	turn := &t.generator.turn
	if t.partial != nil && turn.Tick%partialEvery == 0 && len(turn.Members) > 0 {
		if err := t.partial.run(t.first.world, turn, t.generator.rng.IntN(len(turn.Members))); err != nil {
			return err
		}
	}
	t.second.world.Set(t.first.world)
	t.clears.before(firstRun, t.first.world)
	if err := t.first.runner.Step(t.first.world, turn); err != nil {
		return fmt.Errorf("tick %d: %w", turn.Tick, err)
	}
	what := fmt.Sprintf("tick %d, run again from a copy of the world%s", turn.Tick, t.clears.before(secondRun, t.second.world))
	if err := t.second.runner.Step(t.second.world, turn); err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	first := t.first.outcome()
	kept := take{state: first.world.AppendState(nil), events: slices.Clone(first.events), ended: first.ended, load: first.load}
	kept.turn.Set(turn)
	t.takes = append(t.takes, kept)
	return compareOutcomes(what, first, t.second.outcome())
}

// retake restores the second machine to before the takes, and runs them again.
func (t *trial) retake(wait func()) error {
	from := t.takes[0].turn.Tick - 1
	if err := t.decoded.ReadState(t.saved, from); err != nil {
		return fmt.Errorf("tick %d: %w", from, err)
	}
	t.second.world.Set(t.decoded)
	for i := range t.takes {
		was := &t.takes[i]
		wait()
		t.clears.before(laterRun, t.second.world)
		what := fmt.Sprintf("tick %d, run again later from the state saved at tick %d", was.turn.Tick, from)
		err := cmp.Or(t.second.runner.Step(t.second.world, &was.turn), t.decoded.ReadState(was.state, was.turn.Tick))
		if err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		if err := compareOutcomes(what, outcome{t.decoded, was.events, was.ended, was.load}, t.second.outcome()); err != nil {
			return err
		}
	}
	return nil
}

// A mismatch names the first difference between two runs.
type mismatch string

func (m mismatch) Error() string { return string(m) }

// compareOutcomes returns a mismatch, or nil.
func compareOutcomes(what string, a, b outcome) error {
	d := schema.Diff(a.world, b.world)
	for i := 0; d == nil && i < max(len(a.events), len(b.events)); i++ {
		if i >= min(len(a.events), len(b.events)) || !sameEvent(a.events[i], b.events[i]) {
			d = &schema.Difference{Path: fmt.Sprint("event ", i+1), A: a.describeEvent(i), B: b.describeEvent(i)}
		}
	}
	if d == nil && a.ended != b.ended {
		d = &schema.Difference{Path: "End was called", A: fmt.Sprint(a.ended), B: fmt.Sprint(b.ended)}
	}
	if d == nil && a.load != b.load {
		d = &schema.Difference{Path: "Load", A: a.load, B: b.load}
	}
	if d == nil {
		return nil
	}
	return mismatch(what + ": " + d.Describe("first run", "second run"))
}

func sameEvent(a, b rules.Event) bool {
	return a.Cause == b.Cause && a.Final == b.Final && bytes.Equal(a.Data, b.Data)
}

func (o outcome) describeEvent(i int) string {
	if i >= len(o.events) {
		return "none"
	}
	e, verb := o.events[i], "emitted"
	if e.Final {
		verb = "announced"
	}
	return fmt.Sprintf("%s %T%+[2]v for player %d", verb, o.world.Plan.Value(e.Data), e.Cause)
}
