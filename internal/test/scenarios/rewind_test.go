package scenarios

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

func TestShotsBeyondMaxRewindAreCountedOnBothSides(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, c := range []struct {
			limit            time.Duration
			rewinds, clamped uint64
			hits             int
		}{{150 * ms, 50, 50, 0}, {second, 50, 0, 50}, {entrain.None, 0, 0, 0}} {
			m, p := startGame(t, shootingGallery, entrain.ServerConfig{Mode: mode, MaxRewind: c.limit}, rough, rough)
			server, _, _ := shoot(m, p[0], 50, 0)
			equal(t, "hits", server.Hits, c.hits)
			equal(t, "rewinds", statsOf(m, p[0]).Rewinds, c.rewinds)
			equal(t, "clamped rewinds", statsOf(m, p[0]).ClampedRewinds, c.clamped)
			equal(t, "those that the client knows of", p[0].Stats().ClampedRewinds, c.clamped)
			equal(t, "those of a player who did not shoot", p[1].Stats().ClampedRewinds, 0)
			equal(t, "the match's rewinds", m.Server().Stats().Total.Rewinds, c.rewinds)
			equal(t, "the match's clamped rewinds", m.Server().Stats().Total.ClampedRewinds, c.clamped)
		}
	})
}

func TestATickCountsOneRewindHoweverOftenSeenIsCalled(t *testing.T) {
	g := shootingGallery
	g.Step = func(w *gallery, t *sim.Tick[gallery, aim]) {
		shootingGallery.Step(w, t)
		shootingGallery.Step(w, t)
	}
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startGame(t, g, entrain.ServerConfig{Mode: mode, MaxRewind: 50 * ms}, clean)
		shoot(m, p[0], 5, 0)
		equal(t, "rewinds", statsOf(m, p[0]).Rewinds, 5)
		equal(t, "clamped rewinds", statsOf(m, p[0]).ClampedRewinds, 5)
	})
}

func TestTheClientsCountsSurviveLostPacketsAndANewConnection(t *testing.T) {
	lossy := netsim.Link{RTT: 100 * ms, Loss: 0.4}
	m, p := startGame(t, shootingGallery, entrain.ServerConfig{MaxRewind: 50 * ms}, clean)
	for shots := range uint64(20) {
		if shots == 10 {
			p[0].SetLink(clean)
			p[0].Disconnect()
			m.Run(3*second, nil)
		}
		p[0].SetLink(lossy)
		shoot(m, p[0], 1, 0)
		equal(t, "clamped rewinds", p[0].Stats().ClampedRewinds, shots+1)
	}
	p[0].SetLink(clean)
	m.Run(second, nil)
	equal(t, "late inputs", p[0].Stats().LateInputs, statsOf(m, p[0]).LateInputs)
}

func TestAnHonestClientIsNotClampedAtAnyRate(t *testing.T) {
	awful := netsim.Link{RTT: 250 * ms, Jitter: 30 * ms, Loss: 0.15}
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, link := range []netsim.Link{clean, rough, awful} {
			for _, c := range []struct {
				ticks, snapshots, frames, packets int // in a second
				inputDelay                        time.Duration
			}{
				{10, 10, 60, 0, 0}, {10, 10, 30, 10, 150 * ms}, {15, 10, 30, 10, 0}, {15, 15, 144, 0, 150 * ms}, {20, 5, 60, 0, 0},
				{20, 20, 144, 10, 150 * ms}, {30, 20, 30, 10, 0}, {60, 20, 144, 0, 0}, {60, 60, 60, 10, 0}, {128, 60, 30, 10, 0},
			} {
				g := shootingGallery
				g.TickRate = c.ticks
				m := gametest.NewMatch(t, g, entrain.ServerConfig{Mode: mode, SendRate: c.snapshots, InputDelay: c.inputDelay, MaxRewind: second})
				m.SetFrameRate(c.frames)
				p, frames := m.Join(link, entrain.ClientConfig{SendRate: c.packets}), 0
				m.Run(4*second, nil)
				m.Run(15*second, func() {
					frames++
					p.SetInput(aim{X: float64(frames), Fire: frames%(c.frames/4) == 0})
				})
				what := fmt.Sprintf("rewinds on %v with %+v", link, c)
				within(t, what, statsOf(m, p).Rewinds, 50, 65)
				equal(t, "clamped "+what, statsOf(m, p).ClampedRewinds, 0)
			}
		}
	})
}

func TestALiarIsHeldNearItsRealLagAndCounted(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		for rate, gain := range map[int]time.Duration{10: 350 * ms, 20: 200 * ms, 60: 160 * ms, 128: 140 * ms} {
			g := shootingGallery
			g.TickRate = rate
			m, p := startGame(t, g, entrain.ServerConfig{Mode: mode, MaxRewind: second}, clean, clean)
			m.Run(10*second, nil)
			honest, liar := p[0], p[1]
			inside(liar).ViewTime = core.ViewTime{At: uint64(int(liar.Tick())-5*rate) * core.Subticks}
			honest.SetInput(aim{Fire: true})
			liar.SetInput(aim{Fire: true})
			m.Run(second, nil)
			m.Server().Read(func(w *gallery, _ uint64) {
				ticks := first(w.Shooters.Owned(liar.Player())).Age - first(w.Shooters.Owned(honest.Player())).Age
				within(t, fmt.Sprint("what a lie gains at ", rate, " Hz"), time.Duration(ticks*float64(second))/time.Duration(rate), 0, gain)
			})
			equal(t, "the liar's clamped rewinds", statsOf(m, liar).ClampedRewinds, 1)
			equal(t, "the honest player's", statsOf(m, honest).ClampedRewinds, 0)
		}
	})
}

// A strafer moves sideways by 1 a tick, and shoots at a head that stands still at 0.
type (
	alley   struct{ Strafers sim.Table[strafer] }
	strafer struct {
		X           float64
		Shots, Hits int
	}
)

func strafing(movesFirst bool) sim.Game[alley, aim] {
	const headRadius = 1.25
	return sim.Game[alley, aim]{Name: "alley", Step: func(w *alley, t *sim.Tick[alley, aim]) {
		for p := range t.Joined() {
			w.Strafers.AddFor(p, strafer{})
		}
		for p, in := range t.Inputs() {
			for id, me := range w.Strafers.Owned(p) {
				if movesFirst {
					me.X++
				}
				if in.Fire {
					me.Shots++
					if math.Abs(t.Seen(p).Strafers.Get(id).X+in.X) <= headRadius {
						me.Hits++
					}
				}
				if !movesFirst {
					me.X++
				}
			}
		}
	}}
}

func TestAStraferHitsOnlyIfTheRulesShootBeforeTheyMove(t *testing.T) {
	const shots = 126
	hits := func(movesFirst bool) int {
		m, p := startGame(t, strafing(movesFirst), entrain.ServerConfig{}, clean)
		m.SetFrameRate(144)
		frames := 0
		m.Run(shots*13*second/144+second, func() {
			frames++
			p[0].SetInput(aim{X: -first(p[0].View().Strafers.All()).X, Fire: frames%13 == 0 && frames <= 13*shots})
		})
		var me strafer
		m.Server().Read(func(w *alley, _ uint64) { me = first(w.Strafers.All()) })
		equal(t, "shots", me.Shots, shots)
		return me.Hits
	}
	equal(t, "hits when shooting first", hits(false), shots)
	within(t, "hits when moving first", hits(true), 0, shots/3)
}
