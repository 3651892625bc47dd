package doctest

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

const (
	root   = "../../.."
	module = "github.com/entrain/entrain"
)

var tree = os.DirFS(root)

// A page is a Markdown file, with its fenced blocks set apart.
type page struct {
	prose  []string // by line; empty within a block
	blocks []block  // those in Go, and excerpts in any language
}

type block struct {
	line       int    // of its fence, from 1
	verb, rest string // of the comment before it, if there is one
	code       string
}

var directive = regexp.MustCompile(`^<!-- (from|beside|given) (.+) -->$`)

func parsePage(text string) (p page) {
	p.prose = strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i := 0; i < len(p.prose); i++ {
		language, fenced := strings.CutPrefix(strings.TrimSpace(p.prose[i]), "```")
		if !fenced {
			continue
		}
		b := block{line: i + 1}
		if m := directive.FindStringSubmatch(strings.TrimSpace(p.prose[max(i-1, 0)])); m != nil {
			b.verb, b.rest = m[1], m[2]
		}
		for i++; i < len(p.prose) && strings.TrimSpace(p.prose[i]) != "```"; i++ {
			b.code, p.prose[i] = b.code+p.prose[i]+"\n", ""
		}
		if language == "go" || b.verb == "from" {
			p.blocks = append(p.blocks, b)
		}
	}
	return p
}

// isForeign reports whether an entry is a folder that holds none of this project's files.
func isForeign(name string, d fs.DirEntry) bool {
	return d.IsDir() && name != "." && (d.Name()[0] == '.' || d.Name() == "node_modules")
}

// isAside reports whether an entry is a folder that the go command would pass over.
func isAside(name string, d fs.DirEntry) bool {
	return isForeign(name, d) || d.IsDir() && d.Name() == "testdata"
}

// readPages returns the Markdown files of a tree, by path.
func readPages(t *testing.T, files fs.FS) map[string]page {
	t.Helper()
	pages := map[string]page{}
	err := fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case isAside(name, d):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			text, err := fs.ReadFile(files, name)
			pages[name] = parsePage(string(text))
			return err
		}
		return nil
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}
	return pages
}
