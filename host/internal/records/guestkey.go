package records

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"

	"github.com/entrain/entrain/host/internal/store"
)

const (
	// guestKeyName holds the secret that signs guests' tickets, as a line of hex.
	guestKeyName = "guest-key"
	guestKeySize = 32
)

// GuestKey returns a store's secret for guests' tickets, which it makes if there
// is none. Of several nodes that start at once, the first decides.
func GuestKey(ctx context.Context, s store.Store) ([]byte, error) {
	text, _, err := s.Get(ctx, guestKeyName)
	if errors.Is(err, fs.ErrNotExist) {
		key := make([]byte, guestKeySize)
		_, _ = rand.Read(key) // it never fails
		_, err = s.Put(ctx, guestKeyName, fmt.Appendf(nil, "%x\n", key), "")
		if err == nil || errors.Is(err, store.ErrConflict) {
			text, _, err = s.Get(ctx, guestKeyName)
		}
	}
	if err != nil {
		return nil, err
	}
	key, err := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || len(key) != guestKeySize {
		return nil, fmt.Errorf("its %q is damaged: restore that from a backup, or remove it to give every guest a new account", guestKeyName)
	}
	return key, nil
}
