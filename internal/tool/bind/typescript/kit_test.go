package typescript

import (
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/entrain/entrain/internal/test/bindtest"
)

func TestGoPagesHaveTodaysKit(t *testing.T) {
	files, err := build(nil, api.BuildOptions{
		EntryPoints: []string{"kit/go.ts"}, Format: api.FormatIIFE, MinifyWhitespace: true, MinifySyntax: true, MinifyIdentifiers: true, LineLimit: 500,
	})
	if err != nil {
		t.Fatal(err)
	}
	bindtest.Fresh(t, "../../kit/kit.gen.js", files["go.js"])
}
