package record

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/history"
	"github.com/entrain/entrain/internal/pace"
	"github.com/entrain/entrain/internal/present"
	"github.com/entrain/entrain/internal/promise"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/turns"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

// The golden file was recorded with these rules, so they must not change.
type (
	world struct {
		Bonus   int64 `net:"-"`
		Clock   uint64
		Motto   string `net:"max=16"`
		Gunners sim.Table[gunner]
		Crates  sim.Table[crate]
	}
	gunner struct {
		X     float32   `net:"step=0.01"`
		Aim   fixed.Num `net:"wrap=360,step=0.5"`
		Name  string    `net:"max=16"`
		Score int64     `net:"owner"`
	}
	crate struct {
		Loot []uint8 `net:"max=3"`
	}
	control struct {
		DX   int8      `net:"min=-1,max=1"`
		Aim  fixed.Num `net:"step=0.5,hold"`
		Fire bool      `net:"press"`
	}
	say struct {
		Text string `net:"max=16"`
	}
	drop struct{ Loot uint8 }
	shot struct{ Score int64 }
	tick = sim.Tick[world, control]
)

func game() sim.Game[world, control] {
	return sim.Game[world, control]{
		Name: "range", Version: "1", TickRate: 30, Commands: []any{say{}}, AdminCommands: []any{drop{}}, Events: []any{shot{}},
		Prepare: func(w *world, setup []byte) error { w.Bonus = int64(len(setup)); return nil },
		Init:    func(w *world, _ *tick) { w.Crates.Add(crate{Loot: []uint8{1, 2}}) },
		Step:    step,
	}
}

func step(w *world, t *tick) {
	w.Clock++
	for p := range t.Joined() {
		w.Gunners.AddFor(p, gunner{Name: t.Identity(p).Name, X: float32(t.Rand().IntN(50))})
	}
	for p := range t.Left() {
		w.Gunners.RemoveOwned(p)
		w.Motto = t.Identity(p).Name
	}
	for _, c := range t.Commands() {
		switch c := c.(type) {
		case say:
			w.Motto = c.Text
		case drop:
			w.Crates.Add(crate{Loot: []uint8{c.Loot}})
		}
	}
	for p, in := range t.Inputs() {
		for id, g := range w.Gunners.Owned(p) {
			g.X, g.Aim = g.X+float32(float32(in.DX)*0.37), in.Aim
			if !t.Connected(p) {
				w.Gunners.Teleport(id)
			}
			if in.Fire {
				for _, other := range t.Seen(p).Gunners.All() { // every bit of the rewound world counts
					g.Score += int64(other.X*4096) + int64(other.Aim) + w.Bonus + int64(t.RandFor(p).IntN(9))
				}
				t.Emit(p, shot{g.Score})
			}
		}
	}
}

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

// record plays as a server does, with random turns and glances.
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
	rewinder := present.NewRewinder(past, w, s.mode == wire.Predicted)
	var rewound []core.Player
	runner.Rewind = func(w *schema.World, p core.Player, saw core.Glance) *schema.World {
		rewound = append(rewound, p)
		return rewinder.Rewind(w, p, saw)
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
			g := core.Glance{At: turn.Tick*core.Subticks - rng.Uint64N(20*core.Subticks), Behind: uint8(rng.IntN(6)), Ahead: uint8(rng.IntN(3)), Dry: rng.IntN(4) == 0}
			if s.mode.SyncsInputs() || turn.Tick < max(s.quietUntil, s.first+25) {
				g = core.Glance{}
			}
			turn.Members[i].Saw = present.Bound(g, turn.Tick, cadence, h.Timing.MaxRewind)
		}
		rewound = rewound[:0]
		must(t, runner.Step(w, turn))
		r.Tick(w, turn, rewound)
		if snapshot, due := cadence.Due(turn.Tick); due {
			for _, l := range past.Lanes[past.Group:] {
				past.CaptureTable(nil, l, w, snapshot, snapshot-min(snapshot, history.Window))
			}
		}
		s.sizes, s.hashes, s.events = append(s.sizes, file.Len()), append(s.hashes, w.Hash()), append(s.events, len(runner.Events))
	}
	must(t, r.Close())
	must(t, r.Close())
	s.file = file.Bytes()
	return &s
}

func improvise(t testing.TB, plan *schema.Plan, turn *core.Turn, rng *rand.Rand) {
	turns.Coast(plan, turn)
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

func TestEveryTickComesBackInOrderOrBySeeking(t *testing.T) {
	for _, s := range []session{
		{mode: wire.Predicted}, {mode: wire.Delayed, seed: 1}, {mode: wire.Lockstep}, {mode: wire.Rollback, first: 7},
		{first: 1<<32 - 300, seed: 2}, {quietUntil: 302, seed: 3},
	} {
		s.ticks = 900
		s := record(t, s)
		p := open(t, s.file, game())
		if !p.Complete || p.First != s.first || p.Last != s.first+900 || p.Mode != s.mode || p.KeyFrames() < 5 {
			t.Fatalf("the file says %+v", p.Preamble)
		}
		for tick := p.First; tick < p.Last; tick++ {
			s.expect(t, p, tick)
			must(t, p.Next())
		}
		if err := p.Next(); !errors.Is(err, io.EOF) {
			t.Fatalf("after the last tick: %v", err)
		}
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(901)[:150] {
			must(t, p.Seek(s.first+uint64(i)))
			s.expect(t, p, s.first+uint64(i))
		}
		must(t, p.Verify())
		if err := p.Seek(p.Last + 1); err == nil || !strings.Contains(err.Error(), "there is no tick") {
			t.Fatal(err)
		}
	}
}

func TestASeekAmongShotsStartsFromTheNearestKeyFrame(t *testing.T) {
	s, steps, g := record(t, session{ticks: 1500}), 0, game()
	g.Step = func(w *world, t *tick) { steps++; step(w, t) }
	p := open(t, s.file, g)
	for tick := uint64(1500); tick > 0; tick -= 20 {
		steps = 0
		must(t, p.Seek(tick))
		if s.expect(t, p, tick); steps > 6*30+5 {
			t.Fatalf("seeking tick %d took %d steps", tick, steps)
		}
	}
}

func TestACutFileOpensUpToItsLastWholeTick(t *testing.T) {
	s := record(t, session{ticks: 200})
	for n := range len(s.file) {
		f, err := Parse(s.file[:n])
		if n < s.sizes[0] {
			if !errors.Is(err, ErrFormat) {
				t.Fatalf("%d bytes: %v", n, err)
			}
			continue
		}
		must(t, err)
		// A tick's own record may be whole while a key frame or check after it is not.
		written, _ := slices.BinarySearch(s.sizes, n+1)
		if last := int(f.Last); f.Complete || last != written-1 && last != written {
			t.Fatalf("%d bytes hold %d ticks, and opened with %d", n, written-1, last)
		}
		if n%97 == 0 {
			p := open(t, s.file[:n], game())
			must(t, p.Verify())
			s.expect(t, p, f.Last)
		}
	}
	zeroed := append(slices.Clone(s.file[:s.sizes[123]]), make([]byte, 4096)...)
	if p := open(t, zeroed, game()); p.Last != 123 {
		t.Errorf("with zeros after tick 123, the last is %d", p.Last)
	}
}

func TestNoDamagedByteGoesUnnoticed(t *testing.T) {
	s := record(t, session{ticks: 70})
	for i := range s.file {
		bad := slices.Clone(s.file)
		bad[i] ^= 1 << (i % 8)
		if _, err := Parse(bad); !errors.Is(err, ErrFormat) {
			t.Fatalf("byte %d of %d: %v", i, len(bad), err)
		}
	}
	bad := slices.Clone(s.file)
	bad[s.sizes[45]+2]++
	want := fmt.Sprintf("damaged after tick 30; its first %d bytes are sound", s.sizes[30])
	if _, err := Parse(bad); !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestOtherFilesAreNamed(t *testing.T) {
	for data, want := range map[string]string{
		"": "empty", "ENTRSAVE....": "saved match", "<html>": "not an Entrain replay", "ENTR": "cut short",
		"ENTRPLAY\x02\x00\x00\x00": "format 2", "ENTRPLAY\x01\x00\x00\x00\xf9\xff\xff\xff\x3f": "cut short",
	} {
		if _, err := Parse([]byte(data)); !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

func otherGame[W, I any](t *testing.T, commands ...any) *schema.Plan {
	return compile(t, sim.Game[W, I]{Name: "range", Version: "1", TickRate: 30, Commands: commands, Step: func(*W, *sim.Tick[W, I]) {}})
}

func TestOtherRulesSaySo(t *testing.T) {
	f, err := Parse(record(t, session{ticks: 1}).file)
	must(t, err)
	changed := func(change func(*sim.Game[world, control])) *schema.Plan {
		g := game()
		change(&g)
		return compile(t, g)
	}
	type coarse struct {
		DX   int8      `net:"min=-1,max=1"`
		Aim  fixed.Num `net:"step=1,hold"`
		Fire bool      `net:"press"`
	}
	for want, plan := range map[string]*schema.Plan{
		`of the game "range", not "golf"`: changed(func(g *sim.Game[world, control]) { g.Name = "golf" }),
		`of version "1", and this is "2"`: changed(func(g *sim.Game[world, control]) { g.Version = "2" }),
		"TickRate was 30 and is now 60":   changed(func(g *sim.Game[world, control]) { g.TickRate = 0 }),
		"World.Age is new":                otherGame[struct{ Age int }, control](t),
		`World no longer has "Crates"`:    otherGame[struct{ Clock uint64 }, control](t),
		`Commands no longer has "say"`:    otherGame[world, control](t, drop{}),
		"Commands.drop has moved":         otherGame[world, control](t, drop{}, say{}),

		`World.Clock was an unsigned integer "uint64" and is now a float32`:    otherGame[struct{ Clock float32 }, control](t),
		`Input.Aim was a fixed.Num "step=0.5" and is now a fixed.Num "step=1"`: otherGame[world, coarse](t),
	} {
		if _, err := Open(f, plan, flate.NewReader); !errors.Is(err, ErrOtherRules) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// slipping returns rules that go wrong once.
func slipping(at uint64) sim.Game[world, control] {
	g := game()
	g.Step = func(w *world, t *tick) {
		if step(w, t); t.Number() == at {
			w.Crates.Get(1).Loot[1] = 9
		}
	}
	return g
}

func TestAMismatchGivesItsTickAndFieldAndHeals(t *testing.T) {
	s := record(t, session{ticks: 400})
	for at, want := range map[uint64]string{
		40:  "tick 40 differs, and by tick 177: Crates[1].Loot[1]: recorded 2, replayed 9",
		400: "tick 400 differs: Crates[1].Loot[1]: recorded 2, replayed 9",
	} {
		if err := open(t, s.file, slipping(at)).Verify(); !errors.Is(err, ErrMismatch) || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	p := open(t, s.file, slipping(40))
	for tick := uint64(1); tick <= 400; tick++ {
		if err := p.Next(); (err != nil) != (tick >= 40 && tick <= 177) {
			t.Fatalf("tick %d: %v", tick, err)
		}
	}
	s.expect(t, p, 400)
}

func TestAPanicInTheRulesStopsPlayUntilASeek(t *testing.T) {
	s, g := record(t, session{ticks: 30}), game()
	g.Step = func(w *world, t *tick) {
		if step(w, t); t.Number() == 20 {
			panic("ouch")
		}
	}
	p := open(t, s.file, g)
	if err := p.Verify(); !errors.Is(err, wire.Rules) || !strings.Contains(err.Error(), "tick 20") {
		t.Fatal(err)
	}
	if err := p.Next(); !errors.Is(err, wire.Rules) {
		t.Fatalf("went on past the panic: %v", err)
	}
	must(t, p.Seek(19))
	s.expect(t, p, 19)
}

func TestDiffFindsTheFirstField(t *testing.T) {
	base := record(t, session{ticks: 200})
	for want, other := range map[string]*session{
		"<nil>":                          base,
		"&{177 {Crates[1].Loot[1] 2 9}}": record(t, session{ticks: 200, game: slipping(40)}),
		"&{101 {(last tick) 200 100}}":   record(t, session{ticks: 100}),
		"&{0 {(first tick) 0 300}}":      record(t, session{first: 300}),
	} {
		d, err := Diff(open(t, base.file, game()), open(t, other.file, game()))
		if got := fmt.Sprint(d); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	cut := record(t, session{ticks: 200, game: slipping(40)})
	if _, err := Diff(open(t, base.file, game()), open(t, cut.file[:cut.sizes[99]], game())); !errors.Is(err, ErrMismatch) {
		t.Errorf("with no key frame to show the difference: %v", err)
	}
}

func TestViewBlendsBetweenTicksInEitherDirection(t *testing.T) {
	g := game()
	g.Step = func(w *world, t *tick) {
		if w.Gunners.Len() == 0 {
			w.Gunners.Add(gunner{})
		}
		for _, g := range w.Gunners.All() {
			g.X = float32(t.Number())
		}
	}
	p := open(t, record(t, session{ticks: 200, game: g}).file, g)
	for _, at := range []float64{1, 1.25, 1.5, 2.75, 160.5, 160.25, 30, 29.5, 200, 999} {
		w, err := p.View(at)
		must(t, err)
		if x := schema.As[world](w).Gunners.Get(sim.ID(core.NewID(1, 0, 1))).X; float64(x) != min(at, 200) {
			t.Errorf("at %v the row is at %v", at, x)
		}
	}
}

// A fullDisk fails once it has had so many writes.
type fullDisk struct{ left int }

func (d *fullDisk) Write(b []byte) (int, error) {
	if d.left--; d.left < 0 {
		return 0, io.ErrShortWrite
	}
	return len(b), nil
}

func TestAFailedWriteEndsTheRecording(t *testing.T) {
	w, disk, turn := compile(t, game()).NewWorld(), &fullDisk{3}, &core.Turn{}
	r := NewRecorder(disk, Header{}, w, turn)
	for range 10 {
		turn.Next()
		r.Tick(w, turn, nil)
	}
	if err := r.Close(); !errors.Is(err, io.ErrShortWrite) || disk.left != -1 {
		t.Errorf("got %v after %d failed writes", err, -disk.left)
	}
}

func TestRecordingATickAllocatesNothing(t *testing.T) {
	p := open(t, record(t, session{ticks: 50}).file, game())
	must(t, p.Seek(50))
	turn := &p.turns.turn
	r := NewRecorder(io.Discard, Header{}, p.World, turn)
	if n := testing.AllocsPerRun(100, func() {
		turn.Next()
		turn.Inputs[0]++
		r.Tick(p.World, turn, nil)
	}); n != 0 {
		t.Errorf("%v allocations in a tick", n)
	}
}

// Every release must play this file: lag-compensated shots, key frames and all.
func TestPortableGoldenReplayVerifies(t *testing.T) {
	promise.Golden(t, fmt.Sprintf("testdata/format%d.replay", version), func() []byte {
		return record(t, session{ticks: 400, first: 1<<32 - 100}).file
	})
	data, err := os.ReadFile("testdata/format1.replay")
	must(t, err)
	p := open(t, data, game())
	must(t, p.Verify())
	must(t, p.Seek(p.Last-10))
	w := schema.As[world](p.World)
	got := fmt.Sprintln(p.First, p.Last, p.KeyFrames(), len(p.Players), p.Players[0], p.glances, w.Clock, w.Motto, w.Crates.Len())
	if want := "4294967196 4294967596 4 6 {9 { held []} 4294967196} true 390 at 4294967582 5\n"; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzReplay(f *testing.F) {
	s, plan := record(f, session{ticks: 190}), compile(f, game())
	f.Add(s.file[s.sizes[0]:s.sizes[29]], uint16(0))
	f.Add(s.file[s.sizes[30]:s.sizes[59]], uint16(30))
	f.Add(s.file[s.sizes[149]:s.sizes[150]-5], uint16(149))
	f.Add(s.file[:s.sizes[10]], uint16(999))
	// Checksums stop nearly every change, so this one follows sound ticks, as in a cut file.
	f.Fuzz(func(t *testing.T, tail []byte, ticks uint16) {
		if int(ticks) < len(s.sizes) {
			tail = slices.Concat(s.file[:s.sizes[ticks]], tail)
		}
		file, err := Parse(tail)
		if err != nil {
			return
		}
		p, err := Open(file, plan, flate.NewReader)
		if err != nil {
			return
		}
		for _, tick := range []uint64{p.Last, (p.First + p.Last) / 2} {
			if err := p.Seek(tick); errors.Is(err, wire.Rules) || usable(err) && p.Tick() != tick {
				t.Fatalf("seeking %d led to %d: %v", tick, p.Tick(), err)
			}
		}
	})
}
