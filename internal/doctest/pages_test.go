package doctest

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	root   = "../.."
	module = "github.com/entrain/entrain"
)

var tree = os.DirFS(root)

// A page is a Markdown file, with its fenced blocks set apart.
type page struct {
	prose  []string // by line; empty within a block
	blocks []block  // those in Go
}

type block struct {
	line       int    // of its fence, from 1
	verb, file string // of the comment before it, if there is one
	code       string
}

var (
	directive  = regexp.MustCompile(`^<!-- (from|beside) (\S+) -->$`)
	inlineCode = regexp.MustCompile("`[^`]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)|(?:src|href)="([^"]+)"`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func parsePage(text string) (p page) {
	p.prose = strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i := 0; i < len(p.prose); i++ {
		language, fenced := strings.CutPrefix(strings.TrimSpace(p.prose[i]), "```")
		if !fenced {
			continue
		}
		b := block{line: i + 1}
		if m := directive.FindStringSubmatch(strings.TrimSpace(p.prose[max(i-1, 0)])); m != nil {
			b.verb, b.file = m[1], m[2]
		}
		for i++; i < len(p.prose) && strings.TrimSpace(p.prose[i]) != "```"; i++ {
			b.code, p.prose[i] = b.code+p.prose[i]+"\n", ""
		}
		if language == "go" {
			p.blocks = append(p.blocks, b)
		}
	}
	return p
}

// readPages returns the Markdown files of a tree, by path.
func readPages(t *testing.T, files fs.FS) map[string]page {
	t.Helper()
	pages := map[string]page{}
	err := fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name()[0] == '.' || d.Name() == "testdata"):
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

// hasHeading reports whether GitHub gives one of the page's headings this anchor.
func (p page) hasHeading(anchor string) bool {
	return slices.ContainsFunc(p.prose, func(line string) bool {
		words := notInSlug.ReplaceAllString(strings.ToLower(line), "")
		return strings.HasPrefix(line, "#") && strings.ReplaceAll(strings.TrimSpace(words), " ", "-") == anchor
	})
}

// resolves reports whether a link on the page called from leads somewhere.
func resolves(pages map[string]page, from, target string) bool {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "" {
		return err == nil
	}
	name := from
	if u.Path != "" {
		name = path.Join(path.Dir(from), u.Path)
	}
	if p, ok := pages[name]; ok && u.Fragment != "" {
		return p.hasHeading(u.Fragment)
	}
	_, err = fs.Stat(tree, name)
	return err == nil
}

func TestLinksResolve(t *testing.T) {
	pages := readPages(t, tree)
	for name, p := range pages {
		for i, line := range p.prose {
			for _, m := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(line, ""), -1) {
				if target := m[1] + m[2]; !resolves(pages, name, target) {
					t.Errorf("%s:%d: the link to %s leads nowhere", name, i+1, target)
				}
			}
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	pages := map[string]page{"docs/a.md": parsePage("## How `auto` chooses\n```\n# not a heading\n```\n")}
	for target, want := range map[string]bool{
		"#how-auto-chooses": true, "../go.mod": true, "https://example.com/": true,
		"a.md#not-a-heading": false, "go.mod": false,
	} {
		if got := resolves(pages, "docs/a.md", target); got != want {
			t.Errorf("%s resolves: %v, want %v", target, got, want)
		}
	}
}
