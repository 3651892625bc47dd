package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/entrain/entrain/cmd/entrain/internal/binder"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

type bindCommand struct {
	gameArg
	Target string `required:"" enum:"ts,c,csharp" placeholder:"ts|c|csharp" help:"The client's language."`
	Output string `required:"" short:"o" placeholder:"FOLDER" help:"The folder to write to."`
	OS     string `name:"os" aliases:"goos" placeholder:"GOOS" help:"The system of a shared library, in place of $$GOOS or this one."`
	Arch   string `aliases:"goarch" placeholder:"GOARCH" help:"The processor of a shared library, in place of $$GOARCH or this one."`
	JSON   bool   `help:"Print JSON."`
}

func (*bindCommand) Help() string {
	return `The library is the game's rules and Entrain's client, with types in that language. For ts it is an npm package, which needs only Go to make. For c it is a shared library and a header, and for csharp that library and C# source; both need a C compiler. Run it again whenever the rules change.

Examples:

	entrain bind --target ts . -o web/game
	entrain bind --target c . -o native
	entrain bind --target csharp . -o Assets/Net --os windows`
}

func (b *bindCommand) Validate() error {
	if b.Target == binder.TypeScript && b.OS+b.Arch != "" {
		return errors.New("--os and --arch are for a shared library: the package of --target ts runs anywhere")
	}
	return nil
}

func (b *bindCommand) Run(ctx context.Context, c console) error {
	p, err := project.Open(ctx, b.Package)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.err, "Binding %s...\n", p.Name())
	r, err := binder.Bind(ctx, p, binder.Request{
		Language: b.Target, Game: b.Game, Output: b.Output,
		Target: project.Target{OS: cmp.Or(b.OS, p.Target().OS), Arch: cmp.Or(b.Arch, p.Target().Arch)},
	})
	if err != nil {
		return err
	}
	if b.JSON {
		return output.JSON(c.out, r)
	}
	for _, field := range r.Omitted {
		fmt.Fprintln(c.err, "Left out", field)
	}
	_, err = fmt.Fprintf(c.out, "Wrote to %s: %s\n", r.Path, strings.Join(r.Files, ", "))
	return err
}
