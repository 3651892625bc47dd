// Package bundle builds a game into one program: its server, holding its site.
package bundle

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/cmd/entrain/internal/wasm"
)

// A Result describes a program.
type Result struct {
	Path  string `json:"path"`
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	Bytes int64  `json:"bytes"`
	Files []File `json:"files"` // of the site; none if the game has no browser client
}

// A File is part of the site.
type File struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
	Sent  int    `json:"sent"` // as stored, and as a browser downloads it
}

const embedding = `package main

import (
	_ "embed"

	entrainGlue %q
)

//go:embed entrain_site.zip
var entrainSite []byte

func init() { entrainGlue.Serve(entrainSite) }
`

// Build writes the program to output. If it fails, what was there is left alone.
func Build(ctx context.Context, p *project.Project, target project.Target, output string) (Result, error) {
	r := Result{Path: output, OS: target.OS, Arch: target.Arch, Files: []File{}}
	output, err := filepath.Abs(output)
	if err != nil {
		return r, err
	}
	if err := p.Need(project.Server); err != nil {
		return r, err
	}
	server := project.Build{Folder: project.Server, Target: target, Output: output, Release: true}
	if p.Has(project.Client) {
		site, err := gather(ctx, p)
		if err != nil {
			return r, err
		}
		var archive []byte
		archive, r.Files, err = pack(site)
		if err != nil {
			return r, err
		}
		server.Tag = "entrain_build"
		server.Added = map[string][]byte{"entrain_site.go": fmt.Appendf(nil, embedding, project.Glue), "entrain_site.zip": archive}
	}
	if err := p.Build(ctx, server); err != nil {
		return r, err
	}
	info, err := os.Stat(output)
	if err != nil {
		return r, err
	}
	r.Bytes = info.Size()
	return r, nil
}

// gather compiles the client, and returns the files of the site by name.
func gather(ctx context.Context, p *project.Project) (map[string][]byte, error) {
	site := map[string][]byte{project.Index: p.DefaultIndex()}
	names, err := p.StaticFiles()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		site[name], err = os.ReadFile(filepath.Join(p.Static(), name))
		if err != nil {
			return nil, err
		}
	}
	site[project.Runtime], err = p.RuntimeScript()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "entrain-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	client := project.Build{Folder: project.Client, Target: project.Browser, Output: filepath.Join(scratch, project.Wasm), Release: true}
	if err := p.Build(ctx, client); err != nil {
		return nil, err
	}
	delete(site, project.Wasm+".gz") // left from a build by hand, it would be served instead
	module, err := os.ReadFile(client.Output)
	site[project.Wasm] = wasm.JoinData(module)
	return site, err
}

// pack returns an archive that compresses nothing itself, so that the server can
// send its members as they lie. A file that gzip shrinks is there as NAME.gz.
func pack(site map[string][]byte) ([]byte, []File, error) {
	var archive bytes.Buffer
	var files []File
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(site)) {
		member, data := name, site[name]
		if _, taken := site[name+".gz"]; !taken {
			if small := compress(data); len(small) < len(data)-len(data)/20 {
				member, data = name+".gz", small
			}
		}
		to, err := w.CreateHeader(&zip.FileHeader{Name: member, Method: zip.Store})
		if err == nil {
			_, err = to.Write(data)
		}
		if err != nil {
			return nil, nil, err
		}
		files = append(files, File{name, len(site[name]), len(data)})
	}
	err := w.Close()
	return archive.Bytes(), files, err
}

func compress(data []byte) []byte {
	var small bytes.Buffer
	w, _ := gzip.NewWriterLevel(&small, gzip.BestCompression) // the level is valid, and memory takes any write
	_, _ = w.Write(data)
	_ = w.Close()
	return small.Bytes()
}
