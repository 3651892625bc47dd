package record

import (
	"compress/flate"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

func TestEveryTickComesBackInOrderOrBySeeking(t *testing.T) {
	for _, s := range []session{
		{mode: wire.Predicted}, {mode: wire.Delayed, seed: 1}, {mode: wire.Lockstep}, {mode: wire.Rollback, first: 7},
		{first: 1<<32 - 300, seed: 2}, {quietUntil: 302, seed: 3},
	} {
		s.ticks = 900
		s := record(t, s)
		p := open(t, s.file, game())
		if !p.Complete || p.First != s.first || p.Last != s.first+900 || p.Mode != s.mode || p.KeyFrames() < 5 {
			t.Fatalf("the file says %+v", p.Preamble)
		}
		for tick := p.First; tick < p.Last; tick++ {
			s.expect(t, p, tick)
			must(t, p.Next())
		}
		if err := p.Next(); !errors.Is(err, io.EOF) {
			t.Fatalf("after the last tick: %v", err)
		}
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(901)[:150] {
			must(t, p.Seek(s.first+uint64(i)))
			s.expect(t, p, s.first+uint64(i))
		}
		must(t, p.Verify())
		if err := p.Seek(p.Last + 1); err == nil || !strings.Contains(err.Error(), "there is no tick") {
			t.Fatal(err)
		}
	}
}

func TestASeekAmongShotsStartsFromTheNearestKeyFrame(t *testing.T) {
	s, steps, g := record(t, session{ticks: 1500}), 0, game()
	g.Step = func(w *world, t *tick) { steps++; step(w, t) }
	p := open(t, s.file, g)
	for tick := uint64(1500); tick > 0; tick -= 20 {
		steps = 0
		must(t, p.Seek(tick))
		s.expect(t, p, tick)
		if steps > 6*30+5 {
			t.Fatalf("seeking tick %d took %d steps", tick, steps)
		}
	}
}

func otherGame[W, I any](t *testing.T, commands ...any) *schema.Plan {
	return compile(t, sim.Game[W, I]{Name: "range", Version: "1", TickRate: 30, Commands: commands, Step: func(*W, *sim.Tick[W, I]) {}})
}

func TestOtherRulesSaySo(t *testing.T) {
	f, err := Parse(record(t, session{ticks: 1}).file)
	must(t, err)
	changed := func(change func(*sim.Game[world, control])) *schema.Plan {
		g := game()
		change(&g)
		return compile(t, g)
	}
	type coarse struct {
		DX   int8      `net:"min=-1,max=1"`
		Aim  fixed.Num `net:"step=1,hold"`
		Fire bool      `net:"press"`
	}
	for want, plan := range map[string]*schema.Plan{
		`of the game "range", not "golf"`: changed(func(g *sim.Game[world, control]) { g.Name = "golf" }),
		`of version "1", and this is "2"`: changed(func(g *sim.Game[world, control]) { g.Version = "2" }),
		"TickRate was 30 and is now 60":   changed(func(g *sim.Game[world, control]) { g.TickRate = 0 }),
		"World.Age is new":                otherGame[struct{ Age int }, control](t),
		`World no longer has "Crates"`:    otherGame[struct{ Clock uint64 }, control](t),
		`Commands no longer has "say"`:    otherGame[world, control](t, drop{}),
		"Commands.drop has moved":         otherGame[world, control](t, drop{}, say{}),

		`World.Clock was an unsigned integer "uint64" and is now a float32`:    otherGame[struct{ Clock float32 }, control](t),
		`Input.Aim was a fixed.Num "step=0.5" and is now a fixed.Num "step=1"`: otherGame[world, coarse](t),
	} {
		if _, err := Open(f, plan, flate.NewReader); !errors.Is(err, ErrOtherRules) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPanicInTheRulesStopsPlayUntilASeek(t *testing.T) {
	s, g := record(t, session{ticks: 30}), game()
	g.Step = func(w *world, t *tick) {
		step(w, t)
		if t.Number() == 20 {
			panic("ouch")
		}
	}
	p := open(t, s.file, g)
	if err := p.Verify(); !errors.Is(err, wire.Rules) || !strings.Contains(err.Error(), "tick 20") {
		t.Fatal(err)
	}
	if err := p.Next(); !errors.Is(err, wire.Rules) {
		t.Fatalf("went on past the panic: %v", err)
	}
	must(t, p.Seek(19))
	s.expect(t, p, 19)
}

func TestViewBlendsBetweenTicksInEitherDirection(t *testing.T) {
	g := game()
	g.Step = func(w *world, t *tick) {
		if w.Gunners.Len() == 0 {
			w.Gunners.Add(gunner{})
		}
		for _, g := range w.Gunners.All() {
			g.X = float32(t.Number())
		}
	}
	p := open(t, record(t, session{ticks: 200, game: g}).file, g)
	for _, at := range []float64{1, 1.25, 1.5, 2.75, 160.5, 160.25, 30, 29.5, 200, 999} {
		w, err := p.View(at)
		must(t, err)
		if x := schema.As[world](w).Gunners.Get(sim.ID(core.NewID(1, 0, 1))).X; float64(x) != min(at, 200) {
			t.Errorf("at %v the row is at %v", at, x)
		}
	}
}
