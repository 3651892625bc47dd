//go:build e2e

package vet

import (
	"fmt"
	"os/exec"
	"slices"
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
		"event":   `type W# struct{}; type I# struct{}; var g# = sim.Game[W#, I#]{Events: []any{T#{}}, `,
	}[role]
	text := "type T# struct{ " + field + " }; " + game + `Step: func(*W#, *sim.Tick[W#, I#]) {}}; func init() { try(#, g#) }`
	for name, declaration := range map[string]string{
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

// It compiles some 300 games, which is too slow for every run.
func TestE2EStateIsReportedExactlyWhenTheSchemaRefusesIt(t *testing.T) {
	lines := strings.Split(trialHead, "\n")
	for _, field := range trialFields {
		for _, role := range []string{"world", "row", "input", "command", "event"} {
			lines = append(lines, trial(len(lines)+1, field, role))
		}
	}
	// This path lets the module import the schema, and makes it a game and not Entrain.
	dir := namedModule(t, lower.Module+"/examples/trial", map[string]string{"main.go": strings.Join(lines, "\n")})
	const quick = "-gcflags=-N -l -dwarf=false"
	findings, err := Run(t.Context(), Options{Dir: dir, BuildFlags: []string{quick}})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", quick, ".")
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil || len(findings) < len(trialFields) {
		t.Fatalf("%d findings; %v: %s", len(findings), err, out)
	}
	for i, line := range lines {
		found := slices.IndexFunc(findings, func(f Finding) bool { return f.Line == i+1 })
		_, refusal, refused := strings.Cut("\n"+string(out), fmt.Sprintf("\n%d ", i+1))
		refusal, _, _ = strings.Cut(refusal, "\n")
		if refused && found < 0 {
			t.Errorf("missed %q in\n%s", refusal, line)
		} else if !refused && found >= 0 {
			t.Errorf("false: %v in\n%s", findings[found], line)
		}
	}
}
