package natsdir

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/natsconn"
)

const (
	maxSwaps = 4  // attempts at one compare-and-set
	parallel = 16 // writes in flight when a node writes all its names again
)

// key spells a room's name in the characters that a key may have.
func key(room string) string { return base64.RawURLEncoding.EncodeToString([]byte(room)) }

// get returns a key's value and revision, which are zero if it has none. The bucket's own Get may be stale.
func (d *Directory) get(ctx context.Context, bucket, key string) (string, uint64, error) {
	m, err := d.conn.Last(ctx, "KV_"+bucket, "$KV."+bucket+"."+key)
	switch {
	case err != nil:
		return "", 0, unavailable(err)
	case m == nil:
		return "", 0, nil
	}
	return string(m.Data), m.Sequence, nil // a deleted key has no data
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
	description, _, err := d.get(ctx, s.nodes.Bucket(), id)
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
	id, _, err := d.get(ctx, s.rooms.Bucket(), key(room))
	if err != nil {
		return directory.Location{}, err
	}
	if holder, err := d.leased(ctx, s, id); holder != nil || err != nil {
		return directory.Location{Holder: holder}, err
	}
	if !settled {
		return directory.Location{}, unavailable(errSettling)
	}
	return d.home(ctx, s, room)
}

// Claim implements [directory.Directory].
func (d *Directory) Claim(ctx context.Context, room, from string) error {
	s, settled, err := d.current()
	if err != nil {
		return err
	} else if !settled {
		return unavailable(errSettling)
	}
	if err := d.write(ctx, s, room, from); err != nil {
		return err
	}
	if at, err := d.home(ctx, s, room); err != nil {
		return err
	} else if from == "" && at.Store != "" && at.Store != d.store { // it was saved elsewhere since it was located
		return directory.ErrTaken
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

// write puts this node's ID under a name that no other live node has, but for from.
func (d *Directory) write(ctx context.Context, s *session, room, from string) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	for range maxSwaps {
		id, revision, err := d.get(ctx, s.rooms.Bucket(), key(room))
		if err != nil {
			return err
		}
		if holder, err := d.leased(ctx, s, id); err != nil {
			return err
		} else if holder != nil && id != d.id && id != from {
			return directory.ErrTaken
		}
		_, err = s.rooms.Update(ctx, key(room), []byte(d.id), revision)
		if err == nil {
			return nil
		} else if !natsconn.IsConflict(err) {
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
	if id, revision, _ := d.get(ctx, s.rooms.Bucket(), key(room)); id == d.id {
		_ = s.rooms.Delete(ctx, key(room), jetstream.LastRevision(revision))
	}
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
		err := d.write(ctx, s, room, "")
		if errors.Is(err, directory.ErrTaken) {
			d.host.Lose(room)
			return nil
		}
		return err
	})
}
