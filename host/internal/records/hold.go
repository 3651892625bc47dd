package records

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/entrain/entrain/host/internal/store"
)

// maxRaces bounds the attempts at one write.
const maxRaces = 4

// A LostError says that another writer has changed a room's record, so a hold on it is worth nothing.
type LostError struct {
	// Cluster is that of the node that has the room open now, or "".
	Cluster string
}

func (*LostError) Error() string { return "another writer has taken the room's save" }

// IsLost reports whether err is a [LostError].
func IsLost(err error) bool {
	_, ok := errors.AsType[*LostError](err)
	return ok
}

// A Hold is the right to write a room's record, for as long as no one else does. It belongs to one goroutine.
type Hold struct {
	store   store.Store
	key     string
	version string
	writer  string
	serial  int // makes each write differ, so that no version comes twice
}

// ReadRoom returns a room's record, or nil if it has none, and a hold that a first Write confirms.
func ReadRoom(ctx context.Context, s store.Store, room string) (*Room, *Hold, error) {
	h := &Hold{store: s, key: RoomKey(room), writer: rand.Text()}
	r, _, version, err := h.read(ctx)
	h.version = version
	return r, h, err
}

func (h *Hold) read(ctx context.Context) (_ *Room, writer, version string, err error) {
	data, version, err := h.store.Get(ctx, h.key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", "", nil
	} else if err != nil {
		return nil, "", "", err
	}
	r, writer, err := parseRoom(data)
	if err != nil {
		return nil, "", "", fmt.Errorf("%s: %w", h.key, err)
	}
	return &r, writer, version, nil
}

// Write replaces the record, or returns a [LostError]. After any other error the write may
// have been made, or may be yet, and the next one takes account of that.
func (h *Hold) Write(ctx context.Context, r Room) error {
	h.serial++
	r.Written = time.Now().UTC()
	data := r.encode(h.writer, h.serial)
	return h.change(ctx, func() (string, error) { return h.store.Put(ctx, h.key, data, h.version) })
}

// Delete removes the record, with errors as for Write. The hold is then of no use.
func (h *Hold) Delete(ctx context.Context) error {
	return h.change(ctx, func() (string, error) { return h.version, h.store.Delete(ctx, h.key, h.version) })
}

func (h *Hold) change(ctx context.Context, write func() (version string, err error)) error {
	for range maxRaces {
		version, err := write()
		if err == nil {
			h.version = version
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		r, writer, version, err := h.read(ctx)
		switch {
		case errors.Is(err, ErrDamaged), err == nil && r == nil:
			return &LostError{}
		case err != nil:
			return err
		case writer != h.writer:
			return &LostError{r.Cluster}
		}
		h.version = version // of an earlier write that seemed to fail
	}
	return fmt.Errorf("%s: the store refuses the version that it gave", h.key)
}
