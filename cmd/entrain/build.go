package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/entrain/entrain/cmd/entrain/internal/bundle"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

type buildCommand struct {
	Dir string `arg:"" default:"." help:"The game's folder."`
	clientFlags
	Output string `short:"o" placeholder:"FILE" help:"The file or folder to write to, in place of dist/ in the game's folder."`
	OS     string `name:"os" aliases:"goos" placeholder:"GOOS" help:"The system to build for, in place of $$GOOS or this one."`
	Arch   string `aliases:"goarch" placeholder:"GOARCH" help:"The processor to build for, in place of $$GOARCH or this one."`
	JSON   bool   `help:"Print JSON."`
}

func (*buildCommand) Help() string {
	return `The program is the game's server, statically linked, with the page and the compressed client inside. It needs no other file. A client folder with a package.json is given the game's bindings, and built by Vite.

Examples:

	entrain build
	entrain build --os linux --arch arm64 -o game`
}

func (b *buildCommand) Run(ctx context.Context, c console) error {
	p, err := b.open(ctx, b.Dir)
	if err != nil {
		return err
	}
	target := project.Target{OS: cmp.Or(b.OS, p.Target().OS), Arch: cmp.Or(b.Arch, p.Target().Arch)}
	if err := checkTarget(ctx, target); err != nil {
		return err
	}
	fmt.Fprintf(c.err, "Building %s for %s/%s...\n", p.Name(), target.OS, target.Arch)
	r, err := bundle.Build(ctx, p, bundle.Request{Target: target, Game: b.Game, Output: b.path(p, target), Progress: c.err})
	if err != nil {
		return err
	}
	if b.JSON {
		return output.JSON(c.out, r)
	}
	site, sent := "It has no page, since the game has no folder client.", 0
	for _, f := range r.Files {
		sent += f.Sent
		site = fmt.Sprintf("Its site is %d files, %s to download.", len(r.Files), output.Bytes(float64(sent)))
	}
	_, err = fmt.Fprintf(c.out, "Wrote %s (%s). %s\n", r.Path, output.Bytes(float64(r.Bytes)), site)
	return err
}

func checkTarget(ctx context.Context, t project.Target) error {
	known, err := project.Go(ctx, "", nil, "tool", "dist", "list")
	switch name := t.OS + "/" + t.Arch; {
	case t.Arch == "wasm":
		return fmt.Errorf("a server cannot run on %s: leave GOOS and GOARCH alone, and the client is built for the browser anyway", name)
	case err == nil && !slices.Contains(strings.Fields(string(known)), name):
		return fmt.Errorf("there is no platform %s: `go tool dist list` names them", name)
	}
	return nil
}

func (b *buildCommand) path(p *project.Project, t project.Target) string {
	name := p.Name()
	if t != project.Native {
		name += "-" + t.OS + "-" + t.Arch
	}
	name = t.Program(name)
	if b.Output == "" {
		return project.Short(filepath.Join(p.Dir, "dist", name))
	}
	if info, err := os.Stat(b.Output); err == nil && info.IsDir() || os.IsPathSeparator(b.Output[len(b.Output)-1]) {
		return filepath.Join(b.Output, name)
	}
	return b.Output
}
