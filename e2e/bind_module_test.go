//go:build e2e && linux

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestE2EBindNeedsOnlyTheRulesInAModule(t *testing.T) {
	here := checkoutShell(t)
	s := shell{t: t, dir: t.TempDir()}.with("GOWORK=off")
	here.with("GOBIN="+s.dir).run("go", "install", "./cmd/entrain")
	entrain := filepath.Join(s.dir, "entrain")
	s.write("dots.go", here.read("examples/dots/dots.go"))
	s.write("go.mod", fmt.Sprintf("module example.com/rules\n\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", release.Path, here.dir))
	s.run("go", "mod", "tidy")
	before := s.read("go.mod") + s.read("go.sum")

	s.expect(s.run(entrain, "bind", "--target", "ts", ".", "-o", "web"), "game.wasm")
	if after := s.read("go.mod") + s.read("go.sum"); after != before {
		t.Errorf("the module's files were\n%s\nand are\n%s", before, after)
	}
	s.write("more.go", "package dots\n\nimport _ \"example.invalid/unlisted\"\n")
	_, said := s.with("GOPROXY=off").exits(3, entrain, "bind", "--target", "ts", ".", "-o", "web")
	s.expect(said, "go get example.invalid/unlisted")
}
