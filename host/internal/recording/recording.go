// Package recording writes replays to a data folder, as replays/room-NAME.TIME.N.replay.
package recording

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/entrain/entrain/host/internal/records"
)

const (
	flushEvery = time.Second
	maxPending = 64 << 20
)

var errSlowDisk = errors.New("the disk cannot keep up with the recording")

// A Recording is a file whose Write never waits for the disk.
type Recording struct {
	path    string
	closing chan struct{}
	closed  chan error

	mu      sync.Mutex
	pending []byte
	err     error
}

// Suffix ends a recording's name.
const Suffix = ".replay"

// Folder returns where a data folder has its recordings.
func Folder(data string) string { return filepath.Join(data, "replays") }

// Start starts a new recording of a room, in a folder that exists.
func Start(folder, room string, now time.Time) (*Recording, error) {
	f, err := os.CreateTemp(folder, records.FileName(room)+now.UTC().Format(".20060102T150405Z")+".*"+Suffix)
	if err != nil {
		return nil, err
	}
	r := &Recording{path: f.Name(), closing: make(chan struct{}), closed: make(chan error)}
	go func() { r.closed <- errors.Join(r.drain(f), f.Close()) }()
	return r, nil
}

// Path is where the recording is.
func (r *Recording) Path() string { return r.path }

// Write queues p, or reports an earlier failure.
func (r *Recording) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil && len(r.pending) > maxPending {
		r.err = errSlowDisk
	}
	if r.err != nil {
		return 0, r.err
	}
	r.pending = append(r.pending, p...)
	return len(p), nil
}

func (r *Recording) drain(to io.Writer) error {
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	var batch []byte
	for last := false; !last; {
		select {
		case <-ticker.C:
		case <-r.closing:
			last = true
		}
		r.mu.Lock()
		batch, r.pending = r.pending, batch[:0]
		r.mu.Unlock()
		if _, err := to.Write(batch); err != nil {
			return r.fail(err)
		}
	}
	return r.fail(nil)
}

// fail notes err, and returns the first failure.
func (r *Recording) fail(err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
	return r.err
}

// Close writes what is queued and returns the first failure. Call it once.
func (r *Recording) Close() error {
	close(r.closing)
	return <-r.closed
}

// Discard is Close for a match that never began: it removes the file.
func (r *Recording) Discard() {
	_ = r.Close()
	_ = os.Remove(r.path)
}
