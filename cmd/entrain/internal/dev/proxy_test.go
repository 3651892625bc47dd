package dev

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func serveOnLoopback(t *testing.T, h http.HandlerFunc) *url.URL {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	return address
}

func TestVitesFilesAreServedAndTheRestGoesToTheServer(t *testing.T) {
	p := newProject(t)
	save(t, p, "client/package.json", "{}")
	s, err := newSite(p, Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect := func(method, path, want string, header ...string) http.Header {
		t.Helper()
		r, w := httptest.NewRequest(method, "http://127.0.0.1:8080"+path, nil), httptest.NewRecorder()
		for i := 0; i < len(header); i += 2 {
			r.Header.Set(header[i], header[i+1])
		}
		s.ServeHTTP(w, r)
		if !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s %s %q: want %q in %q", method, path, header, want, w.Body)
		}
		return w.Header()
	}
	expect("GET", "/", "<title>entrain dev", "Accept", "text/html,*/*")
	expect("GET", "/entrain/rooms", "not running")

	backend := serveOnLoopback(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "server: ", r.URL) })
	vite := serveOnLoopback(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			w.Header().Set("ETag", `"a"`)
			fmt.Fprint(w, "<!doctype html><p>page")
		case "/main.ts":
			fmt.Fprint(w, "vite: ", r.Host)
		default:
			http.NotFound(w, r)
		}
	})
	s.update(func(st *state) { *st = state{Version: "one", wasm: []byte("\x00asm"), backend: backend, vite: vite} })
	if h := expect("GET", "/?room=a", `data-version="one"></script><p>page`); h.Get("ETag") != "" {
		t.Error("a browser may keep the page of an old version")
	}
	expect("GET", "/main.ts", "vite: 127.0.0.1:8080")
	expect("GET", "/main.ts", "vite: ", "Upgrade", "websocket", "Sec-WebSocket-Protocol", "vite-hmr")
	expect("GET", "/main.ts", "server: ", "Upgrade", "websocket", "Sec-WebSocket-Protocol", "entrain.1")
	expect("POST", "/main.ts", "server: ")
	expect("GET", "/entrain/rooms?kind=a", "server: /entrain/rooms?kind=a")
	expect("GET", "/_entrain/library.wasm", "\x00asm")
}
