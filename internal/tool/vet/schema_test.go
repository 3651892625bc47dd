//go:build e2e

package vet

import (
	"cmp"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/tool/vet/lower"
)

// Fields that are tried in every role, with ' for a backquote.
var trialFields = []string{
	`F int`, `f bool`, `F fixed.Vec2 'net:"step=0.01,position"'`, `F fixed.Num 'net:"wrap=360,min=0.5"'`, `_ func()`,
	`F map[int]int`, `F *int`, `F any`, `F func()`, `F chan int`, `F complex64`, `F uintptr`, `F time.Time`, `F time.Duration`,
	`F string`, `F string 'net:"max=8"'`, `F []int`, `F []string 'net:"max=4"'`, `F []int 'net:"max=0"'`, `F []int 'net:"max=2.5"'`,
	`F []int 'net:"min=1,max=3"'`, `F []float32 'net:"max=3,step=0.1"'`, `F string 'net:"max=3,step=1"'`, `F [2]string`, `F []*int 'net:"max=2"'`,
	`F int 'net:"fast"'`, `F int 'net:step=1'`, `F int 'net:"step"'`, `F int 'net:"min=2,max=1"'`, `F int 'net:"step=0.5"'`,
	`F int8 'net:"min=127"'`, `F int8 'net:"min=128"'`, `F uint8 'net:"max=-1"'`, `F bool 'net:"step=1"'`, `F int 'json:"f"'`,
	`F bool 'net:"press"'`, `F int 'net:"press"'`, `F int 'net:"hold"'`, `F int 'net:"owner"'`, `F int 'net:"server"'`, `F int 'net:"predict"'`,
	`F *int 'net:"-"'`, `F [2]struct{ P *int 'net:"-"' }`, `F struct{ P *int 'net:"-"' }`, `F struct{ N int 'net:"min=5"' } 'net:"max=4"'`,
	`F [3]float32 'net:"position"'`, `F [4]float32 'net:"position"'`, `F []int 'net:"max=2,position"'`,
	`F sim.Table[Row]`, `F sim.Table[Row] 'net:"owner"'`, `F sim.Table[Row] 'net:"owner,predict"'`, `F [2]sim.Table[Row]`,
	`F sim.Table[*Row]`, `F sim.Table[Row] 'net:"step=0.1,predict"'`, `F sim.Table[NearHook]`, `NearHook`,
	`F Tree`, `F Blend`, `Blend; N int`, `F NearBlend`, `F NearBlend 'net:"snap"'`, `F TextBlend`,
	`F sim.ID 'net:"rides=Rows"'`, `F sim.ID 'net:"rides"'`, `F sim.Table[Row] 'net:"rides=F"'`,
	`X int 'net:"position"'; F sim.ID 'net:"rides=Rows"'`,
	`F Depot`, `Depot 'net:"owner"'`, `F struct{ Depot } 'net:"owner"'`, `F Depot 'net:"predict,snap"'`, `F Depot 'net:"position"'`, `F [2]Depot`,
	`F struct{ N int } 'net:"owner"'`, `F struct{ Depot 'net:"predict"' } 'net:"owner"'`, `F Depot 'net:"-"'`, `F map[int]*Depot 'net:"-"'`,
	`Depot; F sim.Table[DepotRow]`, `Depot; F struct{ T sim.Table[DepotRow] }`,
	`F Work`, `Work`, `F Work 'net:"server"'`, `F Work 'net:"-"'`, `F Work 'json:"-"'`, `F [2]Work`, `F []Work 'net:"max=2"'`, `F struct{ Work } 'net:"snap"'`,
}

// A rideTrial is a game whose rows R# ride the rows L#. An empty field stands for the usual one.
type rideTrial struct {
	world, rider, lift string // their fields
	more               string // declarations
	want               string // part of the refusal, or "" if there is none
}

const (
	bothTables = `Riders sim.Table[R#]; Lifts sim.Table[L#]`
	placed     = `At fixed.Vec2 'net:"position"'; `
	onLift     = `On sim.ID 'net:"rides=Lifts"'; `
	onBoat     = `In sim.ID 'net:"rides=Boats"'; `
	withBoats  = bothTables + `; Boats sim.Table[Boat]`
	carry      = `func (*R#) Carry(from, to *L#) {}`
)

var rideTrials = []rideTrial{
	{},
	{rider: placed + `On sim.ID 'net:"rides=Lift"'`, want: "no table Lift to ride: name one of Riders, Lifts"},
	{world: `Riders sim.Table[R#]; Lifts L#`, lift: `N int`, want: "no table Lifts"},
	{world: `Riders sim.Table[R#]; Map struct{ Lifts sim.Table[L#] }`, want: "name one of Riders, Map.Lifts"},
	{world: `Riders sim.Table[R#]; Map struct{ Lifts sim.Table[L#] }`, rider: placed + `On sim.ID 'net:"rides=Map.Lifts"'`},
	{world: `Lifts sim.Table[Row]; Map struct{ ` + bothTables + ` }`},
	{world: `Lifts sim.Table[L#]; Map struct{ Deck struct{ Riders sim.Table[R#] } }`},
	{world: `Map struct{ Lifts sim.Table[L#] }; Deck struct{ Riders sim.Table[R#] }`, want: "name one of Map.Lifts, Deck.Riders"},
	{world: `Map struct{ ` + bothTables + ` } 'net:"server"'`},
	{world: `Map struct{ ` + bothTables + ` } 'net:"owner"'`},
	{world: `Riders sim.Table[R#]; Map struct{ Lifts sim.Table[L#] } 'net:"server"'`, rider: placed + `On sim.ID 'net:"rides=Map.Lifts"'`, want: "no client is sent"},
	{rider: placed + `Feet struct{ ` + onLift + `}`},
	{rider: placed + `On uint64 'net:"rides=Lifts"'`, want: "make the field a sim.ID"},
	{rider: placed + `On ID# 'net:"rides=Lifts"'`, more: `type ID# sim.ID`, want: "make the field a sim.ID"},
	{rider: placed + `On ID# 'net:"rides=Lifts"'`, more: `type ID# = sim.ID`},
	{rider: placed + `On []sim.ID 'net:"max=2,rides=Lifts"'`, want: "make the field a sim.ID"},
	{rider: placed + `On [2]sim.ID 'net:"rides=Lifts"'`, want: "make the field a sim.ID"},
	{rider: placed + `Feet []struct{ ` + onLift + `} 'net:"max=2"'`, want: "outside any slice or array"},
	{rider: placed + `Feet [2]struct{ ` + onLift + `}`, want: "outside any slice or array"},
	{rider: placed + `Feet [20]struct{ ` + onLift + `}`, want: "outside any slice or array"},
	{world: onLift + bothTables, want: "goes on a sim.ID field of a row"},
	{rider: placed + `On sim.ID 'net:"rides=Lifts,owner"'`, want: "contradict"},
	{rider: placed + `On sim.ID 'net:"rides=Lifts,server"'`, want: "contradict"},
	{rider: placed + `Feet struct{ ` + onLift + `} 'net:"owner"'`, want: "inside a field tagged owner"},
	{rider: placed + `Feet struct{ ` + onLift + `} 'net:"server"'`, want: "inside a field tagged server"},
	{world: `Riders sim.Table[R#] 'net:"owner"'; Lifts sim.Table[L#] 'net:"owner"'`},
	{world: `Riders sim.Table[R#]; Lifts sim.Table[L#] 'net:"server"'`, want: "no client is sent the table Lifts"},
	{world: `Riders sim.Table[R#]; Lifts sim.Table[L#] 'net:"server"'`, more: carry, want: "no client is sent the table Lifts"},
	{rider: onLift, want: "0 numbers tagged position and its carrier"},
	{lift: `N int`, want: "2 numbers tagged position and its carrier"},
	{lift: `At [3]float32 'net:"position"'`, want: "has 3"},
	{lift: `At [2]int8 'net:"position"'`},
	{rider: onLift, lift: `N int`, want: "has 0"},
	{rider: onLift, lift: `N int`, more: carry},
	{rider: `Body#; ` + onLift, more: `type Body# struct{}; func (*Body#) Carry(from, to *L#) {}`},
	{more: `func (R#) Carry(from, to *L#) {}`, want: "value receiver"},
	{more: `func (*R#) Carry(from, to L#) {}`, want: "another shape"},
	{more: `func (*R#) Carry(to *L#) {}`, want: "another shape"},
	{more: `func (*R#) Carry(from, to *R#) {}`, want: "another shape"},
	{more: `func (*R#) Carry(from, to *L#) bool { return true }`, want: "another shape"},
	{world: withBoats, rider: placed + onLift + onBoat, more: carry},
	{world: withBoats, rider: onLift + onBoat, more: carry, want: "Carry method is for another table"},
	{world: withBoats, rider: onBoat + onLift, more: `func (*R#) Carry() {}`, want: "another shape"},
	{rider: placed, more: carry},
	{rider: placed, more: `func (R#) Carry(weight int) {}`},
	{rider: placed + `On sim.ID 'net:"rides=Riders"'`},
	{rider: `On sim.ID 'net:"rides=Riders"'`, more: `func (*R#) Carry(from, to *R#) {}`},
}

// source returns the trial as one line. With "=" for alias, the world's type has no name.
func (r rideTrial) source(line int, alias string) string {
	text := fmt.Sprintf(`type W# %s struct{ %s }; type R# struct{ %s }; type L# struct{ %s }; `+
		`func init() { try(#, sim.Game[W#, struct{}]{Step: func(*W#, *sim.Tick[W#, struct{}]) {}}) }; %s`,
		alias, cmp.Or(r.world, bothTables), cmp.Or(r.rider, placed+onLift), cmp.Or(r.lift, placed), r.more)
	return strings.NewReplacer("#", fmt.Sprint(line), "'", "`").Replace(text)
}

const trialHead = `package main

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

type Row struct{ X float32 }

type Work = sim.Scratch[map[int]*int]

func try[W, I any](line int, g sim.Game[W, I]) {
	g.Name = "trial"
	if _, err := schema.Compile(g); err != nil {
		fmt.Println(line, err)
	}
}

func main() {}
`

// Each trial is one line with types of its own, so that its findings are on that line.
func trial(line int, field, role string) string {
	game := map[string]string{
		"world":   `type W# = T#; type I# struct{}; var g# = sim.Game[W#, I#]{`,
		"row":     `type W# struct{ Rows sim.Table[T#] }; type I# struct{}; var g# = sim.Game[W#, I#]{`,
		"input":   `type W# struct{}; type I# = T#; var g# = sim.Game[W#, I#]{`,
		"command": `type W# struct{}; type I# struct{}; var g# = sim.Game[W#, I#]{Commands: []any{T#{}}, `,
		"event":   `type W# struct{}; type I# struct{}; var g# = sim.Game[W#, I#]{Events: []any{0: T#{}}, `,
		"profile": `type W# struct{}; type I# struct{}; var g# = sim.Game[W#, I#]{Profile: T#{}, Keep: func(*W#, sim.Player) any { return nil }, `,
	}[role]
	text := "type T# struct{ " + field + " }; " + game + `Step: func(*W#, *sim.Tick[W#, I#]) {}}; func init() { try(#, g#) }`
	for name, declaration := range map[string]string{
		"Depot":     `type Depot struct{ T sim.Table[DepotRow]; N int; work Work }; type DepotRow struct{ X float32 }; func (DepotRow) VisibleTo(*Depot, sim.Player) bool { return true }`,
		"Tree":      `type Tree struct{ Kids []Tree 'net:"max=2"' }`,
		"NearHook":  `type NearHook struct{}; func (NearHook) VisibleTo(sim.Player) bool { return true }`,
		"Blend":     `type Blend [2]float32; func (*Blend) Lerp(to Blend, f float64) Blend { return to }`,
		"NearBlend": `type NearBlend float32; func (NearBlend) Lerp(to NearBlend, f float32) NearBlend { return to }`,
		"TextBlend": `type TextBlend struct{ S string 'net:"max=2"' }; func (TextBlend) Lerp(to TextBlend, f float64) TextBlend { return to }`,
	} {
		if strings.Contains(field, name) && !strings.Contains(field, "Near"+name) && !strings.Contains(field, "Text"+name) {
			text = strings.ReplaceAll(text+"; "+declaration, name, name+"#")
		}
	}
	return strings.NewReplacer("#", fmt.Sprint(line), "'", "`").Replace(text)
}

// judge returns what vet finds on each line of a program, and why the schema refuses that line's game.
func judge(t *testing.T, lines []string) (findings [][]Finding, refusals []string) {
	t.Helper()
	// This path lets the module import the schema, and makes it a game and not Entrain.
	dir := namedModule(t, lower.Module+"/examples/trial", map[string]string{"main.go": strings.Join(lines, "\n")})
	const quick = "-gcflags=-N -l -dwarf=false"
	all, err := Run(t.Context(), Options{Dir: dir, BuildFlags: []string{quick}})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", quick, ".")
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil || len(all.Findings) == 0 {
		t.Fatalf("%d findings; %v: %s", len(all.Findings), err, out)
	}
	findings, refusals = make([][]Finding, len(lines)), make([]string, len(lines))
	for _, f := range all.Findings {
		findings[f.Line-1] = append(findings[f.Line-1], f)
	}
	for i := range lines {
		_, rest, _ := strings.Cut("\n"+string(out), fmt.Sprintf("\n%d ", i+1))
		refusals[i], _, _ = strings.Cut(rest, "\n")
	}
	return findings, refusals
}

// It compiles some 500 games, which is too slow for every run.
func TestE2EStateIsReportedExactlyWhenTheSchemaRefusesIt(t *testing.T) {
	lines := strings.Split(trialHead, "\n")
	for _, field := range trialFields {
		for _, role := range []string{"world", "row", "input", "command", "event", "profile"} {
			lines = append(lines, trial(len(lines)+1, field, role))
		}
	}
	findings, refusals := judge(t, lines)
	for i, line := range lines {
		if refusals[i] != "" && len(findings[i]) == 0 {
			t.Errorf("missed %q in\n%s", refusals[i], line)
		} else if refusals[i] == "" && len(findings[i]) > 0 {
			t.Errorf("false: %v in\n%s", findings[i][0], line)
		}
	}
}

func TestE2EAProfileIsJudgedByItsTypeAndNotItsValues(t *testing.T) {
	const keep = `, Keep: func(*Row, sim.Player) any { return nil }`
	refused := map[string]bool{
		`Hero{Name: "a"}` + keep: false, `Hero{"a"}` + keep: false, `any(Hero{})` + keep: false, `struct{ N int }{}` + keep: false, `nil`: false,
		`&Hero{}` + keep: true, `[]int{1}` + keep: true, `7` + keep: true,
	}
	lines := strings.Split(trialHead+"var _ time.Time; var _ fixed.Num; type Hero struct{ Name string `net:\"max=8\"` }", "\n")
	wants := make([]bool, len(lines))
	for profile, want := range refused {
		game := fmt.Sprintf(`sim.Game[Row, struct{}]{Step: func(*Row, *sim.Tick[Row, struct{}]) {}, Profile: %s}`, profile)
		lines, wants = append(lines, fmt.Sprintf(`func init() { try(%d, %s) }`, len(lines)+1, game)), append(wants, want)
	}
	findings, refusals := judge(t, lines)
	for i, want := range wants {
		if (refusals[i] != "") != want || (len(findings[i]) > 0) != want {
			t.Errorf("vet finds %v, and the schema says %q in\n%s", findings[i], refusals[i], lines[i])
		}
	}
}

func TestE2EAWrongRideIsReportedOnceInTheSchemasWords(t *testing.T) {
	lines := strings.Split(trialHead+"var _ time.Time; type Boat struct{ At fixed.Vec2 `net:\"position\"` }", "\n")
	wants := make([]string, len(lines))
	for _, r := range rideTrials {
		for _, alias := range []string{"", "="} {
			lines, wants = append(lines, r.source(len(lines)+1, alias)), append(wants, r.want)
		}
	}
	findings, refusals := judge(t, lines)
	for i, line := range lines {
		switch found, refusal := findings[i], refusals[i]; {
		case (refusal == "") != (wants[i] == "") || !strings.Contains(refusal, wants[i]):
			t.Errorf("the schema says %q, want %q in\n%s", refusal, wants[i], line)
		case len(found) != min(len(refusal), 1):
			t.Errorf("vet finds %v, and the schema says %q in\n%s", found, refusal, line)
		case refusal != "":
			_, cause, _ := strings.Cut(found[0].Message, ": ")
			if !strings.HasSuffix(refusal, cause+": "+found[0].Fix) {
				t.Errorf("vet says %v, and the schema %q", found[0], refusal)
			}
		}
	}
}
