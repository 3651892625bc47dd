package dev

import (
	"context"
	"fmt"
	"io"
	"net/url"

	"github.com/entrain/entrain/cmd/entrain/internal/binder"
	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/cmd/entrain/internal/vite"
)

// A viteClient is a page that imports the game's bindings. Vite serves it, and follows the edits to it.
type viteClient struct {
	project       *project.Project
	page          *vite.Page
	game          string
	scratch, wasm string
	log           io.Writer

	bindings    *binder.Staged
	stopModules func() // ends the compiling of the bindings' own WebAssembly
	vite        *server
}

func newViteClient(p *project.Project, o Options, scratch, wasm string) (*viteClient, error) {
	page, err := vite.Open(p.ClientDir())
	return &viteClient{project: p, page: page, game: o.Game, scratch: scratch, wasm: wasm, log: o.Stderr, stopModules: func() {}}, err
}

func (c *viteClient) prepare(ctx context.Context) (project.Build, error) {
	c.stopModules()
	err := c.page.Install(ctx, c.log)
	if err == nil {
		c.bindings, err = binder.Stage(ctx, c.project, c.game, c.page.Bindings(), c.scratch)
	}
	if err != nil {
		return project.Build{}, err
	}
	return c.bindings.DevLibrary(c.wasm), nil
}

func (c *viteClient) publish(ctx context.Context) (*url.URL, error) {
	if err := c.bindings.WriteSources(); err != nil {
		return nil, err
	}
	if c.vite == nil {
		cmd := c.page.Server()
		_, err := cmd.StdinPipe() // which closes with this process
		if err == nil {
			c.vite, err = startServer(ctx, "Vite", cmd, c.log, c.log)
		}
		if err != nil {
			return nil, err
		}
	}
	c.startModules(ctx)
	return c.vite.address(), nil
}

// startModules completes the bindings in the background, for programs other than the page, such as a bot in Node.
func (c *viteClient) startModules(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := c.bindings.WriteModules(ctx); err != nil && ctx.Err() == nil {
			fmt.Fprintf(c.log, "The WebAssembly in %s is out of date: %v\n", project.Short(c.page.Bindings()), err)
		}
	}()
	c.stopModules = func() {
		cancel()
		<-done
	}
}

func (c *viteClient) sources() (project.Build, []string) {
	return project.Build{Folder: ".", Target: project.Browser}, c.page.Settings()
}

func (c *viteClient) helper() *server { return c.vite }

func (c *viteClient) stop() {
	c.stopModules()
	c.vite.stop()
	c.vite = nil
}
