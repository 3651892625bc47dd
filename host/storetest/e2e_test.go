//go:build e2e && linux

package storetest_test

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/host/internal/natsconn"
	"github.com/entrain/entrain/host/internal/store"
	"github.com/entrain/entrain/host/internal/store/natsstore"
	"github.com/entrain/entrain/host/internal/store/pgstore"
	"github.com/entrain/entrain/host/storetest"
	"github.com/entrain/entrain/internal/test/daemon"
)

type prepared interface {
	host.Store
	Prepare(context.Context) error
	Close() error
}

func ready(t *testing.T, s prepared) host.Store {
	t.Cleanup(func() { _ = s.Close() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		err := s.Prepare(ctx)
		cancel()
		if err == nil {
			return s
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func TestE2EPostgreSQL(t *testing.T) {
	url := daemon.Postgres(t).URL
	storetest.Run(t, func(t *testing.T) (a, b host.Store) {
		name := rand.Text() + `"; drop`
		return ready(t, must(pgstore.New(url, name))), ready(t, must(pgstore.New(url, name)))
	})
}

func TestE2ENATS(t *testing.T) {
	for name, servers := range map[string][]*daemon.Daemon{
		"one server with small messages": daemon.NATS(t, 1, "", "max_payload: 256KB"),
		"three servers":                  daemon.NATS(t, 3, "", ""),
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Run(t, func(t *testing.T) (a, b host.Store) {
				config := natsstore.Config{Stream: rand.Text()}
				open := func(d *daemon.Daemon) host.Store {
					conn := must(natsconn.Dial(natsconn.Config{URL: d.URL, Replicas: len(servers), Log: slog.Default()}, "test"))
					return ready(t, natsstore.New(conn, config))
				}
				return open(servers[0]), open(servers[len(servers)-1])
			})
		})
	}
}

func TestE2ENATSKeepsNothingOfAValueThatIsGone(t *testing.T) {
	conn := must(natsconn.Dial(natsconn.Config{URL: daemon.NATS(t, 1, "", "")[0].URL, Log: slog.Default()}, "test"))
	s, version := ready(t, natsstore.New(conn, natsstore.Config{Stream: "s"})), ""
	messages := func() uint64 { return must(conn.JetStream.Stream(t.Context(), "s")).CachedInfo().State.Msgs }
	for _, size := range []int{3 << 20, 1 << 20, 10, 1 << 20} {
		version = must(s.Put(t.Context(), "a/b", make([]byte, size), version))
		if _, err := s.Put(t.Context(), "a/b", make([]byte, 2<<20), "1"); err == nil || messages() != uint64(max(size>>19, 1)) {
			t.Fatalf("%d bytes take %d messages, after a stale write that gave %v", size, messages(), err)
		}
	}
	if err := s.Delete(t.Context(), "a/b", version); err != nil || messages() != 0 {
		t.Errorf("%d messages are left, and %v", messages(), err)
	}
}

// lastWins is a store with no fencing.
type lastWins struct{ host.Store }

func (s lastWins) Put(ctx context.Context, key string, value []byte, _ string) (string, error) {
	_, version, _ := s.Get(ctx, key)
	return s.Store.Put(ctx, key, value, version)
}

func TestE2ETheSuiteFailsAStoreWithNoFencing(t *testing.T) {
	if os.Getenv("STORETEST_FAULT") != "" {
		storetest.Run(t, func(*testing.T) (a, b host.Store) {
			s := lastWins{new(store.Memory)}
			return s, s
		})
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run", t.Name())
	cmd.Env = append(os.Environ(), "STORETEST_FAULT=1")
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "not ErrConflict") {
		t.Errorf("got %v and\n%s", err, out)
	}
}
