package scenarios

import (
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/sim"
)

func TestViewAtShowsTheRecentPastWhilePlayGoesOn(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		const wall, history = 31, 8 * time.Second
		m, _ := startGame(t, archeryGame(wall), entrain.ServerConfig{Mode: mode})
		p := m.Join(rough, entrain.ClientConfig{History: history})
		equal(t, "the past before joining", p.ViewAt(100), nil)
		m.Run(5*second, nil)
		p.Disconnect()
		m.Run(15*second, nil)
		events := 0
		m.Run(2*second, func() {
			live := p.View().Clock
			for e := range p.Events() {
				events++
				now := float64(e.Tick)
				for at := now; at >= now-60*history.Seconds()+20; at -= 7.3 {
					w := p.ViewAt(at)
					within(t, "the clock", w.Clock-at, -1e-6, 1e-6)
					if age := math.Mod(at, 20); age < 10 {
						within(t, "the older arrow", first(w.Arrows.All()).X-age, 19.98, 20.02)
					}
				}
				equal(t, "arrows counted at the event", p.ViewAt(now).Loosed, e.Value.(loosed).N)
				for _, at := range []float64{now - 60*history.Seconds() - 5, now + 30, -1, math.NaN(), math.Inf(1)} {
					equal(t, "a time beyond it", p.ViewAt(at), nil)
				}
			}
			equal(t, "the live view", p.View().Clock, live)
		})
		equal(t, "events", events, 6)
	})
}

func TestViewAtHasNothingWithoutHistory(t *testing.T) {
	_, p := start(t, entrain.ServerConfig{}, clean)
	equal(t, "the past", p[0].ViewAt(100), nil)
}

func TestViewAtHasOwnRowsAsTheServerDidAndNothingThatWasNotSent(t *testing.T) {
	type (
		spy struct {
			X      float64 `net:"position"`
			Purse  int     `net:"owner"`
			Secret int     `net:"server"`
		}
		town struct{ Spies sim.Table[spy] }
	)
	g := sim.Game[town, input]{
		Name:  "town",
		Sight: func(*town, sim.Player) sim.Sight { return sim.Sight{X: 700, Radius: 100} },
		Step: func(w *town, t *sim.Tick[town, input]) {
			for p := range t.Joined() {
				w.Spies.AddFor(p, spy{Purse: 5, Secret: 6})
			}
			for _, s := range w.Spies.All() {
				s.X = float64(t.Number())
				if t.Partial() {
					s.X = -1
				}
			}
		},
	}
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		m, others := startGame(t, g, entrain.ServerConfig{Mode: mode}, clean)
		p := m.Join(clean, entrain.ClientConfig{History: time.Minute})
		m.Run(15*second, nil)
		for at := 250.0; at < 1000; at += 25.5 {
			w := p.ViewAt(at)
			equal(t, "its own row", first(w.Spies.Owned(p.Player())), spy{at, 5, 0})
			want := spy{}
			if at >= 600 && at < 813 { // from its radius to a tenth beyond
				want.X = at
			}
			equal(t, "the other", first(w.Spies.Owned(others[0].Player())), want)
		}
	})
}
