package storetest_test

import (
	"testing"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/host/internal/store"
	"github.com/entrain/entrain/host/internal/store/folder"
	"github.com/entrain/entrain/host/storetest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) (a, b host.Store) {
		s := new(store.Memory)
		return s, s
	})
}

func TestFolder(t *testing.T) {
	storetest.Run(t, func(t *testing.T) (a, b host.Store) {
		dir := t.TempDir()
		return must(folder.Open(dir)), must(folder.Open(dir))
	})
}
