package simulator

import (
	"time"

	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/examples/duel"
	"github.com/entrain/entrain/examples/siege"
	"github.com/entrain/entrain/examples/tumble"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/sim"
)

// A game is rules to play by, and how much of a long run to spend on them.
type game struct {
	name     string
	plan     *schema.Plan
	weight   int           // its share of the seeds
	length   time.Duration // the mean length of the trouble
	anyRate  bool          // the seed picks its tick rate
	appetite int           // twice the bytes that a tick may need
	bot      session.Bot   // or nil
	model    model
	// audit, if set, names what is wrong with a player's view under state sync.
	audit func(view *schema.World, p core.Player) string
}

var (
	zooGame     = &game{name: "zoo", plan: compile(zooRules), weight: 300, length: 30 * time.Second, appetite: 600, anyRate: true, model: zooModel{}, audit: auditZoo}
	galleryGame = &game{
		name: "gallery", plan: compile(galleryRules), weight: 450, length: 20 * time.Second, appetite: 300, anyRate: true,
		model: galleryModel{openModel{"Ahead": true}},
	}
	games = []*game{
		zooGame, galleryGame,
		{
			name: "orchard", plan: compile(orchardRules), weight: 200, length: 30 * time.Second, appetite: 300, anyRate: true,
			model: orchardModel{openModel{"Plots": true}},
		},
		{name: "tally", plan: compile(tallyRules), weight: 300, length: 110 * time.Second, appetite: 100, anyRate: true, model: openModel{}},
		{name: "dots", plan: compile(dots.Game), weight: 100, length: 110 * time.Second, appetite: 100, anyRate: true, model: openModel{}},
		{name: "arena", plan: compile(arena.Game), weight: 50, length: 12 * time.Second, appetite: 100, bot: botOf(arena.Bot), model: openModel{}},
		{name: "duel", plan: compile(duel.Game), weight: 48, length: 12 * time.Second, appetite: 100, bot: botOf(duel.Bot), model: duelModel},
		{name: "tumble", plan: compile(quickTumble()), weight: 30, length: 6 * time.Second, appetite: 3000, bot: botOf(tumble.Bot), model: tumbleModel{}},
		{name: "siege", plan: compile(siege.Game), weight: 2, length: 6 * time.Second, appetite: 3000, bot: botOf(siege.Bot), model: openModel{}},
	}
)

// quickTumble is tumble with rounds so short that a run sees all bodies replaced.
func quickTumble() sim.Game[tumble.World, tumble.Input] {
	g := tumble.Game
	g.Step = func(w *tumble.World, t *sim.Tick[tumble.World, tumble.Input]) {
		w.Round.Ends = min(w.Round.Ends, t.Number()+3*tumble.TickRate)
		tumble.Game.Step(w, t)
	}
	return g
}

func drawGame(d dice) *game {
	total := 0
	for _, g := range games {
		total += g.weight
	}
	for i, n := 0, d.IntN(total); ; i++ {
		n -= games[i].weight
		if n < 0 {
			return games[i]
		}
	}
}

func compile[W, I any](g sim.Game[W, I]) *schema.Plan {
	plan, err := schema.Compile(g)
	if err != nil {
		panic(err)
	}
	return plan
}

func botOf[W, I any](think func(*W, sim.Player) I) session.Bot {
	return func(w *schema.World, p core.Player) schema.Ref {
		in := think(schema.As[W](w), sim.Player(p))
		return schema.RefOf(&in)
	}
}

// Tally is the least that has presses, commands and both kinds of event, and so is
// quick to run for a long time.
type (
	tally struct{ Counters sim.Table[counter] }

	counter struct {
		X           int32 `net:"smooth"`
		Taps, Notes int32
	}
	tallyInput struct {
		DX  int8 `net:"min=-1,max=1"`
		Tap bool `net:"press"`
	}
	note struct {
		N    int32
		Text string `net:"max=16"`
	}
	tapped struct{ Taps int32 }
	noted  struct{ N int32 }
)

var tallyRules = sim.Game[tally, tallyInput]{
	Name: "tally", Commands: []any{note{}}, Events: []any{tapped{}, noted{}}, Step: stepTally,
}

func stepTally(w *tally, t *sim.Tick[tally, tallyInput]) {
	for p := range t.Joined() {
		w.Counters.AddFor(p, counter{})
	}
	for p := range t.Left() {
		w.Counters.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		for _, c := range w.Counters.Owned(p) {
			c.X += int32(in.DX)
			if in.Tap {
				c.Taps++
				t.Emit(p, tapped{c.Taps})
			}
		}
	}
	for p, command := range t.Commands() {
		for _, c := range w.Counters.Owned(p) {
			c.Notes++
		}
		t.Announce(p, noted{command.(note).N})
	}
}
