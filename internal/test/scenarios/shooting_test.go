package scenarios

import (
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// In the gallery, a target that is half as wide as its move in a tick sweeps to and fro.
type (
	gallery struct {
		Targets  sim.Table[target]
		Shooters sim.Table[shooter]
		Bullets  sim.Table[bullet]
		Jammed   bool `net:"server"`
	}
	target struct {
		X float64 `net:"step=0.001"`
	}
	shooter struct {
		Hits int
		Age  float64 // how many ticks old the target was in the last shot
	}
	bullet struct {
		X   float64 `net:"step=0.01"`
		Age int
	}
	aim struct {
		X         float64 `net:"step=0.001"`
		Fire, Lob bool    `net:"press"`
	}
	hit   struct{}
	bang  struct{}
	jam   struct{}
	blink struct{}
)

const (
	sweep     = 10_000 // ticks from one end to the other, at 1 a tick
	halfWidth = 0.25
)

var shootingGallery = sim.Game[gallery, aim]{
	Name: "gallery", Events: []any{hit{}, bang{}}, AdminCommands: []any{jam{}, blink{}},
	Init: func(w *gallery, _ *sim.Tick[gallery, aim]) { w.Targets.Add(target{}) },
	Step: func(w *gallery, t *sim.Tick[gallery, aim]) {
		for p := range t.Joined() {
			w.Shooters.AddFor(p, shooter{})
		}
		for id, goal := range w.Targets.All() {
			goal.X = sweep - math.Abs(float64(t.Number()%(2*sweep))-sweep)
			for _, c := range t.Commands() {
				w.Jammed = c == (jam{})
				if !w.Jammed {
					w.Targets.Teleport(id)
				}
			}
		}
		for id, b := range w.Bullets.All() {
			b.X, b.Age = b.X+1, b.Age+1
			if b.Age == 60 {
				w.Bullets.Remove(id)
			}
		}
		for p, in := range t.Inputs() {
			if in.Lob && !w.Jammed {
				w.Bullets.AddFor(p, bullet{})
				t.Emit(p, bang{})
			}
			for _, me := range w.Shooters.Owned(p) {
				if in.Fire {
					fire(w, t, p, me, in.X)
				}
			}
		}
	},
}

func fire(w *gallery, t *sim.Tick[gallery, aim], p sim.Player, me *shooter, x float64) {
	for id, then := range t.Seen(p).Targets.All() {
		if !t.Partial() {
			me.Age = w.Targets.Get(id).X - then.X
		}
		if math.Abs(then.X-x) <= halfWidth {
			me.Hits++
			t.Emit(p, hit{})
		}
	}
}

type gunner = gametest.Peer[gallery, aim]

// shoot fires n shots at the drawn centre plus lead, mostly between ticks. It returns
// the server's count of hits, and the client's own at the time.
func shoot(m *gametest.Match[gallery, aim], p *gunner, n int, lead float64) (server shooter, guessed, retracted int) {
	frames := 0
	m.SetFrameRate(144)
	m.Run(time.Duration(n)*13*second/144+2*second, func() {
		frames++
		p.SetInput(aim{X: first(p.View().Targets.All()).X + lead, Fire: frames%13 == 0 && frames <= 13*n})
		guessed, retracted = guessed+count(p.Events()), retracted+count(p.Retracted())
	})
	m.Server().Read(func(w *gallery, _ uint64) { server = first(w.Shooters.Owned(p.Player())) })
	return server, guessed, retracted
}

func TestShotsAtTheDrawnCentreAllHitAndShotsATickAheadAllMiss(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, rtt := range []time.Duration{0, 100 * ms, 200 * ms} {
			for lead, want := range []int{100, 0} {
				m, p := startGame(t, shootingGallery, entrain.ServerConfig{Mode: mode}, netsim.Link{RTT: rtt})
				server, guessed, retracted := shoot(m, p[0], 100, float64(lead))
				equal(t, "hits", server.Hits, want)
				equal(t, "hits that the client showed", guessed, want)
				equal(t, "and took back", retracted, 0)
			}
		}
	})
}

func TestAClientCannotClaimMoreLagThanItHasOrThanMaxRewind(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, c := range []struct{ rtt, limit, most time.Duration }{{20 * ms, second, 270 * ms}, {300 * ms, 100 * ms, 100 * ms}} {
			m, p := startGame(t, shootingGallery, entrain.ServerConfig{Mode: mode, MaxRewind: c.limit}, netsim.Link{RTT: c.rtt})
			m.Run(10*second, nil)
			inside(p[0]).ViewTime = core.ViewTime{At: uint64(p[0].Tick()-600) * core.Subticks}
			p[0].SetInput(aim{Fire: true})
			m.Run(second, nil)
			m.Server().Read(func(w *gallery, _ uint64) {
				within(t, "ticks rewound", first(w.Shooters.All()).Age, 5, c.most.Seconds()*60+0.01)
			})
		}
	})
}

func TestARowThatHasTeleportedSinceCannotBeHit(t *testing.T) {
	m, p := startGame(t, shootingGallery, entrain.ServerConfig{}, clean)
	p[0].SetInput(aim{X: first(p[0].View().Targets.All()).X, Fire: true})
	if err := m.Server().Send(blink{}); err != nil {
		t.Fatal(err)
	}
	retracted := 0
	m.Run(second, func() { retracted += count(p[0].Retracted()) })
	equal(t, "hits", first(p[0].View().Shooters.All()).Hits, 0)
	equal(t, "retractions", retracted, 1)
}

func TestPredictedBulletsNeverDoubleAndARefusedOneVanishes(t *testing.T) {
	const rtt = 150 * ms
	m, p := startGame(t, shootingGallery, entrain.ServerConfig{}, netsim.Link{RTT: rtt})
	frames, shown, real := 0, map[sim.ID]float64{}, map[sim.ID]bool{}
	m.Server().OnTick(func(w *gallery, _ uint64, _ []entrain.Event) {
		for id := range w.Bullets.All() {
			real[id] = true
		}
	})
	m.Run(16*second, func() {
		frames++
		p[0].SetInput(aim{Lob: frames%4 == 0 && frames <= 800})
		for id, b := range p[0].View().Bullets.All() {
			within(t, "a bullet's move", b.X-shown[id], 0, 1.1)
			shown[id] = b.X
		}
	})
	equal(t, "bullets shown", len(shown), 200)
	for id := range shown {
		equal(t, "whether the server had that ID", real[id], true)
	}
	equal(t, "corrections", p[0].Stats().Corrections, 0)

	if err := m.Server().Send(jam{}); err != nil {
		t.Fatal(err)
	}
	p[0].SetInput(aim{Lob: true})
	m.Run(2*second/60, nil)
	equal(t, "bullets predicted", p[0].View().Bullets.Len(), 1)
	retracted := 0
	m.Run(rtt+100*ms-2*second/60, func() { retracted += count(p[0].Retracted()) })
	equal(t, "bullets a round trip and two snapshots later", p[0].View().Bullets.Len(), 0)
	equal(t, "retractions", retracted, 1)
}
