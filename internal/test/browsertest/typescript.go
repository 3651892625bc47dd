package browsertest

import (
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

// Bundle returns a TypeScript file and all that it imports as one script.
func Bundle(t testing.TB, file string) string {
	t.Helper()
	built := api.Build(api.BuildOptions{EntryPoints: []string{file}, Bundle: true, Format: api.FormatIIFE, Target: api.ES2022})
	if len(built.Errors) > 0 {
		t.Fatal(strings.Join(api.FormatMessages(built.Errors, api.FormatMessagesOptions{}), ""))
	}
	return string(built.OutputFiles[0].Contents)
}
