// Entrain makes, runs, checks and ships multiplayer games. Run it with no
// arguments for a list of commands; docs/tools.md is the manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/entrain/entrain/cmd/entrain/internal/exit"
	"github.com/entrain/entrain/internal/tool/vet"
	"github.com/entrain/entrain/netsim"
)

const description = `Make, run, check and ship a multiplayer game.

A game is a folder: its rules, with a main package in server/, and in client/ one for the browser or a TypeScript page on Vite.

Exit status: 0 success, 1 a check found a fault, 2 a wrong command line, 3 any other failure.`

type commands struct {
	New    newCommand    `cmd:"" help:"Write a new game that is ready to play."`
	Dev    devCommand    `cmd:"" help:"Serve a game, and rebuild and reload it on every save."`
	Vet    vetCommand    `cmd:"" help:"Find what would make the rules differ between machines."`
	Replay replayCommand `cmd:"" help:"Look into a recording."`
	Load   loadCommand   `cmd:"" help:"Play bots against your server, and show where the bytes go."`
	Bind   bindCommand   `cmd:"" help:"Make a client library for TypeScript, C or C#."`
	Build  buildCommand  `cmd:"" help:"Make one static program that serves the whole game."`
	Doctor doctorCommand `cmd:"" help:"Try your server as a player would, and say which settings are wrong."`

	Help    helpCommand    `cmd:"" help:"Describe a command."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

// A console is where a command writes: results to out, and the rest to err.
type console struct{ out, err io.Writer }

func main() {
	if calledByGoVet(os.Args[1:]) {
		unitchecker.Main(vet.Analyzer)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second Ctrl-C is not caught
	os.Exit(run(ctx, os.Args[1:], console{os.Stdout, os.Stderr}))
}

// run carries out a command line, and returns the exit status.
func run(ctx context.Context, args []string, c console) int {
	helped := false
	parser := kong.Must(new(commands), kong.Name("entrain"), kong.Description(description),
		kong.Writers(c.out, c.err), kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Vars{"presets": strings.Join(netsim.Presets(), ", ")},
		kong.BindFor(ctx), kong.Bind(c))
	command, err := parser.Parse(normalize(args))
	switch {
	case helped:
		return 0
	case err != nil:
		fmt.Fprintf(c.err, "entrain: %s\nRun `%s --help` for usage.\n", strings.ReplaceAll(err.Error(), "entrain: ", ""), selected(err))
		return int(exit.Usage)
	}
	err = command.Run()
	if err != nil && ctx.Err() != nil {
		err = errInterrupted
	}
	return exit.Status(err, c.err)
}

// normalize accepts what Go's own tools have taught people to type: long flags
// with one dash, and help as a command.
func normalize(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if name, _, _ := strings.Cut(arg, "="); len(name) > 2 && name[0] == '-' && isWord(name[1:]) {
			args[i] = "-" + arg
		}
	}
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return append(args[1:], "--help")
	case args[0] == "--version":
		args[0] = "version"
	}
	return args
}

func isWord(s string) bool {
	return s[0] != '-' && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz-") == ""
}

// selected names the command that a wrong command line was meant for.
func selected(err error) string {
	if e, ok := errors.AsType[*kong.ParseError](err); ok && e.Context != nil && e.Context.Selected() != nil {
		return e.Context.Selected().FullPath()
	}
	return "entrain"
}

var errInterrupted = errors.New("interrupted")

// helpCommand is here to be listed: normalize turns it into --help.
type helpCommand struct {
	Command []string `arg:"" optional:"" help:"The command to describe."`
}
