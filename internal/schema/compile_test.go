package schema

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/sim"
)

type none = struct{}

// W is a world with one table, so that errors name it briefly.
type W[Row any] = struct{ T sim.Table[Row] }

func gameOf[World, Input any]() sim.Game[World, Input] {
	return sim.Game[World, Input]{Name: "test", Step: func(*World, *sim.Tick[World, Input]) {}}
}

func mustCompile[World, Input any](t testing.TB, g sim.Game[World, Input]) *Plan {
	t.Helper()
	p, err := Compile(g)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func layoutOf[Row any](t testing.TB) *Layout {
	t.Helper()
	return mustCompile(t, gameOf[W[Row], none]()).Tables[1].Layout
}

func refusal[World, Input any](changes ...func(*sim.Game[World, Input])) error {
	g := gameOf[World, Input]()
	for _, change := range changes {
		change(&g)
	}
	_, err := Compile(g)
	return err
}

// tagged builds a struct with one field, F, in a role, and returns its layout.
func tagged[T any](r Role, tag string) (l *Layout, err error) {
	typ := reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(`net:"` + tag + `"`)}})
	b := builder{plan: &Plan{}, role: r, err: &err}
	l = b.build(site{typ: typ})
	return l, err
}

func tagRefusal[T any](r Role, tag string) error {
	_, err := tagged[T](r, tag)
	return err
}

func expectRefusals(t *testing.T, refusals map[string]error) {
	t.Helper()
	for want, err := range refusals {
		path, fix, _ := strings.Cut(want, " … ")
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), fix) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type (
	tree struct {
		Kids []tree `net:"max=2"`
	}
	nearlyVisible   struct{}
	nearlyPredicted struct{}
	nearlyLerp      float32
	wordyLerp       struct {
		S string `net:"max=2"`
	}
	predictedEvent struct{}
	shout          struct{}
)

func (nearlyVisible) VisibleTo(sim.Player) bool               { return true }
func (*nearlyPredicted) PredictedBy(*int, sim.Player) bool    { return true }
func (nearlyLerp) Lerp(nearlyLerp, float32) nearlyLerp        { return 0 }
func (wordyLerp) Lerp(wordyLerp, float64) wordyLerp           { return wordyLerp{} }
func (predictedEvent) PredictedBy(*struct{}, sim.Player) bool { return true }

func TestTypesThatCannotBeStateAreRefusedWithPathAndFix(t *testing.T) {
	type deep struct {
		Bags [2]struct{ items map[int]int }
	}
	expectRefusals(t, map[string]error{
		"T[].Bags[0].items: map[int]int … use a sim.Table": refusal[W[deep], none](),
		"T[][]: *int … the sim.ID of a row":                refusal[W[[99]*int], none](),
		"P: uintptr … hold the value itself":               refusal[struct{ P uintptr }, none](),
		"E: error … a number that says which kind":         refusal[struct{ E error }, none](),
		"F: func() … a number that says which kind":        refusal[struct{ F func() }, none](),
		"C: chan int … a command or an event":              refusal[struct{ C chan int }, none](),
		"C: complex64 … two floats":                        refusal[struct{ C complex64 }, none](),
		"At: time.Time … count ticks":                      refusal[struct{ At time.Time }, none](),
		`S: string needs a greatest length … net:"max=N"`:  refusal[struct{ S string }, none](),
		"T[].Kids[].Kids: … link them by ID":               refusal[W[tree], none](),
		"T[].T: a table must be … move it there":           refusal[W[W[int]], none](),
		"A[]: a table must be … move it there":             refusal[struct{ A [17]sim.Table[int] }, none](),
		"T[]: it can take over … split it into rows":       refusal[W[[1<<20 + 1]byte], none](),
		"the world is a int … make it a struct":            refusal[int, none](),
		"the world is a sim.Table … make it a struct":      refusal[sim.Table[int], none](),
		"65 fields … send the rest in commands": refusal[none, struct {
			A, B [32]bool
			C    bool
		}](),
		"Keys: an input … send this in a command": refusal[none, struct{ Keys [100]bool }](),

		"T[]: schema.nearlyVisible … write VisibleTo(w *":               refusal[W[nearlyVisible], none](),
		"T[]: schema.nearlyPredicted … write PredictedBy(w *":           refusal[W[nearlyPredicted], none](),
		"T[].A: schema.nearlyLerp … Lerp(to schema.nearlyLerp, f float": refusal[W[struct{ A nearlyLerp }], none](),
		"T[]: schema.wordyLerp … on the part that blends":               refusal[W[wordyLerp], none](),
	})
}

func TestWrongTagsAreRefusedWithPathAndFix(t *testing.T) {
	expectRefusals(t, map[string]error{
		`F: unknown tag "stpe" … use step, min`:             tagRefusal[int](RowRole, "stpe=1"),
		"F: tag min is given twice … remove one":            tagRefusal[int](RowRole, "min=1,min=2"),
		"F: tag snap takes no value … write just snap":      tagRefusal[int](RowRole, "snap=1"),
		"F: tag max needs a finite number … max=10":         tagRefusal[int](RowRole, "max=Inf"),
		"F: tag wrap needs a finite number … wrap=10":       tagRefusal[int](RowRole, "wrap"),
		"F: tags smooth,snap contradict … keep one":         tagRefusal[int](RowRole, "snap,smooth"),
		"F: tags owner,server contradict … keep one":        tagRefusal[int](RowRole, "server,owner"),
		"F: step must be above zero … remove it":            tagRefusal[float32](RowRole, "step=0"),
		"F: wrap must be above zero … wrap=360":             tagRefusal[float32](RowRole, "wrap=-1"),
		"F: min is above max … swap them":                   tagRefusal[int](RowRole, "min=2,max=1"),
		"F: a field tagged - … remove its other tags":       tagRefusal[int](WorldRole, "-,snap"),
		"F: step=0.5 is not a whole number … a float":       tagRefusal[int](RowRole, "step=0.5"),
		"F: its tags … widen min and max":                   tagRefusal[uint8](RowRole, "min=300"),
		"F: tag step does not apply to bool … remove it":    tagRefusal[bool](RowRole, "step=1"),
		"F: tag min does not apply to []int … remove it":    tagRefusal[[]int](RowRole, "min=1,max=3"),
		"F: tag press does not apply to int … remove it":    tagRefusal[int](InputRole, "press"),
		"F: []int needs a greatest length … whole N":        tagRefusal[[]int](RowRole, "max=2.5"),
		"F: tag predict goes on a table … PredictedBy":      tagRefusal[int](RowRole, "predict"),
		"F: tag - goes on a field of the world … server":    tagRefusal[int](RowRole, "-"),
		"F: tag hold goes on a field of the input … remove": tagRefusal[int](RowRole, "hold"),
		"F: tag owner cannot go on a world field … remove":  tagRefusal[int](WorldRole, "owner"),
		"F: tag server cannot go on a command … remove":     tagRefusal[int](MessageRole, "server"),
		"4 numbers are tagged position … one to three":      tagRefusal[[4]int](RowRole, "position"),
		"F: a position cannot be inside … the row itself":   tagRefusal[[]int](RowRole, "position,max=2"),
		"F: a table that every client predicts … remove":    tagRefusal[sim.Table[int]](WorldRole, "predict,owner"),
		"F.N: its tags, with those around it … widen": tagRefusal[struct {
			N int `net:"min=5"`
		}](RowRole, "max=4"),
	})
	if _, err := FieldTag(`json:"x" net:step=1`); err == nil || !strings.Contains(err.Error(), "malformed") {
		t.Errorf("a tag without quotes gave %v", err)
	}
}

type (
	// yard is a world whose riders may ride its lifts and boats.
	yard[Rider any] = struct {
		Riders sim.Table[Rider]
		Lifts  sim.Table[liftRow]
		Boats  sim.Table[boatRow]
	}
	liftRow struct {
		X, Y float32 `net:"position"`
	}
	boatRow struct {
		X, Y, Z float32 `net:"position"`
	}
	onLift struct {
		On sim.ID `net:"rides=Lifts"`
	}
	onBoat struct {
		In sim.ID `net:"rides=Boats"`
	}
	liftRider struct {
		liftRow
		onLift
	}
	// These have a Carry method.
	turner      struct{ X float32 }
	valueTurner struct{ onLift }
	oddTurner   struct{ onLift }
)

func (r *turner) Carry(from, to *liftRow) { r.X += 10 * (to.X - from.X) }
func (valueTurner) Carry(_, _ *liftRow)   {}
func (*oddTurner) Carry(_, _ liftRow)     {}

func TestWrongRidesAreRefusedWithPathAndFix(t *testing.T) {
	type ownID sim.ID
	const misplaced = ": tag rides goes on a sim.ID field of a row, outside any slice or array: move it there"
	expectRefusals(t, map[string]error{
		"T[].On: the world has no table Lifts to ride: name one of T": refusal[W[onLift], none](),
		"Riders[].On: the world has no table Lifts to ride: name one of Riders, Map.Lifts": refusal[struct {
			Riders sim.Table[onLift]
			Map    struct{ Lifts sim.Table[liftRow] }
		}, none](),
		"Riders[].On: no client is sent the table Lifts: remove its server tag, or this rides tag": refusal[struct {
			Riders sim.Table[onLift]
			Lifts  sim.Table[liftRow] `net:"server"`
		}, none](),

		"F: tag rides needs the name of a table … rides=Lifts":                 tagRefusal[sim.ID](RowRole, "rides"),
		"F: tag rides does not apply to uint64: make the field a sim.ID":       tagRefusal[uint64](RowRole, "rides=Lifts"),
		"F: tag rides does not apply to schema.ownID: make the field a sim.ID": tagRefusal[ownID](RowRole, "rides=Lifts"),
		"F: tag rides does not apply to []sim.ID: make the field a sim.ID":     tagRefusal[[]sim.ID](RowRole, "rides=Lifts,max=2"),
		"F: tag rides does not apply to [2]sim.ID: make the field a sim.ID":    tagRefusal[[2]sim.ID](RowRole, "rides=Lifts"),
		"F: tags owner,rides contradict each other: keep one":                  tagRefusal[sim.ID](RowRole, "rides=Lifts,owner"),
		"F: tags server,rides contradict each other: keep one":                 tagRefusal[sim.ID](RowRole, "rides=Lifts,server"),

		"F[].On" + misplaced:              tagRefusal[[]onLift](RowRole, "max=2"),
		"F[0].On" + misplaced:             tagRefusal[[2]onLift](RowRole, ""),
		"onLift.On" + misplaced:           refusal[onLift, none](),
		"onBoat.In" + misplaced:           refusal[none, onBoat](),
		"oddTurner.onLift.On" + misplaced: refusal(func(g *sim.Game[none, none]) { g.Events = []any{oddTurner{}} }),

		"Riders[].Feet.On: tag rides is inside a field tagged owner … move it out": refusal[yard[struct {
			Feet onLift `net:"owner"`
		}], none](),
		"Riders[].Feet.On: tag rides is inside a field tagged server … move it out": refusal[yard[struct {
			Feet onLift `net:"server"`
		}], none](),

		"Riders[].On: schema.onLift has 0 numbers tagged position and its carrier schema.liftRow has 2: " +
			"tag the same one to three coordinates in both, or write (r *schema.onLift) Carry(from, to *schema.liftRow)": refusal[yard[onLift], none](),
		"has 2 numbers tagged position and its carrier schema.boatRow has 3 … or write": refusal[yard[struct {
			liftRow
			onBoat
		}], none](),
		"has 2 numbers tagged position and its carrier struct {} has 0 … or write": refusal[struct {
			Riders sim.Table[liftRider]
			Lifts  sim.Table[none]
		}, none](),
		"Riders[].onBoat.In: … has 3, and the Carry method is for another table: tag the same": refusal[yard[struct {
			turner
			onLift
			onBoat
		}], none](),

		"Riders[]: schema.valueTurner has a Carry method with a value receiver … write (r *schema.valueTurner) Carry(from, to *schema.liftRow)": refusal[yard[valueTurner], none](),
		"Riders[]: schema.oddTurner has a Carry method of another shape … Carry(from, to *schema.liftRow), or rename it":                        refusal[yard[oddTurner], none](),
	})
}

func TestRidesThatAreAllowed(t *testing.T) {
	type stacked struct {
		liftRow
		On sim.ID `net:"rides=Riders"`
	}
	if riders := mustCompile(t, gameOf[yard[stacked], none]()).Tables[1]; len(riders.Rides) != 1 || riders.Rides[0].Table != 1 || !riders.Carries {
		t.Errorf("a table that rides itself has the rides %v", riders.Rides)
	}
	if mustCompile(t, gameOf[yard[turner], none]()).Riding {
		t.Error("a Carry method with no rides tag makes a ride")
	}
	type mapped struct {
		liftRow
		On sim.ID `net:"rides=Map.Lifts"`
	}
	mustCompile(t, gameOf[struct {
		Riders sim.Table[mapped] `net:"owner"`
		Map    struct{ Lifts sim.Table[liftRow] }
	}, none]())
}

func TestCarryServesItsOwnCarrierAndPositionsServeTheOther(t *testing.T) {
	type sailor struct {
		turner
		boatRow
		onLift
		onBoat
	}
	var row sailor
	rides := mustCompile(t, gameOf[yard[sailor], none]()).Tables[1].Rides
	rides[0].Carry(RefOf(&row), RefOf(&liftRow{X: 1}), RefOf(&liftRow{X: 3}))
	rides[1].Carry(RefOf(&row), RefOf(&boatRow{1, 1, 1}), RefOf(&boatRow{2, 3, 4}))
	if row.turner.X != 20 || row.boatRow != (boatRow{1, 2, 3}) {
		t.Errorf("got %+v", row)
	}
}

func TestWrongGamesAreRefusedWithTheFix(t *testing.T) {
	type game = sim.Game[none, none]
	expectRefusals(t, map[string]error{
		"Name is empty … give the game one":            refusal(func(g *game) { g.Name = "" }),
		"Step is nil … set it":                         refusal(func(g *game) { g.Step = nil }),
		"TickRate is 1001 … use 1 to 1000":             refusal(func(g *game) { g.TickRate = 1001 }),
		"Commands[0]: it is *schema.shout … a value":   refusal(func(g *game) { g.Commands = []any{&shout{}} }),
		"Events[1]: it is <nil> … a named type":        refusal(func(g *game) { g.Events = []any{shout{}, nil} }),
		"AdminCommands[0]: … listed twice":             refusal(func(g *game) { g.Commands, g.AdminCommands = []any{shout{}}, []any{shout{}} }),
		"predictedEvent: PredictedBy is for rows … it": refusal(func(g *game) { g.Events = []any{predictedEvent{}} }),
		`no row has a position … net:"position"`:       refusal(func(g *game) { g.Sight = func(*none, sim.Player) sim.Sight { return sim.Sight{} } }),
	})
}

func TestTagsApplyToWhatIsInsideUnlessItSaysOtherwise(t *testing.T) {
	type inner struct {
		A float32
		B float32 `net:"step=2,smooth"`
		C int     `net:"owner"`
		D bool
		E []string `net:"max=3"`
	}
	l, err := tagged[inner](RowRole, "step=1,snap,server,max=9")
	if err != nil {
		t.Fatal(err)
	}
	a, b, c, d := l.Scalars[0], l.Scalars[1], l.Scalars[2], l.Scalars[3]
	if a.Tag.Step != 1 || a.Tag.Max != 9 || a.blends || b.Tag.Step != 2 || !b.blends || !c.Tag.Has(Server) || d.Tag.Flags != Server {
		t.Errorf("got %+v, %+v, %+v, %+v", a, b, c, d)
	}
	if q := l.Seqs[0]; q.Max != 3 || q.Elem.Seqs[0].Max != 3 {
		t.Errorf("got %+v", q)
	}
	l, err = tagged[struct {
		Fire bool `net:"press"`
	}](InputRole, "hold")
	if err != nil || l.Scalars[0].Tag.Flags != Press {
		t.Errorf("a press within hold: %v, %v", l.Scalars[0].Tag.Flags, err)
	}
}

type (
	cave  struct{ Bats sim.Table[bat] }
	bat   struct{ Awake bool }
	cards struct {
		Hand []struct {
			Face int `net:"owner"`
		} `net:"max=5"`
	}
)

func (b bat) VisibleTo(_ *cave, p sim.Player) bool    { return b.Awake || p == 2 }
func (b *bat) PredictedBy(w *cave, _ sim.Player) bool { return b.Awake && w != nil }

func TestAFractionalStepOnAStructLeavesItsIntegersExact(t *testing.T) {
	l, err := tagged[struct {
		X      float64
		Ground sim.ID
		Counts [1]int8
	}](RowRole, "step=0.01")
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{0.01, 0, 0} {
		if s := l.Scalars[i]; s.Tag.Step != want || s.Tag.Has(Step) != (want != 0) {
			t.Errorf("%s has the tag %+v, and its step should be %v", s.Path, s.Tag, want)
		}
	}
}

func TestHooksAreCalledAndHiddenStateIsNamed(t *testing.T) {
	p := mustCompile(t, gameOf[cave, none]())
	bats, w := p.Tables[1], p.NewWorld()
	if bats.VisibleTo(&bat{}, w, 1) || !bats.VisibleTo(&bat{}, w, 2) || !bats.PredictedBy(&bat{true}, w, 1) {
		t.Error("the hooks do not answer as the methods do")
	}
	for want, p := range map[string]*Plan{"Bats": p, "T.Hand.Face": mustCompile(t, gameOf[W[cards], none]()), "": mustCompile(t, gameOf[W[int], none]())} {
		if got := p.Hidden(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheFingerprintTellsBuildsApart(t *testing.T) {
	type stepped struct {
		X, Y int `net:"step=2"`
	}
	seen := map[Fingerprint]bool{}
	faster, talkative := gameOf[W[struct{ X, Y int }], none](), gameOf[W[struct{ X, Y int }], none]()
	faster.TickRate, talkative.Events = 61, []any{shout{}}
	for i, p := range []*Plan{
		mustCompile(t, gameOf[W[struct{ X, Y int }], none]()), mustCompile(t, gameOf[W[struct{ Y, X int }], none]()),
		mustCompile(t, gameOf[W[struct{ X, Y uint }], none]()), mustCompile(t, gameOf[W[stepped], none]()),
		mustCompile(t, gameOf[W[struct{ X, Y int }], bool]()), mustCompile(t, faster), mustCompile(t, talkative),
	} {
		if seen[p.Print] {
			t.Errorf("build %d passes for an earlier one", i)
		}
		seen[p.Print] = true
	}
}

func FuzzParseTag(f *testing.F) {
	for _, seed := range []string{"", "-", "step=0.01, min=-1 ,max=1e30,", "wrap=360,smooth,owner,position", "step=1e-30", "min=0x1p63", "max=NaN"} {
		f.Add(seed, 1.5)
	}
	f.Fuzz(func(t *testing.T, text string, v float64) {
		tag, err := ParseTag(text)
		if err != nil {
			return
		}
		for kind := Int8; kind <= Fixed; kind++ {
			s := &Scalar{Kind: kind, Tag: tag, lo: kinds[kind].lo, hi: kinds[kind].hi}
			if s.bound() != "" {
				continue
			}
			raw := s.clamp(s.Raw(v))
			if s.clamp(s.lo) != s.lo || s.clamp(s.hi) != s.hi || s.clamp(raw) != raw {
				t.Fatalf("kind %d has the bounds %d and %d", kind, s.lo, s.hi)
			}
			for _, end := range []int64{s.lo, s.hi} {
				if tag.Has(Step) && s.qlo < s.qhi && s.expand(s.round(end)) != end {
					t.Fatalf("kind %d loses the end %s", kind, s.Format(end))
				}
			}
		}
	})
}
