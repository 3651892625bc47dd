package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host"
)

// serveHere runs a host in this process, on loopback, until ctx ends. It returns the host's URL.
func serveHere[W, I any](ctx context.Context, open func(context.Context, host.Room) (*entrain.Server[W, I], error), c host.Config) string {
	listening := make(chan string)
	c.Addr, c.Listening = loopback, func(url, _ string) { listening <- url }
	c.Log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	go func() { die(host.Serve(ctx, open, c)) }()
	return <-listening
}
