package scenarios

import (
	"bytes"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// On the range, the server shoots an arrow every 20 ticks, which flies 1 a tick to a wall.
type (
	archery struct {
		Arrows sim.Table[arrow]
		Clock  float64
		Loosed int
		Seen   float64 // a sum over all that Seen gave
	}
	arrow struct {
		X    float64 `net:"step=0.01"`
		Born uint64
	}
	loosed struct {
		Arrow sim.ID
		N     int
	}
)

func archeryGame(wall float64) sim.Game[archery, input] {
	return sim.Game[archery, input]{Name: "archery", Events: []any{loosed{}}, Step: func(w *archery, t *sim.Tick[archery, input]) {
		w.Clock = float64(t.Number())
		if t.Partial() {
			return
		}
		for p := range t.Inputs() {
			for _, a := range t.Seen(p).Arrows.All() {
				w.Seen += a.X
			}
		}
		for id, a := range w.Arrows.All() {
			a.X++
			if a.X >= wall {
				w.Arrows.Remove(id)
			}
		}
		if t.Number()%20 == 0 {
			w.Loosed++
			t.Announce(0, loosed{w.Arrows.Add(arrow{Born: t.Number()}), w.Loosed})
		}
	}}
}

func TestAnEventFindsItsRowAndItsOtherEffects(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, link := range []netsim.Link{clean, rough} {
			for _, sendRate := range []int{5, 20, 40} {
				m, p := startGame(t, archeryGame(200), entrain.ServerConfig{Mode: mode, SendRate: sendRate}, link)
				p, events := append(p, m.Join(link, viewer)), 0
				m.Run(20*second, func() {
					for _, q := range p {
						for e := range q.Events() {
							events++
							if l := e.Value.(loosed); q.View().Arrows.Get(l.Arrow) == nil || q.View().Loosed < l.N {
								t.Errorf("behind %v at %d snapshots a second, %+v finds %+v at tick %.2f", link, sendRate, l, q.View().Loosed, q.View().Clock)
							}
						}
					}
				})
				within(t, "events", events, 116, 122)
			}
		}
	})
}

func TestAnArrowFliesEvenlyFromItsBirthToTheWall(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, wall := range []float64{4, 5, 6, 30, 31, 32} {
			var file bytes.Buffer
			m, p := startGame(t, archeryGame(wall), entrain.ServerConfig{Mode: mode, Record: &file}, clean)
			m.SetFrameRate(144)
			drawn := 0
			m.Run(9*second, func() {
				w := p[0].View()
				ages := map[uint64]float64{}
				for _, a := range w.Arrows.All() {
					drawn, ages[a.Born] = drawn+1, w.Clock-float64(a.Born)
					// Where ticks are blended, a row rests through the one that adds it.
					within(t, "an arrow's distance from its path", a.X-max(ages[a.Born], 0), -0.011, 0.011)
					within(t, "its age", ages[a.Born], -1, wall)
				}
				for born := uint64(20); float64(born) <= w.Clock; born += 20 {
					if _, there := ages[born]; !there && w.Clock-float64(born) <= wall-1 {
						t.Fatalf("with the wall at %v, the arrow of tick %d is missing at tick %.2f", wall, born, w.Clock)
					}
				}
			})
			within(t, "arrows drawn", drawn, 100, 10_000)
			verify(t, m, archeryGame(wall), &file)
		}
	})
}

func TestARowThatLivesBetweenTwoSnapshotsIsNotDrawnButItsEventComes(t *testing.T) {
	m, p := startGame(t, archeryGame(2), entrain.ServerConfig{}, clean)
	drawn, events := map[uint64]bool{}, 0
	m.Run(20*second, func() {
		events += count(p[0].Events())
		for _, a := range p[0].View().Arrows.All() {
			drawn[a.Born] = true
		}
	})
	equal(t, "events", events, 60)
	equal(t, "arrows drawn", len(drawn), 40)
	for born := range drawn {
		if born%3 == 1 {
			t.Errorf("the arrow of tick %d was in no snapshot, and was drawn", born)
		}
	}
}

// A lure is hidden, with a secret in X, in the tick that adds it.
type (
	pond struct{ Lures sim.Table[lure] }
	lure struct {
		X     float64
		Shown bool
	}
)

func (l *lure) VisibleTo(*pond, sim.Player) bool { return l.Shown }

func TestARowThatWasBornHiddenDoesNotShowItsFirstValues(t *testing.T) {
	g := sim.Game[pond, input]{Name: "pond", Step: func(w *pond, t *sim.Tick[pond, input]) {
		for _, l := range w.Lures.All() {
			*l = lure{Shown: true}
		}
		if t.Number()%20 == 0 && !t.Partial() {
			w.Lures.Add(lure{X: 1000})
		}
	}}
	m, p := startGame(t, g, entrain.ServerConfig{}, rough)
	m.Run(10*second, func() {
		for _, l := range p[0].View().Lures.All() {
			equal(t, "a lure", l.X, 0)
		}
	})
	within(t, "lures", p[0].View().Lures.Len(), 35, 40)
}

// A quat is a turn about one axis.
type quat struct{ Z, W float64 }

func turnOf(degrees float64) quat {
	sin, cos := math.Sincos(degrees * math.Pi / 360)
	return quat{sin, cos}
}

func (q quat) degrees() float64 { return math.Atan2(q.Z, q.W) * 360 / math.Pi }

func (q quat) Lerp(to quat, f float64) quat {
	return turnOf(q.degrees() + f*math.Remainder(to.degrees()-q.degrees(), 360))
}

type (
	space    struct{ Ships sim.Table[starship] }
	starship struct {
		Facing quat
		Health float64
	}
	strike struct{ Damage, Degrees float64 }
)

var spaceGame = sim.Game[space, input]{Name: "space", AdminCommands: []any{strike{}}, Step: func(w *space, t *sim.Tick[space, input]) {
	for p := range t.Joined() {
		w.Ships.AddFor(p, starship{turnOf(0), 100})
	}
	for _, s := range w.Ships.All() {
		s.Facing = turnOf(math.Remainder(s.Facing.degrees()+3, 360))
		for _, c := range t.Commands() {
			s.Health, s.Facing = s.Health-c.(strike).Damage, turnOf(s.Facing.degrees()+c.(strike).Degrees)
		}
	}
}}

func TestACorrectionMovesOnlyWhatWasWrongAndByNoMore(t *testing.T) {
	inModes(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startGame(t, spaceGame, entrain.ServerConfig{Mode: mode}, clean)
		ship := func() starship { return first(p[0].View().Ships.All()) }
		for i := range 20 {
			c := strike{Damage: 1, Degrees: float64(i%2) / 2}
			if err := m.Server().Send(c); err != nil {
				t.Fatal(err)
			}
			last, tick, added := ship(), p[0].Tick(), 0.0
			m.Run(900*ms, func() {
				extra := math.Remainder(ship().Facing.degrees()-last.Facing.degrees()-3*(p[0].Tick()-tick), 360)
				within(t, "a frame's turn beyond the steady one", extra, -1e-6, c.Degrees/3+1e-6)
				within(t, "its loss of health", last.Health-ship().Health, 0, 0.3)
				last, tick, added = ship(), p[0].Tick(), added+extra
			})
			within(t, "the turn that was added", added, c.Degrees-1e-6, c.Degrees+1e-6)
			equal(t, "health", ship().Health, float64(99-i))
		}
	}, entrain.Predicted, entrain.Rollback)
}

func TestARowThatIsLetGoAndBrakesHardlyOvershoots(t *testing.T) {
	g := sim.Game[pitch, input]{Name: "brakes", AdminCommands: []any{handOver{}}, Step: func(w *pitch, t *sim.Tick[pitch, input]) {
		for p := range t.Joined() {
			w.Trolleys.AddFor(p, trolley{})
			w.Goals = 100
		}
		for id, r := range w.Trolleys.All() {
			for range t.Commands() {
				w.Trolleys.SetOwner(id, 0)
			}
			if w.Trolleys.Owner(id) == 0 {
				w.Goals = max(w.Goals-1, 0)
			}
			r.X += float64(w.Goals) / 400 // 15 m/s, and then 9 less in each second
		}
	}}
	m, p := startGame(t, g, entrain.ServerConfig{}, clean)
	if err := m.Server().Send(handOver{}); err != nil {
		t.Fatal(err)
	}
	furthest := 0.0
	m.Run(4*second, func() {
		x := first(p[0].View().Trolleys.All()).X
		within(t, "how far it has gone back", furthest-x, math.Inf(-1), 0.01)
		furthest = max(furthest, x)
	})
}

func TestOwnRowsMoveEvenlyWhenInputDelayIsNearOrAboveTheRoundTrip(t *testing.T) {
	for _, delay := range []time.Duration{100 * ms, 130 * ms, 160 * ms, 300 * ms, second} {
		m, p := startGame(t, spaceGame, entrain.ServerConfig{InputDelay: delay}, clean)
		m.Run(5*second, nil)
		tick, last := p[0].Tick(), first(p[0].View().Ships.All())
		m.Run(3*second, func() {
			ship := first(p[0].View().Ships.All())
			within(t, fmt.Sprint("a frame's ticks at ", delay), p[0].Tick()-tick, 0.94, 1.06)
			within(t, "its turn", math.Remainder(ship.Facing.degrees()-last.Facing.degrees(), 360), 2.8, 3.2)
			tick, last = p[0].Tick(), ship
		})
	}
}

// Holders swap items, of which each is replaced by a new one now and then.
type (
	market struct {
		Holders sim.Table[holder]
		Items   sim.Table[body]
	}
	holder struct{ Item sim.ID }
)

func TestARowThatAnotherRefersToIsMissingOnlyWhileItsPacketIs(t *testing.T) {
	g := sim.Game[market, input]{
		Name: "market",
		Init: func(w *market, _ *sim.Tick[market, input]) {
			for range 1000 {
				w.Holders.Add(holder{w.Items.Add(body{})})
			}
		},
		Step: func(w *market, t *sim.Tick[market, input]) {
			for id, h := range w.Holders.All() {
				if !t.Partial() && (uint64(id)+t.Number())%30 == 0 && t.Number() < 360 {
					h.Item = w.Items.Add(body{X: float64(id)})
				}
			}
		},
	}
	dangling := func(w *market) (n int) {
		for _, h := range w.Holders.All() {
			if w.Items.Get(h.Item) == nil {
				n++
			}
		}
		return n
	}
	for _, c := range []struct {
		mode entrain.Mode
		link netsim.Link
		most int
	}{{entrain.Predicted, clean, 0}, {entrain.Predicted, rough, 60}, {entrain.Lockstep, rough, 0}} {
		m, p := startGame(t, g, entrain.ServerConfig{Mode: c.mode}, c.link)
		frames := 0
		m.Run(4*second, func() { frames += min(dangling(p[0].View()), 1) })
		within(t, "frames with a row missing", frames, 0, c.most)
		equal(t, "rows missing in the end", dangling(p[0].View()), 0)
	}
}
