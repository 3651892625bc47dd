// Package roomstore keeps rooms in a data folder:
//
//	id                               tells this folder from other nodes' folders
//	rooms/room-NAME.save             a line of JSON, then what Server.Save wrote
//	replays/room-NAME.TIME.N.replay  a recording
//
// In NAME every byte but a to z, digits, "-" and "_" is escaped as in a URL.
package roomstore

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	prefix     = "room-" // keeps clear of names that Windows reserves
	saveSuffix = ".save"
	tempInfix  = ".partial-"
)

// A Header is how a saved room was opened.
type Header struct {
	Kind    string `json:"kind"`
	Options string `json:"options"`
	Private bool   `json:"private"`
}

// A Store is a data folder. One room's methods are called one at a time.
type Store struct {
	id             string
	rooms, replays string
}

// Open prepares a folder, making it if need be.
func Open(dir string) (*Store, error) {
	s := &Store{rooms: filepath.Join(dir, "rooms"), replays: filepath.Join(dir, "replays")}
	for _, sub := range []string{s.rooms, s.replays} {
		if err := os.MkdirAll(sub, 0o700); err != nil {
			return nil, err
		}
	}
	var err error
	s.id, err = identify(filepath.Join(dir, "id"))
	return s, err
}

// identify reads the folder's ID, or makes one. Of several nodes that start on
// a new shared folder, the one that creates the file decides.
func identify(path string) (string, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = f.WriteString(rand.Text() + "\n")
		err = errors.Join(err, f.Sync(), f.Close())
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	text, err := os.ReadFile(path)
	id := strings.TrimSpace(string(text))
	if err == nil && id == "" {
		err = fmt.Errorf("%s is empty: remove it and start again", path)
	}
	return id, err
}

// ID is the same for all processes that use this folder, and for no other.
func (s *Store) ID() string { return s.id }

func fileName(room string) string {
	name := []byte(prefix)
	for _, b := range []byte(room) {
		if 'a' <= b && b <= 'z' || '0' <= b && b <= '9' || b == '-' || b == '_' {
			name = append(name, b)
		} else {
			name = fmt.Appendf(name, "%%%02X", b)
		}
	}
	return string(name)
}

// Path is where a room's save is.
func (s *Store) Path(room string) string { return filepath.Join(s.rooms, fileName(room)+saveSuffix) }

// Has reports whether a room may have a save: only a sure "no" is false.
func (s *Store) Has(room string) bool {
	_, err := os.Stat(s.Path(room))
	return !errors.Is(err, fs.ErrNotExist)
}

// Rooms lists the rooms that have a save.
func (s *Store) Rooms() ([]string, error) {
	entries, err := os.ReadDir(s.rooms)
	var rooms []string
	for _, e := range entries {
		room, _ := url.PathUnescape(strings.TrimSuffix(strings.TrimPrefix(e.Name(), prefix), saveSuffix))
		if e.Name() == fileName(room)+saveSuffix {
			rooms = append(rooms, room)
		}
	}
	return rooms, err
}

// Load reads a room's save, and clears away what interrupted saves left behind.
// If there is none, its error matches [fs.ErrNotExist].
func (s *Store) Load(room string) (Header, io.Reader, error) {
	entries, _ := os.ReadDir(s.rooms) // tidying is no reason to fail
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), fileName(room)+tempInfix) {
			_ = os.Remove(filepath.Join(s.rooms, e.Name()))
		}
	}
	data, err := os.ReadFile(s.Path(room))
	if err != nil {
		return Header{}, nil, err
	}
	var h Header
	line, match, _ := bytes.Cut(data, []byte("\n"))
	if err := json.Unmarshal(line, &h); err != nil {
		return Header{}, nil, fmt.Errorf("%s is not a saved room: %w", s.Path(room), err)
	}
	return h, bytes.NewReader(match), nil
}

// Save replaces a room's save with what write produces. Whenever the process or
// the machine stops, the file holds either the old save or the new one.
func (s *Store) Save(room string, h Header, write func(io.Writer) error) error {
	f, err := os.CreateTemp(s.rooms, fileName(room)+tempInfix+"*")
	if err != nil {
		return err
	}
	err = errors.Join(fill(f, h, write), f.Close())
	if err == nil {
		err = os.Rename(f.Name(), s.Path(room))
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return err
	}
	return syncDir(s.rooms)
}

func fill(f *os.File, h Header, write func(io.Writer) error) error {
	w := bufio.NewWriter(f)
	if err := json.NewEncoder(w).Encode(h); err != nil {
		return err
	}
	if err := write(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return f.Sync()
}

// syncDir makes a rename durable. Windows cannot sync a folder.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// Remove deletes a room's save, if it has one.
func (s *Store) Remove(room string) error {
	if err := os.Remove(s.Path(room)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
