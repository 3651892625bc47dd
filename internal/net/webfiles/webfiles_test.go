package webfiles

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

var site = Handler(fstest.MapFS{
	"index.html":     {Data: []byte("page")},
	"game.wasm.gz":   {Data: []byte(zipped("wasm"))},
	"both.js":        {Data: []byte("js")},
	"both.js.gz":     {Data: []byte(zipped("js"))},
	"edited.js":      {Data: []byte("new"), ModTime: time.Unix(2, 0)},
	"edited.js.gz":   {Data: []byte(zipped("old")), ModTime: time.Unix(1, 0)},
	"all.wasm.gz":    {Data: []byte(zipped("all"))},
	"all.wasm.br":    {Data: []byte("brotli")},
	"edited.js.br":   {Data: []byte("old"), ModTime: time.Unix(1, 0)},
	"repacked.js.gz": {Data: []byte(zipped("new")), ModTime: time.Unix(2, 0)},
	"repacked.js.br": {Data: []byte("old"), ModTime: time.Unix(1, 0)},
	"sub/index.html": {Data: []byte("sub")},
	"art/a.png":      {},
	"plain.wasm":     {Data: []byte("plain")},
	"short.wasm.gz":  {Data: []byte("ab")},
	Manifest:         {Data: []byte(`{"all-1234.wasm": "all.wasm", "both.js": "both.js", "lost-1234.js": "lost.js"}`)},
	".env":           {Data: []byte("secret")},

	".well-known/a":     {Data: []byte("known")},
	".well-known/.env":  {Data: []byte("secret")},
	".well-known.bak/a": {Data: []byte("secret")},
	"sub/.well-known/a": {Data: []byte("known")},
})

func get(path, header, value string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	r.Header.Set(header, value)
	site.ServeHTTP(w, r)
	return w
}

func TestACompressedFileStandsForItsOriginal(t *testing.T) {
	for _, c := range []struct{ path, accept, body, encoding string }{
		{"/", "gzip", "page", ""},
		{"/sub/", "", "sub", ""},
		{"/game.wasm", "br, gzip", zipped("wasm"), "gzip"},
		{"/game.wasm", "", "wasm", ""},
		{"/both.js", "gzip;q=0.5", zipped("js"), "gzip"},
		{"/both.js", "gzip;q=0", "js", ""},
		{"/edited.js", "gzip", "new", ""},
		{"/all.wasm", "gzip, deflate, br, zstd", "brotli", "br"},
		{"/all.wasm", "gzip, deflate", zipped("all"), "gzip"},
		{"/all.wasm", "gzip, br;q=0", zipped("all"), "gzip"},
		{"/all.wasm", "", "all", ""},
		{"/edited.js", "gzip, br", "new", ""},
		{"/repacked.js", "gzip, br", zipped("new"), "gzip"},
	} {
		w := get(c.path, "Accept-Encoding", c.accept)
		if w.Body.String() != c.body || w.Header().Get("Content-Encoding") != c.encoding {
			t.Errorf("%s with %q: %d %q %v", c.path, c.accept, w.Code, w.Body, w.Header())
		}
	}
	for _, accept := range []string{"br", "gzip", ""} {
		if kind := get("/all.wasm", "Accept-Encoding", accept).Header().Get("Content-Type"); kind != "application/wasm" {
			t.Errorf("with %q, the client is served as %s", accept, kind)
		}
	}
}

func TestHiddenFilesAndListingsAreNotServed(t *testing.T) {
	for _, path := range []string{"/.env", "/sub/../.env", "/.well-known/.env", "/.well-known.bak/a", "/art/", "/missing", "/" + Manifest} {
		if w := get(path, "Accept", "*/*"); w.Code != http.StatusNotFound {
			t.Errorf("%s: %d %q", path, w.Code, w.Body)
		}
	}
}

func TestWellKnownFilesAreServed(t *testing.T) {
	for _, path := range []string{"/.well-known/a", "/sub/.well-known/a"} {
		if w := get(path, "Accept", "*/*"); w.Body.String() != "known" {
			t.Errorf("%s: %d %q", path, w.Code, w.Body)
		}
	}
}

func TestAFolderGainsItsSlashAndKeepsTheQuery(t *testing.T) {
	if to := get("/sub?room=a", "Accept", "*/*").Header().Get("Location"); to != "./sub/?room=a" {
		t.Errorf("sent to %q", to)
	}
}

func TestAnUnchangedFileIsNotSentTwice(t *testing.T) {
	for _, path := range []string{"/", "/edited.js"} {
		if w := get(path, "If-None-Match", get(path, "Accept", "*/*").Header().Get("ETag")); w.Code != http.StatusNotModified {
			t.Errorf("%s: %d", path, w.Code)
		}
	}
}

func TestOnlyThisBuildsHashedNamesAreKeptForGood(t *testing.T) {
	const forGood = "max-age=31536000, immutable"
	for _, c := range []struct{ path, body, caching string }{
		{"/all-1234.wasm", "brotli", forGood},
		{"/both.js", "js", forGood},
		{"/all.wasm", "brotli", "no-cache"},
		{"/", "page", "no-cache"},
		{"/all-5678.wasm", "404 page not found\n", "no-store"}, // another build's
		{"/lost-1234.js", "404 page not found\n", "no-store"},
	} {
		if w := get(c.path, "Accept-Encoding", "br"); w.Body.String() != c.body || w.Header().Get("Cache-Control") != c.caching {
			t.Errorf("%s: %q %v", c.path, w.Body, w.Header())
		}
	}
}

func TestWebAssemblyComesWithItsSizeAfterDecompression(t *testing.T) {
	for path, want := range map[string]string{"/all-1234.wasm": "3", "/game.wasm": "4", "/plain.wasm": "5", "/short.wasm": ""} {
		for _, accept := range []string{"br, gzip", "gzip", ""} {
			if got := get(path, "Accept-Encoding", accept).Header().Get("Entrain-Length"); got != want {
				t.Errorf("%s with %q: the length is %q, want %q", path, accept, got, want)
			}
		}
	}
}

func FuzzADamagedSiteIsServed(f *testing.F) {
	f.Add([]byte(`{"a.wasm": "game.wasm"}`), []byte(zipped("wasm")))
	f.Add([]byte(`{"a.wasm": "."}`), []byte("ab"))
	f.Fuzz(func(t *testing.T, manifest, gzipped []byte) {
		r, w := httptest.NewRequest(http.MethodGet, "/a.wasm", nil), httptest.NewRecorder()
		Handler(fstest.MapFS{Manifest: {Data: manifest}, "game.wasm.gz": {Data: gzipped}}).ServeHTTP(w, r)
		if w.Code != http.StatusOK && strings.Contains(w.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("status %d is kept for good", w.Code)
		}
	})
}
