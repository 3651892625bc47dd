// Package vet finds, before a game runs, what would make its rules give
// different results on different machines, and state that Entrain would refuse.
//
// Each package is lowered (package lower) and exported as a fact, along with all
// that it depends on. A package that makes or imports a game then solves the
// whole (package flow), and reports what its dependencies have not.
package vet

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/entrain/entrain/internal/tool/vet/flow"
	"github.com/entrain/entrain/internal/tool/vet/lower"
)

// Analyzer checks the games of a package. Its one flag, -input-sync, adds the
// checks of floating point that Lockstep and Rollback need.
var Analyzer = newAnalyzer(flow.Options{Limit: workLimit}, nil)

// workLimit is the steps of work in one attempt to solve a package. docs/determinism.md states it.
const workLimit = 100_000_000

// newAnalyzer returns an analyzer that also takes all that some packages export for rules.
func newAnalyzer(o flow.Options, libraries map[string]bool) *analysis.Analyzer {
	a := &analysis.Analyzer{
		Name: "entrain",
		Doc: `find what would make a game's rules differ between machines

Follows calls from the hooks of each sim.Game, and reports ranging over a map,
the clock, outside randomness, goroutines, channels, I/O, writes to package
variables or through Tick.Seen, and state that Entrain would refuse.
A comment "//entrain:allow reason" excuses a line.`,
		FactTypes:  []analysis.Fact{new(summary)},
		ResultType: reflect.TypeFor[report](),
		Run:        func(pass *analysis.Pass) (any, error) { return check(pass, o, libraries[pass.Pkg.Path()]), nil },
	}
	a.Flags.BoolVar(&o.Floats, "input-sync", o.Floats, "also report floating point that differs between processors")
	return a
}

// A summary is the fact about a package. Drivers pass on only the facts of
// direct imports, so each holds those of its own imports too.
type summary struct {
	Packages []*flow.Package // the package itself is last
	Reported []string        // the keys of the findings in any of them
	Skipped  []string        // the paths of those that exceed the limit of work
}

func (*summary) AFact() {}

func (s *summary) String() string { return fmt.Sprintf("summary of %d packages", len(s.Packages)) }

// A report is the analyzer's result for a package.
type report struct {
	Report
	hasRules bool
}

// isLibrary reports whether a package is one of Entrain's own libraries of rules.
func isLibrary(path string) bool { return strings.HasPrefix(path+"/", lower.Module+"/physics/") }

// modelled reports whether a package is taken on trust: the standard library,
// and Entrain apart from its games and its libraries of rules.
func modelled(path string, inModule bool) bool {
	if rest, ok := strings.CutPrefix(path+"/", lower.Module+"/"); ok {
		return !strings.HasPrefix(rest, "examples/") && !strings.HasPrefix(rest, "bench/") && !isLibrary(path)
	}
	first, _, _ := strings.Cut(path, "/")
	return !inModule && !strings.Contains(first, ".") && path != "command-line-arguments"
}

// A checker checks one package.
type checker struct {
	pass    *analysis.Pass
	lowered map[string]bool // the paths of the imported summaries
	summary
	report
}

func check(pass *analysis.Pass, o flow.Options, library bool) report {
	if m := pass.Module; modelled(pass.Pkg.Path(), m != nil && m.Path != "" && m.Path != "std" && m.Path != "cmd") {
		return report{}
	}
	c := &checker{pass: pass, lowered: map[string]bool{}}
	c.importSummaries()
	for _, file := range pass.Files {
		if !c.inTest(file.Pos()) {
			c.checkSamples(file)
		}
	}
	allowed := c.allowances()
	c.Packages = append(c.Packages, lower.Package(lower.Source{
		Fset: pass.Fset, Files: pass.Files, Pkg: pass.Pkg, Info: pass.TypesInfo,
		Lowered: func(path string) bool { return c.lowered[path] },
		Allowed: allowed,
		Ignored: c.inTest,
		Hooks:   c.checkSchema,
		Library: library,
	}))
	c.hasRules = library || slices.ContainsFunc(c.Packages, func(p *flow.Package) bool { return p.HasGame })
	if c.hasRules {
		c.solve(o, allowed)
	}
	pass.ExportPackageFact(&summary{c.Packages, c.Reported, c.Skipped})
	return c.report
}

// solve reports the faults in the rules, and what could not be followed.
func (c *checker) solve(o flow.Options, allowed func(token.Pos) bool) {
	o.Skip = c.Skipped
	solution := flow.Solve(c.Packages, o)
	for _, fault := range solution.Faults {
		c.add(explain(fault))
	}
	c.Skipped, c.steps = solution.Skipped, solution.Steps
	c.Unfollowed = slices.Concat(solution.Skipped, solution.Unfinished)
	if clause := c.pass.Files[0].Package; solution.Unfinished != nil && !allowed(clause) {
		c.add(Finding{
			Position: c.position(clause), Kind: flow.Unfollowed, Fix: unfollowedFix,
			Message: "vet reached its limit of work, and did not follow all of " + strings.Join(solution.Unfinished, ", "),
		})
	}
}

// inTest reports whether pos is in a test, which may make a faulty game on purpose.
func (c *checker) inTest(pos token.Pos) bool {
	return strings.HasSuffix(c.position(pos).File, "_test.go")
}

func (c *checker) importSummaries() {
	for _, imported := range c.pass.Pkg.Imports() {
		var s summary
		if !c.pass.ImportPackageFact(imported, &s) {
			continue
		}
		c.Reported = append(c.Reported, s.Reported...)
		c.Skipped = append(c.Skipped, s.Skipped...)
		for _, p := range s.Packages {
			if !c.lowered[p.Path] {
				c.lowered[p.Path] = true
				c.Packages = append(c.Packages, p)
			}
		}
	}
	c.Reported, c.Skipped = distinct(c.Reported), distinct(c.Skipped)
}

// distinct sorts a list in place, and removes what it repeats.
func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

// add reports a finding, unless it has been. A diagnostic must lie in the
// package, so it goes to the last place there on the way to the fault.
func (c *checker) add(f Finding) {
	if slices.Contains(c.Reported, f.key()) {
		return
	}
	c.Reported = append(c.Reported, f.key())
	c.Findings = append(c.Findings, f)

	d := analysis.Diagnostic{Pos: c.pos(f.Position), Category: string(f.Kind), Message: f.Message + "; " + f.Fix}
	if !d.Pos.IsValid() {
		d.Message = fmt.Sprintf("%s (at %s); %s", f.Message, f.Position, f.Fix)
		d.Pos = c.pass.Files[0].Name.Pos()
		for _, call := range f.Chain {
			if pos := c.pos(call.Position); pos.IsValid() {
				d.Pos = pos
			}
		}
	}
	c.pass.Report(d)
}

func (c *checker) position(pos token.Pos) Position {
	p := c.pass.Fset.PositionFor(pos, false)
	return Position{File: p.Filename, Line: p.Line, Column: p.Column}
}

// pos returns p if it is in the package, and otherwise token.NoPos.
func (c *checker) pos(p Position) token.Pos {
	for _, syntax := range c.pass.Files {
		if file := c.pass.Fset.File(syntax.FileStart); file.Name() == p.File && p.Line >= 1 && p.Line <= file.LineCount() {
			return file.LineStart(p.Line) + token.Pos(max(p.Column, 1)-1)
		}
	}
	return token.NoPos
}
