package main

import (
	"context"
	"os"

	"github.com/entrain/entrain/cmd/entrain/internal/inspect"
	"github.com/entrain/entrain/cmd/entrain/internal/job"
)

type replayCommand struct {
	Info   infoCommand   `cmd:"" help:"Describe a recording, from the file alone."`
	Dump   dumpCommand   `cmd:"" help:"Print the world at one tick of a recording, as JSON."`
	Verify verifyCommand `cmd:"" help:"Run recordings again, and check that the rules repeat them."`
	Diff   diffCommand   `cmd:"" help:"Find the first tick and field in which two recordings differ."`
}

func (*replayCommand) Help() string {
	return `A server records its matches when it is run with -data DIR -record. To watch one, use entrain dev --replay FILE.

Examples:

	entrain replay info match.replay
	entrain replay dump . match.replay --tick 600
	entrain replay verify . testdata/*.replay
	entrain replay diff . before.replay after.replay`
}

type infoCommand struct {
	File string `arg:"" help:"The recording."`
	JSON bool   `help:"Print JSON."`
}

func (i *infoCommand) Run(c console) error { return inspect.Info(i.File, i.JSON, c.out) }

type dumpCommand struct {
	gameArg
	File string  `arg:"" help:"The recording."`
	Tick *uint64 `placeholder:"N" help:"The tick, in place of the last."`
	JSON bool    `hidden:""` // it always is
}

func (d *dumpCommand) Run(ctx context.Context, c console) error {
	return d.replay(ctx, c, job.Replay{Verb: job.Dump, Files: []string{d.File}, Tick: d.Tick})
}

type verifyCommand struct {
	gameArg
	Files []string `arg:"" help:"The recordings."`
	JSON  bool     `help:"Print JSON."`
}

func (*verifyCommand) Help() string {
	return "The exit status is 1 if the rules do not repeat a recording, or are no longer those that made it."
}

func (v *verifyCommand) Run(ctx context.Context, c console) error {
	return v.replay(ctx, c, job.Replay{Verb: job.Verify, Files: v.Files, JSON: v.JSON})
}

type diffCommand struct {
	gameArg
	A    string `arg:"" help:"One recording."`
	B    string `arg:"" help:"The other."`
	JSON bool   `help:"Print JSON."`
}

func (*diffCommand) Help() string { return "The exit status is 1 if they differ." }

func (d *diffCommand) Run(ctx context.Context, c console) error {
	return d.replay(ctx, c, job.Replay{Verb: job.Diff, Files: []string{d.A, d.B}, JSON: d.JSON})
}

func (g gameArg) replay(ctx context.Context, c console, j job.Replay) error {
	for _, file := range j.Files { // a mistyped name should not wait for the compiler
		if _, err := os.Stat(file); err != nil {
			return err
		}
	}
	return delegate(ctx, c, g, "Replay", j)
}
