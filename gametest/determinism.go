package gametest

import (
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/rerun"
	"github.com/entrain/entrain/sim"
)

// CheckConfig configures [CheckDeterminism]. The zero value is a good default.
type CheckConfig struct {
	_ [0]func()

	// Ticks is how many to play; 0 means 600. If the rules end the match sooner,
	// another begins.
	Ticks int
	// Players is the number of seats for players who act at random, and who come,
	// drop and go. 0 means 4, or none if there are scripts.
	Players int
	// Seed decides their play and the rules' random streams. The same seed gives
	// the same check.
	Seed uint64
	// Setup is given to the game's Prepare.
	Setup []byte
	// SkipPartial leaves out partial steps, for a game that never runs under Predicted.
	SkipPartial bool
}

// A Script plays one player in [CheckDeterminism]. It is given the world before
// each tick, which it must not change, and returns that tick's input and commands.
// An admin command among them is sent by the server.
type Script[W, I any] func(w *W, tick uint64, p sim.Player) (input I, commands []any)

// CheckDeterminism fails the test if a game's Step depends on anything but its
// world and its tick, as it does when it ranges over a map, keeps state in a global
// or reads the clock, or if it panics. The report names the tick and the field.
//
// It plays the game without a network. Each script has a player who joins in the
// first tick and stays. Other players give random input and commands within their
// tags' bounds, and while there are any the server sends random admin commands.
// Every tick is run again at once from a copy of the world, and again later from a
// saved state, on another clock. Partial steps are run twice from what one player
// would know. Some second runs start with every [sim.Scratch] cleared. If a game
// that has one fails, it is played once more, scripts too, to learn whether that is the cause.
//
// The other clock is a fake one if t is a *testing.T. Otherwise the check waits
// once for up to a second.
func CheckDeterminism[W, I any](t TB, g sim.Game[W, I], c CheckConfig, scripts ...Script[W, I]) {
	t.Helper()
	if err := checkGame(t, g, c, scripts); err != nil {
		t.Fatalf("CheckDeterminism of %q, seed %d: %v", g.Name, c.Seed, err)
	}
}

func checkGame[W, I any](t TB, g sim.Game[W, I], c CheckConfig, scripts []Script[W, I]) error {
	plan, err := schema.Compile(g)
	if err != nil {
		return err
	}
	test, _ := t.(*testing.T)
	config := rerun.Config{Ticks: c.Ticks, Players: c.Players, Seed: c.Seed, Setup: c.Setup, SkipPartial: c.SkipPartial}
	return rerun.Check(test, plan, config, eraseScripts(scripts))
}

func eraseScripts[W, I any](scripts []Script[W, I]) (erased []rerun.Script) {
	for _, s := range scripts {
		erased = append(erased, func(w *schema.World, tick uint64, p core.Player) (schema.Ref, []any) {
			in, commands := s(schema.As[W](w), tick, sim.Player(p))
			return schema.RefOf(&in), commands
		})
	}
	return erased
}
