package simulator

import (
	"math"
	"math/rand/v2"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// The orchard is mostly at rest. Its rules never walk its large tables, but reach a few rows by ID, so
// the engines pass over the others.
var orchardRules = sim.Game[orchard, orchardInput]{
	Name: "orchard", Commands: []any{note{}}, Events: []any{noted{}},
	Prepare: prepareOrchard, Init: plantOrchard, Step: stepOrchard, Sight: orchardSight,
}

type orchardTick = sim.Tick[orchard, orchardInput]

type orchard struct {
	Climate  *climate  `net:"-"`
	Saplings [4]sim.ID // the youngest trees

	Pickers sim.Table[picker]
	Trees   sim.Table[tree]
	Crates  sim.Table[crate]
	Plots   sim.Table[plot] `net:"predict"`
}

// A climate is how one match of the orchard behaves.
type climate struct {
	rows   int // of each large table, at first
	odds   int // something happens in one tick of so many
	radius float64
}

type (
	picker struct {
		X, Y  float32 `net:"position,step=0.01,min=-100,max=100"`
		Tally uint32
	}
	tree struct {
		X, Y   float32 `net:"position,step=0.01"`
		Height float32 `net:"step=0.1"`
	}
	crate struct {
		Fruit  []uint8 `net:"max=6"`
		Weight float32
	}
	plot struct {
		Depth float32 `net:"step=0.01"`
		Seeds [20]uint8
	}
	orchardInput struct {
		DX, DY    int8 `net:"min=-1,max=1"`
		Dig, Look bool `net:"press"`
	}
)

func prepareOrchard(w *orchard, setup []byte) error {
	d := dice{rand.New(rand.NewPCG(seedOf(setup), 0))}
	w.Climate = &climate{rows: pick(d, 20, 60, 60, 200), odds: pick(d, 2, 10, 40, 200), radius: pick(d, 40.0, 80, 500)}
	return nil
}

func orchardSight(w *orchard, p sim.Player) sim.Sight {
	s := sim.Sight{Radius: w.Climate.radius}
	for _, me := range w.Pickers.Owned(p) {
		s.X, s.Y = float64(me.X), float64(me.Y)
	}
	return s
}

func sapling(r *sim.Rand) tree {
	return tree{X: float32(r.IntN(200) - 100), Y: float32(r.IntN(200) - 100)}
}

func plantOrchard(w *orchard, t *orchardTick) {
	for range w.Climate.rows {
		w.Trees.Add(sapling(t.Rand()))
		w.Crates.Add(crate{Fruit: noise(t.Rand(), 3)})
		w.Plots.Add(plot{})
	}
}

func stepOrchard(w *orchard, t *orchardTick) {
	for p := range t.Joined() {
		w.Pickers.AddFor(p, picker{})
	}
	for p := range t.Left() {
		w.Pickers.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		for _, me := range w.Pickers.Owned(p) {
			work(w, t, p, me, in)
		}
	}
	for p, command := range t.Commands() {
		t.Announce(p, noted{command.(note).N})
	}
	if r := t.Rand(); !t.Partial() && r.IntN(w.Climate.odds) == 0 {
		weather(w, t, sim.ID(1+r.IntN(w.Climate.rows)))
	}
}

func work(w *orchard, t *orchardTick, p sim.Player, me *picker, in orchardInput) {
	me.X, me.Y = me.X+float32(in.DX), me.Y+float32(in.DY)
	id := sim.ID(1 + t.RandFor(p).IntN(w.Climate.rows))
	if in.Dig {
		if dug := w.Plots.Get(id); dug != nil {
			dug.Depth++
		}
	}
	if in.Look {
		seen := t.Seen(p)
		for id, tree := range seen.Trees.All() {
			me.Tally += uint32(id) + uint32(tree.Height)
		}
		if c, dug := seen.Crates.Get(id), seen.Plots.Get(id); c != nil && dug != nil {
			me.Tally += uint32(len(c.Fruit)) + uint32(dug.Depth)
		}
	}
}

// weather does one thing to the rows with an ID, in whichever table.
func weather(w *orchard, t *orchardTick, id sim.ID) {
	r := t.Rand()
	tree, crate, plot := w.Trees.Get(id), w.Crates.Get(id), w.Plots.Get(id)
	if tree == nil || crate == nil || plot == nil {
		return
	}
	someone, _ := anyRow(&w.Pickers, r)
	p, young := w.Pickers.Owner(someone)*sim.Player(r.IntN(2)), &w.Saplings[r.IntN(len(w.Saplings))]
	switch r.IntN(16) {
	case 0, 1, 2:
		tree.Height++
	case 3:
		tree.X = -tree.X
	case 4:
		*tree = sapling(r)
		w.Trees.Teleport(id)
	case 5:
		w.Trees.SetOwner(id, p)
	case 6:
		w.Crates.SetOwner(id+1, p)
	case 7:
		w.Plots.SetOwner(id+1, p)
	case 8, 9:
		crate.Fruit, crate.Weight = append(crate.Fruit[len(crate.Fruit)/3:], uint8(id), 7), float32(math.NaN())
	case 10:
		plot.Seeds[r.IntN(len(plot.Seeds))]++
	case 11, 12:
		w.Trees.Remove(*young)
		*young = w.Trees.Add(sapling(r))
	case 13:
		if id%8 == 0 {
			[]func(sim.ID){w.Trees.Remove, w.Crates.Remove, w.Plots.Remove}[r.IntN(3)](id)
		}
	case 14:
		w.Crates.Teleport(id + 1)
	default:
		for _, c := range w.Crates.All() {
			c.Weight = max(c.Weight, float32(id%2))
		}
	}
}

type orchardModel struct{ openModel }

func (m orchardModel) row(world *schema.World, table string, id sim.ID, p sim.Player) access {
	w := schema.As[orchard](world)
	from := func(x, y float32) access {
		s := orchardSight(w, p)
		return access{drawn: math.Hypot(float64(x)-s.X, float64(y)-s.Y) / s.Radius, predicted: never}
	}
	switch table {
	case "Pickers":
		return from(w.Pickers.Get(id).X, w.Pickers.Get(id).Y)
	case "Trees":
		return from(w.Trees.Get(id).X, w.Trees.Get(id).Y)
	}
	return m.openModel.row(world, table, id, p)
}
