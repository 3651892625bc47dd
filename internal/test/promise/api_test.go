package promise

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	owner  = "github.com/entrain/"
	module = owner + "entrain"
)

func isPromised(path string) bool {
	inner, ours := strings.CutPrefix(path+"/", module+"/")
	top, _, _ := strings.Cut(inner, "/")
	return ours && !slices.Contains([]string{"bench", "cmd", "e2e", "examples"}, top) && !strings.Contains("/"+inner, "/internal/")
}

// serverOnly packages are not promised to build for a browser.
var serverOnly = []string{"/host", "/gametest", "/transport/lan", "/transport/udp", "/transport/transporttest"}

func load(t *testing.T, mode packages.LoadMode, env []string, patterns ...string) []*packages.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: mode | packages.NeedName, Env: append(os.Environ(), env...)}, patterns...)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(loaded, func(p *packages.Package) bool { return !isPromised(p.PkgPath) })
}

func surfaceOf(t *testing.T, env []string, except ...string) []string {
	t.Helper()
	var paths []string
	for _, p := range load(t, 0, env, module+"/...") {
		if !slices.Contains(except, strings.TrimPrefix(p.PkgPath, module)) {
			paths = append(paths, p.PkgPath)
		}
	}
	var s surface
	for _, p := range load(t, packages.NeedTypes, env, paths...) {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		s.list(p.Types)
	}
	for _, fault := range s.faults {
		t.Error(fault)
	}
	return s.lines
}

// watchSources lists every folder. The cache of go test notices that, and not what the
// go command reads, so without it an edit would leave the old result standing.
func watchSources(t *testing.T) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(moduleRoot(t)), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && name != "." && (d.Name()[0] == '.' || d.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheGoAPIOnlyGrows(t *testing.T) {
	watchSources(t)
	native := surfaceOf(t, nil)
	Hold(t, "go.txt", native)

	// A package that is the same in a browser is listed by its name alone.
	wasm := surfaceOf(t, []string{"GOOS=js", "GOARCH=wasm"}, serverOnly...)
	Hold(t, "go-wasm.txt", slices.DeleteFunc(wasm, func(line string) bool {
		path, what, _ := strings.Cut(line, ": ")
		return !strings.HasPrefix(what, "package ") && path != "entrain/browser" && !strings.HasPrefix(path, "entrain/transport/")
	}))
}

func TestEachKindOfBreakLosesALine(t *testing.T) {
	lines := func(source string) []string {
		set := token.NewFileSet()
		f, err := parser.ParseFile(set, "", "package p\n"+source, 0)
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := new(types.Config).Check("p", set, []*ast.File{f}, nil)
		if err != nil {
			t.Fatal(err)
		}
		var s surface
		s.list(pkg)
		return s.lines
	}
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F() {}", "func F(...int) {}", true},
		{"func F(...int) {}", "func F([]int) {}", true},
		{"func F[T any]() {}", "func F[T comparable]() {}", true},
		{"const C = 1", "const C = 2", true},
		{"type I interface{ A() }", "type I interface{ A(); B() }", true},
		{"type S struct{ A int }", "type S struct{ A, B int }", true},
		{"type S struct{ A, B int }", "type S struct{ B, A int }", true},
		{"type S struct{ A, b int }", "type S struct{ A int; b []int }", true},
		{"type N int; func (N) M() {}", "type N int; func (*N) M() {}", true},
		{"type N int32", "type N int64", true},
		{"func F(a int, f func(b int)) {}", "func F(c int, g func(d int)) {}", false},
		{"type S struct{ _ [0]func(); A int }", "type S struct{ _ [0]func(); B []int; A int }; func (S) M() {}", false},
	} {
		if lost := without(lines(c.before), lines(c.after)); (len(lost) > 0) != c.breaks {
			t.Errorf("from %q to %q, these are lost: %q", c.before, c.after, lost)
		}
	}
}
