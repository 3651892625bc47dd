package simulator

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// The zoo has every kind of field, every tag and hook, and every kind of command and
// event. What happens in it is generated from the setup, which each migration replaces.
var zooRules = sim.Game[zoo, zooInput]{
	Name: "zoo", Commands: []any{note{}, order{}, shrug{}}, AdminCommands: []any{decree{}, migrate{}},
	Events:  []any{bang{}, whisper{}, noted{}, scroll{}},
	Prepare: prepareZoo, Init: openZoo, Step: stepZoo, Sight: zooSight,
}

const zooSize = 100 // from the middle to an edge

type zoo struct {
	Habits *habits `net:"-"`

	Clock  uint32
	Level  uint64    // the seed of the habits that the state is for
	Wind   fixed.Num `net:"predict,step=0.01"`
	Pot    uint64    `net:"server"`
	Banner string    `net:"max=40"`

	Pawns  sim.Table[pawn]
	Beasts sim.Table[beast]
	Balls  sim.Table[ball] `net:"predict"`
	Hands  sim.Table[card] `net:"owner"`
	Deck   sim.Table[card] `net:"server"`
}

// habits are how one match of the zoo behaves. Odds are one in so many ticks, or 0 for never.
type habits struct {
	seed                   uint64
	beasts, balls          int
	restless               int // one beast in so many moves
	hide                   int // the greatest length of a beast's hide
	radius                 float64
	births, trades, leaps  int
	moults, bangs, scrolls int
	climbs                 int
}

type pawn struct {
	X, Y   float32 `net:"position,step=0.01,min=-100,max=100"`
	Facing float32 `net:"wrap=360,step=0.5"`
	Moves  uint32
	Hits   int16  `net:"smooth"`
	Purse  int64  `net:"owner"`
	Diary  string `net:"owner,max=16"`
	Fate   uint16 `net:"server"`
	Away   bool
	Mount  sim.ID `net:"rides=Beasts"`
}

type beast struct {
	At     fixed.Vec2 `net:"position,step=0.125,min=-100,max=100"`
	Speed  [2]int8
	Life   uint8 // ticks left, or 0 for no limit
	Shy    uint8 // hides from a third of the players, unless 0
	Rider  sim.Player
	Under  sim.ID `net:"rides=Beasts"` // in chains and loops, and perhaps gone
	Ball   sim.ID `net:"rides=Balls"`
	Colour colour
	Genes  genes
	Hide   []byte  `net:"max=3000"`
	Fleas  []flea  `net:"max=4"`
	Secret float64 `net:"server"`
}

type genes struct {
	A int32
	B int
	C uint
	D uint64
	E float64 `net:"snap"`
	f bool
}

type flea struct {
	Name string  `net:"max=8"`
	Size float32 `net:"step=0.25"`
	Plan uint8   `net:"server"`
}

type colour struct{ R, G float32 }

func (c colour) Lerp(to colour, f float64) colour {
	return colour{c.R + (to.R-c.R)*float32(f), c.G + (to.G-c.G)*float32(f)}
}

func (b *beast) VisibleTo(w *zoo, p sim.Player) bool {
	return b.Shy == 0 || (uint32(b.Shy)+uint32(p)+w.Clock/40)%3 != 0
}

func (b *beast) PredictedBy(_ *zoo, p sim.Player) bool { return b.Rider == p }

func (b *beast) Carry(from, to *ball) { b.At.X += fixed.FromFloat(to.X - from.X) }

type (
	ball struct {
		X, Speed float64 `net:"step=0.001"`
	}
	card struct{ Face uint8 }

	zooInput struct {
		DX, DY     int8    `net:"min=-1,max=1"`
		Aim        float32 `net:"wrap=360,step=0.5,hold"`
		Fire, Draw bool    `net:"press"`
		Bluff      uint8   `net:"owner"`
	}

	order struct {
		Spots [2]fixed.Vec2
		Path  []int16 `net:"max=600"`
	}
	shrug   struct{}
	migrate struct{ To [8]byte }
	decree  struct {
		Text string `net:"max=40"`
	}

	bang struct {
		X, Y float32 `net:"position"`
	}
	whisper struct{ To sim.Player }
	scroll  struct {
		Text []byte `net:"max=3000"`
	}
)

func (e whisper) VisibleTo(_ *zoo, p sim.Player) bool { return e.To%2 == p%2 }

func seedOf(setup []byte) uint64 {
	seed := fnv.New64a()
	_, _ = seed.Write(setup)
	return seed.Sum64()
}

func prepareZoo(w *zoo, setup []byte) error {
	d := dice{rand.New(rand.NewPCG(seedOf(setup), 0))}
	odds := func() int { return pick(d, 0, 2, 10, 10, 50, 50) }
	h := &habits{
		beasts: pick(d, 0, 2, 2, 4, 4, 8, 8, 16), balls: pick(d, 0, 0, 1, 2), restless: pick(d, 1, 2, 8), hide: pick(d, 0, 0, 20, 3000),
		radius: pick(d, 0, 30.0, 60, 60, 500), births: odds(), trades: odds(), leaps: odds(), moults: odds(), bangs: odds(),
		scrolls: pick(d, 0, 0, 100), climbs: odds(), seed: seedOf(setup),
	}
	if d.chance(0.04) {
		h.beasts, h.hide = 120, min(h.hide, 20)
	}
	w.Habits = h
	return nil
}

func zooSight(w *zoo, p sim.Player) sim.Sight {
	s := sim.Sight{Radius: w.Habits.radius}
	if p != 0 {
		for _, me := range w.Pawns.Owned(p) {
			s.X, s.Y = float64(me.X), float64(me.Y)
		}
	}
	return s
}

// auditZoo looks for a wrong level, and for secrets, which are never zero on the server.
func auditZoo(view *schema.World, p core.Player) string {
	w, me := schema.As[zoo](view), sim.Player(p)
	if w.Level != 0 && w.Level != w.Habits.seed {
		return "the state of one level in another"
	}
	if w.Pot != 0 || w.Deck.Len() > 0 {
		return "the pot or the deck"
	}
	for id := range w.Hands.All() {
		if w.Hands.Owner(id) != me {
			return fmt.Sprintf("the card %d of another", id)
		}
	}
	for id, x := range w.Pawns.All() {
		if x.Fate != 0 || w.Pawns.Owner(id) != me && (x.Purse != 0 || x.Diary != "") {
			return fmt.Sprintf("the secrets of the pawn %d: %+v", id, *x)
		}
	}
	for id, b := range w.Beasts.All() {
		if b.Secret != 0 || len(b.Fleas) > 0 && b.Fleas[0].Plan != 0 {
			return fmt.Sprintf("the secrets of the beast %d", id)
		}
	}
	return ""
}
