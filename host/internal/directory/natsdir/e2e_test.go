//go:build e2e

package natsdir

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/natsconn"
	"github.com/entrain/entrain/internal/queue"
	"github.com/entrain/entrain/internal/test/natstest"
	"github.com/entrain/entrain/transport"
)

// A member is a node that has no matches.
type member struct {
	*Directory
	name  string
	saved []string
	lost  atomic.Value // the last room that it lost
}

func (m *member) Describe() directory.Node {
	return directory.Node{ID: m.name, Store: "disk-" + m.name}
}
func (m *member) Saved() ([]string, error) { return m.saved, nil }
func (m *member) Queue(_ context.Context, r queue.Request) (queue.Status, error) {
	return queue.Status{Offer: r.Offer}, nil
}

func (m *member) Lose(room string) { m.lost.Store(room) }

func (m *member) Enter(_ context.Context, r directory.Request) error {
	if err := failures[r.Room]; err != nil || r.Room == "open" {
		return err
	}
	return &transport.RefusedError{Reason: m.name + " refuses " + r.Room}
}

func start(t *testing.T, url, name string, saved ...string) *member {
	t.Helper()
	m := &member{name: name, saved: saved}
	var err error
	m.Directory, err = New(m, Config{Cluster: "test", Game: "dots", Config: natsconn.Config{URL: url, Log: slog.New(slog.NewTextHandler(t.Output(), nil)).With("node", name)}})
	if err != nil {
		t.Fatal(err)
	}
	m.Start()
	t.Cleanup(m.Close)
	return m
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until " + what)
		}
	}
}

func (m *member) mustClaim(t *testing.T, room string) {
	t.Helper()
	eventually(t, m.name+" claims "+room, func() bool { return m.Claim(t.Context(), room, "") == nil })
}

// firstAnswer retries for as long as the directory is unavailable.
func firstAnswer(t *testing.T, f func() error) (err error) {
	t.Helper()
	eventually(t, "the directory answers", func() bool {
		err = f()
		return !errors.Is(err, directory.ErrUnavailable)
	})
	return err
}

// A cable joins one node to NATS, and can be pulled.
type cable struct {
	url string

	mu     sync.Mutex
	pulled bool
	conns  []net.Conn
}

func newCable(t *testing.T, to string) *cable {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := &cable{url: "nats://" + l.Addr().String()}
	t.Cleanup(func() { l.Close(); c.pull(true) })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			c.connect(near, to)
		}
	}()
	return c
}

func (c *cable) connect(near net.Conn, to string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.pulled {
		if far, err := net.Dial("tcp", to); err == nil {
			c.conns = append(c.conns, near, far)
			go func() { _, _ = io.Copy(far, near); far.Close() }()
			go func() { _, _ = io.Copy(near, far); near.Close() }()
			return
		}
	}
	near.Close()
}

func (c *cable) pull(out bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pulled = out
	for _, conn := range c.conns {
		conn.Close()
	}
}

func TestE2EANodeThatWasCutOffGivesUpOnlyTheNamesThatWereTaken(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t)
	link := newCable(t, nats.Addr())
	a, b := start(t, link.url, "a"), start(t, nats.URL(), "b")
	a.mustClaim(t, "taken. *>")
	a.mustClaim(t, "kept")
	link.pull(true)
	b.mustClaim(t, "taken. *>")
	if at, err := a.Locate(t.Context(), "kept"); err != nil || at.Holder.ID != "a" {
		t.Errorf("a node that is cut off finds its own room at %+v, %v", at, err)
	}
	link.pull(false)
	eventually(t, "a is back", a.Connected)
	if lost := a.lost.Load(); lost != "taken. *>" || b.lost.Load() != nil {
		t.Errorf("a lost %v and b %v", lost, b.lost.Load())
	}
	if err := firstAnswer(t, func() error { return b.Claim(t.Context(), "kept", "") }); !errors.Is(err, directory.ErrTaken) {
		t.Errorf("claiming the room that a kept: %v", err)
	}
}

func TestE2EClaimsAndPinsOutlastANATSThatLostItsData(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t)
	a, b := start(t, nats.URL(), "a", "world"), start(t, nats.URL(), "b")
	a.mustClaim(t, "match")
	nats.Stop()
	nats.Wipe()
	eventually(t, "b notices", func() bool { return !b.Connected() })
	nats.Restart()
	for _, room := range []string{"match", "world"} {
		if err := firstAnswer(t, func() error { return b.Claim(t.Context(), room, "") }); !errors.Is(err, directory.ErrTaken) {
			t.Errorf("b's claim to %s: %v", room, err)
		}
		b.Release(t.Context(), room)
	}
	if at, err := b.Locate(t.Context(), "world"); err != nil || at.Holder != nil || at.Store != "disk-a" {
		t.Errorf("the saved room is at %+v, %v", at, err)
	}
}

func TestE2EANameIsFreeOnceReleasedOrOnceItsNodeHasLeft(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t)
	a, b := start(t, nats.URL(), "a"), start(t, nats.URL(), "b")
	a.mustClaim(t, "one")
	a.mustClaim(t, "two")
	b.Release(t.Context(), "two")
	if err := firstAnswer(t, func() error { return b.Claim(t.Context(), "two", "") }); !errors.Is(err, directory.ErrTaken) {
		t.Errorf("after releasing another node's name: %v", err)
	}
	a.Release(t.Context(), "one")
	b.mustClaim(t, "one")
	a.Close()
	b.mustClaim(t, "two")
	if nodes := b.Nodes(); len(nodes) != 1 {
		t.Errorf("nodes: %+v", nodes)
	}
}

func TestE2EAnotherNodesAnswerKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t)
	a, _ := start(t, nats.URL(), "a"), start(t, nats.URL(), "b")
	eventually(t, "a knows b", func() bool { return len(a.Nodes()) == 2 })
	ask := func(node, room string) error { return a.Ask(t.Context(), node, directory.Request{Room: room}) }
	for name, want := range failures {
		if err := ask("b", name); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	refused, ok := errors.AsType[*transport.RefusedError](ask("b", "x"))
	if !ok || refused.Reason != "b refuses x" || ask("b", "open") != nil || !errors.Is(ask("c", "x"), directory.ErrUnavailable) {
		t.Errorf("refusal %v, success %v, no such node %v", refused, ask("b", "open"), ask("c", "x"))
	}
}

func TestE2EABadConfigIsRefusedWithoutShowingAPassword(t *testing.T) {
	if _, err := New(&member{}, Config{Cluster: "a", Config: natsconn.Config{URL: "nats://me:secret@[::1"}}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
	if _, err := New(&member{}, Config{Cluster: "a.b"}); err == nil || !strings.Contains(err.Error(), `"a.b"`) {
		t.Errorf("got %v", err)
	}
}
