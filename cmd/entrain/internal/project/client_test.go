package project

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestTheClientIsFoundAndItsKindTold(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"game/client/main.go": {}, "game/client/package.json": {}, "game/web/package.json": {}, "web/main.go": {}, "site/package.json": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(root)
	for flag, want := range map[string]struct {
		dir  string
		vite bool
	}{
		"":                         {"game/client", false},
		"web":                      {"game/web", true},
		"game/web":                 {"game/web", true},
		"site":                     {"site", true},
		filepath.Join(root, "web"): {"web", false},
	} {
		p := &Project{Dir: filepath.Join(root, "game")}
		if err := p.UseClient(flag); err != nil || p.ClientDir() != filepath.Join(root, want.dir) || p.HasVitePage() != want.vite {
			t.Errorf("--client %q: got %s, %v, %v; want %v", flag, p.ClientDir(), p.HasVitePage(), err, want)
		}
	}
}
