package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/cmd/entrain/internal/project"
	"github.com/entrain/entrain/netsim"
)

// clientFlags choose the browser's client.
type clientFlags struct {
	Client string `placeholder:"DIR" help:"The client's folder, in place of client/ in the game's folder."`
	Game   string `placeholder:"NAME" help:"The variable to bind for a TypeScript client, if the rules export several games."`
}

// open returns the game in a folder, with that client.
func (f clientFlags) open(ctx context.Context, dir string) (*project.Project, error) {
	p, err := project.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	return p, p.UseClient(f.Client)
}

// A linkFlag is a link that has been checked: terms, a preset or a trace file.
type linkFlag job.Link

func (l *linkFlag) UnmarshalText(text []byte) error {
	value := string(text)
	_, err := netsim.ParseLink(value)
	if err == nil {
		*l = linkFlag{Terms: value}
		return nil
	}
	if _, missing := os.Stat(value); missing != nil && !looksLikeFile(value) {
		return err
	}
	trace, err := readTrace(value)
	*l = linkFlag{Trace: trace}
	return err
}

func looksLikeFile(value string) bool {
	return !strings.Contains(value, ",") && slices.Contains([]string{".csv", ".tsv", ".txt", ".log", ".gz"}, strings.ToLower(filepath.Ext(value)))
}

// readTrace returns the text of a valid trace file, which may be gzipped.
func readTrace(path string) ([]byte, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var from io.Reader = bytes.NewReader(file)
	if unzipped, err := gzip.NewReader(bytes.NewReader(file)); err == nil {
		from = unzipped
	}
	var text bytes.Buffer
	if _, err := netsim.ReadTrace(io.TeeReader(from, &text)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text.Bytes(), nil
}

// readTickets returns the tickets in a file, which has white space between them.
func readTickets(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	return strings.Fields(strings.TrimPrefix(string(text), "\ufeff")), err
}
