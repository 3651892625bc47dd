package project

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// Rules say where a game is declared.
type Rules struct {
	Path     string // the package's import path
	Variable string
}

// Rules finds the game in the variable of a name, or if that is empty, in the obvious one.
func (p *Project) Rules(ctx context.Context, name string) (Rules, error) {
	name, err := p.gameVariable(name)
	if err != nil {
		return Rules{}, err
	}
	// With -deps this fails for an import that go.mod lacks, which a generated program would take at any version.
	path, err := Go(ctx, p.Dir, Native.Env(), "list", "-deps", "-buildvcs=false", "-f", "{{if not .DepOnly}}{{.ImportPath}}{{end}}", ".")
	return Rules{strings.TrimSpace(string(path)), name}, err
}

const mainPackage = `package main

import (
	glue %q
	rules %q
)

%s
`

// Main returns a Build of a main package with some declarations, which know the rules as rules and Glue as glue.
// The package lies below the rules, so it may import them wherever they are.
func (r Rules) Main(declarations string) Build {
	return Build{Folder: "entrain-job", Added: map[string][]byte{"main.go": fmt.Appendf(nil, mainPackage, Glue, r.Path, declarations)}, generated: true}
}

// Job returns a Build, into a folder, of a program whose main hands the game to a function of Glue.
func (r Rules) Job(function, folder string) Build {
	b := r.Main(fmt.Sprintf("func main() { glue.%s(rules.%s) }", function, r.Variable))
	b.Target, b.Tag, b.Output = Native, "entrain_"+strings.ToLower(function), filepath.Join(folder, Native.Program(b.Folder))
	return b
}

func (p *Project) gameVariable(name string) (string, error) {
	files := goFiles(p.Dir)
	if len(files) == 0 {
		return "", fmt.Errorf("%s has no Go files: name the folder of the game's rules", p.Dir)
	}
	var all, games []string
	for _, path := range files {
		file, err := parser.ParseFile(token.NewFileSet(), Short(path), nil, parser.SkipObjectResolution)
		if err != nil {
			return "", fmt.Errorf("%s does not compile:\n%w", p.Name(), err)
		}
		if file.Name.Name == "main" {
			continue
		}
		for variable, isGame := range exportedVariables(file) {
			all = append(all, variable)
			if isGame {
				games = append(games, variable)
			}
		}
	}
	slices.Sort(games)
	switch {
	case name != "" && !slices.Contains(all, name):
		return "", fmt.Errorf("%s exports no variable %s", p.Dir, name)
	case name != "":
		return name, nil
	case slices.Contains(all, "Game"):
		return "Game", nil
	case len(games) == 1:
		return games[0], nil
	case len(games) > 1:
		return "", fmt.Errorf("%s exports the games %s: choose one with --game", p.Dir, strings.Join(games, ", "))
	}
	return "", fmt.Errorf("%s exports no game: the rules need `var Game = sim.Game[World, Input]{...}` in a package other than main", p.Dir)
}

// exportedVariables tells for each whether it is declared as a Game[W, I].
func exportedVariables(file *ast.File) map[string]bool {
	found := map[string]bool{}
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.VAR {
			continue
		}
		for _, spec := range group.Specs {
			spec := spec.(*ast.ValueSpec)
			for i, name := range spec.Names {
				if name.IsExported() {
					found[name.Name] = isGame(spec.Type) || i < len(spec.Values) && isGame(spec.Values[i])
				}
			}
		}
	}
	return found
}

func isGame(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CompositeLit:
		return isGame(e.Type)
	case *ast.IndexListExpr:
		return isGame(e.X)
	case *ast.SelectorExpr:
		return e.Sel.Name == "Game"
	}
	return false
}
