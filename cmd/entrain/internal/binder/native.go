package binder

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/internal/tool/bind"
)

// addSharedLibrary compiles the game's shared library, and adds it to files.
func (b *binding) addSharedLibrary(ctx context.Context, files bind.Files) (err error) {
	name := b.model.LibraryFile(b.Target.OS)
	build := b.library(b.Target, name, true)
	if err := b.project.Build(ctx, build); err != nil {
		return err
	}
	files[name], err = os.ReadFile(build.Output)
	return err
}

// crossCompilers are Debian's, with their packages.
var crossCompilers = map[project.Target]struct{ command, apt string }{
	{OS: "windows", Arch: "amd64"}: {"x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64"},
	{OS: "linux", Arch: "amd64"}:   {"x86_64-linux-gnu-gcc", "gcc-x86-64-linux-gnu"},
	{OS: "linux", Arch: "arm64"}:   {"aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"},
}

var installAdvice = map[string]string{
	"darwin":  "run `xcode-select --install`",
	"linux":   "install gcc, as with `apt install gcc`",
	"windows": "install MinGW-w64 and put its gcc on PATH",
}

// findCompiler returns the command of the C compiler for a target: $CC, or else the usual one.
func findCompiler(ctx context.Context, t project.Target) (string, error) {
	name := t.OS + "/" + t.Arch
	if installAdvice[t.OS] == "" || !slices.Contains([]string{"amd64", "arm64"}, t.Arch) {
		return "", fmt.Errorf("there is no shared library for %s: choose linux, windows or darwin, and amd64 or arm64", name)
	}
	command, advice := strings.TrimSpace(os.Getenv("CC")), "correct CC"
	switch cross, known := crossCompilers[t]; {
	case command != "":
	case t == project.Native || t.OS == "darwin" && project.Native.OS == t.OS:
		out, err := project.Go(ctx, "", project.Native.Env(), "env", "CC")
		if err != nil {
			return "", err
		}
		command, advice = strings.TrimSpace(string(out)), installAdvice[t.OS]
	case known:
		command, advice = cross.command, "install it, as with `apt install "+cross.apt+"`, or name another in CC"
	default:
		return "", fmt.Errorf("a library for %s needs a C compiler for that system: run entrain bind there, or name a cross compiler in CC", name)
	}
	// The go command deals with one that is quoted.
	if program, _, _ := strings.Cut(command, " "); !strings.ContainsAny(program, `"'`) && !onPath(program) && !onPath(command) {
		return "", fmt.Errorf("a library for %s needs a C compiler, and %s was not found: %s", name, program, advice)
	}
	return command, nil
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
