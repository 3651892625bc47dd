package records

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"

	"github.com/entrain/entrain/host/internal/store"
)

const (
	// guestKeyName holds the secret that signs guests' tickets, as a line of hex.
	guestKeyName = "guest-key"
	guestKeySize = 32
)

// GuestKey returns a store's secret for guests' tickets, which it makes if there is none.
func GuestKey(ctx context.Context, s store.Store) ([]byte, error) {
	fresh := make([]byte, guestKeySize)
	_, _ = rand.Read(fresh) // it never fails
	text, err := store.GetOrPut(ctx, s, guestKeyName, fmt.Appendf(nil, "%x\n", fresh))
	if err != nil {
		return nil, err
	}
	key, err := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || len(key) != guestKeySize {
		return nil, fmt.Errorf("its %q is damaged: restore that from a backup, or remove it to give every guest a new account", guestKeyName)
	}
	return key, nil
}
