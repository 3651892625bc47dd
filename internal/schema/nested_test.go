package schema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/entrain/entrain/sim"
)

type (
	scratch = sim.Scratch[map[int]*int]

	// A dock is what a library brings.
	dock struct {
		Sailors sim.Table[sailor]
		Boats   sim.Table[boat]
		Tide    float32
		Work    scratch
	}
	sailor struct {
		X  float32 `net:"position"`
		On sim.ID  `net:"rides=Boats"`
	}
	boat struct {
		X float32 `net:"position"`
	}
	port struct {
		Boats sim.Table[boat]
		Bay   bay
		Other dock
	}
	bay struct {
		Fog      bool
		Dock     dock
		Swimmers sim.Table[sailor]
	}
)

func TestATagOnAStructReachesItsTablesAndFields(t *testing.T) {
	type world struct {
		Hidden struct{ Dock dock } `net:"owner"`
		Secret dock                `net:"server"`
		Shared struct {
			dock `net:"snap"`
		} `net:"predict,step=1"`
	}
	var got []string
	for _, table := range mustCompile(t, gameOf[world, none]()).Tables {
		for _, s := range table.Scalars {
			if s.Kind == Float32 {
				got = append(got, fmt.Sprintf("%s(%s) %s(%s)", table.Name, table.Tag.Flags, s.Path, s.Tag.Flags&^Position))
			}
		}
	}
	const want = `() Hidden.Dock.Tide(server)
() Secret.Tide(server)
(predict) Shared.dock.Tide(step,snap,predict)
Hidden.Dock.Sailors(owner) X(owner)
Hidden.Dock.Boats(owner) X(owner)
Secret.Sailors(server) X(server)
Secret.Boats(server) X(server)
Shared.dock.Sailors(step,snap,predict) X(step,snap)
Shared.dock.Boats(step,snap,predict) X(step,snap)`
	if text := strings.Join(got, "\n"); text != want {
		t.Errorf("got\n%s\nwant\n%s", text, want)
	}
}

func TestARideNamesTheNearestTable(t *testing.T) {
	plan, got := mustCompile(t, gameOf[port, none]()), ""
	for _, table := range plan.Tables {
		for _, r := range table.Rides {
			got += table.Name + " on " + plan.Tables[r.Table].Name + "; "
		}
	}
	if want := "Bay.Dock.Sailors on Bay.Dock.Boats; Bay.Swimmers on Boats; Other.Sailors on Other.Boats; "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

type (
	cove struct {
		Pad   int
		Inlet inlet
	}
	inlet struct {
		Pad, Depth int
		Reef       struct{ Buoys sim.Table[buoy] }
	}
	buoy struct{ Depth int }
)

func (b buoy) VisibleTo(i *inlet, p sim.Player) bool   { return i.Depth == b.Depth && p == 3 }
func (b *buoy) PredictedBy(c *cove, _ sim.Player) bool { return c.Inlet.Depth == b.Depth }

func TestAHookIsHandedTheStructThatItAsksFor(t *testing.T) {
	type world struct{ North, South cove }
	w := mustCompile(t, gameOf[world, none]()).NewWorld()
	As[world](w).North.Inlet.Depth, As[world](w).South.Inlet.Depth = 1, 2
	for k := 1; k <= 2; k++ {
		table, own, other := w.Tables[k], &buoy{k}, &buoy{3 - k}
		if !table.VisibleTo(own, w, 3) || table.VisibleTo(own, w, 4) || table.VisibleTo(other, w, 3) || !table.PredictedBy(own, w, 0) || table.PredictedBy(other, w, 0) {
			t.Errorf("the hooks of %s were handed something else", table.Name)
		}
	}
}

func TestWhatIsMisplacedInAStructIsRefused(t *testing.T) {
	type (
		taggedScratch struct {
			S scratch `net:"-"`
		}
		static struct {
			Level map[int][]*dock `net:"-"`
		}
		noTable struct {
			S struct{ N int } `net:"owner"`
		}
		placed struct {
			D dock `net:"position"`
		}
		torn struct {
			S struct {
				D dock `net:"predict"`
			} `net:"owner"`
		}
		onlyScratch struct {
			S struct{ Work scratch } `net:"server"`
		}
		beside struct {
			Inlet inlet
			Cove  struct{ Pad int }
		}
	)
	expectRefusals(t, map[string]error{
		"T[].S: a Scratch must be a field of the world": refusal[W[struct{ S scratch }], none](),
		"A[0]: a Scratch must be":                       refusal[struct{ A [2]scratch }, none](),
		"In: a Scratch must be":                         refusal[none, struct{ In scratch }](),
		"the world is a sim.Scratch":                    refusal[scratch, none](),
		"S: a Scratch is not state":                     refusal[taggedScratch, none](),
		"Level: a field tagged - is shared":             refusal[static, none](),
		"S: tag server does not apply":                  refusal[onlyScratch, none](),
		"A[].Sailors: a table must be":                  refusal[struct{ A [2]dock }, none](),
		"T[].Sailors: a table must be":                  refusal[W[dock], none](),
		"S: tag owner cannot go on a world field":       refusal[noTable, none](),
		"D: tag position cannot go on a world field":    refusal[placed, none](),
		"S.D.Sailors: a table that every client":        refusal[torn, none](),
		"Buoys[]: … w may also point to a struct":       refusal[beside, none](),
	})
}

func TestAScratchIsNotState(t *testing.T) {
	type (
		with struct {
			A    int
			Work scratch
			B    int
		}
		without struct{ A, B int }
	)
	plan, plain := mustCompile(t, gameOf[with, none]()), mustCompile(t, gameOf[without, none]())
	from, to := plan.NewWorld(), plan.NewWorld()
	work := As[with](from).Work.Get()
	*work = map[int]*int{1: nil}
	if plan.Print != plain.Print || string(from.AppendState(nil)) != string(plain.NewWorld().AppendState(nil)) || Diff(from, to) != nil {
		t.Error("it is in the fingerprint, the state or a comparison")
	}
	to.Set(from)
	for _, w := range []*World{to, from.Sibling(), from.Prepared(nil)} {
		if *As[with](w).Work.Get() != nil {
			t.Error("it was copied")
		}
	}
	from.Set(to)
	if As[with](from).Work.Get() != work {
		t.Error("it was lost when the world was overwritten")
	}
	from.ClearScratch()
	if *As[with](from).Work.Get() != nil {
		t.Error("it was not cleared")
	}
}
