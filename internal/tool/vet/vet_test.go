package vet

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis/unitchecker"
	"golang.org/x/tools/txtar"

	"github.com/entrain/entrain/internal/tool/vet/flow"
	"github.com/entrain/entrain/internal/tool/vet/lower"
)

// The test binary doubles as a tool for go vet.
func TestMain(m *testing.M) {
	if os.Getenv("ENTRAIN_TEST_VETTOOL") != "" {
		unitchecker.Main(Analyzer)
	}
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// archives returns the files of the named archives in testdata.
func archives(names ...string) map[string]string {
	files := map[string]string{}
	for _, name := range names {
		for _, f := range must(txtar.ParseFile("testdata/" + name + ".txtar")).Files {
			files[f.Name] = string(f.Data)
		}
	}
	return files
}

// module writes the files as a game's module that uses this checkout. Its path
// has no dot, like the standard library's.
func module(t testing.TB, files map[string]string) (dir string) {
	return namedModule(t, "mygame", files)
}

func namedModule(t testing.TB, name string, files map[string]string) (dir string) {
	dir, root := must(filepath.EvalSymlinks(t.TempDir())), must(filepath.Abs("../../.."))
	files = maps.Clone(files)
	files["go.sum"] = string(must(os.ReadFile(root + "/go.sum")))
	files["go.mod"] = strings.Replace(string(must(os.ReadFile(root+"/go.mod"))), lower.Module, name, 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", lower.Module, root)
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// expect checks that the findings are those of the "// want KIND TEXT" comments. It writes the files unless o has a Dir.
func expect(t *testing.T, files map[string]string, o Options) Report {
	t.Helper()
	if o.Dir == "" {
		o.Dir = module(t, files)
	}
	report, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	findings := slices.Clone(report.Findings)
	for name, text := range files {
		for i, line := range strings.Split(text, "\n") {
			_, want, ok := strings.Cut(line, "// want ")
			kind, words, _ := strings.Cut(want, " ")
			if !ok || !o.InputSync && (Kind(kind) == flow.Fused || Kind(kind) == flow.Unportable) {
				continue
			}
			at := slices.IndexFunc(findings, func(f Finding) bool {
				return f.File == filepath.Join(o.Dir, name) && f.Line == i+1 && f.Kind == Kind(kind) && f.Fix != "" && strings.Contains(f.String(), words)
			})
			if at < 0 {
				t.Errorf("%s:%d: missed: %s", name, i+1, line)
				continue
			}
			findings = slices.Delete(findings, at, at+1)
		}
	}
	for _, f := range findings {
		f = f.Relative(o.Dir)
		t.Errorf("false: %v\n%s", f, strings.Split(files[filepath.ToSlash(f.File)], "\n")[f.Line-1])
	}
	return report
}

func TestEachFaultIsFoundByEachRouteAndNoTwinIs(t *testing.T) {
	files := archives("world")
	maps.Copy(files, plantedFiles())
	expect(t, files, Options{InputSync: true})
}

func TestCallsAndPointersAreFollowedPrecisely(t *testing.T) {
	expect(t, archives("world", "flow", "floats", "allow", "hooks"), Options{InputSync: true})
}

func TestFloatsAreCheckedOnlyForInputSync(t *testing.T) {
	expect(t, archives("world", "floats"), Options{})
}

func TestAFindingShowsItsFixAndItsCalls(t *testing.T) {
	dir := module(t, archives("world", "chain"))
	report, err := Run(t.Context(), Options{Dir: dir}, "./server")
	if err != nil || len(report.Findings) != 1 {
		t.Fatal(report, err)
	}
	const want = `clock/clock.go:5:41: Step calls time.Now, which depends on the clock
	fix: count time in ticks, with Tick.Number and Tick.Rate
	from rules.age at rules/rules.go:12:46
	from rules.step at rules/rules.go:10:47`
	if got := filepath.ToSlash(report.Findings[0].Relative(dir).String()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWhatCannotBeCheckedIsAnError(t *testing.T) {
	dir := module(t, map[string]string{"idle/a.go": "package idle", "broken/a.go": "package broken\nvar x int = y"})
	for pattern, want := range map[string]string{
		"./idle": ErrNoGame.Error(), "fmt": ErrNoGame.Error(), "./broken": "a.go:2:13: undefined: y", "./absent": "absent", "idle/a.go": "not files",
	} {
		if _, err := Run(t.Context(), Options{Dir: dir}, pattern); err == nil || strings.Count(err.Error(), want) != 1 {
			t.Errorf("%s: %v; want %s", pattern, err, want)
		}
	}
}

func TestGoVetReportsEachFaultOnceInThePackageThatLeadsToIt(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "vet", "-vettool="+must(os.Executable()), "-entrain.input-sync", "./...")
	cmd.Dir, cmd.Env = module(t, archives("world", "chain", "floats")), append(os.Environ(), "ENTRAIN_TEST_VETTOOL=1")
	out, err := cmd.CombinedOutput()
	text := filepath.ToSlash(string(out))
	if err == nil || strings.Count(text, "time.Now") != 1 || !strings.Contains(text, "rules/rules.go:12:46: Step calls time.Now") ||
		!strings.Contains(text, "clock/clock.go:5:41") || !strings.Contains(text, "unrounded") {
		t.Errorf("%v:\n%s", err, out)
	}
}
