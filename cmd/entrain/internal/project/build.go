package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// A Target is a platform to build for.
type Target struct{ OS, Arch string }

// The targets of programs that run here and in a page, and of a library for JavaScript.
var (
	Native  = Target{runtime.GOOS, runtime.GOARCH}
	Browser = Target{"js", "wasm"}
	WASI    = Target{"wasip1", "wasm"}
)

// Program returns the file name that a program needs on t.
func (t Target) Program(name string) string {
	if t.OS == "windows" {
		return name + ".exe"
	}
	return name
}

// Env returns the variables that make the go command build for t.
func (t Target) Env() []string { return []string{"GOOS=" + t.OS, "GOARCH=" + t.Arch} }

// Glue is the package through which generated code reaches Entrain's internals.
// It exists only under the build tags that this command passes.
const Glue = Module + "/cmd/entrain/glue"

// A Build describes one program to compile.
type Build struct {
	Folder string // of the main package, below the game's
	Target Target
	Output string
	Tag    string // selects a part of Glue
	// Added are files that the compiler sees in Folder, by slash-separated name.
	// They are never written there.
	Added map[string][]byte
	// Release makes a static program that names no path of this machine.
	Release bool
	// Library makes a shared library or a WASI reactor in place of a program.
	Library bool
	// Compiler is the C compiler that a shared library needs.
	Compiler string

	generated bool // its main package is, so no go.mod lists what that imports
}

// Build compiles programs side by side. If that fails, the error has each of the
// compiler's messages once.
func (p *Project) Build(ctx context.Context, builds ...Build) error {
	errs := make([]error, len(builds))
	var wg sync.WaitGroup
	for i, b := range builds {
		wg.Go(func() { errs[i] = p.build(ctx, b) })
	}
	wg.Wait()
	var outputs []string
	for _, err := range errs {
		if failed, ok := errors.AsType[*GoError](err); ok {
			outputs = append(outputs, failed.Output)
		} else if err != nil {
			return err
		}
	}
	if outputs == nil {
		return nil
	}
	output := merge(outputs)
	if strings.Contains(output, Glue+": build constraints exclude all Go files") { // it lacks the part that Tag selects
		return fmt.Errorf("%s uses a release of Entrain that is too old for this command: run `go get %s@latest` in its folder, and then `go mod tidy`", p.Name(), Module)
	}
	return fmt.Errorf("%s does not compile:\n%s", p.Name(), output)
}

func (p *Project) build(ctx context.Context, b Build) error {
	args := append([]string{"build", "-o", b.Output, "-ldflags=-s -w"}, p.flags(b.Tag)...)
	env := b.Target.Env()
	if b.Release {
		args, env = append(args, "-trimpath"), append(env, "CGO_ENABLED=0")
	} else {
		args = append(args, "-buildvcs=false")
	}
	if b.Library {
		args = append(args, "-buildmode=c-shared", "-buildvcs=false")
	}
	if b.Compiler != "" {
		env = append(env, "CGO_ENABLED=1", "CC="+b.Compiler)
	}
	if os.Getenv("GOGC") == "" {
		env = append(env, "GOGC=400") // the compiler and linker trade memory for time
	}
	if len(b.Added) > 0 {
		scratch, err := os.MkdirTemp("", "entrain-overlay-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		overlay, err := writeOverlay(scratch, filepath.Join(p.Dir, b.Folder), b.Added)
		if err != nil {
			return err
		}
		args = append(args, "-overlay", overlay)
		if b.generated && !filepath.IsAbs(p.env.GOWORK) { // a workspace adds what is missing by itself
			modfile, err := p.copyModFile(scratch)
			if err != nil {
				return err
			}
			args = append(args, "-mod=mod", "-modfile", modfile)
		}
	}
	_, err := Go(ctx, p.Dir, env, append(args, "./"+b.Folder)...)
	return err
}

// flags adds a build tag to those that the user has in GOFLAGS.
func (p *Project) flags(tag string) []string {
	if tag == "" {
		return nil
	}
	tags := ""
	for flag := range strings.FieldsSeq(p.env.GOFLAGS) {
		if value, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), "tags="); ok {
			tags = value + ","
		}
	}
	flags := []string{"-tags=" + tags + tag}
	if _, err := os.Stat(filepath.Join(p.Root(), "vendor", "modules.txt")); err == nil {
		flags = append(flags, "-mod=readonly") // nothing imports Glue, so it is not vendored
	}
	return flags
}

// copyModFile copies go.mod and go.sum to a folder, where the go command may add those of Entrain's
// dependencies that the game itself has no use for.
func (p *Project) copyModFile(folder string) (path string, err error) {
	for _, name := range []string{"go.sum", "go.mod"} {
		text, err := os.ReadFile(filepath.Join(p.Root(), name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		path = filepath.Join(folder, name)
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return "", err
		}
	}
	return path, nil
}

// writeOverlay stores files in scratch, and returns the path of a description
// that makes the go command see them in dir.
func writeOverlay(scratch, dir string, files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for name, data := range files {
		stored := filepath.Join(scratch, fmt.Sprint(len(replace)))
		if err := os.WriteFile(stored, data, 0o600); err != nil {
			return "", err
		}
		replace[filepath.Join(dir, filepath.FromSlash(name))] = stored
	}
	description, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "overlay.json")
	return path, os.WriteFile(path, description, 0o600)
}
