package vite

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestWhatIsNotInstalledIsNamedWithTheWayOut(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	const manifest = `{"dependencies": {"@scope/engine": "1"}, "devDependencies": {"vite": "8"}}`
	for _, c := range []struct {
		manifest string
		files    []string
		want     string
	}{
		{manifest, []string{"node_modules/vite/a", "page/node_modules/@scope/engine/a"}, "<nil>"},
		{"\ufeff{}\r\n", []string{"node_modules/vite/a"}, "<nil>"},
		{manifest, nil, "lacks @scope/engine, vite, and npm is not on PATH"},
		{manifest, []string{"page/node_modules/vite/a", "page/pnpm-lock.yaml"}, "lacks @scope/engine: run `pnpm install`"},
		{`{}`, nil, "run `npm install --save-dev vite`"},
		{`{"name": }`, nil, "package.json: invalid character"},
	} {
		root, tree := t.TempDir(), fstest.MapFS{"page/package.json": {Data: []byte(c.manifest)}}
		for _, name := range c.files {
			tree[name] = &fstest.MapFile{}
		}
		if err := os.CopyFS(root, tree); err != nil {
			t.Fatal(err)
		}
		page := Page{dir: filepath.Join(root, "page")}
		if got := fmt.Sprint(page.Install(t.Context(), io.Discard)); !strings.Contains(got, c.want) {
			t.Errorf("%s with %q: got %s, want %s", c.manifest, c.files, got, c.want)
		}
	}
}
