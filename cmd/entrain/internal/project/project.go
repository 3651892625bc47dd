// Package project finds a game's packages and compiles them. A game is a folder:
//
//	DIR                the rules, which export a sim.Game
//	DIR/server         the server's main package
//	DIR/client         the browser's main package, or an npm project on Vite
//	DIR/client/static  a main package's page and assets, if any
package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Module is Entrain's module path.
const Module = "github.com/entrain/entrain"

// A Project is one game.
type Project struct {
	Dir    string // absolute
	client string // in place of Client, unless it is empty
	env    goEnv
}

// goEnv is what the go command says of its settings, in the game's folder.
type goEnv struct{ GOROOT, GOMOD, GOWORK, GOMODCACHE, GOFLAGS, GOOS, GOARCH string }

// Open finds the game at a folder, or at an import path of the current module.
// It does not need the game to compile.
func Open(ctx context.Context, where string) (*Project, error) {
	dir, err := locate(ctx, where)
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: dir}
	out, err := Go(ctx, dir, nil, "env", "-json", "GOROOT", "GOMOD", "GOWORK", "GOMODCACHE", "GOFLAGS", "GOOS", "GOARCH")
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &p.env); err != nil {
		return nil, fmt.Errorf("reading go env: %w", err)
	}
	switch {
	case p.env.GOMOD == "" || p.env.GOMOD == os.DevNull:
		return nil, fmt.Errorf("%s is not in a Go module: name a game's folder, or make one with `entrain new NAME`", dir)
	case within(dir, p.env.GOMODCACHE):
		return nil, fmt.Errorf("%s is in the module cache, where Go allows no added files: use a checkout of it", where)
	}
	return p, nil
}

func locate(ctx context.Context, where string) (string, error) {
	info, err := os.Stat(where)
	switch {
	case err == nil && !info.IsDir():
		return "", fmt.Errorf("%s is a file: name the folder of the game's rules", where)
	case err == nil:
		return filepath.Abs(where)
	case !filepath.IsAbs(where) && !strings.HasPrefix(where, "."):
		out, _ := Go(ctx, "", nil, "list", "-e", "-find", "-f", "{{.Dir}}", "--", where)
		if dir := strings.TrimSpace(string(out)); dir != "" && !strings.Contains(dir, "\n") {
			return dir, nil
		}
	}
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("there is no folder or package %s", where)
	}
	return "", err
}

// Name is the name of the game's folder.
func (p *Project) Name() string { return filepath.Base(p.Dir) }

// Root is the folder of the game's module.
func (p *Project) Root() string { return filepath.Dir(p.env.GOMOD) }

// Target is the platform that the go command builds for unless told otherwise.
func (p *Project) Target() Target { return Target{p.env.GOOS, p.env.GOARCH} }

// Has reports whether the game has Go files in a folder: Server or Client.
func (p *Project) Has(folder string) bool { return len(goFiles(filepath.Join(p.Dir, folder))) > 0 }

// The folders of a game's two programs.
const (
	Server = "server"
	Client = "client"
)

// Need returns an error that explains the layout if one of the folders is missing.
func (p *Project) Need(folders ...string) error {
	for _, folder := range folders {
		if p.Has(folder) {
			continue
		}
		if base := p.Name(); base == Server || base == Client {
			return fmt.Errorf("%s is one part of a game: name the folder above it", Short(p.Dir))
		}
		return fmt.Errorf("%s has no Go files: a game is a folder of rules, with main packages in its folders server and client",
			Short(filepath.Join(p.Dir, folder)))
	}
	return nil
}

// goFiles returns the Go files in dir that are not tests.
func goFiles(dir string) []string {
	entries, _ := os.ReadDir(dir) // a missing folder has none
	var files []string
	for _, e := range entries {
		if IsSource(e.Name()) {
			files = append(files, filepath.Join(dir, e.Name()))
		}
	}
	return files
}

// IsSource reports whether a file of that name is Go that a build may read.
func IsSource(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && name[0] != '.' && name[0] != '_'
}

// Short returns an absolute path relative to the working folder, if it is inside.
func Short(path string) string {
	if cwd, err := os.Getwd(); err == nil && within(path, cwd) {
		path, _ = filepath.Rel(cwd, path)
	}
	return path
}

func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
