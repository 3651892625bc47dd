// Package natsdir shares a room directory through NATS. JetStream decides every
// race, in three key-value buckets:
//
//	CLUSTER-nodes  node ID to its description: a lease, which expires unless renewed
//	CLUSTER-rooms  room name to the ID of its node: a claim, good while that lease is
//	CLUSTER-pins   room name to the ID of the data folder that has its save
//
// A node writes only its own claims, by compare-and-set. Others reach it by a
// request to CLUSTER.enter.ID.
//
// When NATS has been away every lease has expired, though no node has died. So a
// node that comes back first renews its lease and writes its claims again, and
// takes no new name until the others have had time to do the same. If it finds
// that a live node has one of its names, it closes that room.
package natsdir

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/transport"
)

const (
	lease = 5 * time.Second
	// beat is the time between renewals of the lease.
	beat = time.Second
	// enterTimeout bounds the work done for another node's request.
	enterTimeout = 8 * time.Second
)

var clusterName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// A Config says how to reach NATS.
type Config struct {
	URL         string
	Credentials string // the path of a .creds file, if any
	Cluster     string
	Replicas    int // of buckets that do not exist yet
	Log         *slog.Logger
}

// A Directory is a [directory.Directory].
type Directory struct {
	config Config
	host   directory.Host
	id     string
	store  string
	conn   *nats.Conn

	ctx  context.Context
	stop context.CancelFunc
	done chan struct{}

	mu      sync.Mutex
	session *session // nil while NATS is away
	self    directory.Node
	peers   map[string]peer
	claims  map[string]bool
}

// A peer is another node and when it was last heard from.
type peer struct {
	directory.Node
	heard time.Time
}

// New returns a directory to Start. NATS need not be running yet.
func New(h directory.Host, c Config) (*Directory, error) {
	if !clusterName.MatchString(c.Cluster) {
		return nil, fmt.Errorf("the cluster name %q must be 1 to 64 letters, digits, - and _", c.Cluster)
	}
	self := h.Describe()
	d := &Directory{
		config: c, host: h, id: self.ID, store: self.Store, self: self, done: make(chan struct{}),
		peers: map[string]peer{}, claims: map[string]bool{},
	}
	var err error
	d.conn, err = nats.Connect(c.URL, d.options()...)
	if _, malformed := errors.AsType[*url.Error](err); malformed { // whose text would show a password
		return nil, errors.New("the NATS URL is not such as nats://user:password@host:4222, with any symbols in the password escaped")
	} else if err != nil {
		return nil, fmt.Errorf("NATS: %w", err)
	}
	d.ctx, d.stop = context.WithCancel(context.Background())
	if _, err := d.conn.Subscribe(d.subject(d.id), func(m *nats.Msg) { go d.answer(m) }); err != nil {
		d.stop()
		d.conn.Close()
		return nil, fmt.Errorf("NATS: %w", err)
	}
	return d, nil
}

// Start joins the cluster in the background, and keeps at it for as long as NATS
// is away. Other nodes' requests reach the host only after this.
func (d *Directory) Start() { go d.run() }

func (d *Directory) options() []nats.Option {
	const pause = beat / 4
	options := []nats.Option{
		nats.Name(d.config.Cluster + " " + d.id),
		nats.RetryOnFailedConnect(true),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(pause),
		nats.ReconnectJitter(pause, pause),
		nats.ReconnectBufSize(-1), // a write held back for an outage would be stale
		nats.PingInterval(lease),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			d.config.Log.Debug("NATS reported an error", "err", err)
		}),
	}
	if d.config.Credentials != "" {
		options = append(options, nats.UserCredentials(d.config.Credentials))
	}
	return options
}

func (d *Directory) subject(node string) string { return d.config.Cluster + ".enter." + node }

// Close gives up the lease, and with it every claim.
func (d *Directory) Close() {
	d.stop()
	<-d.done
	d.conn.Close()
}

// Nodes implements [directory.Directory]. This node is listed as the others see
// it, so that loads of the same age are compared.
func (d *Directory) Nodes() []directory.Node {
	d.mu.Lock()
	defer d.mu.Unlock()
	nodes := []directory.Node{d.self}
	for id, p := range d.peers {
		if time.Since(p.heard) < lease {
			nodes = append(nodes, p.Node)
		} else {
			delete(d.peers, id)
		}
	}
	return nodes
}

// A reply is the outcome of Enter, on its way back. The zero reply is success.
type reply struct {
	Refusal string `json:",omitempty"`
	Failure string `json:",omitempty"`
}

var failures = map[string]error{
	"absent":     directory.ErrAbsent,
	"taken":      directory.ErrTaken,
	"unsuitable": directory.ErrUnsuitable,
	"capacity":   directory.ErrNoCapacity,
}

func replyOf(err error) reply {
	if err == nil {
		return reply{}
	}
	if refused, ok := errors.AsType[*transport.RefusedError](err); ok {
		return reply{Refusal: cmp.Or(refused.Reason, "refused")}
	}
	for name, failure := range failures {
		if errors.Is(err, failure) {
			return reply{Failure: name}
		}
	}
	return reply{Failure: "failed: " + err.Error()}
}

func (r reply) err() error {
	switch {
	case r.Refusal != "":
		return &transport.RefusedError{Reason: r.Refusal}
	case r.Failure == "" || failures[r.Failure] != nil:
		return failures[r.Failure]
	}
	return unavailable(errors.New(r.Failure))
}

func unavailable(cause error) error { return fmt.Errorf("%w: %w", directory.ErrUnavailable, cause) }

// Ask implements [directory.Directory].
func (d *Directory) Ask(ctx context.Context, node string, r directory.Request) error {
	if node == d.id {
		return d.host.Enter(ctx, r)
	}
	question, err := json.Marshal(r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, enterTimeout)
	defer cancel()
	m, err := d.conn.RequestWithContext(ctx, d.subject(node), question)
	if errors.Is(err, nats.ErrNoResponders) {
		d.forget(node) // new rooms need not wait for its lease to run out
	}
	if err != nil {
		return unavailable(err)
	}
	var answer reply
	if err := json.Unmarshal(m.Data, &answer); err != nil {
		return unavailable(err)
	}
	return answer.err()
}

func (d *Directory) answer(m *nats.Msg) {
	ctx, cancel := context.WithTimeout(d.ctx, enterTimeout)
	defer cancel()
	var r directory.Request
	err := json.Unmarshal(m.Data, &r)
	if err == nil {
		err = d.host.Enter(ctx, r)
	}
	if answer, err := json.Marshal(replyOf(err)); err == nil {
		_ = m.Respond(answer) // the asker times out
	}
}

func (d *Directory) forget(node string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.peers, node)
}
