package rerun

import (
	"math/rand/v2"

	"github.com/entrain/entrain/internal/schema"
)

const scratchCause = `The rules depend on what a sim.Scratch held when the step began: the check passes if every Scratch ` +
	`is cleared before each step. Reset a buffer before use, check a cache against the state, and keep in the world ` +
	`what must last from one step to the next.`

// clearEvery is the mean number of second runs from one that starts with no Scratch to the next.
const clearEvery = 4

// A run is one of the times that a tick is stepped.
type run int

const (
	firstRun  run = iota
	secondRun     // at once, from a copy
	laterRun      // from a saved state, with what later ticks left in each Scratch
)

// A clearing decides whether a run starts with every Scratch cleared.
type clearing func(run) bool

// clearAtRandom makes runs differ in what their Scratches hold. It has its own stream, so that the play is that of clearAlways.
func clearAtRandom(seed uint64) clearing {
	rng := rand.New(rand.NewPCG(seed, 1))
	return func(r run) bool { return r == secondRun && rng.IntN(clearEvery) == 0 }
}

// clearAlways makes them agree, which tells a fault in the use of a Scratch from any other.
func clearAlways(run) bool { return true }

// before readies a world for a run, and returns words for a report if it cleared anything.
func (clears clearing) before(r run, w *schema.World) string {
	if !w.Plan.HasScratch() || !clears(r) {
		return ""
	}
	w.ClearScratch()
	return " with every Scratch cleared"
}
