package record

import (
	"io"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// BenchmarkTick records a world of 2,000 units, key frames included.
func BenchmarkTick(b *testing.B) {
	type unit struct {
		Pos, Goal    fixed.Vec2
		Health, Kind uint8
	}
	type army struct{ Units sim.Table[unit] }
	w := compile(b, sim.Game[army, struct{}]{Name: "army", Step: func(*army, *sim.Tick[army, struct{}]) {}}).NewWorld()
	rng, turn := rand.New(rand.NewPCG(1, 2)), &core.Turn{}
	for range 2000 {
		var u unit
		w.Tables[1].Randomize(schema.RefOf(&u), rng)
		schema.As[army](w).Units.Add(u)
	}
	must(b, w.Settle(0))
	r := NewRecorder(io.Discard, Header{}, w, turn)
	for b.Loop() {
		turn.Next()
		r.Tick(w, turn, Step{})
	}
}
