package binder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/tool/bind"
)

func TestWriteReplacesOnlyItsOwnFilesThatHaveChanged(t *testing.T) {
	dir := t.TempDir()
	ours := func(text string) []byte { return []byte("// " + bind.Generated + "\n" + text) }
	stat := func(name string) os.FileInfo {
		f, err := os.Open(filepath.Join(dir, name)) // on Windows, only an open file is known by more than its name
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		info, _ := f.Stat()
		return info
	}
	if err := write(dir, bind.Files{"same.h": ours("1"), "deep/lib.so": {1}}); err != nil {
		t.Fatal(err)
	}
	same, library := stat("same.h"), stat("deep/lib.so")
	if err := write(dir, bind.Files{"same.h": ours("1"), "deep/lib.so": {2}}); err != nil {
		t.Fatal(err)
	}
	if !os.SameFile(same, stat("same.h")) || os.SameFile(library, stat("deep/lib.so")) {
		t.Error("a file that was the same was replaced, or a library that may be loaded was written into")
	}

	if err := os.WriteFile(filepath.Join(dir, "mine.h"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := write(dir, bind.Files{"same.h": ours("2"), "mine.h": ours("2")})
	mine, _ := os.ReadFile(filepath.Join(dir, "mine.h"))
	if err == nil || !strings.Contains(err.Error(), "mine.h was not written by entrain bind") || string(mine) != "mine" || !os.SameFile(same, stat("same.h")) {
		t.Errorf("got %v, and mine.h has %q", err, mine)
	}
}
