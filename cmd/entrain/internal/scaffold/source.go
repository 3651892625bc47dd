package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

// A Source says which Entrain a new game builds against.
type Source struct {
	version string
	replace module.Version // a folder or a fork, if Path is not empty
	sums    []byte         // lines of go.sum that are known already
}

// String describes the source to a person.
func (s Source) String() string {
	if s.replace.Path != "" {
		return "Entrain from " + s.replace.String()
	}
	return "Entrain " + s.version
}

// OwnSource returns the Entrain that this program was built from.
func OwnSource(ctx context.Context) (Source, error) {
	var built debug.Module
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main
	}
	cache, err := project.Go(ctx, "", nil, "env", "GOMODCACHE")
	if err != nil {
		return Source{}, err
	}
	_, file, _, _ := runtime.Caller(0)
	return sourceOf(built, filepath.Join(file, "..", "..", "..", "..", ".."), strings.TrimSpace(string(cache)))
}

// sourceOf takes the module that a program was built from, the folder where the
// compiler read it, which may have gone, and the module cache.
func sourceOf(built debug.Module, dir, cache string) (Source, error) {
	actual := cmp.Or(built.Replace, &built)
	switch {
	case actual.Sum != "": // downloaded, from a proxy or a repository
		s := Source{version: built.Version, sums: knownSums(*actual, cache)}
		if built.Replace != nil {
			s.replace = module.Version{Path: actual.Path, Version: actual.Version}
		}
		return s, nil
	case filepath.IsAbs(dir) && isEntrain(dir):
		return checkout(dir), nil
	case built.Replace == nil && isVersion(built.Version): // a checkout that has gone, at a commit that may be had
		return Source{version: built.Version}, nil
	}
	return Source{}, errors.New("this command was built from a checkout of Entrain that it cannot find: name one, or a version, with --entrain")
}

// NamedSource returns the Entrain in a folder, or of a version.
func NamedSource(name string) (Source, error) {
	if isEntrain(name) {
		dir, err := filepath.Abs(name)
		return checkout(dir), err
	}
	if isVersion(name) {
		return Source{version: name}, nil
	}
	return Source{}, fmt.Errorf("%s is neither a checkout of Entrain nor a version such as v1.2.3", name)
}

// isVersion is false for the "+dirty" of a checkout with changes.
func isVersion(v string) bool {
	return module.CanonicalVersion(v) == v && module.Check(project.Module, v) == nil
}

func isEntrain(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return modfile.ModulePath(text) == project.Module
}

func checkout(dir string) Source {
	sums, _ := os.ReadFile(filepath.Join(dir, "go.sum")) // without them, the go command looks them up
	return Source{version: "v0.0.0", replace: module.Version{Path: dir}, sums: sums}
}

// knownSums returns the checksums that were verified when a module was
// downloaded. With them the game gets the very same code, and does not ask the
// public checksum database about what may be a private version.
func knownSums(m debug.Module, cache string) []byte {
	folder, _ := module.EscapePath(m.Path) // it was downloaded, so both are valid
	version, _ := module.EscapeVersion(m.Version)
	dir := filepath.Join(cache, folder+"@"+version)
	sums := fmt.Appendf(checkout(dir).sums, "%s %s %s\n", m.Path, m.Version, m.Sum)
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return sums
	}
	open := func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	sum, _ := dirhash.Hash1([]string{"go.mod"}, open) // reading memory cannot fail
	return fmt.Appendf(sums, "%s %s/go.mod %s\n", m.Path, m.Version, sum)
}

func (s Source) goMod(path string) ([]byte, error) {
	f := new(modfile.File)
	err := errors.Join(f.AddModuleStmt(path), f.AddGoStmt("1.26.0"), f.AddRequire(project.Module, s.version))
	if s.replace.Path != "" {
		err = errors.Join(err, f.AddReplace(project.Module, "", s.replace.Path, s.replace.Version))
	}
	return modfile.Format(f.Syntax), err
}
