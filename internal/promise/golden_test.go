package promise

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"testing"
)

// A golden file that was deleted and written again has another digest.
func TestGoldenFilesAreThoseThatWereListed(t *testing.T) {
	tree := os.DirFS(moduleRoot(t))
	var lines []string
	for _, pattern := range []string{"internal/*/testdata/format*", "internal/promise/testdata/wire*"} {
		names, _ := fs.Glob(tree, pattern) // the pattern is well formed
		for _, name := range names {
			data, err := fs.ReadFile(tree, name)
			if err != nil {
				t.Fatal(err)
			}
			lines = append(lines, fmt.Sprintf("%s %x", name, sha256.Sum256(data)))
		}
	}
	Hold(t, "golden.txt", lines)
}
