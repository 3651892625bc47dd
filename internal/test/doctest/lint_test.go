package doctest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"testing"
)

// headerWrites returns where the header of an if or a switch has a statement that is not a declaration.
func headerWrites(f *ast.File) (at []token.Pos) {
	for node := range ast.Preorder(f) {
		var header ast.Stmt
		switch n := node.(type) {
		case *ast.IfStmt:
			header = n.Init
		case *ast.SwitchStmt:
			header = n.Init
		case *ast.TypeSwitchStmt:
			header = n.Init
		}
		if assign, ok := header.(*ast.AssignStmt); header != nil && (!ok || assign.Tok != token.DEFINE) {
			at = append(at, header.Pos())
		}
	}
	return at
}

// golangci-lint has no such rule, and sees only the files of the platforms that it is run for.
func TestLintAHeaderOnlyDeclares(t *testing.T) {
	set := token.NewFileSet()
	err := fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case isForeign(name, d):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		f, err := parser.ParseFile(set, path.Join(root, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, at := range headerWrites(f) {
			t.Errorf("%v: a header may only declare with :=, so put this statement on a line of its own", set.Position(at))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWritesInHeadersAreFound(t *testing.T) {
	set := token.NewFileSet()
	f, err := parser.ParseFile(set, "", `package p; func _() {
		if n := f(); n > 0 {}
		if n = f(); n > 0 {}
		if n > 0 {} else if n++; n > 0 {}
		switch f(); n {}
		switch n += 1; v.(type) {}
		switch n := f(); n {}
	}`, 0)
	if err != nil {
		t.Fatal(err)
	}
	var lines []int
	for _, at := range headerWrites(f) {
		lines = append(lines, set.Position(at).Line)
	}
	if want := []int{3, 4, 5, 6}; !slices.Equal(lines, want) {
		t.Errorf("found lines %v, want %v", lines, want)
	}
}
