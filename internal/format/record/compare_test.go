package record

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/entrain/entrain/sim"
)

// slipping returns rules that go wrong once.
func slipping(at uint64) sim.Game[world, control] {
	g := game()
	g.Step = func(w *world, t *tick) {
		step(w, t)
		if t.Number() == at {
			w.Crates.Get(1).Loot[1] = 9
		}
	}
	return g
}

func TestAMismatchGivesItsTickAndFieldAndHeals(t *testing.T) {
	s := record(t, session{ticks: 400})
	for at, want := range map[uint64]string{
		40:  "tick 40 differs, and by tick 177: Crates[1].Loot[1]: recorded 2, replayed 9",
		400: "tick 400 differs: Crates[1].Loot[1]: recorded 2, replayed 9",
	} {
		if err := open(t, s.file, slipping(at)).Verify(); !errors.Is(err, ErrMismatch) || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	p := open(t, s.file, slipping(40))
	for tick := uint64(1); tick <= 400; tick++ {
		if err := p.Next(); (err != nil) != (tick >= 40 && tick <= 177) {
			t.Fatalf("tick %d: %v", tick, err)
		}
	}
	s.expect(t, p, 400)
}

func TestAMismatchSaysWhyItHasNoField(t *testing.T) {
	s := record(t, session{ticks: 400})
	then := func(after func(*world)) sim.Game[world, control] {
		g := slipping(40)
		slip := g.Step
		g.Step = func(w *world, t *tick) {
			if t.Number() == 41 {
				after(w)
			}
			slip(w, t)
		}
		return g
	}
	for _, c := range []struct {
		file  []byte
		rules sim.Game[world, control]
		want  string
	}{
		{s.file[:s.sizes[99]], slipping(40), "tick 40 differs, and no key frame follows"},
		{s.file, then(func(w *world) { w.Crates.Get(1).Loot[1] = 2 }), "tick 40 differs, but the next key frame, at tick 177, agrees"},
		{s.file, then(func(*world) { panic("lost") }), "tick 40 differs, and play fails before a key frame names a field: replay: tick 41"},
	} {
		if err := open(t, c.file, c.rules).Verify(); !errors.Is(err, ErrMismatch) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestDiffFindsTheFirstField(t *testing.T) {
	base := record(t, session{ticks: 200})
	for want, other := range map[string]*session{
		"<nil>":                          base,
		"&{177 {Crates[1].Loot[1] 2 9}}": record(t, session{ticks: 200, game: slipping(40)}),
		"&{101 {(last tick) 200 100}}":   record(t, session{ticks: 100}),
		"&{0 {(first tick) 0 300}}":      record(t, session{first: 300}),
	} {
		d, err := Diff(open(t, base.file, game()), open(t, other.file, game()))
		if got := fmt.Sprint(d); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	cut := record(t, session{ticks: 200, game: slipping(40)})
	if _, err := Diff(open(t, base.file, game()), open(t, cut.file[:cut.sizes[99]], game())); !errors.Is(err, ErrMismatch) {
		t.Errorf("with no key frame to show the difference: %v", err)
	}
}
