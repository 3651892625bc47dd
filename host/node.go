package host

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/entrain/entrain/host/internal/admin"
	"github.com/entrain/entrain/host/internal/delay"
	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/directory/natsdir"
	"github.com/entrain/entrain/host/internal/limit"
	"github.com/entrain/entrain/internal/net/gateway"
)

// A node is one server process. It is the [directory.Host] of its own rooms.
type node struct {
	config  Config
	log     *slog.Logger
	id      string
	open    func(context.Context, Room) (*match, error)
	store   storage
	started time.Time
	metrics *admin.Metrics
	tickets tickets
	hellos  longHellos
	queues  map[string]*leadership // by name

	policy                                      limit.Policy
	addressPlayers, addressWaiting              *limit.Count
	addressRooms, addressRequests, addressWaits *limit.Rate

	// Set before the first request is served.
	address gateway.Node
	dir     directory.Directory
	placer  *directory.Placer

	failed  chan struct{} // closed by the first call of fail
	closing context.Context
	close   context.CancelFunc // tells every room to close now
	living  sync.WaitGroup     // counts rooms, and the queues that it leads
	moves   chan struct{}      // has a value for each room that is moving away

	// mu also guards each room's stage and attendance. No match is called while it
	// is held, except for its stats, headcount and mailbox, since a match closes connections.
	mu                  sync.Mutex
	rooms               map[string]*room
	conns               int
	reports             uint64
	draining            bool
	drainBegan, movedAt time.Time // the latter of the last room to move away
	err                 error
}

func newNode(ctx context.Context, c Config, open func(context.Context, Room) (*match, error)) (*node, error) {
	c, err := c.complete()
	if err != nil {
		return nil, err
	}
	policy := limit.Policy{Proxies: c.Proxies, Loopback: c.Limits.Loopback}
	n := &node{
		config: c, log: c.Log, id: rand.Text(), open: open, policy: policy,
		addressPlayers:  policy.NewCount(c.Limits.AddressPlayers),
		addressWaiting:  policy.NewCount(c.Limits.AddressPlayers),
		addressWaits:    policy.NewRate(c.Limits.AddressPlayers * waitsPerMinute),
		addressRooms:    policy.NewRate(c.Limits.AddressRooms),
		addressRequests: policy.NewRate(c.Limits.AddressRequests),
		failed:          make(chan struct{}), rooms: map[string]*room{},
		moves: make(chan struct{}, movesAtOnce), started: time.Now(),
	}
	n.queues = map[string]*leadership{}
	for i, q := range c.Queues {
		n.queues[q.Name] = &leadership{Queue: &c.Queues[i]}
	}
	n.metrics = admin.NewMetrics(c.Kinds, n.status)
	n.store, err = openStorage(ctx, c)
	if err != nil {
		return nil, err
	}
	n.closing, n.close = context.WithCancel(context.Background())
	if err := n.openTickets(ctx); err != nil {
		n.close()
		n.store.Close()
		return nil, err
	}
	return n, nil
}

// run serves until ctx ends or the node fails, and then drains, until hurry at most.
func (n *node) run(ctx context.Context, hurry <-chan struct{}) error {
	defer n.store.Close()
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
			Config: c.natsConfig(), Cluster: c.Cluster, Game: c.game, Shared: n.store.id != "" && n.store.folder() == nil,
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

func (n *node) clustered() bool { return n.config.NATS != "" }

// mayMove reports whether rooms may have somewhere to go when the node stops.
func (n *node) mayMove() bool { return n.clustered() || n.config.devState != "" }

// drain opens no more rooms, and returns when every room has moved or closed.
func (n *node) drain(hurry <-chan struct{}) error {
	n.mu.Lock()
	n.beginDrain()
	rooms := len(n.rooms)
	n.mu.Unlock()
	n.log.Info("stopping", "rooms", rooms)
	limit := n.config.Drain
	if n.mayMove() {
		limit = max(limit, moveTime)
	}
	go func() {
		select {
		case <-hurry:
		case <-time.After(limit):
		case <-n.closing.Done():
		}
		n.close()
	}()
	n.living.Wait()
	n.mu.Lock()
	redirect := time.Until(n.movedAt.Add(redirectTime))
	n.mu.Unlock()
	if n.clustered() {
		_ = delay.Sleep(n.closing, redirect) // a node that closes waits no longer
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.err
}

// beginDrain needs the mutex.
func (n *node) beginDrain() {
	if !n.draining {
		n.draining, n.drainBegan = true, time.Now()
	}
}

// fail drains the node, and adds to the error that Serve returns.
func (n *node) fail(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.err == nil {
		close(n.failed)
	}
	n.err = errors.Join(n.err, err)
	n.beginDrain()
}

func (n *node) isDraining() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.draining
}
