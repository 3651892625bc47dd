package scenarios

import (
	"fmt"
	"maps"
	"math"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/statesync"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// The drift game has rows that wander, come and go, whatever the players do.
type (
	drift struct{ Motes sim.Table[mote] }
	mote  struct {
		X, V  int32
		Name  string  `net:"max=12"`
		Trail []int16 `net:"max=6"`
	}
)

func drifting(rows int) sim.Game[drift, input] {
	return sim.Game[drift, input]{
		Name: "drift",
		Step: func(w *drift, t *sim.Tick[drift, input]) {
			if t.Partial() {
				return
			}
			r := t.Rand()
			for id, m := range w.Motes.All() {
				m.X, m.V = m.X+m.V, m.V+int32(r.IntN(201)-100)
				switch r.IntN(400) {
				case 0:
					w.Motes.Remove(id)
				case 1:
					m.Name = fmt.Sprint("n", r.IntN(1000))
				case 2, 3, 4:
					m.Trail = append([]int16{int16(m.X)}, m.Trail...)
				}
			}
			for w.Motes.Len() < rows {
				w.Motes.Add(mote{X: int32(r.IntN(1 << 20))})
			}
		},
	}
}

func motesOf(w *drift) map[sim.ID]string {
	rows := map[sim.ID]string{}
	for id, m := range w.Motes.All() {
		rows[id] = fmt.Sprint(*m)
	}
	return rows
}

func TestEveryDecodedSnapshotIsTheServersThroughLossAndSilence(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, reliable := range []bool{false, true} {
			bad := netsim.Link{RTT: 150 * ms, Jitter: 45 * ms, Loss: 0.2, Duplicate: 0.05, Reliable: reliable}
			m, p := startGame(t, drifting(40), entrain.ServerConfig{Mode: mode}, netsim.Link{RTT: 100 * ms, Reliable: reliable})
			states := map[uint64]map[sim.ID]string{}
			m.Server().OnTick(func(w *drift, tick uint64, _ []entrain.Event) {
				if tick%3 == 0 {
					states[tick] = motesOf(w)
				}
			})
			m.Run(second, nil)
			checked, rows := map[uint64]bool{}, 0
			check := func() {
				if w, tick := newest(p[0]); !checked[tick] {
					checked[tick] = true
					got := motesOf(w)
					store, snapshot := inside(p[0]).Viewer().(*statesync.Viewer).Received()
					for _, r := range store.Lanes[len(store.Lanes)-1].Rows {
						// A snapshot may come in part, and a row's value may wait for a later one.
						id := sim.ID(r.ID)
						if told := r.At == snapshot && (r.Known|r.Absent)&1 != 0; told && got[id] != states[tick][id] {
							t.Fatalf("at tick %d, row %d is %q, want %q", tick, id, got[id], states[tick][id])
						} else if told {
							rows++
						}
					}
				}
			}
			p[0].SetLink(bad)
			m.Run(10*second, check)
			bad.LossUp = 1
			p[0].SetLink(bad)
			m.Run(3*second, check)
			bad.LossUp = 0
			p[0].SetLink(bad)
			m.Run(10*second, check)
			within(t, "snapshots checked", len(checked), 60, 460)
			within(t, "rows checked in each", rows/len(checked), 20, 50)
		}
	})
}

func TestManyRowsConvergeThroughALinkThatDropsLargeDatagrams(t *testing.T) {
	g, frozen := drifting(500), false
	step := g.Step
	g.Step = func(w *drift, t *sim.Tick[drift, input]) {
		if !frozen {
			step(w, t)
		}
	}
	m, p := startGame(t, g, entrain.ServerConfig{}, netsim.Link{RTT: 100 * ms, Loss: 0.1, MTU: 1200 - 24})
	frozen = true
	m.Run(second, nil)
	m.Server().Read(func(w *drift, _ uint64) {
		if !maps.Equal(motesOf(p[0].View()), motesOf(w)) {
			t.Error("the view is not the server's world")
		}
	})
}

// The stage game runs a script on a table of props.
type (
	stage struct{ Props sim.Table[prop] }
	prop  struct {
		X     float32 `net:"step=0.01"`
		Angle float32 `net:"step=0.01,wrap=360"`
		Look  direction
		A, B  int
	}
	stageTick = sim.Tick[stage, input]

	// A direction stays of unit length as it blends.
	direction struct{ X, Y, Z float64 }
)

func (d direction) Lerp(to direction, f float64) direction {
	d = direction{d.X + (to.X-d.X)*f, d.Y + (to.Y-d.Y)*f, d.Z + (to.Z-d.Z)*f}
	n := d.length()
	return direction{d.X / n, d.Y / n, d.Z / n}
}

func (d direction) length() float64 { return math.Sqrt(d.X*d.X + d.Y*d.Y + d.Z*d.Z) }

// cue is the tick at which scripts act. It has a snapshot.
const cue = 240

// scripted returns a game in which the first player owns a prop, which act changes
// at the cue in a way that no client can predict.
func scripted(initial prop, act func(w *stage, id sim.ID, p *prop)) sim.Game[stage, input] {
	return sim.Game[stage, input]{Name: "stage", Step: func(w *stage, t *stageTick) {
		for p := range t.Joined() {
			if p == 1 {
				w.Props.AddFor(p, initial)
			}
		}
		for id, p := range w.Props.All() {
			if t.Number() == cue && !t.Partial() {
				act(w, id, p)
			}
		}
	}}
}

// watch plays a scripted game past its cue, and gives look each frame of the owner
// and of another player. If lossy, the cue's snapshot is lost.
func watch(t *testing.T, mode entrain.Mode, g sim.Game[stage, input], lossy bool, look func(w *stage)) {
	t.Helper()
	link := netsim.Link{RTT: 200 * ms}
	m, p := startGame(t, g, entrain.ServerConfig{Mode: mode}, link, link)
	m.Server().OnTick(func(_ *stage, tick uint64, _ []entrain.Event) {
		link.LossDown = 0
		if lossy && tick == cue-1 {
			link.LossDown = 1
		}
		p[0].SetLink(link)
		p[1].SetLink(link)
	})
	m.SetFrameRate(144)
	m.Run(3*second, func() { look(p[0].View()); look(p[1].View()) })
}

func TestANewRowInheritsNothingFromOneRemovedInTheSameTick(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		old, replacement, seen := prop{X: 5, A: 7}, prop{X: 50, B: 1}, map[prop]bool{}
		g := scripted(old, func(w *stage, id sim.ID, _ *prop) {
			w.Props.Remove(id)
			w.Props.AddFor(1, replacement)
		})
		watch(t, mode, g, false, func(w *stage) {
			equal(t, "rows", w.Props.Len(), 1)
			seen[first(w.Props.All())] = true
		})
		if len(seen) != 2 || !seen[old] || !seen[replacement] {
			t.Errorf("the view showed %v", seen)
		}
	})
}

func TestNoFrameShowsAPlaceInTheMiddleOfATeleport(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, distance := range []float32{90, 1} {
			seen := map[float32]bool{}
			g := scripted(prop{}, func(w *stage, id sim.ID, p *prop) {
				p.X = distance
				w.Props.Teleport(id)
			})
			watch(t, mode, g, true, func(w *stage) { seen[first(w.Props.All()).X] = true })
			if len(seen) != 2 || !seen[distance] {
				t.Errorf("the view showed %v", seen)
			}
		}
	})
}

func TestAnglesAndDirectionsBlendAndFadeTheShortWay(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		between, last := 0, prop{}
		g := scripted(prop{Angle: 359, Look: direction{X: 1}}, func(_ *stage, _ sim.ID, p *prop) {
			p.Angle, p.Look = 1, direction{Z: 1}
		})
		watch(t, mode, g, false, func(w *stage) {
			last = first(w.Props.All())
			if last.Angle > 1 && last.Angle < 359 || last.Angle < 0 || last.Angle > 360 {
				t.Fatalf("the angle is %v", last.Angle)
			}
			within(t, "the direction's length", last.Look.length(), 1-1e-9, 1+1e-9)
			if last.Angle != 1 && last.Angle != 359 && last.Look.X > 0 && last.Look.Z > 0 {
				between++
			}
		})
		within(t, "frames on the way", between, 2, 200)
		equal(t, "the prop", last, prop{Angle: 1, Look: direction{Z: 1}})
	})
}

func TestChangesToTwoFieldsThatArriveInOneFrameBothShow(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		g := scripted(prop{}, func(_ *stage, _ sim.ID, p *prop) { p.A = 1 })
		step := g.Step
		g.Step = func(w *stage, t *stageTick) {
			step(w, t)
			for _, p := range w.Props.All() {
				if t.Number() == cue+3 && !t.Partial() {
					p.B = 2
				}
			}
		}
		m, p := startGame(t, g, entrain.ServerConfig{Mode: mode}, clean, clean)
		p[1].Freeze(1300 * ms)
		m.Run(1320*ms, nil)
		equal(t, "the prop", first(p[1].View().Props.All()), prop{A: 1, B: 2})
	})
}

func creeping(nudge float32) sim.Game[stage, input] {
	return sim.Game[stage, input]{Name: "creep", Step: func(w *stage, t *stageTick) {
		for p := range t.Joined() {
			w.Props.AddFor(p, prop{})
		}
		for p, in := range t.Inputs() {
			for _, me := range w.Props.Owned(p) {
				me.X += in.Aim * 0.0001
				if t.Number() == cue && !t.Partial() {
					me.X += nudge
				}
				me.A += t.RandFor(p).IntN(5)
			}
		}
	}}
}

func TestAPlayerAloneOnALosslessLinkIsNeverCorrected(t *testing.T) {
	m := gametest.NewMatch(t, creeping(0), entrain.ServerConfig{})
	p, n := m.Join(clean, player), 0
	m.Run(10_000*second/60, func() {
		n++
		p.SetInput(input{Aim: float32(math.Sin(float64(n)/50) + 2)})
	})
	equal(t, "corrections", p.Stats().Corrections, 0)
	equal(t, "misses", statsOf(m, p).Corrections, 0)
	within(t, "distance, though each move is far below the step", float64(first(p.View().Props.All()).X), 1.9, 2.1)
}

func TestTheServerCatchesAMissThatIsTooSmallToReplayFor(t *testing.T) {
	m, p := startGame(t, creeping(0.001), entrain.ServerConfig{}, clean)
	m.Run(3*second, wiggleAim(p[0]))
	within(t, "misses", statsOf(m, p[0]).Corrections, 1, 5)
	equal(t, "corrections", p[0].Stats().Corrections, 1)
	p[0].SetInput(input{})
	m.Run(second, nil)
	m.Server().Read(func(w *stage, _ uint64) { equal(t, "X", first(p[0].View().Props.All()).X, first(w.Props.All()).X) })
}

func wiggleAim(p *gametest.Peer[stage, input]) func() {
	n := 0
	return func() { n++; p.SetInput(input{Aim: float32(n % 3)}) }
}

func TestACorrectionFadesInTheViewAndNotInTheState(t *testing.T) {
	m, p := startGame(t, creeping(10), entrain.ServerConfig{}, clean)
	var last float32
	frames := 0
	m.Run(3*second, func() {
		x := first(p[0].View().Props.All()).X
		within(t, "a frame's move", float64(x-last), 0, 2.5)
		if x != last {
			frames++
		}
		last = x
	})
	equal(t, "X", last, 10)
	within(t, "frames of fading", frames, 10, 40)
	equal(t, "corrections", p[0].Stats().Corrections, 1)
}

func TestOthersMoveSmoothlyAtAnyFrameRateAndCoastWhenStarved(t *testing.T) {
	g := sim.Game[stage, input]{
		Name: "glide", Init: func(w *stage, _ *stageTick) { w.Props.Add(prop{}) },
		Step: func(w *stage, _ *stageTick) {
			for _, p := range w.Props.All() {
				p.X++
			}
		},
	}
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, rate := range []int{30, 60, 144, 240} {
			m, p := startGame(t, g, entrain.ServerConfig{Mode: mode}, rough)
			m.Run(3*second, nil)
			m.SetFrameRate(rate)
			x := func() float64 { return float64(first(p[0].View().Props.All()).X) }
			last := x()
			m.Run(10*second, func() {
				within(t, "speed", (x()-last)*float64(rate)/60, 0.9, 1.1)
				last = x()
			})
			p[0].SetLink(outage)
			m.Run(second, nil)
			_, tick := newest(p[0])
			within(t, "ticks of coasting", x()-float64(tick), 5.9, 9.1)
		}
	})
}

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, rough, rough)
		a, b := wiggle(p[0]), wiggle(p[1])
		frame := func() { a(); b() }
		m.Run(2*60*second, frame)
		if n := testing.AllocsPerRun(20, func() { m.Run(second/2, frame) }); n > 0 {
			t.Errorf("half a second allocates %v times", n)
		}
	})
}
