package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/entrain/entrain/cmd/entrain/internal/output"
)

type versionCommand struct {
	JSON bool `help:"Print JSON."`
}

func (v *versionCommand) Run(c console) error {
	about := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{"(devel)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		about.Version = info.Main.Version
	}
	if v.JSON {
		return output.JSON(c.out, about)
	}
	_, err := fmt.Fprintln(c.out, "entrain", about.Version, about.Go, about.Platform)
	return err
}
