package dev

import (
	"context"
	"fmt"
	"net/url"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

// A client is the browser's side of a game: a goClient or a viteClient.
type client interface {
	// prepare returns the Build of the instrumented WebAssembly.
	prepare(ctx context.Context) (project.Build, error)
	// publish follows a build that succeeded. It returns the address that serves the page, or nil if the site does.
	publish(ctx context.Context) (*url.URL, error)
	// sources returns the package and the further files whose changes call for a build.
	sources() (project.Build, []string)
	// helper returns the process that serves the page, or nil.
	helper() *server
	stop()
}

// A goClient is a main package, whose page is in static files.
type goClient struct{ build project.Build }

func newGoClient(p *project.Project, wasm string) (goClient, error) {
	return goClient{project.Build{
		Folder: p.ClientFolder(), Target: project.Browser, Output: wasm, Tag: "entrain_dev",
		Added: map[string][]byte{"entrain_dev.go": fmt.Appendf(nil, "package main\n\nimport _ %q\n", project.Glue)},
	}}, p.Need(p.ClientFolder())
}

func (c goClient) prepare(context.Context) (project.Build, error) { return c.build, nil }
func (goClient) publish(context.Context) (*url.URL, error)        { return nil, nil }
func (c goClient) sources() (project.Build, []string)             { return c.build, nil }
func (goClient) helper() *server                                  { return nil }
func (goClient) stop()                                            {}
