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
}

// Run checks the games that the packages make or import, and returns the findings
// in order of position. No pattern means "./...". It is an error if the packages
// do not compile.
func Run(ctx context.Context, o Options, patterns ...string) ([]Finding, error) {
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	pkgs, err := load(packages.Config{Context: ctx, Dir: o.Dir, BuildFlags: o.BuildFlags, Env: o.Env}, patterns)
	if err != nil {
		return nil, err
	}
	graph, err := driver.Analyze([]*analysis.Analyzer{newAnalyzer(o.InputSync)}, pkgs, nil)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	hasGame := false
	for _, action := range graph.Roots {
		if action.Err != nil {
			return nil, fmt.Errorf("checking %s: %w", action.Package.PkgPath, action.Err)
		}
		r := action.Result.(report)
		findings, hasGame = append(findings, r.findings...), hasGame || r.hasGame
	}
	if !hasGame {
		return nil, fmt.Errorf("%w in %s: name the package that gives a game its Step", ErrNoGame, strings.Join(patterns, " "))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.key(), b.key()))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool { return a.key() == b.key() }), nil
}

// load returns the packages and those of their dependencies that the analyzer
// reads. The rest come from export data, which is many times faster than source.
func load(config packages.Config, patterns []string) ([]*packages.Package, error) {
	config.Mode = packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	roots, err := loadCleanly(config, patterns)
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	packages.Visit(roots, func(p *packages.Package) bool {
		if !modelled(p.PkgPath, p.Module != nil) {
			wanted[p.PkgPath] = true
		}
		return wanted[p.PkgPath]
	}, nil)
	if wanted["command-line-arguments"] {
		return nil, errors.New("name packages, such as ./..., and not files")
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	config.Mode = packages.LoadSyntax | packages.NeedModule
	pkgs, err := loadCleanly(config, slices.Sorted(maps.Keys(wanted)))
	for _, p := range pkgs {
		maps.DeleteFunc(p.Imports, func(_ string, imported *packages.Package) bool { return !wanted[imported.PkgPath] })
	}
	return pkgs, err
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
