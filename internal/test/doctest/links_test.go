package doctest

import (
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	inlineCode = regexp.MustCompile("`[^`]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)|(?:src|href)="([^"]+)"`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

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

var citation = regexp.MustCompile(`\bdocs/[a-z0-9-]+\.md(#[a-z0-9-]+)?`)

func TestPagesThatTheCodeCitesExist(t *testing.T) {
	pages := readPages(t, tree)
	err := fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case isForeign(name, d) || name == "internal/test/doctest":
			return fs.SkipDir
		case !slices.Contains([]string{".go", ".ts", ".cs", ".h", ".tmpl"}, path.Ext(name)):
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		for _, target := range citation.FindAllString(string(text), -1) {
			if !resolves(pages, "README.md", target) {
				t.Errorf("%s cites %s, which does not exist", name, target)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
