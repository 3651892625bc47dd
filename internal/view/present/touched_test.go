package present

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/view/interest"
	"github.com/entrain/entrain/sim"
)

type (
	field struct {
		Near  sim.Table[placed]
		Loose sim.Table[loose]
		Ahead sim.Table[dot] `net:"predict"`
	}
	placed struct {
		X     float32 `net:"position,step=0.25"`
		Score int32
	}
	loose struct {
		Turn  float64 `net:"wrap=360"`
		Count uint16  `net:"smooth,max=900"`
		Name  string  `net:"max=4"`
		Gold  int8    `net:"owner"`
	}
)

const fieldRows = 300

func newField(t *testing.T) *schema.World {
	plan, err := schema.Compile(sim.Game[field, struct{}]{
		Name: "field", Step: func(*field, *sim.Tick[field, struct{}]) {},
		Sight: func(_ *field, p sim.Player) sim.Sight { return sim.Sight{X: 100 * float64(p), Radius: 60} },
	})
	if err != nil {
		t.Fatal(err)
	}
	w := plan.NewWorld()
	w.Begin(0)
	for i := range fieldRows {
		f := schema.As[field](w)
		f.Near.Add(placed{X: float32(i)})
		f.Loose.Add(loose{Gold: 1})
		f.Ahead.Add(dot{Fate: 1})
	}
	settle(t, w, 0)
	return w
}

func settle(t *testing.T, w *schema.World, tick uint64) {
	if err := w.Settle(tick); err != nil {
		t.Fatal(err)
	}
}

func stir[T any](table *sim.Table[T], d *rand.Rand, change func(*T)) {
	id := sim.ID(1 + d.IntN([]int{4, fieldRows}[d.IntN(2)]))
	switch d.IntN(30) {
	case 0:
		table.Remove(id + 4)
	case 1:
		change(table.Get(table.AddFor(sim.Player(d.IntN(3)), *new(T))))
	case 2:
		table.SetOwner(id, sim.Player(d.IntN(3)))
	case 3:
		table.Teleport(id)
	case 4, 5, 6, 7, 8, 9, 10, 11:
		if row := table.Get(id); row != nil {
			change(row)
		}
	}
}

func stirField(w *schema.World, d *rand.Rand) {
	f := schema.As[field](w)
	stir(&f.Near, d, func(p *placed) { p.X, p.Score = p.X+float32(d.IntN(41)-10), p.Score+1 })
	stir(&f.Loose, d, func(l *loose) { *l = loose{360 * d.Float64(), uint16(d.IntN(900)), "abcd"[d.IntN(4):], 2} })
	stir(&f.Ahead, d, func(a *dot) { a.X, a.Gold = a.X+1, 3 })
}

func TestSeenIsTheSameWhateverWasAskedBefore(t *testing.T) {
	const depth = 12
	for seed := range uint64(4) {
		d, w, predicting := rand.New(rand.NewPCG(seed, 0)), newField(t), seed%2 == 0
		store, survey := history.NewStore(w.Plan, cadence, predicting), interest.NewSurvey(w.Plan, depth)
		used := NewRewinder(store, survey, w, predicting)
		for tick := uint64(1); tick < 700; tick++ {
			w.Begin(tick)
			for n := d.IntN(3); tick > 30 && n > 0 && tick/100 != 3; n-- {
				stirField(w, d)
				p, g := core.Player(1+d.IntN(2)), core.ViewTime{At: (tick-1)*core.Subticks - d.Uint64N(18*core.Subticks), Next: d.IntN(4) == 0}
				if diff := schema.Diff(NewRewinder(store, survey, w, predicting).Rewind(w, p, g), used.Rewind(w, p, g)); diff != nil {
					t.Fatalf("seed %d, tick %d: %s", seed, tick, diff.Describe("afresh", "after other calls"))
				}
			}
			stirField(w, d)
			settle(t, w, tick)
			store.NoteTick(w, tick)
			if snapshot, due := cadence.Due(tick); due {
				for _, l := range store.Lanes[store.Group:] {
					store.CaptureTable(l, w, snapshot, snapshot-min(snapshot, depth))
				}
				survey.Take(w, []core.Member{{Player: 1}, {Player: 2}}, false, snapshot)
			}
		}
		if l := store.Lanes[store.Group]; !l.Sparse() {
			t.Errorf("seed %d: few rows fell asleep", seed)
		}
	}
}

func TestACanvasShowsEachMomentOfWorldsThatAreRolledBack(t *testing.T) {
	d, worlds := rand.New(rand.NewPCG(1, 0)), [5]*schema.World{newField(t)}
	for i := range worlds[1:] {
		worlds[1+i] = worlds[0].Sibling()
		worlds[1+i].Set(worlds[0])
	}
	world := func(tick uint64) *schema.World { return worlds[tick%uint64(len(worlds))] }
	used := NewCanvas(worlds[0])
	for head := uint64(5); head < 500; head += d.Uint64N(3) {
		for tick := head - 1 - d.Uint64N(3); tick <= head && d.IntN(4) > 0; tick++ {
			world(tick).Set(world(tick - 1))
			world(tick).Begin(head + 1000*tick)
			stirField(world(tick), d)
			settle(t, world(tick), head+1000*tick)
		}
		tw, fresh := Tween{world(head - 1), world(head), []float64{0.25, 0.5, 1}[d.IntN(3)]}, NewCanvas(worlds[0])
		fresh.Draw(tw)
		used.Draw(tw)
		if diff := schema.Diff(fresh.World, used.World); diff != nil {
			t.Fatalf("tick %d: %s", head, diff.Describe("afresh", "from the last frame"))
		}
	}
}

func TestARowThatFellAsleepBetweenTwoFramesIsDrawnAsItCameToRest(t *testing.T) {
	r := newRig(t)
	var id sim.ID
	r.snapshot(func() {
		for range 100 {
			id = r.Dots.Add(dot{})
		}
	})
	rest := func() {
		for range 2 * history.Window {
			r.snapshot(func() {})
		}
	}
	rest()
	s := NewInterpolator(r.store, r.w)
	r.snapshot(func() { r.Dots.Get(id).X = 5 })
	for range 3 {
		s.Show(Frame{ViewTime: at(float64(r.tick - 9))})
	}
	wantX(t, "before the move", s.World, id, 0)
	rest()
	s.Show(Frame{ViewTime: at(float64(r.tick - 9))})
	wantX(t, "long after it", s.World, id, 5)
}
