package binder

import (
	"context"
	"os"
	"path/filepath"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/cmd/entrain/internal/wasm"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/typescript"
)

func (b *binding) typeScript(ctx context.Context) (bind.Files, error) {
	files, err := typescript.Generate(b.model)
	if err != nil {
		return nil, err
	}
	// One after the other, so that the second finds the packages compiled.
	for _, build := range []project.Build{b.library(project.WASI, typescript.ClientWasm, false), b.library(project.WASI, typescript.LocalWasm, true)} {
		if err := b.project.Build(ctx, build); err != nil {
			return nil, err
		}
		module, err := os.ReadFile(build.Output)
		if err != nil {
			return nil, err
		}
		files[filepath.Base(build.Output)] = wasm.JoinData(module)
	}
	return files, nil
}
