package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// write makes a folder of files, and enters it.
func write(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, mapFS(files)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	return dir
}

func mapFS(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func TestOpenTakesAFolderOrAnImportPath(t *testing.T) {
	dir := write(t, map[string]string{"go.mod": "module example.com/m\ngo 1.26\n", "tag/tag.go": "package tag\nbroken"})
	for _, where := range []string{"tag", "./tag/", filepath.Join(dir, "tag"), "example.com/m/tag"} {
		if p, err := Open(t.Context(), where); err != nil || p.Dir != filepath.Join(dir, "tag") {
			t.Errorf("%s: got %+v, %v", where, p, err)
		}
	}
	for where, want := range map[string]string{"./gone": "no folder or package ./gone", "tag/tag.go": "is a file", t.TempDir(): "not in a Go module"} {
		if _, err := Open(t.Context(), where); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", where, err, want)
		}
	}
}

func TestTheGameIsFoundByNameOrByType(t *testing.T) {
	for _, c := range []struct{ source, flag, want string }{
		{"package p; var Game = build(); var Other = sim.Game[W, I]{}", "", "Game"},
		{"package p; var Speed, Tag = 3, sim.Game[W, I]{}", "", "Tag"},
		{"package p; var Tag sim.Game[W, I]", "", "Tag"},
		{"package p; var A, B sim.Game[W, I]", "B", "B"},
		{"package p; var A, B sim.Game[W, I]", "", "games A, B: choose one with --game"},
		{"package p; var A sim.Game[W, I]", "C", "exports no variable C"},
		{"package p; var game sim.Game[W, I]", "", "exports no game"},
		{"package main; var Game sim.Game[W, I]", "", "other than main"},
		{"package p; var Game = ", "", "does not compile"},
	} {
		p := &Project{Dir: write(t, map[string]string{"p.go": c.source})}
		got, err := p.gameVariable(c.flag)
		if err == nil && got != c.want || err != nil && (len(c.want) < 5 || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %q, %v; want %q", c.source, got, err, c.want)
		}
	}
}

func TestAGameOnAnOlderEntrainIsToldToUpdate(t *testing.T) {
	t.Setenv("GOWORK", "off")
	dir := write(t, map[string]string{
		"go.mod":                       "module example.com/m\ngo 1.26\nrequire " + Module + " v0.1.0\nreplace " + Module + " => ./old\n",
		"main.go":                      "package main\nimport _ \"" + Glue + "\"\nfunc main() {}\n",
		"old/go.mod":                   "module " + Module + "\ngo 1.26\n",
		"old/cmd/entrain/glue/load.go": "//go:build entrain_load\n\npackage glue\n",
	})
	p, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	err = p.Build(t.Context(), Build{Folder: ".", Target: Native, Output: os.DevNull, Tag: "entrain_describe"})
	if err == nil || !strings.Contains(err.Error(), "too old for this command: run `go get "+Module+"@latest`") {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorInTheRulesIsToldOnceFromTheWorkingFolder(t *testing.T) {
	dir := write(t, map[string]string{"tag/tag.go": "", "tag/client/main.go": ""})
	game := filepath.Join(dir, "tag")
	const rules = "go: downloading example.com/x v1.0.0\n# example.com/tag\n./tag.go:3:9: too many values\n\thave (int)\n\twant ()\n"
	got := merge([]string{tidyOutput(rules, game), tidyOutput(rules+"client/main.go:1:1: other\n\twant ()\n", game)})
	want := filepath.FromSlash("tag/tag.go:3:9: too many values\n\thave (int)\n\twant ()\ntag/client/main.go:1:1: other\n\twant ()")
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTheUsersBuildTagsAreKept(t *testing.T) {
	p := &Project{env: goEnv{GOFLAGS: "-race -tags=demo,cheats"}}
	if got := p.flags("ours"); !slices.Equal(got, []string{"-tags=demo,cheats,ours"}) {
		t.Errorf("got %q", got)
	}
}

func TestStaticFilesFollowLinksAndLeaveOutHiddenOnes(t *testing.T) {
	p := &Project{Dir: write(t, map[string]string{
		"client/static/index.html": "", "client/static/index.html~": "", "client/static/.env": "",
		"client/static/.git/config": "", "client/static/.well-known/a": "", "art/it's.png": "",
	})}
	if err := os.Symlink("../../art", filepath.Join(p.Static(), "art")); err != nil {
		t.Skip(err)
	}
	got, err := p.StaticFiles()
	if want := []string{".well-known/a", "art/it's.png", "index.html"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if err := os.Symlink(".", filepath.Join(p.Static(), "loop")); err != nil {
		t.Fatal(err)
	}
	if _, err := p.StaticFiles(); err == nil || !strings.Contains(err.Error(), "loop links to a folder that holds it") {
		t.Errorf("with a loop: %v", err)
	}
}
