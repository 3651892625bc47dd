// Package promise holds tests to the listings in the folder api, each line of which
// is something that no release may take back. Its own tests list the Go API and the
// golden files, and play tapes of the wire and files of earlier releases.
// docs/compatibility.md has the promises.
package promise

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var add = flag.Bool("promise", false, "add what is new to the listings in api, and write golden files that are missing")

// Hold fails the test unless the lines that are true today are those of a listing.
// With the flag -promise it adds new lines. It never removes one.
func Hold(t *testing.T, listing string, today []string) {
	t.Helper()
	path := filepath.Join(moduleRoot(t), "api", listing)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	broken, fresh := without(listed, today), without(today, listed)
	switch {
	case len(broken) > 0:
		t.Errorf("api/%s promises what is no longer so:\n- %s", listing, strings.Join(broken, "\n- "))
		if len(fresh) > 0 {
			t.Logf("and these are new:\n+ %s", strings.Join(fresh, "\n+ "))
		}
	case len(fresh) > 0 && *add:
		write(t, path, []byte(strings.Join(without(today, nil), "\n")+"\n"))
	case len(fresh) > 0:
		t.Errorf("api/%s lacks these; to keep them for ever, run this test with -promise:\n+ %s", listing, strings.Join(fresh, "\n+ "))
	}
}

// without returns the lines that are not among others, sorted and once each.
func without(lines, others []string) []string {
	rest := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	slices.Sort(rest)
	return slices.Compact(rest)
}

// Golden returns a file's contents. With the flag -promise it first writes what
// produce gives, if there is no such file. It never replaces one.
func Golden(t *testing.T, path string, produce func() []byte) []byte {
	t.Helper()
	if _, err := os.Stat(path); *add && errors.Is(err, fs.ErrNotExist) {
		write(t, path, produce())
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v: for a new format, run this test with -promise", err)
	}
	return data
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

func moduleRoot(t *testing.T) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("the test is not in a module: %v", err)
	return ""
}
