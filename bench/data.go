package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// recording returns a gzipped file of the data folder. It skips the workload if there is
// no such folder, and fails it if the folder lacks the file.
func (t *trial) recording(name string) []byte {
	if t.data == "" {
		t.skip("it needs " + name + ": name the folder of recordings with -data")
	}
	path := filepath.Join(t.data, name)
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("there is no %s", path)
	}
	t.check(err)
	defer f.Close()
	var data []byte
	z, err := gzip.NewReader(f)
	if err == nil {
		data, err = io.ReadAll(z)
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return data
}

// table returns some columns of a recording that is a CSV of integers.
func (t *trial) table(name string, columns ...string) (rows [][]int32) {
	lines, err := csv.NewReader(bytes.NewReader(t.recording(name))).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if len(lines) < 2 {
		t.Fatalf("%s has no records", name)
	}
	rows = make([][]int32, len(lines)-1)
	for _, column := range columns {
		at := slices.Index(lines[0], column)
		if at < 0 {
			t.Fatalf("%s has no column %s", name, column)
		}
		for i, line := range lines[1:] {
			v, err := strconv.ParseInt(line[at], 10, 32)
			if err != nil {
				t.Fatalf("%s, line %d: %v", name, i+2, err)
			}
			rows[i] = append(rows[i], int32(v))
		}
	}
	return rows
}
