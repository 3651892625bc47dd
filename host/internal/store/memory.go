package store

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Memory is a [Store] that lasts as long as its process. The zero value is empty.
type Memory struct {
	mu      sync.Mutex
	entries map[string]entry
	writes  int
}

type entry struct {
	value   []byte
	version string
	written time.Time
}

// Get implements [Store].
func (m *Memory) Get(_ context.Context, key string) ([]byte, string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e, ok := m.entries[key]
	if !ok {
		return nil, "", fs.ErrNotExist
	}
	return bytes.Clone(e.value), e.version, nil
}

// Put implements [Store].
func (m *Memory) Put(_ context.Context, key string, value []byte, version string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries[key].version != version {
		return "", ErrConflict
	}
	if m.entries == nil {
		m.entries = map[string]entry{}
	}
	m.writes++
	m.entries[key] = entry{bytes.Clone(value), strconv.Itoa(m.writes), time.Now()}
	return m.entries[key].version, nil
}

// Delete implements [Store].
func (m *Memory) Delete(_ context.Context, key, version string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e, ok := m.entries[key]; !ok || e.version != version {
		return ErrConflict
	}
	delete(m.entries, key)
	return nil
}

// List implements [Store].
func (m *Memory) List(_ context.Context, folder string, each func(string, int64, time.Time)) error {
	m.mu.Lock()
	entries := maps.Clone(m.entries)
	m.mu.Unlock()
	for key, e := range entries {
		if strings.HasPrefix(key, folder+"/") {
			each(key, int64(len(e.value)), e.written)
		}
	}
	return nil
}
