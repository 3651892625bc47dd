package vet

import (
	"fmt"
	"strings"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// A plant is a faulty statement and an innocent one like it.
type plant struct {
	kind         Kind
	guilty, twin string
}

var plants = []plant{
	{flow.MapOrder, `for k := range costs { w.N = k }`, `for _, k := range slices.Sorted(maps.Keys(costs)) { w.N = k }`},
	{flow.MapOrder, `w.N = slices.Collect(maps.Values(costs))[0]`, `for range costs { w.N += costs[1] }`},
	{flow.Clock, `w.N = time.Now().Second()`, `w.N = time.Unix(int64(t.Number()), 0).UTC().Second()`},
	{flow.Clock, `time.Sleep(time.Second)`, `w.N = int(time.Second / time.Duration(t.Rate()))`},
	{flow.Random, `w.N = rand.IntN(6)`, `w.N = rand.New(rand.NewPCG(t.Number(), 1)).IntN(6)`},
	{flow.Random, `crypto.Read(make([]byte, 1))`, `w.N = t.Rand().IntN(6)`},
	{flow.Random, `io.ReadFull(crypto.Reader, make([]byte, 1))`, `io.ReadFull(strings.NewReader("x"), make([]byte, 1))`},
	{flow.Concurrency, `go func() { w.N++ }()`, `defer func() { w.N++ }()`},
	{flow.Concurrency, `queue <- 1`, `w.N = cap(queue)`},
	{flow.Concurrency, `for w.N = range queue {}`, `for w.N = range list {}`},
	{flow.Concurrency, `select { case w.N = <-queue: default: }`, `switch { case queue == nil: w.N++ }`},
	{flow.IO, `fmt.Println(w.N)`, `w.N = len(fmt.Sprintln(w.N))`},
	{flow.IO, `fmt.Fprint(os.Stderr, w.N)`, `fmt.Fprint(new(strings.Builder), w.N)`},
	{flow.IO, `os.ReadFile("level")`, `os.IsExist(io.EOF)`},
	{flow.SharedWrite, `count++`, `count := count; count++`},
	{flow.SharedWrite, `costs[1] = 2`, `maps.Clone(costs)[1] = 2`},
	{flow.SharedWrite, `p := &list[0]; *p = 1`, `n := list[0]; p := &n; *p = 1`},
	{flow.SharedWrite, `slices.Sort(list)`, `slices.Sort(slices.Clone(list))`},
	{flow.SharedWrite, `w.N = dice.IntN(6)`, `w.N = len(list)`},
	{flow.SeenWrite, `t.Seen(1).N++`, `w.N += t.Seen(1).N`},
	{flow.SeenWrite, `for _, d := range t.Seen(1).Dots.All() { d.X = 0 }`, `for id, d := range t.Seen(1).Dots.All() { w.Dots.Get(id).X = d.X }`},
	{flow.SeenWrite, `t.Seen(1).Dots.Remove(1)`, `w.Dots.Remove(sim.ID(t.Seen(1).Dots.Len()))`},
	{flow.SeenWrite, `d := *t.Seen(1).Dots.Get(1); d.Path[0] = 1`, `d := *t.Seen(1).Dots.Get(1); d.X = 1`},
	{flow.Fused, `w.X = w.X*w.Y + 1`, `w.X = float64(w.X*w.Y) + 1`},
	{flow.Fused, `p := w.X * w.Y; w.X -= p`, `p := w.X * w.Y; w.X -= float64(p)`},
	{flow.Unportable, `w.X = math.Sin(w.X)`, `w.X = math.Sqrt(math.Floor(w.X))`},
	{flow.Unportable, `w.X = math.Pow(w.X, w.Y)`, `w.X = fixed.Sin(fixed.FromFloat(w.X)).Float()`},
}

const plantedHead = `
import (
	crypto "crypto/rand"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
	. "mygame/world"
)

var (
	count int
	list  = []int{2, 1}
	costs = map[int]int{1: 2}
	queue = make(chan int)
	dice  = rand.New(rand.NewPCG(1, 2))
)
`

// A route is a way from Step to a planted statement. In declare and use, @ stands
// for a name and $ for the statement; stray passes a faulty one that Step never gets.
type route struct{ name, declare, use, stray string }

var routes = []route{
	{"direct", "func @(w *World, t *Tick) { $ }", "", ""},
	{"across", "func @(w *World, t *Tick) { $ }", "lib.@(w, t)", "lib.@(nil, nil)"},
	{"iface", "type @ struct{}; func (@) Apply(w *World, t *Tick) { $ }", "Apply(lib.@{}, w, t)", "Apply(lib.@{}, nil, nil)"},
	{"value", "var @ = func(w *World, t *Tick) { $ }", "Run(lib.@, w, t)", "Run(lib.@, nil, nil)"},
}

// plantedFiles returns a game for each route, with every plant and every twin.
func plantedFiles() map[string]string {
	files := map[string]string{}
	for _, r := range routes {
		var declared, step, elsewhere strings.Builder
		for i, p := range plants {
			fill := func(template, name, statement string) string {
				return strings.NewReplacer("@", fmt.Sprint(name, i), "$", statement).Replace(template)
			}
			if r.use == "" {
				fmt.Fprintf(&step, "{ %s } // want %s\n{ %s }\n", p.guilty, p.kind, p.twin)
			} else {
				fmt.Fprintf(&declared, "%s // want %s\n%s\n", fill(r.declare, "Guilty", p.guilty), p.kind, fill(r.declare, "Twin", p.twin))
				fmt.Fprintf(&step, "%s\n%s\n", fill(r.use, "Guilty", ""), fill(r.use, "Twin", ""))
			}
			fmt.Fprintln(&declared, fill(r.declare, "Stray", p.guilty))
			fmt.Fprintln(&elsewhere, fill(r.stray, "Stray", ""))
		}
		game := fmt.Sprintf("var Rules = Game{Step: func(w *World, t *Tick) {\n%s}}\nfunc Elsewhere() {\n%s}\n", &step, &elsewhere)
		if r.use == "" {
			files[r.name+"/game.go"] = "package game" + plantedHead + game + declared.String()
			continue
		}
		files[r.name+"/lib/lib.go"] = "package lib" + plantedHead + declared.String()
		files[r.name+"/game.go"] = fmt.Sprintf("package game\nimport (. \"mygame/world\"; \"mygame/%s/lib\")\n%s", r.name, game)
	}
	return files
}
