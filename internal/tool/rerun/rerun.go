// Package rerun finds rules that are not deterministic. It plays a game without a
// network, and runs each tick again: from a copy, from a saved state on another
// clock, and as a partial step. gametest.CheckDeterminism is its face.
package rerun

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// Config is gametest.CheckConfig.
type Config struct {
	Ticks, Players int
	Seed           uint64
	Setup          []byte
	SkipPartial    bool
}

// Check returns an error that names the first tick and field to come out two ways.
// If t is not nil, it is used to fake the clock.
func Check(t *testing.T, plan *schema.Plan, c Config, scripts []Script) error {
	switch {
	case c.Ticks < 0 || c.Players < 0:
		return errors.New("CheckConfig's Ticks and Players must not be negative")
	case c.Players > core.MaxSeats-len(scripts):
		return fmt.Errorf("a match has at most %d players", core.MaxSeats)
	case c.Players == 0 && len(scripts) == 0:
		c.Players = 4
	}
	clock := &otherClock{t: t}
	err := playAll(plan, c, scripts, clock, clearAtRandom(c.Seed))
	switch {
	case err != nil && plan.HasScratch() && playAll(plan, c, scripts, clock, clearAlways) == nil:
		return fmt.Errorf("%w\n%s", err, scratchCause)
	case errors.As(err, new(mismatch)):
		return fmt.Errorf("%w\n%s", err, usualCauses)
	}
	return err
}

// playAll plays as many matches as it takes to fill the ticks.
func playAll(plan *schema.Plan, c Config, scripts []Script, clock *otherClock, clears clearing) error {
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	for left := cmp.Or(c.Ticks, 600); left > 0; {
		match, err := newTrial(plan, c, newGenerator(plan, rng, scripts, c.Players), clock, clears)
		if err == nil {
			err = match.play(left)
		}
		if err != nil {
			return err
		}
		left -= int(match.generator.turn.Tick)
	}
	return nil
}
