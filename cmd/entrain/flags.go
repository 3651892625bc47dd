package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/entrain/entrain/cmd/entrain/internal/job"
	"github.com/entrain/entrain/netsim"
)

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
