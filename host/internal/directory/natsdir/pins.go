package natsdir

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/natsconn"
)

const (
	pinsSuffix = "-pins"
	// gameKey, among the pins, has the game's name and the build of the node that joined last. No room's key has its length.
	gameKey = "_game"
)

// Pin implements [directory.Directory].
func (d *Directory) Pin(ctx context.Context, room string, pinned bool) error {
	if d.config.Shared {
		return nil
	}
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

// home returns where a room that is not open would have its save.
func (d *Directory) home(ctx context.Context, s *session, room string) (directory.Location, error) {
	if d.config.Shared {
		return directory.Location{Store: d.store, Shared: true}, nil
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	store, _, err := d.get(ctx, s.pins.Bucket(), key(room))
	return directory.Location{Store: store}, err
}

// repin pins the saves in this node's folder, in case NATS has lost its data or
// the folder is new to the cluster.
func (d *Directory) repin(ctx context.Context, s *session) error {
	if d.config.Shared || d.store == "" {
		return nil
	}
	if _, err := s.pins.PutString(ctx, gameKey, d.config.Game+" "+d.build); err != nil {
		return err
	}
	rooms, err := d.host.Saved()
	if err != nil {
		return fmt.Errorf("listing the saved rooms: %w", err)
	}
	return forEach(rooms, func(room string) error {
		ctx, cancel := bounded(ctx)
		defer cancel()
		at, err := d.home(ctx, s, room)
		if err == nil && at.Store == "" {
			_, err = s.pins.Create(ctx, key(room), []byte(d.store))
		} else if err == nil && at.Store != d.store {
			d.config.Log.Warn("a saved room is not used, because another data folder has one of that name", "room", room, "folder", at.Store)
		}
		if natsconn.IsConflict(err) {
			return nil
		}
		return err
	})
}

// Predecessor implements [directory.Directory]. A cluster of the first release names no game, and is known by its default name.
func (d *Directory) Predecessor(ctx context.Context, room string) (cluster string, err error) {
	if d.config.Game == "" {
		return "", nil
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	var clusters []string
	buckets := d.conn.JetStream.KeyValueStoreNames(ctx)
	for name := range buckets.Name() {
		if cluster, ok := strings.CutSuffix(name, pinsSuffix); ok && cluster != d.config.Cluster {
			clusters = append(clusters, cluster)
		}
	}
	if err := buckets.Error(); err != nil {
		return "", unavailable(err)
	}
	for _, cluster := range clusters {
		described, _, err := d.get(ctx, cluster+pinsSuffix, gameKey)
		if err != nil {
			return "", err
		}
		game, build, known := strings.Cut(described, " ")
		if known && (game != d.config.Game || build == d.build) || !known && cluster != d.config.Game {
			continue
		}
		store, _, err := d.get(ctx, cluster+pinsSuffix, key(room))
		here := slices.ContainsFunc(d.Nodes(), func(n directory.Node) bool { return n.Store == store })
		if err != nil || store != "" && !here {
			return cluster, err
		}
	}
	return "", nil
}
