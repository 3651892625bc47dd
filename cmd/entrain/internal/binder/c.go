package binder

import (
	"context"

	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/c"
)

// cFiles makes the headers and the shared library, and for Windows what MSVC needs to link with that.
func (b *binding) cFiles(ctx context.Context) (bind.Files, error) {
	files, err := c.Generate(b.model)
	if err != nil {
		return nil, err
	}
	if b.Target.OS == "windows" {
		name, text := c.Definition(b.model)
		files[name] = text
	}
	return files, b.addSharedLibrary(ctx, files)
}
