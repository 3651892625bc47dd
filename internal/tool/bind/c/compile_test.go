//go:build e2e && linux

package c

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/tool/bind/c/testdata/awkward"
)

// TestE2EAwkwardHeadersCompile puts two games in one file, after the system's headers, and with warnings that engines often add.
func TestE2EAwkwardHeadersCompile(t *testing.T) {
	folder, bare := t.TempDir(), load(t, "awkward", awkward.Bare)
	bare.Package = "time"
	for _, files := range []map[string][]byte{generate(t, load(t, "awkward", awkward.Game)), generate(t, bare)} {
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	const warnings = " -Wall -Wextra -Wpedantic -Werror -Wconversion -Wshadow -Wcast-qual -Wundef"
	run := func(line string) {
		args := append(strings.Fields(line), "-I", folder)
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
	for _, compiler := range []string{
		"gcc -x c -std=c99", "gcc -x c -std=gnu2x", "g++ -x c++ -std=c++11", "g++ -x c++ -std=gnu++20",
		"x86_64-w64-mingw32-gcc -x c -std=c99", "x86_64-w64-mingw32-g++ -x c++ -std=c++11",
	} {
		run(compiler + warnings + " -Wcast-align=strict -fsyntax-only testdata/use.c")
	}
	run("clang-tidy --quiet testdata/use.c -- -std=c99" + warnings)
}
