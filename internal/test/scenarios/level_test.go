package scenarios

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// A level of the mine is its name, and chunks of noise that begin with that name's first byte.
type (
	mine struct {
		Name   string `net:"-"`
		Level  string `net:"max=16"`
		Chunks sim.Table[slab]
		Miners sim.Table[miner]
	}
	slab  struct{ Blocks [4096]byte }
	miner struct {
		X     float64
		Falls int // ticks in which its floor was missing, or another level's
	}
	descend struct {
		To     string `net:"max=16"`
		Chunks int
	}
	arrived struct{ First sim.ID }
	digger  = gametest.Peer[mine, input]
)

var errCaveIn = errors.New("the shaft has caved in")

var mineGame = sim.Game[mine, input]{
	Name: "mine", Commands: []any{descend{}}, AdminCommands: []any{finish{}}, Events: []any{arrived{}, shot{}}, Step: stepMine,
	Prepare: func(w *mine, setup []byte) error {
		w.Name = string(bytes.TrimRight(setup, " "))
		if w.Name == "ruin" {
			return errCaveIn
		}
		return nil
	},
}

func stepMine(w *mine, t *sim.Tick[mine, input]) {
	for p := range t.Joined() {
		w.Miners.AddFor(p, miner{})
	}
	for p, in := range t.Inputs() {
		for _, me := range w.Miners.Owned(p) {
			me.X += float64(in.DX)
			if w.Name != w.Level && !t.Partial() {
				me.Falls++
			}
			if in.Fire {
				me.X += first(t.Seen(p).Miners.All()).X / 1000
			}
		}
	}
	for _, c := range t.Commands() {
		if d, ok := c.(descend); !ok {
			t.End()
		} else if !t.Partial() {
			w.dig(t, d)
		}
	}
}

func (w *mine) dig(t *sim.Tick[mine, input], d descend) {
	w.Level = d.To
	w.Chunks.Clear()
	noise, id := rand.NewChaCha8([32]byte{}), sim.ID(0)
	for range d.Chunks {
		var s slab
		_, _ = noise.Read(s.Blocks[:])
		s.Blocks[0] = d.To[0]
		id = w.Chunks.Add(s)
	}
	t.Load([]byte(d.To + strings.Repeat(" ", 100*d.Chunks)))
	t.Announce(0, arrived{id})
	t.Emit(0, shot{})
}

func command[W, I any](t *testing.T, m *gametest.Match[W, I], c any) {
	t.Helper()
	if err := m.Server().Send(c); err != nil {
		t.Fatal(err)
	}
}

// wantLevel fails unless a client plays in a whole level.
func wantLevel(t *testing.T, p *digger, d descend) {
	t.Helper()
	wantStatus(t, p, entrain.Playing)
	if w := p.View(); w.Name != d.To || w.Level != d.To || w.Chunks.Len() != d.Chunks {
		t.Fatalf("it shows %d chunks of %q in the level %q, want %+v", w.Chunks.Len(), w.Level, w.Name, d)
	}
	for _, c := range p.View().Chunks.All() {
		equal(t, "a chunk's level", c.Blocks[0], d.To[0])
	}
}

func TestAfterLoadClientsAreLoadingAndThenPlayInAWholeLevel(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startGame(t, mineGame, entrain.ServerConfig{Mode: mode}, clean, rough)
		screens := []*digger{p[0], p[1], m.Join(clean, viewer)}
		m.Run(second, nil)
		for i, d := range []descend{{"copper", 256}, {"silver", 3}, {"gold", 0}, {"gold", 1}} {
			m.Run(time.Duration(i)*second/60, nil) // each falls elsewhere between two snapshots
			if err := p[i%2].Send(d); err != nil {
				t.Fatal(err)
			}
			loading, events, progress := map[*digger]int{}, 0, map[*digger]float64{}
			m.Run(7*second, func() {
				for _, q := range screens {
					q.SetInput(input{DX: 1})
					switch {
					case q.Status() == entrain.Loading:
						within(t, "progress", q.Progress(), progress[q], 1)
						loading[q], progress[q] = loading[q]+1, q.Progress()
					case loading[q] > 0:
						wantLevel(t, q, d)
					}
					for e := range q.Events() {
						events++
						if a, ok := e.Value.(arrived); ok && (q.View().Name != d.To || d.Chunks > 0 && q.View().Chunks.Get(a.First) == nil) {
							t.Errorf("%+v finds the level %q", e, q.View().Name)
						}
					}
				}
			})
			equal(t, "events", events, 2*len(screens))
			for _, q := range screens {
				within(t, "frames of Loading", loading[q], 1, 300)
				wantLevel(t, q, d)
			}
		}
		for _, q := range p {
			s := statsOf(m, q)
			equal(t, "faults", s.BadPackets+s.Desyncs, 0)
			equal(t, "falls", first(q.View().Miners.Owned(q.Player())).Falls, 0)
		}
	})
}

func TestNoTickRunsUntilThePlayersHaveTheLevelAndThenInputsAreOnTime(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startGame(t, mineGame, entrain.ServerConfig{Mode: mode}, clean, netsim.Link{RTT: 20 * ms})
		var loadedAt uint64
		m.Server().OnTick(func(w *mine, tick uint64, events []entrain.Event) {
			if len(events) > 0 {
				loadedAt = tick
			} else if loadedAt != 0 && (p[0].View().Chunks.Len() != 64 || p[1].View().Chunks.Len() != 64) {
				t.Errorf("tick %d ran before the level of tick %d had arrived", tick, loadedAt)
			}
		})
		command(t, m, descend{"copper", 64})
		frames := 0
		wiggle := func() {
			frames++
			p[0].SetInput(input{DX: int8(frames/7%2*2 - 1)})
		}
		for m.Run(300*ms, wiggle); p[0].Status() != entrain.Playing && frames < 300; {
			m.Run(20*ms, wiggle)
		}
		m.Run(200*ms, wiggle)
		before, tick := p[0].Stats(), p[0].Tick()
		m.Run(2*second, wiggle)
		within(t, "ticks shown in 2 s", p[0].Tick()-tick, 116, 124)
		equal(t, "late inputs", p[0].Stats().LateInputs, before.LateInputs)
		equal(t, "dry frames", p[0].Stats().DryFrames, before.DryFrames)
		within(t, "input delay", p[0].Stats().InputDelay, 0, 200*ms)
	})
}

func TestAClientThatCannotLoadInTimeHoldsTheOthersForMaxLoadAndJoinsLater(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for name, hinder := range map[string]func(*digger){
			"frozen":    func(p *digger) { p.Freeze(8 * second) },
			"narrow":    func(p *digger) { p.SetLink(netsim.Link{RTT: 100 * ms, Rate: 2000}) },
			"cut off":   func(p *digger) { p.SetLink(outage) },
			"reconnect": func(p *digger) { p.SetLink(outage); p.Disconnect() },
		} {
			t.Run(name, func(t *testing.T) {
				m, p := startGame(t, mineGame, entrain.ServerConfig{Mode: mode, MaxLoad: 2 * second, MaxWait: 100 * ms}, clean, clean)
				hinder(p[1])
				command(t, m, descend{"copper", 200})
				m.Run(4*second, nil)
				wantLevel(t, p[0], descend{"copper", 200})
				d := descend{"silver", 20}
				command(t, m, d)
				m.Run(2800*ms, nil)
				wantLevel(t, p[0], d)
				p[1].SetLink(clean)
				m.Run(15*second, func() {
					if w := p[1].View(); p[1].Status() == entrain.Playing && w.Name == d.To {
						wantLevel(t, p[1], d)
					}
				})
				wantLevel(t, p[1], d)
				equal(t, "bad packets", statsOf(m, p[1]).BadPackets, 0)
			})
		}
	})
}

func TestJoinersSavesAndReplaysHaveTheLevelOfTheirTick(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		var file, saved bytes.Buffer
		m, p := startGame(t, mineGame, entrain.ServerConfig{Mode: mode, Record: &file}, clean)
		frames, levels := 0, []string{""}
		m.Server().OnTick(func(w *mine, _ uint64, _ []entrain.Event) { levels = append(levels, w.Level) })
		levels = make([]string, m.Server().Stats().Tick+1)
		var d descend
		for i, name := range []string{"copper", "silver", "gold"} {
			d = descend{name, 2}
			command(t, m, d)
			m.Run(time.Duration(i)*60*ms, nil) // before, during and after the wait
			p = append(p, m.Join(clean, player))
			m.Run(4*second, func() {
				frames++
				p[0].SetInput(input{DX: 1, Fire: frames%2 == 0})
			})
			for _, q := range p {
				wantLevel(t, q, d)
			}
		}
		if err := m.Server().Save(&saved); err != nil {
			t.Fatal(err)
		}
		_, q := startGame(t, mineGame, entrain.ServerConfig{Mode: mode, Restore: &saved, Setup: []byte("first")}, clean)
		wantLevel(t, q[0], d)

		r := verify(t, m, mineGame, &file)
		for tick := r.Info().Last; tick > 40; tick -= 37 {
			view, err := r.View(float64(tick))
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "the replay's level", r.World().Name, levels[tick])
			equal(t, "its view's", view.Name, levels[tick])
		}
	})
}

func TestLoadsInInitAndInTicksOnEndTakeEffectInTurn(t *testing.T) {
	g := mineGame
	g.Init = func(w *mine, t *sim.Tick[mine, input]) { w.dig(t, descend{"first", 1}) }
	g.Step = func(w *mine, t *sim.Tick[mine, input]) {
		stepMine(w, t)
		if n := t.Number(); n >= 200 && n < 205 && !t.Partial() {
			w.dig(t, descend{"abcde"[n-200:], 2})
		}
	}
	gametest.CheckDeterminism(t, g, gametest.CheckConfig{Ticks: 300}, func(*mine, uint64, sim.Player) (input, []any) { return input{}, nil })
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startGame(t, g, entrain.ServerConfig{Mode: mode}, clean)
		wantLevel(t, p[0], descend{"first", 1})
		events := 0
		m.Run(3*second, func() { events += count(p[0].Events()) })
		wantLevel(t, p[0], descend{"e", 2})
		equal(t, "events", events, 10)
		equal(t, "falls", first(p[0].View().Miners.All()).Falls, 0)
	})
}

func TestAWronglyGuessedLoadLoadsNothing(t *testing.T) {
	inModes(t, func(t *testing.T, mode entrain.Mode) {
		g := mineGame
		g.Step = func(w *mine, t *sim.Tick[mine, input]) {
			stepMine(w, t)
			if me := first(w.Miners.All()); t.Partial() || me.X == 21 { // as guessed by whoever misses the stop at 20
				t.Load([]byte("ruin"))
			}
		}
		m, p := startGame(t, g, entrain.ServerConfig{Mode: mode}, clean, clean)
		m.Run(2*second, func() {
			p[0].SetInput(input{DX: int8(min(1, max(0, 19-first(p[0].View().Miners.All()).X)))})
			wantStatus(t, p[1], entrain.Playing)
		})
		within(t, "how far it went", first(p[1].View().Miners.All()).X, 18, 20)
	}, entrain.Predicted, entrain.Rollback)
}

func TestAPrepareThatFailsEndsTheMatchOrThatClientAndSaysWhy(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		l := newLoop(t, mineGame, entrain.ServerConfig{Mode: mode})
		poor := mineGame
		poor.Prepare = func(w *mine, setup []byte) error {
			return mineGame.Prepare(w, bytes.Replace(setup, []byte("gold"), []byte("ruin"), 1))
		}
		good, bad := joinLoop(t, l, mineGame, l.server.Local()), joinLoop(t, l, poor, l.server.Local())
		load := func(name string) {
			l.run(second, 4*ms)
			if err := l.server.Send(descend{To: name}); err != nil {
				t.Fatal(err)
			}
			l.run(second, 4*ms)
		}
		load("gold")
		wantError(t, bad.Update(l.now), entrain.ErrRules)
		wantError(t, bad.Update(l.now), errCaveIn)
		equal(t, "the other's status", good.Status(), entrain.Playing)
		load("ruin")
		wantError(t, l.server.Update(l.now), errCaveIn)
		wantError(t, good.Update(l.now), entrain.ErrRules)
		equal(t, "whether the reason tells of the level", strings.Contains(entrain.Reason(good.Update(l.now)), "the level that was asked for in tick"), true)
	})
}
