package project

import (
	"context"
	"path/filepath"
	"strings"
)

// Sources returns the folders of the packages that a program is built from, and
// the other files that matter to it. It leaves out what cannot be edited: the
// standard library and the module cache. It does its best with broken code.
func (p *Project) Sources(ctx context.Context, b Build) (folders, files []string) {
	const format = `{{if and .Dir (not .Standard)}}D{{.Dir}}{{range .EmbedFiles}}{{"\n"}}F{{$.Dir}}/{{.}}{{end}}{{end}}`
	args := append([]string{"list", "-e", "-deps", "-buildvcs=false", "-f", format}, p.flags(b.Tag)...)
	out, _ := Go(ctx, p.Dir, b.Target.Env(), append(args, "./"+b.Folder)...)
	files = []string{p.env.GOMOD, filepath.Join(p.Root(), "go.sum")}
	if filepath.IsAbs(p.env.GOWORK) {
		files = append(files, p.env.GOWORK)
	}
	for line := range strings.Lines(string(out)) {
		switch path := filepath.Clean(strings.TrimRight(line[1:], "\r\n")); {
		case within(path, p.env.GOMODCACHE):
		case line[0] == 'D':
			folders = append(folders, path)
		case line[0] == 'F':
			files = append(files, path)
		}
	}
	return folders, files
}
