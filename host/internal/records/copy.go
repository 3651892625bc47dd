package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/entrain/entrain/host/internal/store"
)

func (o Operator) sizes(ctx context.Context) (map[string]int64, error) {
	sizes := map[string]int64{}
	note := func(key string, size int64, _ time.Time) { sizes[key] = size }
	return sizes, errors.Join(o.Store.List(ctx, Rooms, note), o.Store.List(ctx, Profiles, note))
}

// Copy copies every record into another store, and returns their number. The key of guests' tickets
// goes too, or their profiles would be out of reach. Copy replaces nothing, and passes over what is
// there already, so it can be run again after a failure.
func (o Operator) Copy(ctx context.Context, to store.Store) (int, error) {
	sizes, err := o.sizes(ctx)
	if err != nil {
		return 0, err
	}
	versions := map[string]string{}
	var missing []string
	for _, key := range append(slices.Sorted(maps.Keys(sizes)), guestKeyName) {
		value, version, err := o.Store.Get(ctx, key)
		if key == guestKeyName && errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return 0, fmt.Errorf("reading %s: %w", key, err)
		}
		if r, _, err := parseRoom(value); err == nil && o.inUse(&r) {
			return 0, fmt.Errorf("%s: %w: stop the servers first", key, ErrInUse)
		}
		switch there, _, err := to.Get(ctx, key); {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, key)
		case err != nil:
			return 0, fmt.Errorf("reading %s in the destination: %w", key, err)
		case !bytes.Equal(there, value):
			return 0, fmt.Errorf("the destination has another %s, so nothing was copied: copy into an empty store", key)
		}
		versions[key] = version
	}
	for _, key := range missing {
		value, version, err := o.Store.Get(ctx, key)
		if err == nil && version != versions[key] {
			err = errChanged
		}
		if err == nil {
			_, err = to.Put(ctx, key, value, "")
		}
		if err != nil {
			return 0, fmt.Errorf("copying %s: %w", key, err)
		}
	}
	after, err := o.sizes(ctx)
	if err == nil && !maps.Equal(after, sizes) {
		err = errChanged
	}
	return len(sizes), err
}

var errChanged = errors.New("a server is writing to the store: stop it, and copy into an empty store")
