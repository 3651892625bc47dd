package binder

import (
	"context"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/typescript"
)

// Staged are TypeScript bindings that are made in stages, for entrain dev. A page there needs only the
// sources and DevLibrary, so it does not have to wait for the package's own WebAssembly.
type Staged struct {
	binding binding
	sources bind.Files
}

// Stage generates the sources of the bindings for a folder, and writes nothing there. It and WriteModules
// work in the folder scratch. game is as in a Request.
func Stage(ctx context.Context, p *project.Project, game, output, scratch string) (_ *Staged, err error) {
	b := binding{Request: Request{Language: TypeScript, Game: game, Output: output}, project: p, scratch: scratch}
	b.rules, err = p.Rules(ctx, game)
	if err == nil {
		b.model, err = b.describe(ctx)
	}
	if err != nil {
		return nil, err
	}
	sources, err := typescript.Generate(b.model)
	return &Staged{b, sources}, err
}

// DevLibrary returns the Build of a program that stands in for both of the package's modules, and has
// what a Go client has under entrain dev.
func (s *Staged) DevLibrary(output string) project.Build {
	build := s.binding.rules.Main("func main() {\n\tglue." + s.binding.export(true) + "\n\tglue.ServePage()\n}")
	build.Target, build.Tag, build.Output = project.Browser, "entrain_bind,entrain_dev", output
	return build
}

// WriteSources writes all of the package but its WebAssembly.
func (s *Staged) WriteSources() error { return write(s.binding.Output, s.sources) }

// WriteModules compiles and writes the rest.
func (s *Staged) WriteModules(ctx context.Context) error {
	modules := bind.Files{}
	if err := s.binding.addModules(ctx, modules); err != nil {
		return err
	}
	return write(s.binding.Output, modules)
}
