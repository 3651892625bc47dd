package present

import (
	"testing"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

func TestAnArchiveDrawsItsSpanAndKeepsRowsAtRestOnce(t *testing.T) {
	r := newRig(t)
	a := NewArchive(NewCanvas(r.w), 80)
	resting, moving, brief := r.path(7), r.path(0), r.path(1)
	for tick := uint64(10); tick <= 1000; tick++ {
		r.snapshot(func() { r.Dots.Get(moving).X = float64(tick) })
		if tick == 950 {
			r.snapshot(func() { r.Dots.Remove(brief) })
		}
		a.Add(r.w, tick)
	}
	for _, at := range []float64{1000, 920, 949, 949.5, 921.25} {
		wantX(t, "at rest", a.Draw(at), resting, 7)
		wantX(t, "moving", a.Draw(at), moving, at)
		wantX(t, "removed", a.Draw(at), brief, map[bool]float64{true: 1, false: absent}[at <= 949])
	}
	if a.Draw(919.9) != nil || a.Draw(1000.1) != nil {
		t.Error("it draws beyond its span")
	}
	if rest, moves := len(a.tables[1].Values[0].versions), len(a.tables[1].Values[1].versions); rest != 1 || moves > 92 {
		t.Errorf("it keeps %d versions of the row at rest, and %d of the other", rest, moves)
	}
}

func TestAnArchiveOfALargeBusyWorldGivesUpItsOldestTicks(t *testing.T) {
	type sea struct{ Waves [1 << 19]byte }
	plan, err := schema.Compile(sim.Game[sea, struct{}]{Name: "sea", Step: func(*sea, *sim.Tick[sea, struct{}]) {}})
	if err != nil {
		t.Fatal(err)
	}
	w := plan.NewWorld()
	a := NewArchive(NewCanvas(w), 3600)
	for tick := uint64(1); tick <= 200; tick++ {
		w.Begin(tick)
		schema.As[sea](w).Waves[0] = byte(tick)
		if err := w.Settle(tick); err != nil {
			t.Fatal(err)
		}
		a.Add(w, tick)
	}
	if held := len(a.tables[0].Values[0].data); held > MaxArchiveBytes+1<<19 || a.Draw(70) != nil || schema.As[sea](a.Draw(100)).Waves[0] != 100 {
		t.Errorf("it holds %d bytes, from tick %d", held, a.first)
	}
}
