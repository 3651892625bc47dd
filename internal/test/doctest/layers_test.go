package doctest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var engines = []string{"internal/session", "internal/statesync", "internal/inputsync"}

// A closure is some of the module's packages and all others of it that they import,
// on any platform and under any build tag.
type closure struct {
	set     *token.FileSet
	files   map[string][]*ast.File // by folder
	outside map[string]string      // each import from beyond the module, and a folder that has it
}

func closureOf(t *testing.T, folders ...string) closure {
	t.Helper()
	c := closure{token.NewFileSet(), map[string][]*ast.File{}, map[string]string{}}
	for _, folder := range folders {
		c.add(t, folder)
	}
	return c
}

func (c closure) add(t *testing.T, folder string) {
	if c.files[folder] != nil {
		return
	}
	names, err := fs.Glob(tree, path.Join(folder, "*.go"))
	if err != nil || len(names) == 0 {
		t.Fatalf("%s has no Go files: %v", folder, err)
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		f, err := parser.ParseFile(c.set, path.Join(root, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		c.files[folder] = append(c.files[folder], f)
		for _, spec := range f.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if inner, ours := strings.CutPrefix(imported, module); ours {
				c.add(t, path.Join(".", inner))
			} else {
				c.outside[imported] = folder
			}
		}
	}
}

// wantNoNetwork allows, beside the standard library's offline part, only the hash.
// A library has to be added here by someone who has looked at what it imports.
func (c closure) wantNoNetwork(t *testing.T) {
	t.Helper()
	for imported, folder := range c.outside {
		first, _, _ := strings.Cut(imported, "/")
		network := first == "net" && imported != "net/netip" || slices.Contains([]string{"crypto/tls", "crypto/x509", "expvar", "log/syslog"}, imported)
		if network || strings.Contains(first, ".") && imported != "github.com/zeebo/xxh3" {
			t.Errorf("%s imports %s", folder, imported)
		}
	}
	for folder := range c.files {
		if strings.HasPrefix(folder, "transport/") {
			t.Errorf("the transport %s is linked", folder)
		}
	}
}

func TestEnginesUseNoNetwork(t *testing.T) { closureOf(t, engines...).wantNoNetwork(t) }

func TestTheRootPackageLinksNoTransport(t *testing.T) { closureOf(t, ".").wantNoNetwork(t) }

func TestEnginesReadNoClockAndStartNoGoroutine(t *testing.T) {
	clock := []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"}
	c := closureOf(t, engines...)
	for _, files := range c.files {
		for _, f := range files {
			for node := range ast.Preorder(f) {
				switch n := node.(type) {
				case *ast.GoStmt:
					t.Errorf("%v starts a goroutine", c.set.Position(n.Pos()))
				case *ast.SelectorExpr:
					x, _ := n.X.(*ast.Ident)
					if n.Sel.Name == "Go" || x != nil && x.Name == "time" && slices.Contains(clock, n.Sel.Name) {
						t.Errorf("%v uses %s", c.set.Position(n.Pos()), n.Sel.Name)
					}
				}
			}
		}
	}
}

func TestRulesImportNoEngine(t *testing.T) {
	c := closureOf(t, "sim", "fixed", "physics")
	c.wantNoNetwork(t)
	for folder := range c.files {
		if !slices.Contains([]string{"sim", "fixed", "internal/core"}, folder) && !strings.HasPrefix(folder, "physics") {
			t.Errorf("sim, fixed or physics imports %s", folder)
		}
	}
}

func TestAPageWithThePanelLinksNoPhysics(t *testing.T) {
	if closureOf(t, "browser", "internal/tool/panel").files["physics"] != nil {
		t.Error("what draws physics belongs in panel/shapes, which only a development build links")
	}
}

func TestNeitherEngineImportsTheOther(t *testing.T) {
	const state, input = "internal/statesync", "internal/inputsync"
	if closureOf(t, state).files[input] != nil || closureOf(t, input).files[state] != nil {
		t.Error("what both need belongs in session, or in a mechanism")
	}
}

var packageName = regexp.MustCompile("`([a-z0-9/]+)`|\\*([a-z/]+)\\*")

// readLayers returns each package's row in the architecture's table, from the top.
func readLayers(t *testing.T) map[string]int {
	t.Helper()
	text, err := fs.ReadFile(tree, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(strings.ReplaceAll(string(text), "\r", ""), "|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	layers := map[string]int{}
	for row, line := range strings.Split(table, "\n") {
		for _, m := range packageName.FindAllStringSubmatch(strings.Split(line, "|")[2], -1) {
			folder := m[1]
			if folder == "" {
				folder = "internal/" + m[2]
			} else if folder == path.Base(module) {
				folder = "."
			}
			if _, err := fs.Stat(tree, folder); err != nil {
				t.Errorf("the table has a package that is gone: %v", err)
			}
			layers[folder] = row
		}
	}
	return layers
}

func TestImportsRunDownTheArchitecturesTable(t *testing.T) {
	layers := readLayers(t)
	layerOf := func(folder string) int { // a package that is not named is in the layer of the one that it is in
		for name := folder; ; name = path.Dir(name) {
			if layer, ok := layers[name]; ok {
				return layer
			} else if path.Dir(name) == "." {
				t.Fatalf("docs/architecture.md gives %s no layer", folder)
			}
		}
	}
	err := fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case isAside(name, d):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		own := layerOf(path.Dir(name))
		f, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.ImportsOnly)
		for i := 0; err == nil && i < len(f.Imports); i++ {
			if inner, ours := strings.CutPrefix(strings.Trim(f.Imports[i].Path.Value, `"`), module); ours && layerOf(path.Join(".", inner)) < own {
				t.Errorf("%s imports %s, which is in a layer above it", name, f.Imports[i].Path.Value)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
