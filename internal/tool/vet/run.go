package vet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	driver "golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// ErrNoGame is matched by the error of a [Run] that had no rules to check.
var ErrNoGame = errors.New("no sim.Game to check")

// Options configure [Run].
type Options struct {
	_ [0]func()

	Dir        string   // where patterns are resolved; "" is the working directory
	InputSync  bool     // also check floating point, for Lockstep and Rollback
	BuildFlags []string // for the go command, such as "-tags=demo"
	Env        []string // for the go command; nil is this process's

	limit int // in place of workLimit, if not 0
}

// A Report is the outcome of a [Run].
type Report struct {
	Findings []Finding // in order of position
	// Unfollowed lists the packages that exceeded the limit of work, and so were followed
	// in part or not at all. Where that bears on the rules, there is a finding too.
	Unfollowed []string

	steps int // of work
}

// Run checks the games that the packages make or import, and all that those among them
// export which are Entrain's libraries of rules. No pattern means "./...".
// It is an error if the packages do not compile.
func Run(ctx context.Context, o Options, patterns ...string) (Report, error) {
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	pkgs, libraries, err := load(packages.Config{Context: ctx, Dir: o.Dir, BuildFlags: o.BuildFlags, Env: o.Env}, patterns)
	if err != nil {
		return Report{}, err
	}
	analyzer := newAnalyzer(flow.Options{Floats: o.InputSync, Limit: cmp.Or(o.limit, workLimit)}, libraries)
	graph, err := driver.Analyze([]*analysis.Analyzer{analyzer}, pkgs, nil)
	if err != nil {
		return Report{}, err
	}
	var all Report
	hasRules := false
	for _, action := range graph.Roots {
		if action.Err != nil {
			return Report{}, fmt.Errorf("checking %s: %w", action.Package.PkgPath, action.Err)
		}
		r := action.Result.(report)
		all.Findings, all.Unfollowed = append(all.Findings, r.Findings...), append(all.Unfollowed, r.Unfollowed...)
		all.steps, hasRules = all.steps+r.steps, hasRules || r.hasRules
	}
	if !hasRules {
		return Report{}, fmt.Errorf("%w in %s: name the package that gives a game its Step", ErrNoGame, strings.Join(patterns, " "))
	}
	slices.SortStableFunc(all.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.key(), b.key()))
	})
	all.Findings = slices.CompactFunc(all.Findings, func(a, b Finding) bool { return a.key() == b.key() })
	all.Unfollowed = distinct(all.Unfollowed)
	return all, nil
}

// load returns the packages and those of their dependencies that the analyzer
// reads. The rest come from export data, which is many times faster than source.
// It also returns the paths of the libraries of rules that the patterns name.
func load(config packages.Config, patterns []string) (pkgs []*packages.Package, libraries map[string]bool, err error) {
	config.Mode = packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	roots, err := loadCleanly(config, patterns)
	if err != nil {
		return nil, nil, err
	}
	libraries = map[string]bool{}
	for _, p := range roots {
		libraries[p.PkgPath] = isLibrary(p.PkgPath)
	}
	wanted := map[string]bool{}
	packages.Visit(roots, func(p *packages.Package) bool {
		if !modelled(p.PkgPath, p.Module != nil) {
			wanted[p.PkgPath] = true
		}
		return wanted[p.PkgPath]
	}, nil)
	if wanted["command-line-arguments"] {
		return nil, nil, errors.New("name packages, such as ./..., and not files")
	}
	if len(wanted) == 0 {
		return nil, nil, nil
	}
	config.Mode = packages.LoadSyntax | packages.NeedModule
	pkgs, err = loadCleanly(config, slices.Sorted(maps.Keys(wanted)))
	for _, p := range pkgs {
		maps.DeleteFunc(p.Imports, func(_ string, imported *packages.Package) bool { return !wanted[imported.PkgPath] })
	}
	return pkgs, libraries, err
}

func loadCleanly(config packages.Config, patterns []string) ([]*packages.Package, error) {
	pkgs, err := packages.Load(&config, patterns...)
	if err != nil {
		return nil, err
	}
	var errs []error
	for p := range packages.Postorder(pkgs) {
		// The go command's account of a package that does not compile repeats the type checker's.
		precise := slices.ContainsFunc(p.Errors, func(e packages.Error) bool { return e.Kind != packages.ListError })
		for _, e := range p.Errors {
			if !precise || e.Kind != packages.ListError {
				errs = append(errs, errors.New(strings.TrimPrefix(e.Error(), "-: ")))
			}
		}
	}
	return pkgs, errors.Join(errs...)
}
