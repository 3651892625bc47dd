package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/entrain/entrain/cmd/entrain/internal/exit"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
	"github.com/entrain/entrain/internal/tool/vet"
)

type vetCommand struct {
	Packages  []string `arg:"" optional:"" help:"The packages to check; ./... unless given."`
	InputSync bool     `help:"Also check floating point, which Lockstep and Rollback need to be the same on every processor."`
	Tags      string   `placeholder:"A,B" help:"Build tags."`
	JSON      bool     `help:"Print the findings as a JSON array."`
}

func (*vetCommand) Help() string {
	return `Follows every call from a game's Init, Step and hooks, and reports what would make two machines disagree, each with its fix. A comment //entrain:allow REASON excuses a line. The exit status is 1 if a fault is found, and otherwise 3 if the rules use code that was too large to follow.

It also runs under go vet:

	go vet -vettool=$(which entrain) -entrain.input-sync ./...`
}

func (v *vetCommand) Run(ctx context.Context, c console) error {
	o := vet.Options{InputSync: v.InputSync}
	if v.Tags != "" {
		o.BuildFlags = []string{"-tags=" + v.Tags}
	}
	var patterns []string
	o.Dir, patterns = v.patterns()
	report, err := vet.Run(ctx, o, patterns...)
	if err != nil {
		return err
	}
	return v.print(c, report)
}

// print writes a report, and returns the status that it calls for.
func (v *vetCommand) print(c console, report vet.Report) error {
	if v.JSON {
		if err := output.JSON(c.out, append([]vet.Finding{}, report.Findings...)); err != nil {
			return err
		}
	} else {
		printFindings(c, report.Findings)
	}
	if len(report.Unfollowed) > 0 {
		fmt.Fprintf(c.err, "Too large to follow: %s.\n", strings.Join(report.Unfollowed, ", "))
	}
	switch {
	case slices.ContainsFunc(report.Findings, vet.Finding.IsFault):
		return exit.Found
	case len(report.Findings) > 0:
		return exit.Trouble
	}
	return nil
}

// patterns lets a game's folder be named as it is to the other commands: with no
// leading dot, and from outside its module.
func (v *vetCommand) patterns() (dir string, patterns []string) {
	if len(v.Packages) == 1 {
		folder, all := strings.CutSuffix(filepath.ToSlash(v.Packages[0]), "/...")
		if info, err := os.Stat(folder); err == nil && info.IsDir() && all {
			return folder, []string{"./..."}
		} else if err == nil && info.IsDir() {
			return folder, []string{"."}
		}
	}
	return "", v.Packages
}

func printFindings(c console, findings []vet.Finding) {
	cwd, _ := os.Getwd() // without it, paths stay absolute
	faults := 0
	for _, f := range findings {
		fmt.Fprintln(c.out, f.Relative(cwd))
		if f.IsFault() {
			faults++
		}
	}
	switch {
	case len(findings) == 0:
		fmt.Fprintln(c.err, "No faults found.")
	case faults == 0:
		fmt.Fprintln(c.err, "No faults found, but not all of the rules were checked.")
	case faults == 1:
		fmt.Fprintln(c.err, "1 fault found.")
	default:
		fmt.Fprintln(c.err, faults, "faults found.")
	}
}

// calledByGoVet recognizes the three ways in which go vet runs a -vettool.
func calledByGoVet(args []string) bool {
	if len(args) == 0 {
		return false
	}
	return args[0] == "-V=full" || args[0] == "-flags" || filepath.Base(args[len(args)-1]) == "vet.cfg"
}
