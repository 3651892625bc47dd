package promise

import (
	"bytes"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/replay"
	"github.com/entrain/entrain/sim"
)

// A yard holds the types of the physics packages that a game may keep as state.
type yard struct {
	Space    physics.Space
	Movers   sim.Table[physics3d.Mover]
	Boxes    sim.Table[physics3d.Box]
	Capsules sim.Table[physics3d.CapsuleCollider]
	Impact   physics.Impact
}

var yardGame = sim.Game[yard, control]{
	Name: "yard",
	Init: func(w *yard, _ *sim.Tick[yard, control]) {
		_, _ = w.Space.Add(physics.Body{Pos: physics.V(1, 2), Mass: 3}, physics.Circle(1)) // the test looks for it
	},
	Step: func(*yard, *sim.Tick[yard, control]) {},
}

// Those types are part of a game's files. A save loses a field that was renamed, even
// an unexported one, and a replay is refused if a type has gained or lost any.
func TestTheStateOfPhysicsKeepsItsFields(t *testing.T) {
	file := Golden(t, "testdata/physics.replay", func() []byte {
		var file bytes.Buffer
		m := gametest.NewMatch(t, yardGame, entrain.ServerConfig{Record: &file})
		_, err := m.Server().AddBot(sim.Identity{}, func(*yard, sim.Player) control { return control{} })
		must(t, err)
		m.Run(100*time.Millisecond, nil)
		must(t, m.Server().Close())
		return file.Bytes()
	})
	r, err := replay.Open(yardGame, bytes.NewReader(file))
	must(t, err)
	if n := r.World().Space.Bodies.Len(); n != 1 {
		t.Errorf("the first state has %d bodies", n)
	}
	must(t, r.Verify())
}
