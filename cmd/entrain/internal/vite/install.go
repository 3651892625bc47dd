package vite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

// otherManagers are known by their lock files, which npm would ignore.
var otherManagers = map[string]string{"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}

// Install runs npm install if a package that the page names is missing, and tells progress of that.
func (p *Page) Install(ctx context.Context, progress io.Writer) error {
	missing, err := p.missing()
	if err != nil || len(missing) == 0 {
		return err
	}
	where := project.Short(p.dir)
	lack := fmt.Sprintf("the page in %s lacks %s", where, strings.Join(missing, ", "))
	for lock, manager := range otherManagers {
		if exists(filepath.Join(p.dir, lock)) {
			return fmt.Errorf("%s: run `%s install` there", lack, manager)
		}
	}
	fmt.Fprintf(progress, "Running npm install in %s...\n", where)
	cmd := exec.CommandContext(ctx, "npm", "install", "--include=dev", "--no-audit", "--no-fund")
	cmd.Dir = p.dir
	if said, err := cmd.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%s, and npm is not on PATH: it comes with Node.js, from https://nodejs.org", lack)
	} else if err != nil {
		return fmt.Errorf("%s, and `npm install` failed there (%w):\n%s", lack, err, strings.TrimSpace(string(said)))
	}
	return nil
}

// missing returns the names of the page's dependencies that are not installed.
func (p *Page) missing() ([]string, error) {
	file := filepath.Join(p.dir, project.Manifest)
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Dependencies, DevDependencies map[string]string }
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &manifest); err != nil {
		return nil, fmt.Errorf("%s: %w", project.Short(file), err)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(manifest.Dependencies)), maps.Keys(manifest.DevDependencies))
	if !slices.Contains(names, "vite") && !p.installed("vite") {
		return nil, fmt.Errorf("the page in %s does not depend on Vite: run `npm install --save-dev vite` there", project.Short(p.dir))
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, p.installed), nil
}

// installed looks for a package as Node does: in the page's folder, and in those above it.
func (p *Page) installed(name string) bool {
	for dir := p.dir; !exists(filepath.Join(dir, "node_modules", name)); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
