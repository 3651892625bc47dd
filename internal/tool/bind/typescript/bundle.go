package typescript

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/entrain/entrain/internal/tool/bind"
)

// bundle returns the entries as JavaScript, with what they share in runtime.js. The generated sources
// count as files of the folder runtime.
func bundle(generated map[string][]byte) (bind.Files, error) {
	resolve := func(a api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Namespace: "entrain", Path: path.Join(path.Dir(a.Importer), a.Path)}, nil
	}
	load := func(a api.OnLoadArgs) (api.OnLoadResult, error) {
		text := entries[a.Path] + string(generated[a.Path])
		if text != "" {
			return api.OnLoadResult{Contents: &text, Loader: api.LoaderJS}, nil
		}
		source, err := runtime.ReadFile(path.Join("runtime", a.Path))
		return api.OnLoadResult{Contents: new(string(source)), Loader: api.LoaderTS}, err
	}
	result := api.Build(api.BuildOptions{
		EntryPoints: slices.Sorted(maps.Keys(entries)), Outdir: os.TempDir(), // where nothing is written
		Bundle: true, Splitting: true, ChunkNames: "runtime", Format: api.FormatESModule, Target: api.ES2022,
		Banner: map[string]string{"js": header}, LogLevel: api.LogLevelSilent,
		Plugins: []api.Plugin{{Name: "runtime", Setup: func(b api.PluginBuild) {
			b.OnResolve(api.OnResolveOptions{Filter: "."}, resolve)
			b.OnLoad(api.OnLoadOptions{Filter: "."}, load)
		}}},
	})
	if len(result.Errors) > 0 {
		return nil, fmt.Errorf("making the package's JavaScript: %s", api.FormatMessages(result.Errors, api.FormatMessagesOptions{})[0])
	}
	files := bind.Files{}
	for _, f := range result.OutputFiles {
		files[filepath.Base(f.Path)] = f.Contents
	}
	return files, nil
}
