package record

import (
	"bytes"
	"compress/flate"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/inputsync/turns"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/view/interest"
	"github.com/entrain/entrain/internal/view/present"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

func compile[W, I any](t testing.TB, g sim.Game[W, I]) *schema.Plan {
	t.Helper()
	plan, err := schema.Compile(g)
	must(t, err)
	return plan
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A session says what to record, and keeps the truth about it.
type session struct {
	game         sim.Game[world, control]
	mode         wire.Mode
	first, ticks uint64
	quietUntil   uint64 // no one looks back before this tick
	seed         uint64

	file   []byte
	sizes  []int // of the file after each tick, from first
	hashes []uint64
	events []int
}

// record plays as a server does, with random turns and view times.
func record(t testing.TB, s session) *session {
	if s.game.Step == nil {
		s.game = game()
	}
	plan, rng := compile(t, s.game), rand.New(rand.NewPCG(s.seed, 1))
	h := Header{wire.Timing{Mode: s.mode, SendRate: 12, MaxRewind: 400 * time.Millisecond}, 77, []byte("dunes")}
	w, err := rules.Prepare(plan, h.Setup)
	must(t, err)
	cadence, runner := pace.Cadence{Rate: 30, SendRate: 12}, rules.NewRunner(plan, core.KeyOf(h.Seed))
	past := history.NewStore(plan, cadence, s.mode == wire.Predicted)
	survey := interest.NewSurvey(plan, history.Window)
	rewinder := present.NewRewinder(past, survey, w, s.mode == wire.Predicted)
	var rewound []core.Player
	runner.Rewind = func(w *schema.World, p core.Player, viewTime core.ViewTime) *schema.World {
		rewound = append(rewound, p)
		return rewinder.Rewind(w, p, viewTime)
	}
	must(t, runner.Init(w))
	turn := &core.Turn{Tick: s.first}
	turn.Seat(core.Member{Player: 9, Identity: core.Identity{Name: "held"}}, plan.Input.Neutral)
	var file bytes.Buffer
	r := NewRecorder(&file, h, w, turn)
	s.sizes, s.hashes, s.events = []int{file.Len()}, []uint64{w.Hash()}, []int{0}
	for range s.ticks {
		improvise(t, plan, turn, rng)
		for i := range turn.Members {
			g := core.ViewTime{At: turn.Tick*core.Subticks - rng.Uint64N(20*core.Subticks), Behind: uint8(rng.IntN(6)), Ahead: uint8(rng.IntN(3)), Dry: rng.IntN(4) == 0}
			g.Next = !g.Dry && g.At%3 == 0
			if s.mode.SyncsInputs() || turn.Tick < max(s.quietUntil, s.first+25) {
				g = core.ViewTime{}
			}
			turn.Members[i].ViewTime = present.Bound(g, turn.Tick, cadence, h.Timing.MaxRewind)
		}
		rewound = rewound[:0]
		must(t, runner.Step(w, turn))
		r.Tick(w, turn, Step{Rewound: rewound})
		past.NoteTick(w, turn.Tick)
		if snapshot, due := cadence.Due(turn.Tick); due {
			for _, l := range past.Lanes[past.Group:] {
				past.CaptureTable(l, w, snapshot, snapshot-min(snapshot, history.Window))
			}
			survey.Take(w, turn.Members, false, snapshot)
		}
		s.sizes, s.hashes, s.events = append(s.sizes, file.Len()), append(s.hashes, w.Hash()), append(s.events, len(runner.Events))
	}
	must(t, r.Close())
	must(t, r.Close())
	s.file = file.Bytes()
	return &s
}

func improvise(t testing.TB, plan *schema.Plan, turn *core.Turn, rng *rand.Rand) {
	turns.Predict(plan, turn)
	switch n := len(turn.Members); {
	case n < 4:
		p := core.NewPlayer(1+rng.IntN(8), int(turn.Tick%1000))
		turn.Join(core.Member{Player: p, Identity: core.Identity{Name: fmt.Sprint("P", p)}, Connected: true}, plan.Input.Neutral)
	case rng.IntN(60) == 0:
		turn.Leave(rng.IntN(n))
	case rng.IntN(30) == 0:
		m := &turn.Members[rng.IntN(n)]
		m.Connected = !m.Connected || rng.IntN(3) > 0
	}
	for i := range turn.Members {
		if in := plan.Input.New(); rng.IntN(4) == 0 {
			plan.Input.Randomize(in, rng)
			plan.Input.Pack(turn.Input(i), in)
		}
	}
	for i, value := range []any{drop{uint8(turn.Tick)}, say{fmt.Sprint("at ", turn.Tick)}} {
		if rng.IntN(40) == 0 {
			data, err := plan.Encode(value, schema.Command|schema.AdminCommand)
			must(t, err)
			turn.Commands = append(turn.Commands, core.Command{Player: core.Player(i) * turn.Members[0].Player, Data: data})
		}
	}
}

func open(t testing.TB, data []byte, g sim.Game[world, control]) *Playback {
	t.Helper()
	f, err := Parse(data)
	must(t, err)
	p, err := Open(f, compile(t, g), flate.NewReader)
	must(t, err)
	return p
}

func (s *session) expect(t *testing.T, p *Playback, tick uint64) {
	t.Helper()
	if i := tick - s.first; p.Tick() != tick || p.World.Hash() != s.hashes[i] || len(p.Events()) != s.events[i] {
		t.Fatalf("at tick %d, want the state and events of tick %d", p.Tick(), tick)
	}
}
