// Package binder does the work of entrain bind: it learns a game's shape, has a generator write
// the bindings, and compiles the library that lies under them.
package binder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/shape"
)

// The languages.
const (
	TypeScript = "ts"
	C          = "c"
	CSharp     = "csharp"
)

// A Request asks for bindings.
type Request struct {
	Language string
	Game     string         // the rules' variable, or "" for the obvious one
	Target   project.Target // of a shared library
	Output   string         // a folder
}

// A Result describes bindings.
type Result struct {
	Path    string   `json:"path"`
	Files   []string `json:"files"`
	Omitted []string `json:"omitted"` // the exported fields that do not cross, and why
}

// A binding is one request in progress.
type binding struct {
	Request
	project  *project.Project
	rules    project.Rules
	model    *bind.Model
	compiler string // of C, unless the language is TypeScript
	scratch  string
}

// Bind writes bindings. It writes nothing until all of them are made.
func Bind(ctx context.Context, p *project.Project, r Request) (_ Result, err error) {
	b := binding{Request: r, project: p}
	b.scratch, err = os.MkdirTemp("", "entrain-bind-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(b.scratch)
	files, err := b.make(ctx)
	if err != nil {
		return Result{}, err
	}
	return Result{r.Output, slices.Sorted(maps.Keys(files)), append([]string{}, b.model.Omitted...)}, write(r.Output, files)
}

func (b *binding) make(ctx context.Context) (_ bind.Files, err error) {
	b.rules, err = b.project.Rules(ctx, b.Game)
	if err == nil && b.Language != TypeScript {
		b.compiler, err = findCompiler(ctx, b.Target)
	}
	if err == nil {
		b.model, err = b.describe(ctx)
	}
	if err != nil {
		return nil, err
	}
	return languages[b.Language](b, ctx)
}

// describe runs the game once, since only its own types know what the engine makes of them, and reads its source.
func (b *binding) describe(ctx context.Context) (*bind.Model, error) {
	program := b.rules.Job("Describe", b.scratch)
	if err := b.project.Build(ctx, program); err != nil {
		return nil, err
	}
	j := job.Describe{Output: filepath.Join(b.scratch, "shape.json")}
	request, _ := json.Marshal(j) // it is a string
	cmd := exec.CommandContext(ctx, program.Output)
	cmd.Dir, cmd.Stdin = b.project.Dir, bytes.NewReader(request)
	if said, err := cmd.CombinedOutput(); err != nil && len(said) > 0 {
		return nil, errors.New(strings.TrimSpace(string(said)))
	} else if err != nil {
		return nil, fmt.Errorf("running the game: %w", err)
	}
	var g shape.Game
	description, err := os.ReadFile(j.Output)
	if err == nil {
		err = json.Unmarshal(description, &g)
	}
	if err != nil {
		return nil, err
	}
	config := packages.Config{Context: ctx, Dir: b.project.Dir, Env: append(os.Environ(), project.Native.Env()...)}
	return bind.Load(config, g, b.rules.Path, b.rules.Variable)
}

// library returns the Build of the Go side, as a file of a name. With hosts, it can run a match too.
func (b *binding) library(target project.Target, name string, hosts bool) project.Build {
	build := b.rules.Main("func init() { glue." + b.export(hosts) + " }\n\nfunc main() {}")
	build.Target, build.Tag, build.Output = target, "entrain_bind", filepath.Join(b.scratch, name)
	build.Release, build.Library, build.Compiler = true, true, b.compiler
	return build
}

// export returns the call of Glue that makes the game a library's.
func (b *binding) export(hosts bool) string {
	if !hosts {
		return "Export(rules." + b.rules.Variable + ")"
	}
	bot := "nil"
	if b.model.HasBot {
		bot = "rules.Bot"
	}
	return "ExportWithHost(rules." + b.rules.Variable + ", " + bot + ")"
}
