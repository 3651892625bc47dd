//go:build e2e && linux

package e2e

import (
	"path/filepath"
	"testing"
)

// Each program prints, for each depot, its crates, carts, weight and lock, and each crate's cart, length of trail and depot.
// The last weight is rounded to the step of the struct around it.
func TestE2EBindNestedTables(t *testing.T) {
	const want = "1 1 10 0 [1 3 0]; 1 1 10 1 [1 3 1]; 1 0 0 0 [1 3 2]; 0 0 0 0; 1 1 10 0 [1 3 4]; 1 1 12 0 [1 3 5]; mill 1"
	here, s := checkoutShell(t), studio{shell: shell{t: t, dir: t.TempDir()}}
	here.run("go", "build", "-o", s.dir+"/", "./cmd/entrain")
	bind := func(language string) {
		s.copyIn("e2e/testdata/nested", language)
		here.run(filepath.Join(s.dir, "entrain"), "bind", "--target", language, "./internal/test/nested", "-o", filepath.Join(s.dir, language, "bindings"))
	}

	bind("c")
	s.compile(`gcc %s -I c/bindings c/main.c -L c/bindings -l entrain_nested -Wl,-rpath,'$ORIGIN/bindings' -o c/main`, strictC)
	s.expect(s.run("c/main"), want)

	bind("csharp")
	s.expect(s.runLine(s.buildForMono("csharp")), want)

	bind("ts")
	s.write("ts/package.json", `{"type": "module"}`)
	s.expect(s.run("node", "ts/main.ts"), want)
}
