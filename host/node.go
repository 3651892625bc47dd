package host

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/entrain/entrain/host/internal/admin"
	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/directory/natsdir"
	"github.com/entrain/entrain/host/internal/limit"
	"github.com/entrain/entrain/host/internal/roomstore"
	"github.com/entrain/entrain/internal/net/gateway"
)

// A node is one server process. It is the [directory.Host] of its own rooms.
type node struct {
	config  Config
	log     *slog.Logger
	id      string
	open    func(context.Context, Room) (*match, error)
	store   *roomstore.Store // nil without a data folder
	metrics *admin.Metrics

	policy                        limit.Policy
	addressPlayers                *limit.Count
	addressRooms, addressRequests *limit.Rate

	// Set before the first request is served.
	address gateway.Node
	dir     directory.Directory
	placer  *directory.Placer

	failed  chan struct{} // closed by the first call of fail
	closing context.Context
	close   context.CancelFunc // tells every room to close now
	living  sync.WaitGroup     // counts rooms

	// mu also guards each room's stage and guests. No match is called while it
	// is held, except for its stats and headcount, since a match closes connections.
	mu       sync.Mutex
	rooms    map[string]*room
	conns    int
	reports  uint64
	draining bool
	err      error
}

func newNode(c Config, open func(context.Context, Room) (*match, error)) (*node, error) {
	c, err := c.complete()
	if err != nil {
		return nil, err
	}
	policy := limit.Policy{Proxies: c.Proxies, Loopback: c.Limits.Loopback}
	n := &node{
		config: c, log: c.Log, id: rand.Text(), open: open, policy: policy,
		addressPlayers:  policy.NewCount(c.Limits.AddressPlayers),
		addressRooms:    policy.NewRate(c.Limits.AddressRooms),
		addressRequests: policy.NewRate(c.Limits.AddressRequests),
		failed:          make(chan struct{}), rooms: map[string]*room{},
	}
	n.metrics = admin.NewMetrics(c.Kinds, n.status)
	if c.DataDir != "" {
		n.store, err = roomstore.Open(c.DataDir)
		if err != nil {
			return nil, fmt.Errorf("the data folder: %w", err)
		}
	}
	n.closing, n.close = context.WithCancel(context.Background())
	return n, nil
}

// run serves until ctx ends or the node fails, and then drains, until hurry at most.
func (n *node) run(ctx context.Context, hurry <-chan struct{}) error {
	defer n.close()
	p, err := n.listen()
	if err != nil {
		return err
	}
	defer p.close()
	if err := n.joinDirectory(); err != nil {
		return err
	}
	defer n.dir.Close()
	if err := n.serveHTTP(p); err != nil {
		return err
	}
	p.serving.Go(func() { n.accept(p.gateway) })
	n.log.Info("listening", "url", p.url, "udp", n.address.UDP, "admin", p.adminURL)
	if n.config.Listening != nil {
		n.config.Listening(p.url, p.adminURL)
	}
	select {
	case <-ctx.Done():
	case <-n.failed:
	}
	return n.drain(hurry)
}

func (n *node) joinDirectory() error {
	n.dir = directory.Memory(n)
	if c := n.config; c.NATS != "" {
		d, err := natsdir.New(n, natsdir.Config{
			URL: c.NATS, Credentials: c.NATSCredentials, Cluster: c.Cluster, Replicas: c.NATSReplicas, Log: n.log,
		})
		if err != nil {
			return err
		}
		n.dir = d
		d.Start()
	}
	n.placer = directory.NewPlacer(n.dir)
	return nil
}

// drain admits no one new, and returns when every room has closed.
func (n *node) drain(hurry <-chan struct{}) error {
	n.mu.Lock()
	n.draining = true
	rooms := len(n.rooms)
	n.mu.Unlock()
	n.log.Info("stopping", "rooms", rooms)
	go func() {
		select {
		case <-hurry:
		case <-time.After(n.config.Drain):
		case <-n.closing.Done():
		}
		n.close()
	}()
	n.living.Wait()
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.err
}

// fail drains the node, and adds to the error that Serve returns.
func (n *node) fail(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.err == nil {
		close(n.failed)
	}
	n.err, n.draining = errors.Join(n.err, err), true
}

func (n *node) isDraining() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.draining
}
