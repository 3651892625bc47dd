package gametest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/sim"
)

type (
	yard struct {
		Level *[4]int64 `net:"-"`
		Sum   int64
		A, B  []int8 `net:"max=4"`
		Hens  sim.Table[hen]
		Foxes sim.Table[hen] `net:"server"`
		Nests sim.Table[nest]
	}
	nest struct {
		Eggs []int8 `net:"max=1"`
	}
	hen struct {
		X    int64
		Eggs int `net:"owner"`
	}
	peck  struct{ DX int8 }
	feed  struct{ Hen sim.ID }
	storm struct{}
	cluck struct{ Pitch int64 }

	yardTick = sim.Tick[yard, peck]
)

// yardGame returns sound rules that end with extra.
func yardGame(extra func(w *yard, t *yardTick)) sim.Game[yard, peck] {
	return sim.Game[yard, peck]{
		Name: "yard", Commands: []any{feed{}}, AdminCommands: []any{storm{}}, Events: []any{cluck{}},
		Prepare: func(w *yard, _ []byte) error { w.Level = new([4]int64); return nil },
		Init: func(w *yard, _ *yardTick) {
			w.Foxes.Add(hen{})
			w.Nests.Add(nest{[]int8{0}})
			w.Nests.Add(nest{[]int8{0}})
		},
		Step: func(w *yard, t *yardTick) {
			for p := range t.Joined() {
				w.Hens.AddFor(p, hen{X: int64(t.Rand().IntN(100)), Eggs: 1})
			}
			for p := range t.Left() {
				w.Hens.RemoveOwned(p)
			}
			for p, in := range t.Inputs() {
				for _, h := range w.Hens.Owned(p) {
					h.X += int64(in.DX) + int64(t.RandFor(p).IntN(3))
				}
			}
			extra(w, t)
		},
	}
}

func checkYard(t *testing.T, g sim.Game[yard, peck], c CheckConfig, scripts ...Script[yard, peck]) error {
	return checkGame(t, g, c, scripts)
}

func TestDeterminismCheckPassesSoundRules(t *testing.T) {
	CheckDeterminism(t, dots.Game, CheckConfig{})
	CheckDeterminism(t, arena.Game, CheckConfig{}, func(w *arena.World, _ uint64, p sim.Player) (arena.Input, []any) {
		return arena.Bot(w, p), nil
	})
	synctest.Test(t, func(t *testing.T) { CheckDeterminism(t, yardGame(func(*yard, *yardTick) {}), CheckConfig{}) })
}

func TestDeterminismCheckNamesEachFaultWithin100Ticks(t *testing.T) {
	var counter, latest int64
	var kept *nest
	faults := map[string]struct {
		want  string
		extra func(w *yard, t *yardTick)
	}{
		"map order": {"].X: first run", func(w *yard, _ *yardTick) {
			hens := map[sim.ID]*hen{}
			for id, h := range w.Hens.All() {
				hens[id] = h
			}
			for _, h := range hens {
				h.X++
				break
			}
		}},
		"global counter": {"Sum: first run", func(w *yard, _ *yardTick) { counter++; w.Sum = counter }},
		"global maximum": {"run again later", func(w *yard, t *yardTick) {
			latest = max(latest, int64(t.Number()))
			w.Sum = latest
		}},
		"static data":   {"Sum: first run", func(w *yard, _ *yardTick) { w.Level[0]++; w.Sum = w.Level[0] }},
		"nanoseconds":   {"Sum: first run", func(w *yard, _ *yardTick) { w.Sum = time.Now().UnixNano() }},
		"weekday":       {"Sum: first run", func(w *yard, _ *yardTick) { w.Sum = int64(time.Now().Weekday()) }},
		"global random": {"Sum: first run", func(w *yard, _ *yardTick) { w.Sum = rand.Int64() }},
		"shared slice": {"B[0]: first run 2, second run 1", func(w *yard, _ *yardTick) {
			if len(w.A) == 0 {
				w.A = []int8{0}
				w.B = w.A
			}
			w.A[0]++
		}},
		"slice shared with a row at rest": {"Nests[2].Eggs[0]: first run 1, second run 0", func(w *yard, t *yardTick) {
			if n := w.Nests.Get(1); n != nil && t.Number() == 9 {
				w.Nests.Get(2).Eggs = n.Eggs
			} else if n != nil && t.Number() == 20 {
				n.Eggs[0]++
			}
		}},
		"kept pointer": {"Nests[1].Eggs[0]: first run", func(w *yard, t *yardTick) {
			if t.Number() == 9 && !t.Partial() {
				kept = w.Nests.Get(1)
			} else if t.Number() == 20 {
				kept.Eggs[0]++
			}
		}},
		"event": {"event 1: first run emitted gametest.cluck{Pitch:", func(_ *yard, t *yardTick) { t.Emit(0, cluck{rand.Int64()}) }},
		"end": {"End was called", func(_ *yard, t *yardTick) {
			counter++
			if counter%2 == 0 {
				t.End()
			}
		}},
		"only when partial": {"as a partial step", func(w *yard, t *yardTick) {
			if t.Partial() {
				w.Sum = rand.Int64()
			}
		}},
		"hidden row": {"unseen rows absent: entrain: the game's rules failed: panic", func(w *yard, _ *yardTick) { w.Foxes.Get(1).X++ }},
		"hidden field": {"divide by zero", func(w *yard, _ *yardTick) {
			for _, h := range w.Hens.All() {
				w.Sum += int64(12 / h.Eggs)
			}
		}},
		"behind a command": {"].X: first run", func(w *yard, t *yardTick) {
			for p, c := range t.Commands() {
				if c, ok := c.(feed); ok && w.Hens.Owner(c.Hen) == p {
					w.Hens.Get(c.Hen).X = rand.Int64()
				}
			}
		}},
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(10) {
				counter, latest = 0, 0
				err := checkYard(t, yardGame(fault.extra), CheckConfig{Ticks: 100, Seed: seed})
				if err == nil || !strings.Contains(err.Error(), fault.want) {
					t.Fatalf("seed %d: got %v, want %q", seed, err, fault.want)
				}
			}
		})
	}
}

func TestDeterminismCheckPlaysEverythingThatRulesCanMeet(t *testing.T) {
	met := map[string]bool{}
	err := checkYard(t, yardGame(func(_ *yard, t *yardTick) {
		met[fmt.Sprint("partial ", t.Partial())] = true
		for range t.Left() {
			met["leave"] = true
		}
		for p := range t.Joined() {
			met[fmt.Sprint("late join ", p > 4)] = true
		}
		for p := range t.Inputs() {
			met[fmt.Sprint("connected ", t.Connected(p))] = true
		}
		for p, c := range t.Commands() {
			met[fmt.Sprintf("%T from the server %v", c, p == 0)] = true
		}
	}), CheckConfig{})
	want := "map[connected false:true connected true:true gametest.feed from the server false:true " +
		"gametest.storm from the server true:true late join false:true late join true:true leave:true partial false:true partial true:true]"
	if got := fmt.Sprint(met); err != nil || got != want {
		t.Errorf("error %v; met %s", err, got)
	}
}

func TestDeterminismCheckFollowsScriptsThroughSeveralMatches(t *testing.T) {
	var asked, storms int
	g := yardGame(func(_ *yard, t *yardTick) {
		for p, in := range t.Inputs() {
			if p != 1 || in.DX != int8(t.Number()) || t.Partial() {
				panic("not the script's")
			}
		}
		for p := range t.Commands() {
			if p == 0 {
				storms++
				t.End()
			}
		}
	})
	err := checkYard(t, g, CheckConfig{Ticks: 25, SkipPartial: true}, func(_ *yard, tick uint64, _ sim.Player) (in peck, commands []any) {
		asked++
		if tick == 10 {
			commands = []any{feed{}, storm{}}
		}
		return peck{int8(tick)}, commands
	})
	if err != nil || asked != 25 || storms != 2*3 {
		t.Errorf("error %v after %d ticks, with %d runs of a storm", err, asked, storms)
	}
}

// A complaint is a test that keeps its error.
type complaint struct {
	testing.TB
	text string
}

func (c *complaint) Fatalf(format string, args ...any) { c.text = fmt.Sprintf(format, args...) }

func TestDeterminismCheckReportsThroughTheTest(t *testing.T) {
	sound := yardGame(func(*yard, *yardTick) {})
	unprepared := sound
	unprepared.Prepare = func(_ *yard, setup []byte) error { return errors.New("no level " + string(setup)) }
	for want, check := range map[string]func(testing.TB){
		`of "yard", seed 7: tick 1, run again later from the state saved at tick 0: Sum: first run`: func(t testing.TB) {
			CheckDeterminism(t, yardGame(func(w *yard, _ *yardTick) { w.Sum = time.Now().Unix() }), CheckConfig{Seed: 7})
		},
		"no level 9":           func(t testing.TB) { CheckDeterminism(t, unprepared, CheckConfig{Setup: []byte("9")}) },
		"must not be negative": func(t testing.TB) { CheckDeterminism(t, sound, CheckConfig{Ticks: -1}) },
		"Step is nil":          func(t testing.TB) { CheckDeterminism(t, sim.Game[yard, peck]{Name: "yard"}, CheckConfig{}) },
		"script of player 1: gametest.cluck is not in": func(t testing.TB) {
			CheckDeterminism(t, sound, CheckConfig{}, func(*yard, uint64, sim.Player) (peck, []any) { return peck{}, []any{cluck{}} })
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := &complaint{TB: t}
			check(c)
			if !strings.Contains(c.text, want) {
				t.Errorf("got %q, want %q", c.text, want)
			}
		})
	}
}
