package rules

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

type (
	world struct {
		Level string `net:"-"`
		Heat  int8   `net:"max=9"`
	}
	stick struct {
		X float32 `net:"step=0.5"`
	}
	order struct {
		Units []uint8 `net:"max=4"`
	}
	bang struct{ Loudness int8 }
	ping struct{}
	tick = sim.Tick[world, stick]
)

func planOf(t *testing.T, g sim.Game[world, stick]) *schema.Plan {
	g.Name, g.Commands, g.Events = "test", []any{order{}}, []any{bang{}, ping{}}
	plan, err := schema.Compile(g)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// turnOf returns tick 7, in which player 1 has dropped, 2 joins and 3 leaves.
func turnOf(plan *schema.Plan) *core.Turn {
	turn := &core.Turn{Tick: 7}
	turn.Seat(core.Member{Player: 1, Identity: core.Identity{Name: "one"}, ViewTime: core.ViewTime{At: 9}}, []int64{3})
	turn.Seat(core.Member{Player: 3, Identity: core.Identity{Name: "three"}, Connected: true}, []int64{0})
	turn.Leave(1)
	turn.Join(core.Member{Player: 2, Connected: true}, []int64{-1})
	data, _ := plan.Encode(order{[]uint8{4}}, schema.Command)
	turn.Commands = []core.Command{{Player: 2, Data: data}}
	return turn
}

// run steps once: wholly if own is 0, and otherwise as that player's client.
func run(t *testing.T, own core.Player, step func(*world, *tick)) (*Runner, error) {
	plan, key := planOf(t, sim.Game[world, stick]{Step: step}), core.KeyOf(1)
	r := NewRunner(plan, key)
	if own != 0 {
		r = NewPartialRunner(plan, own, key.For(own))
	}
	return r, r.Step(plan.NewWorld(), turnOf(plan))
}

func TestATickTellsTheRulesItsTurnAfreshEachTime(t *testing.T) {
	var got string
	plan := planOf(t, sim.Game[world, stick]{Step: func(w *world, t *tick) {
		got = fmt.Sprintln(t.Number(), t.Rate(), t.Partial(), slices.Collect(t.Joined()), slices.Collect(t.Left()),
			maps.Collect(t.Inputs()), maps.Collect(t.Commands()), t.Identity(1).Name, t.Identity(3).Name, t.Identity(4),
			t.Connected(0), t.Connected(1), t.Connected(2), t.Connected(3), w.Heat, t.Seen(1).Heat, t.Seen(2) == w, t.Seen(0) == w)
		for _, c := range t.Commands() {
			c.(order).Units[0]++
		}
		if w.Heat == 0 {
			t.End()
		}
		w.Heat = 100
	}})
	r, w, past, turn := NewRunner(plan, core.Key{}), plan.NewWorld(), plan.NewWorld(), turnOf(plan)
	r.Rewind = func(_ *schema.World, _ core.Player, viewTime core.ViewTime) *schema.World {
		schema.As[world](past).Heat = -int8(viewTime.At)
		return past
	}
	for _, heat := range []int{0, 9} {
		err := r.Step(w, turn)
		want := fmt.Sprintf("7 60 false [2] [3] map[1:{1.5} 2:{-0.5}] map[2:{[4]}] one three {  []} false false true false %d -9 true true\n", heat)
		if err != nil || got != want || r.Ended() != (heat == 0) {
			t.Errorf("got %s%v, ended %v", got, err, r.Ended())
		}
	}
}

func TestAClientCanPredictOnlyItsOwnStream(t *testing.T) {
	draw := func(own core.Player, order ...sim.Player) (draws [3]uint64) {
		_, _ = run(t, own, func(_ *world, t *tick) {
			for _, p := range order {
				draws[p] = t.RandFor(p).Uint64()
			}
		})
		return draws
	}
	server, client := draw(0, 0, 1, 2), draw(1, 0, 1, 2)
	if client[1] != server[1] || client[0] == server[0] || client[2] == server[2] || server[0] == server[1] {
		t.Errorf("the server drew %v and the client %v", server, client)
	}
	if other := draw(0, 2, 0, 0, 1); other[1] != server[1] || other[2] != server[2] || other[0] == server[0] {
		t.Errorf("streams disturb each other: %v, then %v", server, other)
	}
}

func TestAGuessedEventHasTheServersID(t *testing.T) {
	step := func(_ *world, t *tick) {
		if !t.Partial() {
			t.Emit(1, ping{})
			t.Emit(2, bang{})
		}
		t.Emit(2, ping{})
		t.Announce(1, bang{1})
		t.Emit(1, bang{2})
	}
	server, _ := run(t, 0, step)
	client, _ := run(t, 1, step)
	if len(server.Events) != 5 || len(client.Events) != 1 || client.Events[0].ID() != server.Events[4].ID() {
		t.Fatalf("the server has %v and the client %v", server.Events, client.Events)
	}
	ids, last := map[uint64]bool{}, EndOf(6)
	for _, e := range server.Events {
		var w bits.Writer
		e.Write(&w, 20)
		r := bits.NewReader(w.Bytes())
		if got := ReadEvent(&r, server.plan, 20); r.Failed() || !reflect.DeepEqual(got, e) || ids[e.ID()] || e.Position() <= last || e.Position() >= EndOf(7) {
			t.Errorf("wrote %+v, read %+v", e, got)
		}
		r = bits.NewReader(w.Bytes())
		if ReadEvent(&r, server.plan, 5).Tick > 5 && !r.Failed() {
			t.Error("read an event from before the match")
		}
		ids[e.ID()], last = true, e.Position()
	}
}

func TestFaultsInTheRulesAreErrorsWithTheirCause(t *testing.T) {
	for want, step := range map[string]func(*world, *tick){
		"rules_test.go": func(*world, *tick) { panic("ouch") },
		"rules.order is not in the game's Events": func(_ *world, t *tick) { t.Emit(0, order{}) },
	} {
		if _, err := run(t, 0, step); !errors.Is(err, wire.Rules) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPrepareKeepsOnlyStaticData(t *testing.T) {
	plan := planOf(t, sim.Game[world, stick]{Step: func(*world, *tick) {}, Prepare: func(w *world, setup []byte) error {
		w.Level, w.Heat = string(setup), 5
		if len(setup) == 0 {
			return io.EOF
		}
		return nil
	}})
	if w, err := Prepare(plan, []byte("moon")); err != nil || *schema.As[world](w) != (world{Level: "moon"}) {
		t.Errorf("got %v, %v", w, err)
	}
	if _, err := Prepare(plan, nil); !errors.Is(err, io.EOF) || !errors.Is(err, wire.Rules) {
		t.Error(err)
	}
}

func TestAStepWithoutMessagesAllocatesNothing(t *testing.T) {
	plan := planOf(t, sim.Game[world, stick]{Step: func(w *world, t *tick) {
		for p, in := range t.Inputs() {
			w.Heat += int8(in.X) + int8(t.RandFor(p).IntN(3)) + t.Seen(p).Heat
		}
	}})
	r, w, turn := NewRunner(plan, core.Key{}), plan.NewWorld(), turnOf(plan)
	if n := testing.AllocsPerRun(50, func() { turn.Next(); _ = r.Step(w, turn) }); n != 0 {
		t.Errorf("%v allocations in a step", n)
	}
}
