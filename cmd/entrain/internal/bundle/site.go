package bundle

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/entrain/entrain/cmd/entrain/internal/binder"
	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/cmd/entrain/internal/vite"
	"github.com/entrain/entrain/cmd/entrain/internal/wasm"
)

// A site is a game's web files, by slash-separated name.
type site map[string][]byte

// gather builds the client, and returns its site.
func gather(ctx context.Context, p *project.Project, r Request) (site, error) {
	scratch, err := os.MkdirTemp("", "entrain-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if p.HasVitePage() {
		return viteSite(ctx, p, r, scratch)
	}
	return goSite(ctx, p, scratch)
}

func goSite(ctx context.Context, p *project.Project, scratch string) (_ site, err error) {
	s := site{project.Index: p.DefaultIndex()}
	if err := s.addFolder(p.Static()); err != nil {
		return nil, err
	}
	s[project.Runtime], err = p.RuntimeScript()
	if err != nil {
		return nil, err
	}
	client := project.Build{Folder: p.ClientFolder(), Target: project.Browser, Output: filepath.Join(scratch, project.Wasm), Release: true}
	if err := p.Build(ctx, client); err != nil {
		return nil, err
	}
	// Left from a build by hand, these would be served instead.
	delete(s, project.Wasm+".gz")
	delete(s, project.Wasm+".br")
	module, err := os.ReadFile(client.Output)
	s[project.Wasm] = wasm.JoinData(module)
	return s, err
}

func viteSite(ctx context.Context, p *project.Project, r Request, scratch string) (site, error) {
	page, err := vite.Open(p.ClientDir())
	if err != nil {
		return nil, err
	}
	if err := page.Install(ctx, r.Progress); err != nil {
		return nil, err
	}
	if _, err := binder.Bind(ctx, p, binder.Request{Language: binder.TypeScript, Game: r.Game, Output: page.Bindings()}); err != nil {
		return nil, err
	}
	warnings, err := page.Build(ctx, scratch)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(r.Progress, "%s", warnings)
	s := site{}
	return s, s.addFolder(scratch)
}

// addFolder adds the published files of a folder, which may be missing.
func (s site) addFolder(dir string) error {
	names, err := project.PublishedFiles(dir)
	for i := 0; i < len(names) && err == nil; i++ {
		s[names[i]], err = os.ReadFile(filepath.Join(dir, names[i]))
	}
	return err
}
