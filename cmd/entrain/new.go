package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/cmd/entrain/internal/scaffold"
)

type newCommand struct {
	Name    string       `arg:"" help:"The folder to make, or a module path such as github.com/me/tag."`
	Mode    entrain.Mode `placeholder:"MODE" help:"The server's mode: predicted (the default), delayed, lockstep or rollback."`
	Client  string       `enum:"go,ts" default:"go" placeholder:"go|ts" help:"The page's language: Go (the default), or TypeScript on Vite, which needs Node.js."`
	Module  string       `placeholder:"PATH" help:"The module's path, in place of example.com/NAME."`
	Entrain string       `placeholder:"DIR|VERSION" help:"The Entrain to build against, in place of the one that this command came from."`
}

func (*newCommand) Help() string {
	return "The game is a module of its own, with rules, a bot, tests, a server and a browser client. It runs under every mode."
}

func (n *newCommand) Run(ctx context.Context, c console) error {
	game, err := scaffold.Plan(n.Name, n.Module, n.Mode.String())
	if err != nil {
		return err
	}
	game.Client = n.Client
	source, err := scaffold.OwnSource(ctx)
	if n.Entrain != "" {
		source, err = scaffold.NamedSource(n.Entrain)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(c.err, "Writing %s and fetching its modules...\n", game.Dir)
	if err := game.Write(ctx, source); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "Made %s, on %s. To play:\n\n", game.Name, source)
	if game.Dir != "." {
		fmt.Fprintf(c.out, "\tcd %s\n", quoted(game.Dir))
	}
	if work, _ := project.Go(ctx, game.Dir, nil, "env", "GOWORK"); isFile(strings.TrimSpace(string(work))) {
		fmt.Fprintln(c.out, "\tgo work use .")
	}
	_, err = fmt.Fprintln(c.out, "\tentrain dev --bots 2")
	return err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// quoted returns a path as it has to be typed.
func quoted(path string) string {
	if strings.ContainsAny(path, " '&();") {
		return `"` + path + `"`
	}
	return path
}
