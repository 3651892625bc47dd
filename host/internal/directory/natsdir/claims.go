package natsdir

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/entrain/entrain/host/internal/directory"
)

const (
	maxSwaps = 4  // attempts at one compare-and-set
	parallel = 16 // writes in flight when a node writes all its names again
)

// key spells a room's name in the characters that a key may have.
func key(room string) string { return base64.RawURLEncoding.EncodeToString([]byte(room)) }

// get returns a key's value and revision, which are zero if it has none.
func get(ctx context.Context, kv jetstream.KeyValue, key string) (string, uint64, error) {
	entry, err := kv.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return "", 0, nil
	} else if err != nil {
		return "", 0, unavailable(err)
	}
	return string(entry.Value()), entry.Revision(), nil
}

func conflict(err error) bool {
	return errors.Is(err, jetstream.ErrKeyExists) || errors.Is(err, jetstream.ErrKeyRevisionMismatch)
}

// leased returns a node if it has a lease, and otherwise nil.
func (d *Directory) leased(ctx context.Context, s *session, id string) (*directory.Node, error) {
	if id == "" {
		return nil, nil
	}
	d.mu.Lock()
	p, self := d.peers[id], d.self
	d.mu.Unlock()
	if id == d.id {
		return &self, nil
	}
	if time.Since(p.heard) < opTimeout {
		return &p.Node, nil
	}
	description, _, err := get(ctx, s.nodes, id)
	if description == "" {
		return nil, err
	}
	var n directory.Node
	if err := json.Unmarshal([]byte(description), &n); err != nil {
		return nil, unavailable(err)
	}
	return &n, nil
}

// Locate implements [directory.Directory]. This node's own rooms are found even
// while NATS is away.
func (d *Directory) Locate(ctx context.Context, room string) (directory.Location, error) {
	d.mu.Lock()
	own, self := d.claims[room], d.self
	d.mu.Unlock()
	if own {
		return directory.Location{Holder: &self}, nil
	}
	s, settled, err := d.current()
	if err != nil {
		return directory.Location{}, err
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	id, _, err := get(ctx, s.rooms, key(room))
	if err != nil {
		return directory.Location{}, err
	}
	if holder, err := d.leased(ctx, s, id); holder != nil || err != nil {
		return directory.Location{Holder: holder}, err
	}
	if !settled {
		return directory.Location{}, unavailable(errSettling)
	}
	store, _, err := get(ctx, s.pins, key(room))
	return directory.Location{Store: store}, err
}

// Claim implements [directory.Directory].
func (d *Directory) Claim(ctx context.Context, room string) error {
	s, settled, err := d.current()
	if err != nil {
		return err
	} else if !settled {
		return unavailable(errSettling)
	}
	if err := d.write(ctx, s, room); err != nil {
		return err
	}
	if err := d.checkPin(ctx, s, room); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	// A later session has not written this claim again, and may never have had it.
	if d.session != s || d.broken(s) != nil {
		return unavailable(errLapsed)
	}
	d.claims[room] = true
	return nil
}

// checkPin catches a room that was saved elsewhere since it was located.
func (d *Directory) checkPin(ctx context.Context, s *session, room string) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	store, _, err := get(ctx, s.pins, key(room))
	if store != "" && store != d.store {
		return directory.ErrTaken
	}
	return err
}

// write puts this node's ID under a name that no other live node has.
func (d *Directory) write(ctx context.Context, s *session, room string) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	for range maxSwaps {
		id, revision, err := get(ctx, s.rooms, key(room))
		if err != nil {
			return err
		}
		if holder, err := d.leased(ctx, s, id); err != nil {
			return err
		} else if holder != nil && id != d.id {
			return directory.ErrTaken
		}
		if revision == 0 {
			_, err = s.rooms.Create(ctx, key(room), []byte(d.id))
		} else {
			_, err = s.rooms.Update(ctx, key(room), []byte(d.id), revision)
		}
		if err == nil {
			return nil
		} else if !conflict(err) {
			return unavailable(err)
		}
	}
	return unavailable(errors.New("the room's claim keeps changing"))
}

// Release implements [directory.Directory]. If it fails, the claim leads the
// next client here, and the room is opened or released then.
func (d *Directory) Release(ctx context.Context, room string) {
	d.mu.Lock()
	delete(d.claims, room)
	d.mu.Unlock()
	s, _, err := d.current()
	if err != nil {
		return
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	if id, revision, _ := get(ctx, s.rooms, key(room)); id == d.id {
		_ = s.rooms.Delete(ctx, key(room), jetstream.LastRevision(revision))
	}
}

// Pin implements [directory.Directory].
func (d *Directory) Pin(ctx context.Context, room string, pinned bool) error {
	s, _, err := d.current()
	if err != nil {
		return err
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	if pinned {
		_, err = s.pins.PutString(ctx, key(room), d.store)
	} else {
		err = s.pins.Delete(ctx, key(room))
	}
	if err != nil {
		return unavailable(err)
	}
	return nil
}

func forEach(rooms []string, f func(room string) error) error {
	var writes errgroup.Group
	writes.SetLimit(parallel)
	for _, room := range rooms {
		writes.Go(func() error { return f(room) })
	}
	return writes.Wait()
}

// reclaim writes every claim again, and closes the rooms that have lost theirs.
func (d *Directory) reclaim(ctx context.Context, s *session) error {
	d.mu.Lock()
	rooms := slices.Collect(maps.Keys(d.claims))
	d.mu.Unlock()
	return forEach(rooms, func(room string) error {
		err := d.write(ctx, s, room)
		if errors.Is(err, directory.ErrTaken) {
			d.host.Lose(room)
			return nil
		}
		return err
	})
}

// repin pins the saves in this node's folder, in case NATS has lost its data or
// the folder is new to the cluster.
func (d *Directory) repin(ctx context.Context, s *session) error {
	rooms, err := d.host.Saved()
	if err != nil {
		return fmt.Errorf("listing the saved rooms: %w", err)
	}
	return forEach(rooms, func(room string) error {
		ctx, cancel := bounded(ctx)
		defer cancel()
		store, _, err := get(ctx, s.pins, key(room))
		if err == nil && store == "" {
			_, err = s.pins.Create(ctx, key(room), []byte(d.store))
		} else if err == nil && store != d.store {
			d.config.Log.Warn("a saved room is not used, because another data folder has one of that name", "room", room, "folder", store)
		}
		if conflict(err) {
			return nil
		}
		return err
	})
}
