package host

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/admin"
	"github.com/entrain/entrain/internal/directory"
	"github.com/entrain/entrain/internal/directory/natsdir"
	"github.com/entrain/entrain/internal/gateway"
	"github.com/entrain/entrain/internal/limit"
	"github.com/entrain/entrain/internal/roomstore"
)

// maxListed keeps a node's description within one NATS message.
const maxListed = 2000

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
	// is held, except for its stats, since a match closes connections.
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
	if c.Data != "" {
		if n.store, err = roomstore.Open(c.Data); err != nil {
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

// crowded reports, with the mutex held, whether the node has all the players it may.
func (n *node) crowded() bool { return reached(n.conns, n.config.Limits.Players) }

func reached(count, limit int) bool { return limit >= 0 && count >= limit }

// Enter implements [directory.Host].
func (n *node) Enter(ctx context.Context, req directory.Request) error {
	for {
		r, opener, err := n.find(req)
		if err != nil {
			return err
		}
		if err := wait(ctx, r.ready); err != nil {
			return err
		}
		if opener {
			return r.failure
		}
		if open, err := n.expect(r, req); open {
			return err
		}
		if err := wait(ctx, r.gone); err != nil {
			return err
		}
	}
}

func wait(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", directory.ErrUnavailable, ctx.Err())
	}
}

// find returns the room of a name, and whether this call began to open it.
func (n *node) find(req directory.Request) (r *room, opener bool, err error) {
	mayOpen := req.Open || n.store != nil && n.store.Has(req.Room)
	n.mu.Lock()
	defer n.mu.Unlock()
	switch r = n.rooms[req.Room]; {
	case r != nil:
		return r, false, nil
	case !mayOpen:
		return nil, false, directory.ErrAbsent
	case n.draining:
		return nil, false, directory.ErrNoCapacity
	}
	r = newRoom(n, req.Room)
	if n.crowded() || reached(len(n.rooms), n.config.Limits.Rooms) {
		r.failure = directory.ErrNoCapacity
	}
	n.rooms[req.Room] = r
	n.living.Go(func() { r.live(req) })
	return r, true, nil
}

// expect makes r expect a client, or says why not, unless r is no longer open.
func (n *node) expect(r *room, req directory.Request) (open bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if r.stage != running {
		return false, nil
	}
	now := time.Now()
	c := r.census(now)
	// A client that is coming back may be one of those who fill the room.
	seat := c.hasSeat() || req.Returning
	switch {
	case req.OnlyWithSeat && !seat || !suits(r.spec, req):
		return true, directory.ErrUnsuitable
	case req.Returning || !n.draining && !n.crowded():
		r.guests.expect(req.Spectator, now)
		return true, nil
	case req.OnlyWithSeat || req.OnlyPublic:
		return true, directory.ErrUnsuitable
	case n.draining:
		return true, n.refuse("draining", errDraining)
	}
	return true, n.refuse("capacity", errFull)
}

// suits reports whether a room that is not new meets a request's conditions,
// seats apart.
func suits(r Room, req directory.Request) bool {
	return !req.OnlyNew && (!req.OnlyPublic || !r.Private) && (!req.OnlyOfKind || req.Kind == r.Kind)
}

// Describe implements [directory.Host].
func (n *node) Describe() directory.Node {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.reports++
	d := directory.Node{ID: n.id, Report: n.reports, Address: n.address, Draining: n.draining, Load: len(n.rooms)}
	if n.store != nil {
		d.Store = n.store.ID()
	}
	now := time.Now()
	for _, r := range n.rooms {
		if r.stage != running {
			continue
		}
		c := r.census(now)
		d.Load += c.players + c.bots + c.spectators
		if !r.spec.Private && !n.draining && len(d.Rooms) < maxListed {
			d.Rooms = append(d.Rooms, directory.Listing{
				Name: r.name, Kind: r.spec.Kind,
				Players: min(c.players, c.seats-c.bots), Bots: c.bots, Seats: c.seats, Spectators: c.spectators,
			})
		}
	}
	return d
}

// Saved implements [directory.Host].
func (n *node) Saved() ([]string, error) {
	if n.store == nil {
		return nil, nil
	}
	return n.store.Rooms()
}

// Lose implements [directory.Host].
func (n *node) Lose(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if r := n.rooms[name]; r != nil {
		r.lost = true
	}
}

// status describes the node to its operator.
func (n *node) status() admin.Status {
	s := admin.Status{Node: n.id, Nodes: len(n.dir.Nodes()), Connected: n.dir.Connected()}
	n.mu.Lock()
	defer n.mu.Unlock()
	s.Draining = n.draining
	for _, r := range n.rooms {
		if r.stage == running {
			s.Rooms = append(s.Rooms, admin.Room{
				Name: r.name, Kind: r.spec.Kind, Private: r.spec.Private, Persistent: r.spec.Persistent,
				Opened: r.opened, Stats: r.match.stats(),
			})
		}
	}
	return s
}
