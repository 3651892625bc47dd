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

	"github.com/entrain/entrain/netsim"
)

// A mode is the name of an entrain.Mode, or empty.
type mode string

func (m *mode) UnmarshalText(text []byte) error {
	*m = mode(bytes.ToLower(text))
	if !slices.Contains([]mode{"predicted", "delayed", "lockstep", "rollback"}, *m) {
		return fmt.Errorf("no mode is called %q: use predicted, delayed, lockstep or rollback", text)
	}
	return nil
}

// A linkFlag is a checked link, in the forms that netsim reads.
type linkFlag struct {
	terms string
	trace []byte
}

func (l *linkFlag) given() bool { return l.terms != "" || l.trace != nil }

func (l *linkFlag) UnmarshalText(text []byte) error {
	value := string(text)
	_, err := netsim.ParseLink(value)
	if err == nil {
		*l = linkFlag{terms: value}
		return nil
	}
	if _, missing := os.Stat(value); missing != nil && !looksLikeFile(value) {
		return err
	}
	trace, err := readTrace(value)
	*l = linkFlag{trace: trace}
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
