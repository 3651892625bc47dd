package dev

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
)

// proxyTo returns a proxy that calls otherwise if it gets no answer.
func proxyTo(to *url.URL, otherwise func()) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { otherwise() },
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(to)
			r.SetXForwarded()
			r.Out.Host = r.In.Host // the server holds it against the page's origin, and Vite against its allowed hosts
		},
	}
}

// forward has the game's server answer.
func forward(w http.ResponseWriter, r *http.Request, backend *url.URL) {
	unavailable := func() { http.Error(w, "the game's server is not running", http.StatusServiceUnavailable) }
	if backend == nil {
		unavailable()
		return
	}
	proxyTo(backend, unavailable).ServeHTTP(w, r)
}

var errNotVites = errors.New("not one of Vite's files")

// serveVite serves what Vite has, and otherwise asks the server.
func (s *site) serveVite(w http.ResponseWriter, r *http.Request) {
	st, _ := s.current()
	switch {
	case st.vite == nil && strings.Contains(r.Header.Get("Accept"), "text/html"):
		serveBytes(w, r, "waiting.html", withScript([]byte(waitingPage), st.Version))
		return
	case st.vite == nil || !mayBeVites(r):
		forward(w, r, st.backend)
		return
	}
	proxy := proxyTo(st.vite, func() { forward(w, r, st.backend) })
	proxy.ModifyResponse = func(answer *http.Response) error {
		switch {
		case answer.StatusCode == http.StatusNotFound:
			return errNotVites
		case answer.StatusCode == http.StatusOK && r.Method == http.MethodGet && strings.HasPrefix(answer.Header.Get("Content-Type"), "text/html"):
			return addScript(answer, st.Version)
		}
		return nil
	}
	plain := r.Clone(r.Context())
	plain.Header.Del("Accept-Encoding") // a page has to be read here
	proxy.ServeHTTP(w, plain)
}

// mayBeVites reports whether a request is for a file, or for the WebSocket by which Vite updates a page.
func mayBeVites(r *http.Request) bool {
	if r.Header.Get("Upgrade") != "" {
		return strings.HasPrefix(r.Header.Get("Sec-WebSocket-Protocol"), "vite-")
	}
	return r.Method == http.MethodGet || r.Method == http.MethodHead
}

// addScript is withScript for a page from Vite. A copy of the result is of no use to the next version.
func addScript(answer *http.Response, version string) error {
	page, err := io.ReadAll(answer.Body)
	answer.Body.Close()
	page = withScript(page, version)
	answer.Body = io.NopCloser(bytes.NewReader(page))
	answer.Header.Set("Content-Length", strconv.Itoa(len(page)))
	answer.Header.Set("Cache-Control", "no-store")
	answer.Header.Del("ETag")
	return err
}
