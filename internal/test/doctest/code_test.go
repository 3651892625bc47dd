package doctest

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template"
)

var (
	packageClause = regexp.MustCompile(`(?m)^package (\w+)`)
	forBrowser    = regexp.MustCompile(`(?m)^//go:build js|"` + module + `/browser"`)
)

func TestCodeInTheManualHolds(t *testing.T) {
	for name, p := range readPages(t, tree) {
		for _, b := range p.blocks {
			if err := b.check(); err != nil {
				t.Errorf("%s:%d: %v", name, b.line, err)
			}
		}
	}
}

func TestFaultyCodeIsFound(t *testing.T) {
	for text, want := range map[string]string{
		"```go\npackage a\nvar n int = \"\"\n```":           "cannot use",
		"<!-- given var n int -->\n```go\nsim.Gone(n)\n```": "undefined: sim.Gone",
		"```go\nif {\n```": "missing condition",
		"<!-- from go.mod -->\n```go\nrequire (\n// ...\nnil\n```": `"nil"`,
		"<!-- from go.mod -->\n```ts\nlet gone\n```":               `"let gone"`,
	} {
		if err := parsePage(text).blocks[0].check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want an error with %q", text, err, want)
		}
	}
}

func (b block) check() error {
	clause := packageClause.FindStringSubmatch(b.code)
	switch {
	case b.verb == "from":
		return checkExcerpt(b.code, b.rest)
	case b.verb == "beside" && clause == nil:
		return errors.New("a block that goes beside a file needs a package clause")
	case b.verb == "beside":
		other, err := readSource(b.rest, clause[1])
		if err != nil {
			return err
		}
		return checkTypes(b.code, other)
	case clause != nil:
		return checkTypes(b.code)
	}
	return checkFragment(b.code, b.rest)
}

// readSource returns a file of the module. A template is filled in for a game called name.
func readSource(file, name string) (string, error) {
	if !strings.HasSuffix(file, ".tmpl") {
		text, err := fs.ReadFile(tree, file)
		return string(text), err
	}
	var text strings.Builder
	t, err := template.ParseFS(tree, file)
	if err == nil {
		err = t.Execute(&text, map[string]string{"Name": name, "Package": name, "Module": name, "Mode": "Predicted"})
	}
	return text.String(), err
}

// words returns the lines that are not blank, with one space between their words.
func words(code string) (lines []string) {
	for line := range strings.Lines(code) {
		if f := strings.Fields(line); len(f) > 0 {
			lines = append(lines, strings.Join(f, " "))
		}
	}
	return lines
}

func checkExcerpt(code, file string) error {
	source, err := readSource(file, "game")
	if err != nil {
		return err
	}
	rest := words(source)
	for part := range strings.SplitSeq(code, "// ...\n") {
		run := words(part)
		for len(rest) >= len(run) && !slices.Equal(rest[:len(run)], run) {
			rest = rest[1:]
		}
		if len(rest) < len(run) {
			return fmt.Errorf("%s no longer has the lines that start with %q", file, run[0])
		}
		rest = rest[len(run):]
	}
	return nil
}

// fragmentImports are the packages that a fragment may use without importing them.
var fragmentImports = strings.Fields(strings.ReplaceAll(`bytes context log net/http os testing time
	~ ~/browser ~/examples/dots ~/fixed ~/gametest ~/host ~/netsim ~/physics ~/replay ~/sim ~/transport/auto ~/transport/webrtc ~/transport/ws`, "~", module))

// checkFragment type-checks declarations, statements, or the first followed by the
// second, beside the declarations that are given.
func checkFragment(code, given string) (err error) {
	head := "package p\n"
	for _, p := range fragmentImports {
		if regexp.MustCompile(`\b` + path.Base(p) + `\.[A-Z]`).MatchString(code + given) {
			head += "import " + strconv.Quote(p) + "\n"
		}
	}
	lines := strings.SplitAfter(code, "\n")
	for i := range slices.Backward(lines) {
		file := head + given + "\n" + strings.Join(lines[:i], "") + "\nfunc _() {\n" + strings.Join(lines[i:], "") + "\n}"
		_, err = parser.ParseFile(token.NewFileSet(), "", file, 0)
		if err == nil {
			return checkTypes(file)
		}
	}
	return err
}

func checkTypes(sources ...string) error {
	set := token.NewFileSet()
	var files []*ast.File
	var imports []string
	for _, source := range sources {
		f, err := parser.ParseFile(set, "", source, 0)
		if err != nil {
			return err
		}
		files = append(files, f)
		for _, spec := range f.Imports {
			imports = append(imports, strings.Trim(spec.Path.Value, `"`))
		}
	}
	exports, err := compile(imports, forBrowser.MatchString(sources[0]))
	if err != nil {
		return err
	}
	config := types.Config{Importer: importer.ForCompiler(set, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
	config.Error = func(e error) { // a block may show a result and leave it at that
		if !strings.Contains(e.Error(), "declared and not used") {
			err = errors.Join(err, e)
		}
	}
	_, _ = config.Check("block", set, files, nil) // its errors have gone to config.Error
	return err
}

// compile returns where the go command keeps the export data of each package.
func compile(packages []string, browser bool) (map[string]string, error) {
	exports := map[string]string{}
	if len(packages) == 0 {
		return exports, nil
	}
	var stderr bytes.Buffer
	cmd := exec.Command("go", append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, packages...)...)
	cmd.Stderr = &stderr
	if browser {
		cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	}
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w: %s", err, &stderr)
	}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	return exports, nil
}
