// Package store is the contract of a place for saves and profiles, and a store in memory.
// The packages below it hold the others.
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// ErrConflict says that a key's version is not the one that a write was made for.
var ErrConflict = errors.New("the stored value has changed since it was read")

// A Store is host.Store, which has the contract.
type Store interface {
	Get(ctx context.Context, key string) (value []byte, version string, err error)
	Put(ctx context.Context, key string, value []byte, version string) (next string, err error)
	Delete(ctx context.Context, key, version string) error
	List(ctx context.Context, folder string, each func(key string, size int64, written time.Time)) error
}

// A KeyLister is a store that can name a folder's keys for much less than List costs.
type KeyLister interface {
	// Keys returns every key in a folder, in any order, and perhaps some that have been deleted.
	Keys(ctx context.Context, folder string) ([]string, error)
}

// GetOrPut returns a key's value, which it first sets if there is none. Of several nodes that do so at once, the first decides.
func GetOrPut(ctx context.Context, s Store, key string, fresh []byte) ([]byte, error) {
	value, _, err := s.Get(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = s.Put(ctx, key, fresh, "")
		if err == nil || errors.Is(err, ErrConflict) {
			value, _, err = s.Get(ctx, key)
		}
	}
	return value, err
}

// idKey holds a store's ID.
const idKey = "id"

// ID returns what tells a store from all others, which it makes if need be.
func ID(ctx context.Context, s Store) (string, error) {
	text, err := GetOrPut(ctx, s, idKey, []byte(rand.Text()+"\n"))
	id := strings.TrimSpace(string(text))
	if err == nil && id == "" {
		err = fmt.Errorf("its %q is empty: remove that and start again", idKey)
	}
	return id, err
}
