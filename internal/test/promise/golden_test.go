package promise

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// A golden file that was deleted and written again has another digest. The listing leaves
// a package's layer out of the path, so that moving the package changes no line.
func TestGoldenFilesAreThoseThatWereListed(t *testing.T) {
	tree := os.DirFS(moduleRoot(t))
	var lines []string
	for _, pattern := range []string{
		"internal/format/*/testdata/format*", "internal/test/promise/testdata/*.*",
		"host/internal/*/testdata/format*", "host/internal/*/*/testdata/format*", "browser/testdata/format*",
	} {
		names, _ := fs.Glob(tree, pattern) // the pattern is well formed
		for _, name := range names {
			data, err := fs.ReadFile(tree, name)
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(name, "internal/") {
				name = "internal/" + strings.SplitN(name, "/", 3)[2]
			}
			lines = append(lines, fmt.Sprintf("%s %x", name, sha256.Sum256(data)))
		}
	}
	Hold(t, "golden.txt", lines)
}
