// Package natsconn is how the directory and the store use NATS: a connection that
// never holds a write back, streams that fit an account's limits, and reads from a stream's leader.
package natsconn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	reconnectPause = 250 * time.Millisecond
	pingEvery      = time.Second
	// sizeRequired is JetStream's code for an account that demands a limit on each stream.
	sizeRequired jetstream.ErrorCode = 10113
)

// A Config says how to reach NATS.
type Config struct {
	URL         string
	Credentials string // the path of a .creds file, if any
	Replicas    int    // of streams that do not exist yet
	Log         *slog.Logger
}

// A Conn is a connection that keeps trying for as long as NATS is away.
type Conn struct {
	*nats.Conn
	JetStream jetstream.JetStream
	Replicas  int

	leaders nats.JetStreamContext // the newer API reads from any replica that allows it
}

// Dial returns a connection with a name for operators. NATS need not be running yet.
func Dial(c Config, name string) (*Conn, error) {
	options := []nats.Option{
		nats.Name(name),
		nats.RetryOnFailedConnect(true),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectPause),
		nats.ReconnectJitter(reconnectPause, reconnectPause),
		nats.ReconnectBufSize(-1), // a write held back for an outage would be stale
		nats.PingInterval(pingEvery),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			c.Log.Debug("NATS reported an error", "err", err)
		}),
	}
	if c.Credentials != "" {
		options = append(options, nats.UserCredentials(c.Credentials))
	}
	nc, err := nats.Connect(c.URL, options...)
	if _, malformed := errors.AsType[*url.Error](err); malformed { // whose text would show a password
		return nil, errors.New("the NATS URL is not such as nats://user:password@host:4222, with any symbols in the password escaped")
	} else if err != nil {
		return nil, fmt.Errorf("NATS: %w", err)
	}
	conn := &Conn{Conn: nc, Replicas: c.Replicas}
	conn.JetStream, _ = jetstream.New(nc) // only options can fail
	conn.leaders, _ = nc.JetStream()
	return conn, nil
}

// Away returns why there is no connection, or nil if there is one.
func (c *Conn) Away() error {
	switch err := c.LastError(); {
	case c.IsConnected():
		return nil
	case err != nil:
		return fmt.Errorf("NATS is not connected: %w", err)
	}
	return errors.New("NATS is not connected")
}

// Create calls create with no limit of size. If the account demands one, it calls it again
// with size, or with one part in share of the account's storage if that is less.
func (c *Conn) Create(ctx context.Context, size, share int64, create func(maxBytes int64) error) error {
	err := create(-1)
	if e, ok := errors.AsType[*jetstream.APIError](err); !ok || e.ErrorCode != sizeRequired {
		return err
	}
	account, err := c.JetStream.AccountInfo(ctx)
	if err != nil {
		return err
	}
	replicas := int64(max(c.Replicas, 1))
	limits := account.Limits
	if tier, ok := account.Tiers[fmt.Sprint("R", replicas)]; ok {
		limits = tier.Limits
	}
	if limits.MaxStore > 0 {
		size = min(size, limits.MaxStore/replicas/share)
	}
	if limits.StoreMaxStreamBytes > 0 {
		size = min(size, limits.StoreMaxStreamBytes)
	}
	return create(size)
}

// Explain adds to an error from JetStream what the operator can do about it.
func Explain(err error) error {
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, nats.ErrNoResponders) {
		return fmt.Errorf("%w (does nats-server run with -js?)", err)
	}
	return err
}

// Last returns the last message on a subject of a stream, or nil if there is none. It asks
// the stream's leader, since a replica may be behind.
func (c *Conn) Last(ctx context.Context, stream, subject string) (*nats.RawStreamMsg, error) {
	m, err := c.leaders.GetLastMsg(stream, subject, nats.Context(ctx))
	if errors.Is(err, nats.ErrMsgNotFound) {
		return nil, nil
	}
	return m, err
}

// IsConflict reports whether a write failed since its subject's last sequence was not the one expected.
func IsConflict(err error) bool {
	e, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (e.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || e.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}
