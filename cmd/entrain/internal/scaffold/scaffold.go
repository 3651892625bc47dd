// Package scaffold writes a new game.
package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"go/format"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"golang.org/x/mod/module"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

// templates has a folder of the files that every game gets, and one for each kind of client.
//
//go:embed template
var templates embed.FS

// The kinds of client.
const (
	Go         = "go"
	TypeScript = "ts"
)

// A Game is what the templates are filled with.
type Game struct {
	Dir     string
	Name    string // for people
	Module  string
	Package string
	Mode    string // the name of a constant in package entrain
	Client  string // Go or TypeScript
}

// Plan names the parts of a game. The name is a folder, or a module path such as
// github.com/me/tag. The module's path may be empty. The client is in Go.
func Plan(name, modulePath, mode string) (Game, error) {
	if strings.TrimSpace(name) == "" {
		return Game{}, errors.New("the game needs a name")
	}
	g := Game{Dir: filepath.Clean(name), Module: modulePath, Client: Go, Mode: strings.ToUpper(mode[:1]) + mode[1:]}
	if isModulePath(name) {
		prefix, _, _ := module.SplitPathVersion(name)
		g.Dir, g.Module = path.Base(prefix), cmp.Or(modulePath, name)
	}
	absolute, err := filepath.Abs(g.Dir)
	if err != nil {
		return Game{}, err
	}
	g.Name = filepath.Base(absolute)
	g.Package = packageName(g.Name)
	g.Module = cmp.Or(g.Module, "example.com/"+g.Package)
	return g, module.CheckImportPath(g.Module)
}

func isModulePath(name string) bool {
	first, _, nested := strings.Cut(name, "/")
	_, err := os.Stat(first)
	return nested && err != nil && module.CheckPath(name) == nil
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9]`)
	// reserved names mean something to the go command, or to Windows.
	reserved = regexp.MustCompile(`^(main|init|internal|vendor|testdata|documentation|v\d+|con|prn|aux|nul|com\d|lpt\d)$`)
)

func packageName(name string) string {
	name = notInName.ReplaceAllString(strings.ToLower(name), "")
	if !token.IsIdentifier(name) || reserved.MatchString(name) {
		return "game" + name
	}
	return name
}

// Write makes the game's files, and fetches what they need. It overwrites nothing.
func (g Game) Write(ctx context.Context, source Source) error {
	files, err := g.render()
	if err != nil {
		return err
	}
	files["go.mod"], err = source.goMod(g.Module)
	if err != nil {
		return err
	}
	if g.Client == TypeScript { // some npm packages have Go files in them
		files["go.mod"] = append(files["go.mod"], "\nignore node_modules\n"...)
	}
	files["go.sum"] = source.sums
	if err := g.checkEmpty(); err != nil {
		return err
	}
	for name, data := range files {
		file := filepath.Join(g.Dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, data, 0o666); err != nil {
			return err
		}
	}
	if _, err := project.Go(ctx, g.Dir, []string{"GOWORK=off"}, "mod", "tidy"); err != nil {
		return fmt.Errorf("the game is in %s, but its modules could not be fetched; run `go mod tidy` there once this is fixed:\n%w", g.Dir, err)
	}
	return nil
}

// checkEmpty allows a folder that is missing, empty or a fresh repository.
func (g Game) checkEmpty() error {
	entries, err := os.ReadDir(g.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot make a game in %s: %w", g.Dir, errors.Unwrap(err))
	}
	for _, e := range entries {
		if e.Name() != ".git" && e.Name() != ".DS_Store" {
			return fmt.Errorf("%s already has files in it, such as %s: choose another name", g.Dir, e.Name())
		}
	}
	return nil
}

func (g Game) render() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, folder := range []string{"template/common", "template/" + g.Client} {
		err := fs.WalkDir(templates, folder, func(file string, e fs.DirEntry, err error) error {
			if err != nil || e.IsDir() {
				return err
			}
			name := strings.TrimSuffix(strings.TrimPrefix(file, folder+"/"), ".tmpl")
			if name == "gitignore" {
				name = ".gitignore"
			}
			files[name], err = g.fill(file)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// fill returns the text of an embedded file. One whose name does not end in .tmpl is the same for every game.
func (g Game) fill(file string) ([]byte, error) {
	if path.Ext(file) != ".tmpl" {
		return templates.ReadFile(file)
	}
	var text bytes.Buffer
	if err := template.Must(template.ParseFS(templates, file)).Execute(&text, g); err != nil {
		return nil, err
	}
	if strings.HasSuffix(file, ".go.tmpl") {
		return format.Source(text.Bytes())
	}
	return text.Bytes(), nil
}
