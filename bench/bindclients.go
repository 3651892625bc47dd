package main

import (
	"bytes"
	"context"
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed testdata/client.*
var boundClients embed.FS

const module = "github.com/entrain/entrain"

// A boundLanguage says how to make the clients of a workload. Each function returns a command.
type boundLanguage struct {
	name            string
	needs           []string // programs
	build, goClient func(workshop) []string
}

var boundLanguages = []boundLanguage{
	{"ts", []string{"node"}, workshop.typeScript, workshop.goInWasm},
	{"c", []string{"cc"}, workshop.c, workshop.goNative},
	{"dotnet", []string{"cc", "dotnet"}, workshop.dotnet, workshop.goNative},
	{"mono", []string{"cc", "dotnet", "mono"}, workshop.mono, workshop.goNative},
}

// A workshop is a folder with the sources of the clients, in which they are built.
type workshop struct {
	*trial
	dir string
	env []string // of what it starts
}

func (t *trial) newWorkshop(needs []string) workshop {
	for _, program := range needs {
		if _, err := exec.LookPath(program); err != nil {
			t.skip("it needs " + program)
		}
	}
	dir, err := os.MkdirTemp("", "entrain-bench-")
	t.check(err)
	sources, err := fs.Sub(boundClients, "testdata")
	t.check(err)
	t.check(os.CopyFS(dir, sources))
	return workshop{t, dir, os.Environ()}
}

func (w workshop) with(env ...string) workshop {
	w.env = slices.Concat(w.env, env)
	return w
}

func (w workshop) path(name string) string { return filepath.Join(w.dir, name) }

// start starts a program, and returns a function that waits for its output.
func (w workshop) start(ctx context.Context, args ...string) (wait func() string) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = w.env, &stdout, &stderr
	w.check(cmd.Start())
	return func() string {
		if err := cmd.Wait(); err != nil {
			w.Fatalf("%s: %v\n%s%s", strings.Join(args, " "), err, stdout.Bytes()[max(0, stdout.Len()-2000):], &stderr)
		}
		return stdout.String()
	}
}

func (w workshop) run(args ...string) string {
	return strings.TrimSpace(w.start(context.Background(), args...)())
}

func (w workshop) bind(language, game string) {
	w.run("go", "run", module+"/cmd/entrain", "bind", "--target", language, module+"/"+game, "-o", w.path("game"))
}

func (w workshop) goNative() []string {
	w.run("go", "build", "-o", w.path("go-client"), module+"/bench/testdata/go")
	return []string{w.path("go-client")}
}

func (w workshop) goInWasm() []string {
	w.with("GOOS=js", "GOARCH=wasm").run("go", "build", "-o", w.path("go.wasm"), module+"/bench/testdata/go")
	return []string{"node", filepath.Join(w.run("go", "env", "GOROOT"), "lib", "wasm", "wasm_exec_node.js"), w.path("go.wasm")}
}

func (w workshop) typeScript() []string {
	w.bind("ts", "bench/bound")
	w.check(os.WriteFile(w.path("package.json"), []byte(`{"type": "module"}`), 0o644))
	return []string{"node", w.path("client.ts")}
}

func (w workshop) c() []string {
	w.bind("c", "bench/bound")
	game := w.path("game")
	w.run("cc", "-O2", "-Wall", "-Werror", "-o", w.path("c-client"), w.path("client.c"), "-I", game, "-L", game, "-lentrain_bound", "-Wl,-rpath,"+game)
	return []string{w.path("c-client")}
}

// sdk runs .NET's SDK, which then reaches no network.
func (w workshop) sdk(args ...string) string {
	return w.with("DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1", "DOTNET_GENERATE_ASPNET_CERTIFICATE=false",
		"DOTNET_NOLOGO=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1").run(append([]string{"dotnet"}, args...)...)
}

// dotnet, like mono, puts the program beside the shared library.
func (w workshop) dotnet() []string {
	w.bind("csharp", "bench/bound")
	w.sdk("build", w.dir, "-c", "Release", "--source", w.dir, "--disable-build-servers")
	out := w.path("bin/Release/net10.0")
	w.check(os.CopyFS(out, os.DirFS(w.path("game"))))
	return []string{"dotnet", filepath.Join(out, "client.dll")}
}

// mono uses the SDK's compiler, since Mono's own stops at C# 7.
func (w workshop) mono() []string {
	w.bind("csharp", "bench/bound")
	compiler := w.sdk("msbuild", w.dir, "-getProperty:RoslynTargetsPath")
	w.sdk(filepath.Join(compiler, "bincore", "csc.dll"), "-optimize", "-lib:/usr/lib/mono/4.5", "-nostdlib", "-r:mscorlib.dll,System.dll,System.Core.dll",
		"-out:"+w.path("game/client.exe"), w.path("client.cs"), w.path("game/*.cs"))
	return []string{"mono", w.path("game/client.exe")}
}
