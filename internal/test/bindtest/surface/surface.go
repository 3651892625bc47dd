// Package surface lists what generated bindings declare in public, as lines that each stay true for as long as code
// that relies on them compiles and means the same. Comments, layout and the bodies of functions do not count.
package surface

import (
	"path"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/tool/bind"
)

// Of returns a line for each of a generator's files, and one for each thing that it declares.
func Of(t testing.TB, files bind.Files) (lines []string) {
	t.Helper()
	for name, text := range files {
		declared, err := list(name, string(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		lines = append(lines, "file "+name)
		for _, line := range declared {
			lines = append(lines, name+": "+line)
		}
	}
	return lines
}

var declarers = map[string]func(nodes) []string{".ts": listTypeScript, ".h": listC, ".cs": listCSharp}

func list(name, text string) ([]string, error) {
	switch {
	case name == "package.json":
		return listManifest(text)
	case name != "runtime.js" && strings.HasSuffix(name, ".js"):
		return listExports(text), nil
	case declarers[path.Ext(name)] == nil:
		return nil, nil
	}
	source, err := parse(strings.ReplaceAll(text, "global::", "")) // which only lengthens C#
	if err != nil {
		return nil, err
	}
	return declarers[path.Ext(name)](source), nil
}
