//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/sim"
)

// A liveMatch is a server in the test's own process, so that the test can see
// what a page's keys do to the world.
type liveMatch[W, I any] struct {
	*entrain.Server[W, I]
	t   *testing.T
	url string
}

func serveLive[W, I any](t *testing.T, g sim.Game[W, I], c entrain.ServerConfig, page http.Handler) liveMatch[W, I] {
	server, err := entrain.NewServer(g, c)
	if err != nil {
		t.Fatal(err)
	}
	gate, err := gateway.New(gateway.Config{UDPAddr: "127.0.0.1:0", WebRTCAddr: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", page)
	mux.Handle(gateway.Prefix, gate)
	site := httptest.NewServer(mux)
	served := make(chan error)
	go func() { served <- server.Serve(context.Background(), gate) }()
	t.Cleanup(func() {
		server.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
		gate.Close()
		site.Close()
	})
	return liveMatch[W, I]{server, t, site.URL + "/"}
}

// until repeats act, which may be nil, until the world is as wanted.
func (m liveMatch[W, I]) until(what string, act func(), wanted func(w *W) bool) {
	m.t.Helper()
	for deadline, ok := time.Now().Add(time.Minute), false; ; time.Sleep(100 * time.Millisecond) {
		m.Read(func(w *W, _ uint64) { ok = wanted(w) })
		if ok {
			return
		}
		if time.Now().After(deadline) {
			m.t.Fatalf("gave up waiting until %s: %+v", what, m.Stats().Players)
		}
		if act != nil {
			act()
		}
	}
}

func (m liveMatch[W, I]) expectNoDesync() {
	m.t.Helper()
	if stats := m.Stats(); stats.Total.Desyncs > 0 {
		m.t.Fatalf("%d desyncs: %+v", stats.Total.Desyncs, stats.Players)
	}
}

// inEachMode plays a page under each of the four modes.
func inEachMode[W, I any](t *testing.T, g sim.Game[W, I], client string, play func(liveMatch[W, I], *browsertest.Tab)) {
	page := browsertest.Page(t, client)
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback} {
		t.Run(mode.String(), func(t *testing.T) {
			m := serveLive(t, g, entrain.ServerConfig{Mode: mode, MinPlayers: 1}, page)
			tab := browsertest.Start(t).Open(m.url)
			tab.WaitUntil(kitIsPlaying)
			play(m, tab)
			m.expectNoDesync()
		})
	}
}

const kitIsPlaying = `document.querySelector('.entrain-stage').dataset.status === 'playing'`

func tapKeys(tab *browsertest.Tab, keys ...string) {
	for _, key := range keys {
		tab.KeyDown(key)
		tab.KeyUp(key)
	}
}
