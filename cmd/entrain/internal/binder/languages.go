package binder

import (
	"context"

	"github.com/entrain/entrain/internal/tool/bind"
)

// languages make all the files of each language.
var languages = map[string]func(*binding, context.Context) (bind.Files, error){
	C:          (*binding).cFiles,
	CSharp:     (*binding).csharp,
	TypeScript: (*binding).typeScript,
}
