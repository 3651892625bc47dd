package natsdir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/entrain/entrain/host/internal/delay"
	"github.com/entrain/entrain/host/internal/natsconn"
)

const (
	settleTime   = 3 * beat         // after NATS returns, for all nodes to write their claims again
	opTimeout    = 2 * beat         // for one operation
	lapseTime    = lease - beat     // without a renewal, after which the lease cannot be relied on
	refreshEvery = time.Minute      // between rewritings of a node's claims
	claimLife    = 10 * time.Minute // after which a dead node's claim is swept away
)

var (
	errAway     = errors.New("NATS is not connected")
	errSettling = errors.New("the directory is waiting for other nodes to report")
	errLapsed   = errors.New("the lease may have lapsed")
)

// A session is a time in which this node's lease has held without a break.
type session struct {
	nodes, rooms, pins jetstream.KeyValue
	reconnects         uint64

	// Guarded by the directory's mutex.
	renewed time.Time
	settled bool
}

// run starts a new session whenever one fails, until Close.
func (d *Directory) run() {
	for quietUntil := time.Now().Add(beat); ; {
		settled, err := d.live()
		if d.ctx.Err() != nil {
			return
		}
		if settled || time.Now().After(quietUntil) {
			d.config.Log.Warn("the room directory is away: matches go on, but no room can open", "err", err)
			quietUntil = time.Now().Add(time.Minute)
		}
		if delay.Sleep(d.ctx, beat/4) != nil {
			return
		}
	}
}

// live runs one session, and reports whether it got as far as being of use.
func (d *Directory) live() (settled bool, err error) {
	s, err := d.begin()
	if err != nil {
		return false, err
	}
	d.mu.Lock()
	d.session = s
	d.mu.Unlock()

	jobs, ctx := errgroup.WithContext(d.ctx)
	jobs.Go(func() error { return d.keepClaims(ctx, s) })
	jobs.Go(func() error {
		for delay.Sleep(ctx, beat) == nil {
			if err := d.renew(ctx, s); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	err = jobs.Wait()

	d.mu.Lock()
	d.session = nil
	d.mu.Unlock()
	if d.ctx.Err() != nil {
		ctx, cancel := bounded(context.Background())
		defer cancel()
		_ = s.nodes.Delete(ctx, d.id) // otherwise it expires
	}
	return s.settled, err
}

func bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, opTimeout)
}

// begin opens the buckets and takes the lease.
func (d *Directory) begin() (*session, error) {
	s := &session{reconnects: d.conn.Stats().Reconnects}
	err := d.conn.Away()
	if err != nil {
		return nil, err
	}
	s.nodes, err = d.bucket("nodes", lease)
	if err != nil {
		return nil, err
	}
	s.rooms, err = d.bucket("rooms", claimLife)
	if err != nil {
		return nil, err
	}
	s.pins, err = d.bucket("pins", 0)
	if err != nil {
		return nil, err
	}
	s.renewed = time.Now()
	return s, d.renew(d.ctx, s)
}

// bucket opens a bucket, or makes it on disk, since a server may have no memory storage.
func (d *Directory) bucket(name string, ttl time.Duration) (jetstream.KeyValue, error) {
	const size, share = 32 << 20, 32
	js := d.conn.JetStream
	ctx, cancel := bounded(d.ctx)
	defer cancel()
	name = d.config.Cluster + "-" + name
	kv, err := js.KeyValue(ctx, name)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		err = d.conn.Create(ctx, size, share, func(maxBytes int64) (err error) {
			kv, err = js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name, TTL: ttl, MaxBytes: maxBytes, Replicas: d.config.Replicas})
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("bucket %s: %w", name, natsconn.Explain(err))
	}
	return kv, nil
}

func (d *Directory) renew(ctx context.Context, s *session) error {
	sent := time.Now()
	description, err := json.Marshal(d.Nodes()[0])
	if err != nil {
		return err
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	if _, err := s.nodes.Put(ctx, d.id, description); err != nil {
		return fmt.Errorf("renewing the lease: %w", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.broken(s); err != nil {
		return err
	}
	s.renewed = sent
	return nil
}

// broken reports, with the mutex held, whether other nodes may have taken this
// one for dead, or this one them.
func (d *Directory) broken(s *session) error {
	switch {
	case s == nil || !d.conn.IsConnected() || d.conn.Stats().Reconnects != s.reconnects:
		return errAway
	case time.Since(s.renewed) > lapseTime:
		return errLapsed
	}
	return nil
}

// current returns the session, and whether a missing lease or claim can be
// believed in it.
func (d *Directory) current() (s *session, settled bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.broken(d.session); err != nil {
		return nil, false, unavailable(err)
	}
	return d.session, d.session.settled, nil
}

// Connected implements [directory.Directory].
func (d *Directory) Connected() bool {
	_, settled, _ := d.current()
	return settled
}

// keepClaims writes this node's claims and pins again, declares the session
// settled, and then keeps the claims from being swept away.
func (d *Directory) keepClaims(ctx context.Context, s *session) error {
	begun := time.Now()
	if err := d.reclaim(ctx, s); err != nil {
		return err
	}
	if err := d.repin(ctx, s); err != nil {
		return err
	}
	if err := delay.Sleep(ctx, settleTime-time.Since(begun)); err != nil {
		return err
	}
	d.mu.Lock()
	s.settled = true
	d.mu.Unlock()
	d.announce(false)
	d.config.Log.Info("joined the room directory", "cluster", d.config.Cluster, "nodes", len(d.Nodes()))
	for delay.Sleep(ctx, refreshEvery) == nil {
		if err := d.reclaim(ctx, s); err != nil {
			return err
		}
	}
	return ctx.Err()
}
