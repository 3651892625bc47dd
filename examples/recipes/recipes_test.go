package recipes_test

import (
	"iter"
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/recipes"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

var (
	link = netsim.Link{RTT: 150 * time.Millisecond}

	everyMode = []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback}
	// In these an input acts on the moment that its player sees. In the others it acts later.
	immediateModes = []entrain.Mode{entrain.Predicted, entrain.Rollback}
)

func inModes[W, I any](t *testing.T, g sim.Game[W, I], modes []entrain.Mode, test func(*testing.T, *gametest.Match[W, I])) {
	for _, mode := range modes {
		t.Run(mode.String(), func(t *testing.T) { test(t, gametest.NewMatch(t, g, entrain.ServerConfig{Mode: mode})) })
	}
}

// join adds a player, and runs the match until it has its first view.
func join[W, I any](m *gametest.Match[W, I], c entrain.ClientConfig) *gametest.Peer[W, I] {
	p := m.Join(link, c)
	m.Run(time.Second, nil)
	return p
}

// first returns a copy of the first row.
func first[T any](t *testing.T, rows iter.Seq2[sim.ID, *T]) (row T) {
	t.Helper()
	for _, r := range rows {
		return *r
	}
	t.Fatalf("there is no %T", row)
	return row
}

// aimAt returns the angle from one place to another.
func aimAt(from, to fixed.Vec2) fixed.Num {
	x, y := to.Sub(from).Floats()
	return fixed.FromFloat(math.Atan2(y, x) * 180 / math.Pi)
}

func TestTheRulesAreDeterministic(t *testing.T) {
	config := gametest.CheckConfig{Ticks: 300}
	gametest.CheckDeterminism(t, recipes.PlatformGame, config)
	gametest.CheckDeterminism(t, recipes.VehicleGame, config)
	gametest.CheckDeterminism(t, recipes.LookGame, config)
	gametest.CheckDeterminism(t, recipes.ShootingGame, config,
		func(*recipes.ShootingWorld, uint64, sim.Player) (recipes.ShootingInput, []any) {
			return recipes.ShootingInput{Fire: true}, nil
		},
		func(*recipes.ShootingWorld, uint64, sim.Player) (recipes.ShootingInput, []any) {
			return recipes.ShootingInput{Strafe: 1}, nil
		})
	gametest.CheckDeterminism(t, recipes.MapGame, gametest.CheckConfig{Ticks: 300, Players: 2},
		func(_ *recipes.MapWorld, tick uint64, _ sim.Player) (in recipes.MapInput, commands []any) {
			if tick%50 == 0 {
				commands = []any{recipes.ChangeMap{Name: []string{"yard", "dock"}[tick/50%2]}}
			}
			return recipes.MapInput{DX: 1}, commands
		})
}
