package binder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/entrain/entrain/internal/tool/bind"
)

// write puts files in a folder, unless that would replace a text that someone else wrote. It leaves alone
// those that are the same, so that nothing which watches the folder rebuilds for them.
func write(folder string, files bind.Files) error {
	changed := map[string][]byte{}
	for name, data := range files {
		path := filepath.Join(folder, filepath.FromSlash(name))
		switch old, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			changed[path] = data
		case err != nil:
			return err
		case generated(data) && !generated(old):
			return fmt.Errorf("%s was not written by entrain bind, and would be replaced: give the bindings a folder of their own", path)
		case !bytes.Equal(old, data):
			changed[path] = data
		}
	}
	for path, data := range changed {
		if err := replace(path, data); err != nil {
			return err
		}
	}
	return nil
}

func generated(data []byte) bool {
	return bytes.Contains(data[:min(len(data), 512)], []byte(bind.Generated))
}

// replace gives a path a new file. Writing into the old one would crash a program that has it loaded.
func replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	next := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new")
	defer os.Remove(next)
	if err := os.WriteFile(next, data, 0o666); err != nil {
		return err
	}
	return os.Rename(next, path)
}
