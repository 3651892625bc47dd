package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/entrain/entrain/cmd/entrain/internal/exit"
	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

// gameArg names the game that a command needs the types of.
type gameArg struct {
	Package string `arg:"" help:"The folder or import path of the game's rules."`
	Game    string `placeholder:"NAME" help:"The variable that holds the game, if the rules export several."`
}

// delegate compiles a program around a game, and has it do a job. Its main is the
// named function of package glue.
func delegate[J job.Replay | job.Load](ctx context.Context, c console, g gameArg, function string, j J) error {
	p, err := project.Open(ctx, g.Package)
	if err != nil {
		return err
	}
	rules, err := p.Rules(ctx, g.Game)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "entrain-job-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := rules.Job(function, scratch)
	if err := p.Build(ctx, b); err != nil {
		return err
	}
	description, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return runJob(ctx, c, b.Output, description)
}

func runJob(ctx context.Context, c console, program string, description []byte) error {
	cmd := exec.CommandContext(ctx, program)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(description), c.out, c.err
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // it may want to report so far
	cmd.WaitDelay = 3 * time.Second
	err := cmd.Run()
	switch code := exit.Code(cmd.ProcessState.ExitCode()); code {
	case 0:
		return nil
	case exit.Found, exit.Trouble:
		return code
	}
	return fmt.Errorf("running the game: %w", err)
}
