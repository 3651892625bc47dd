package binder

import (
	"context"

	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/csharp"
)

// csharp makes the C# source, and the shared library beside it.
func (b *binding) csharp(ctx context.Context) (bind.Files, error) {
	files, err := csharp.Generate(b.model)
	if err != nil {
		return nil, err
	}
	return files, b.addSharedLibrary(ctx, files)
}
