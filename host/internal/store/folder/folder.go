// Package folder is a store in a folder, which several processes may share:
//
//	KEY        a value, as it is. Its version is its hash.
//	partial/   values that are being written
//	locks/     empty files, each locked while some of the keys are compared and replaced
//	locks/use  locked by each server that runs on the folder
package folder

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/host/internal/store"
)

const (
	// stripes is the number of locks. A process that is paused while it has one holds up only that one's keys.
	stripes   = 64
	lockRetry = 2 * time.Millisecond
	// abandonedAfter is the age at which a partial file has no writer.
	abandonedAfter = time.Hour
	// oldPartial marks a partial file of format 1, which lay beside the saves.
	oldPartial = ".partial-"
)

// A Store is a [store.Store].
type Store struct {
	dir string
	use *flock.Flock
}

// Open prepares a folder, making it if need be.
func Open(dir string) (*Store, error) {
	s := &Store{dir: dir}
	for _, sub := range []string{"partial", "locks"} {
		if err := os.MkdirAll(s.Path(sub), 0o700); err != nil {
			return nil, err
		}
	}
	s.use = flock.New(s.Path("locks/use"))
	return s, nil
}

// Use marks the folder as a server's until Close, and clears away what interrupted writes
// left behind. Only servers that say they are shared can use one folder at a time.
func (s *Store) Use(shared bool) error {
	lock := s.use.TryLock
	if shared {
		lock = s.use.TryRLock
	}
	if ok, err := lock(); err != nil {
		return err
	} else if !ok {
		return fmt.Errorf("another server is using %s: stop it, give this one another folder, or join the two with -nats", s.dir)
	}
	for _, pattern := range []string{"partial/*", "*/*" + oldPartial + "*"} {
		names, _ := fs.Glob(os.DirFS(s.dir), pattern) // tidying is no reason to fail
		for _, name := range names {
			if info, err := os.Stat(s.Path(name)); err == nil && (!shared || time.Since(info.ModTime()) > abandonedAfter) {
				_ = os.Remove(s.Path(name))
			}
		}
	}
	return nil
}

// Close ends a Use.
func (s *Store) Close() error { return s.use.Close() }

// Path returns the file of a key.
func (s *Store) Path(key string) string { return filepath.Join(s.dir, filepath.FromSlash(key)) }

func versionOf(value []byte) string {
	sum := xxh3.Hash128(value).Bytes()
	return hex.EncodeToString(sum[:])
}

// Get implements [store.Store].
func (s *Store) Get(_ context.Context, key string) ([]byte, string, error) {
	value, err := os.ReadFile(s.Path(key))
	if err != nil {
		return nil, "", err
	}
	return value, versionOf(value), nil
}

// Put implements [store.Store]. Whenever the process or the machine stops, the file
// holds either the old value or the new one.
func (s *Store) Put(ctx context.Context, key string, value []byte, version string) (string, error) {
	f, err := os.CreateTemp(s.Path("partial"), "")
	if err != nil {
		return "", err
	}
	_, err = f.Write(value)
	err = errors.Join(err, f.Sync(), f.Close())
	if err == nil && version == "" {
		err = s.makeFolder(filepath.Dir(s.Path(key)))
	}
	if err == nil {
		err = s.change(ctx, key, version, func(path string) error { return os.Rename(f.Name(), path) })
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return "", err
	}
	return versionOf(value), nil
}

func (s *Store) makeFolder(path string) error {
	if err := os.Mkdir(path, 0o700); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return syncFolder(s.dir)
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, key, version string) error {
	if version == "" {
		return store.ErrConflict
	}
	return s.change(ctx, key, version, os.Remove)
}

// change calls f on a key's file if that has the version, and makes the result durable.
func (s *Store) change(ctx context.Context, key, version string, f func(path string) error) error {
	lock := flock.New(s.Path("locks/" + strconv.FormatUint(xxh3.HashString(key)%stripes, 10)))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	_, current, err := s.Get(ctx, key)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
	case current != version:
		err = store.ErrConflict
	default:
		err = f(s.Path(key))
	}
	if err := errors.Join(err, lock.Close()); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(s.Path(key)))
}

// syncFolder makes a rename durable. Windows cannot sync a folder.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	d, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// List implements [store.Store].
func (s *Store) List(_ context.Context, folder string, each func(string, int64, time.Time)) error {
	entries, err := os.ReadDir(s.Path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		if info, gone := e.Info(); gone == nil && !e.IsDir() && !strings.Contains(e.Name(), oldPartial) {
			each(folder+"/"+e.Name(), info.Size(), info.ModTime())
		}
	}
	return err
}
