package vet

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// repeat returns n copies of a template, with @ replaced by 0, 1, 2 and so on.
func repeat(n int, template string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(template, "@", fmt.Sprint(i)))
	}
	return b.String()
}

// tangled returns a game with a library that is built like a physics engine. It makes
// bodies in n places and links them all, and each of n passes reads and writes any of them,
// through pointers and through an interface. There are faults in it, and beyond it.
// Inlining is off only to spare the compiler.
func tangled(n int) map[string]string {
	files := archives("world")
	files["physics/physics.go"] = `package physics

type Vec struct{ X, Y float64 }
type Shape interface{ Owner() *Body }
type disc struct{ body *Body }

func (d disc) Owner() *Body { return d.body }

type Body struct {
	Next, Touching *Body
	Shape          Shape
	At, Speed      Vec
	Data           any
}

type Space struct {
	bodies  *Body
	Contact func(*Body)
}

var ground Body

//go:noinline
func (s *Space) link(b *Body, data any) {
	b.Next, b.Shape, b.Data = s.bodies, disc{b}, data
	s.bodies = b
}

func (s *Space) Fill(data any) {
` + repeat(n, "s.link(&Body{}, data)\n") + `}

func (s *Space) Step(dt float64) {
` + repeat(n, "s.pass@(dt)\n") + `	ground.At.X = 0 // want shared-write physics.ground
	s.Contact(s.bodies.Touching)
}
` + repeat(n, `
//go:noinline
func (s *Space) pass@(dt float64) {
	b := s.bodies.Next.Shape.Owner()
	b.Touching, b.Next.At = b.Next, b.At
	b.At.X += b.Speed.X * dt // want fused-float
	b.At.Y += float64(b.Speed.Y * dt)
}
`)
	files["game/game.go"] = `package game

import (
	"mygame/physics"
	. "mygame/world"
)

var Rules = Game{Step: func(w *World, t *Tick) {
	var space physics.Space
	space.Contact = func(b *physics.Body) {
		b.Data.(*Dot).X = 0 // want seen-write
	}
	space.Fill(t.Seen(1).Dots.Get(1))
	space.Step(w.X)
}}
`
	return files
}

func TestWorkGrowsInProportionToATangledLibrary(t *testing.T) {
	small, large := expect(t, tangled(50), Options{InputSync: true}), expect(t, tangled(400), Options{InputSync: true})
	if large.steps > 10*small.steps {
		t.Errorf("%d steps, and %d for 8 times the library", small.steps, large.steps)
	}
}

func TestATableOfConstantsTakesNoWork(t *testing.T) {
	steps := func(n int) int {
		files := archives("world")
		files["game/game.go"] = `package game
import . "mygame/world"
var table = []int{` + repeat(n, "@,") + `}
var Rules = Game{Step: func(*World, *Tick) { table[0]++ }} // want shared-write game.table
`
		return expect(t, files, Options{}).steps
	}
	if small, large := steps(2), steps(2000); large != small {
		t.Errorf("%d steps for 2 constants, and %d for 2,000", small, large)
	}
}

// endless returns a package that takes 8^10 cells to follow: as far as vet can tell, each
// field of a knot is the whole knot.
func endless(name string) string {
	return "package " + name + `

import "unsafe"

type Knot struct{ ` + repeat(8, "F@ [1]*int; ") + `}

var Hook func()

func New() *Knot { return new(Knot) }

func (k *Knot) Tie() {
` + repeat(8, "*(*Knot)(unsafe.Pointer(&k.F@)) = *k\n") + "}\n"
}

const testLimit = 200_000

func TestALibraryBeyondTheLimitIsNamedAndTheRestIsChecked(t *testing.T) {
	files := archives("world", "unfollowed")
	files["huge/huge.go"] = endless("huge")
	first, second := expect(t, files, Options{limit: testLimit}), expect(t, files, Options{limit: testLimit})
	if !slices.Equal(first.Unfollowed, []string{"mygame/huge"}) {
		t.Errorf("not followed: %v", first.Unfollowed)
	}
	// The server, which imports the game, does not try the library again.
	if first.steps < testLimit || first.steps > testLimit*3/2 || second.steps != first.steps {
		t.Errorf("%d steps and then %d, with a limit of %d", first.steps, second.steps, testLimit)
	}
}

func TestVetStopsAtTheLimitWithWhatItHasFound(t *testing.T) {
	const game = `
import . "mygame/world"
var Rules = Game{Step: func(*World, *Tick) {
	println() // want io
	tie()
}}
`
	const ownKnot = "package game\nfunc tie() { New().Tie() }"
	libraries := map[string]string{
		"game/game.go": "package game // want unfollowed did not follow all of mygame/huge" + game,
		"game/tie.go": "package game\nimport (" + repeat(4, `"mygame/huge@";`) + ")\nfunc tie() {\n" +
			repeat(4, "huge@.New().Tie() //entrain:allow too large\n") + "}",
	}
	for i := range 4 {
		libraries[fmt.Sprintf("huge%d/huge.go", i)] = endless(fmt.Sprint("huge", i))
	}
	for name, c := range map[string]struct {
		files    map[string]string
		attempts int
	}{
		"in the game": {map[string]string{
			"game/game.go": "package game // want unfollowed did not follow all of mygame/game" + game,
			"game/knot.go": endless("game"), "game/tie.go": ownKnot,
		}, 1},
		"allowed": {map[string]string{
			"game/game.go": "package game //entrain:allow too large" + game,
			"game/knot.go": endless("game"), "game/tie.go": ownKnot,
		}, 1},
		"in many libraries": {libraries, 3},
	} {
		t.Run(name, func(t *testing.T) {
			maps.Copy(c.files, archives("world"))
			report := expect(t, c.files, Options{limit: testLimit})
			if report.steps/testLimit != c.attempts || !slices.Contains(report.Unfollowed, "mygame/game") {
				t.Errorf("%d steps, with a limit of %d; not followed: %v", report.steps, testLimit, report.Unfollowed)
			}
		})
	}
}

// BenchmarkRun includes loading the packages. B/op is all that is allocated, and so
// more than the peak.
func BenchmarkRun(b *testing.B) {
	beyond := archives("world", "unfollowed")
	beyond["huge/huge.go"] = endless("huge")
	for _, c := range []struct {
		name  string
		files map[string]string
	}{{"tangled-400", tangled(400)}, {"tangled-1600", tangled(1600)}, {"beyond-the-limit", beyond}} {
		b.Run(c.name, func(b *testing.B) {
			o := Options{Dir: module(b, c.files), InputSync: true}
			b.ReportAllocs()
			for b.Loop() {
				b.ReportMetric(float64(must(Run(b.Context(), o)).steps), "steps/op")
			}
		})
	}
}
