package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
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
	return `Follows every call from a game's Init, Step and hooks, and reports what would make two machines disagree, each with its fix. A comment //entrain:allow REASON excuses a line. The exit status is 1 if anything is found.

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
	findings, err := vet.Run(ctx, o, patterns...)
	if err != nil {
		return err
	}
	if v.JSON {
		err = output.JSON(c.out, append([]vet.Finding{}, findings...))
	} else {
		printFindings(c, findings)
	}
	if err == nil && len(findings) > 0 {
		return exit.Found
	}
	return err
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
	for _, f := range findings {
		fmt.Fprintln(c.out, f.Relative(cwd))
	}
	switch len(findings) {
	case 0:
		fmt.Fprintln(c.err, "No faults found.")
	case 1:
		fmt.Fprintln(c.err, "1 fault found.")
	default:
		fmt.Fprintln(c.err, len(findings), "faults found.")
	}
}

// calledByGoVet recognizes the three ways in which go vet runs a -vettool.
func calledByGoVet(args []string) bool {
	if len(args) == 0 {
		return false
	}
	return args[0] == "-V=full" || args[0] == "-flags" || filepath.Base(args[len(args)-1]) == "vet.cfg"
}
