package host

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/entrain/entrain/host/internal/delay"
	"github.com/entrain/entrain/host/internal/natsconn"
	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/host/internal/store"
	"github.com/entrain/entrain/host/internal/store/folder"
	"github.com/entrain/entrain/host/internal/store/natsstore"
	"github.com/entrain/entrain/host/internal/store/pgstore"
)

// A Store keeps saved rooms and profiles, for any number of nodes at once. Package storetest
// checks one. Its methods are called from many goroutines, and should return when ctx ends.
// The host never closes it, and no release adds a method to this interface.
//
// A key is NAME or FOLDER/NAME, in at most 250 bytes; each part has ASCII letters, digits and
// "-_.%". A value may be empty, or many megabytes. A version is any text but "", and differs
// between two values of one key. The host never writes the same value twice, so a hash will do.
//
// Get, Put and Delete each take effect whole and at one moment, and a write that returns nil is
// durable. After any error but [ErrConflict], a write may have been made, or may be yet.
type Store interface {
	// Get returns a key's value and version as of the last write by any node. The value is
	// the caller's to keep. If the key has none, the error matches [io/fs.ErrNotExist].
	Get(ctx context.Context, key string) (value []byte, version string, err error)
	// Put sets a key's value if its version is still the given one, where "" means that it has no
	// value, and returns the new version. Otherwise the error matches [ErrConflict]. Put does
	// not change value, or use it after it has returned.
	Put(ctx context.Context, key string, value []byte, version string) (next string, err error)
	// Delete removes a key's value if it has the given version. Otherwise, or if the key has no
	// value, the error matches [ErrConflict].
	Delete(ctx context.Context, key, version string) error
	// List calls each once for every key FOLDER/NAME of a folder, with its value's size in bytes and
	// the time of its last write. The calls come one at a time, in any order, and do not use the store.
	// A key that is added or deleted meanwhile may be left out. A folder with no keys is no error.
	List(ctx context.Context, folder string, each func(key string, size int64, written time.Time)) error
}

// ErrConflict is matched by a [Store]'s error for a write that was not made, because the key's
// version is not the given one.
var ErrConflict = store.ErrConflict

const (
	// storeTimeout bounds one save, or one other use of a store.
	storeTimeout = 5 * time.Second
	// storeWait is how long a program that is starting waits for its store.
	storeWait = 10 * time.Second
)

// A closingStore is one that this package has opened.
type closingStore interface {
	Store
	Close() error
}

type borrowed struct{ Store }

func (borrowed) Close() error { return nil }

// natsStore matches the URLs of NATS servers, or the word that stands for Config.NATS, and any name of a stream.
var natsStore = regexp.MustCompile(`^(nats|(?:nats|tls)://.*?)(?:/([\w-]{1,64})?)?$`)

// ownStore opens the store that c names. It returns nil if c names none.
func (c Config) ownStore(ctx context.Context) (closingStore, error) {
	switch {
	case c.Store != nil:
		return borrowed{c.Store}, nil
	case c.StoreURL != "":
		return c.openStore(ctx, c.StoreURL)
	case c.DataDir != "":
		return openFolder(c.DataDir)
	}
	return nil, nil
}

func openFolder(dir string) (closingStore, error) {
	s, err := folder.Open(dir)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// openStore opens a store as [Config.StoreURL] names one. No error shows the URL, which may have a password.
func (c Config) openStore(ctx context.Context, url string) (closingStore, error) {
	url = strings.TrimSpace(url)
	switch nats := natsStore.FindStringSubmatch(url); {
	case isFolder(url):
		return openFolder(url)
	case nats != nil:
		return c.openNATS(ctx, nats[1], nats[2])
	case strings.HasPrefix(url, "postgres://"), strings.HasPrefix(url, "postgresql://"):
		s, err := pgstore.New(url, c.gameName())
		if err != nil {
			return nil, err
		}
		return awaited(ctx, s, s.Prepare)
	}
	return nil, errors.New("a store is a folder, a URL that starts with postgres://, nats:// or tls://, or the word nats")
}

// notFolder matches what names a server, rightly or not, and must not become a folder that nodes do not share.
var notFolder = regexp.MustCompile(`^$|://|^(nats|postgres|postgresql):|\b(host|dbname)=|:\d+(/|$)`)

func isFolder(url string) bool { return !notFolder.MatchString(url) && !natsStore.MatchString(url) }

func (c Config) openNATS(ctx context.Context, url, name string) (closingStore, error) {
	const size, share = 1 << 30, 2
	config := c.natsConfig()
	if url != "nats" {
		config.URL = url
	} else if c.NATS == "" {
		return nil, errors.New("the store nats is the server of -nats, which is not given")
	}
	if name == "" {
		name = c.gameName()
	}
	conn, err := natsconn.Dial(config, name+" store")
	if err != nil {
		return nil, err
	}
	s := natsstore.New(conn, natsstore.Config{Stream: name + "-store", Size: size, Share: share})
	return awaited(ctx, s, s.Prepare)
}

func (c Config) natsConfig() natsconn.Config {
	return natsconn.Config{URL: c.NATS, Credentials: c.NATSCredentials, Replicas: c.NATSReplicas, Log: c.Log}
}

// awaited returns s once prepare succeeds, or closes it.
func awaited(ctx context.Context, s closingStore, prepare func(context.Context) error) (closingStore, error) {
	if err := retry(ctx, storeWait, storeTimeout/2, prepare); err != nil {
		_ = s.Close() // it has done nothing
		return nil, fmt.Errorf("it cannot be used: %w", err)
	}
	return s, nil
}

// retry calls try, for up to each at a time, until it succeeds, finds its room lost, or fails after total has passed.
func retry(ctx context.Context, total, each time.Duration, try func(context.Context) error) error {
	for began := time.Now(); ; {
		bounded, cancel := context.WithTimeout(ctx, each)
		err := try(bounded)
		cancel()
		if err == nil || records.IsLost(err) || time.Since(began) > total || delay.Sleep(ctx, lookEvery) != nil {
			return err
		}
	}
}
