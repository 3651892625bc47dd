package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func execute(t *testing.T, line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(t.Context(), strings.Fields(line), console{&out, &errs})
	return status, out.String(), errs.String()
}

func TestHelpIsPrintedHoweverItIsAskedFor(t *testing.T) {
	for line, want := range map[string]string{
		"": "Exit status", "help": "replay diff", "-h": "Commands:", "help dev": "--lan", "dev -help": "rough",
		"help replay dump": "--tick", "load --help": "--join-rate", "--version": "entrain ",
	} {
		if status, out, errs := execute(t, line); status != 0 || errs != "" || !strings.Contains(out, want) {
			t.Errorf("entrain %s: status %d, want %q in\n%s%s", line, status, want, out, errs)
		}
	}
}

func TestEachMistakeHasOneMessageAndItsStatus(t *testing.T) {
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"serve", 2, "serve"},
		{"new", 2, "`entrain new --help`"},
		{"dev -mode fast", 2, "use predicted, delayed, lockstep, rollback"},
		{"dev --link 150", 2, "150ms"},
		{"dev --link gone.csv", 2, "gone.csv"},
		{"dev --port 70000", 2, "--port"},
		{"dev --addr 8080", 2, "host and a port"},
		{"dev --lan --addr :1", 2, "together"},
		{"dev --replay a --bots 1", 2, "runs no server"},
		{"dev ./gone", 3, "no folder or package ./gone"},
		{"dev ../../sim --port 0", 3, "has no Go files"},
		{"new tag --client rust", 2, `"go","ts"`},
		{"dev ../../examples/dots --client gone", 3, "--client gone is not a folder with Go files or a package.json"},
		{"build ../../examples/dots --os amiga", 3, "no platform amiga"},
		{"new tag --entrain latest", 3, "neither a checkout"},
		{"replay info main.go", 3, "main.go: the file cannot be read: it is not an Entrain replay"},
		{"replay verify ../../examples/dots gone.replay", 3, "gone.replay"},
		{"replay dump ../../sim main.go", 3, "exports no game"},
		{"load . 127.0.0.1:1", 2, "not the address of a page"},
		{"load . http://127.0.0.1:1/ -n 0", 2, "--bots"},
		{"load . http://127.0.0.1:1/ -n 100000 --tickets main.go", 3, "need one each"},
	} {
		status, out, errs := execute(t, c.line)
		if status != c.status || out != "" || strings.Count(errs, "entrain: ") != 1 || !strings.Contains(errs, c.want) {
			t.Errorf("entrain %s: want status %d and %q, got %d:\n%s%s", c.line, c.status, c.want, status, out, errs)
		}
	}
}

func TestVersionIsJSONForAScript(t *testing.T) {
	_, out, _ := execute(t, "version -json")
	var v struct{ Version, Go string }
	if err := json.Unmarshal([]byte(out), &v); err != nil || v.Version == "" || !strings.HasPrefix(v.Go, "go") {
		t.Errorf("%v in %s", err, out)
	}
}

func TestServerFlagsKeepTheirOneDash(t *testing.T) {
	got := strings.Join(normalize(strings.Fields("dev -mode=rollback -o -1 . -- -record")), " ")
	if want := "dev --mode=rollback -o -1 . -- -record"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATraceMayBeGzippedAndItsErrorsNameTheFile(t *testing.T) {
	const trace = "send_ms,rtt_ms\n0,40\n20,\n40,60\n"
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(trace))
	_ = w.Close()
	for name, content := range map[string]string{"plain": trace, "trace.csv.gz": zipped.String(), "bad.csv": trace + "60,slow\n"} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		var l linkFlag
		switch err := l.UnmarshalText([]byte(path)); {
		case name != "bad.csv" && (err != nil || string(l.Trace) != trace):
			t.Errorf("%s: got %q, %v", name, l.Trace, err)
		case name == "bad.csv" && (err == nil || !strings.Contains(err.Error(), "bad.csv") || !strings.Contains(err.Error(), "line 5")):
			t.Errorf("%s: got %v", name, err)
		}
	}
}
